"""Keeping the branch that `where`, `maximum` or `clip` did not take out of the gradient.

That branch gets the gradient 0. But 0 × nan and 0 × inf are nan, so `where(x > 0, sqrt(x), 0)`
would spoil every weight behind it. Inside a branch, an entry that gets 0 therefore passes on 0.
"""

from functools import cache
from typing import Any

import numpy as np

from ..data import Array
from ..origins import is_library
from ..value import Value

# The families of ops whose rules multiply entry by entry, and those that only move or add.
SCALING = {"arithmetic", "elementwise", "exponentials", "trigonometry", "stairs"}
MOVING = {"choice", "shapes", "rearranging", "indexing", "joining", "sequences", "reductions"}
WITHOUT_FACTORS = {"add", "subtract", "negative", "identity", "astype", "relu", "sum", "mean"}


def guard_branches(*branches: Any, since: float = -1) -> None:
    """Guard the nodes behind these, back to a matrix product or the like, which mixes entries."""
    unexplored = [*branches]
    for node in unexplored:
        if not isinstance(node, Value) or node.op is None or node._in_branch or node._born < since:
            continue
        family = _family(node.op)
        is_one_to_one = not node.shape and list not in map(type, node.operands)
        if is_one_to_one or family in SCALING | MOVING:
            node._in_branch = True
            unexplored += node.inputs
        has_factors = family in SCALING or (is_one_to_one and family != "choice")
        if has_factors and not (family and node.op.name in WITHOUT_FACTORS):
            node._guards += (zero_stays_zero,)


def zero_stays_zero(rule: Any, grad: Array, /, *given: Any, **settings: Any) -> Array:
    since = Value(0.0)._born if isinstance(given[0], Value) else -1
    with np.errstate(invalid="ignore"):
        contribution = rule(grad, *given, **settings)
    if not isinstance(contribution, Value | np.ndarray | float):
        return contribution
    if isinstance(contribution, Value):
        guard_branches(contribution, since=since)  # for the second derivative
    is_spoilt = np.isnan(contribution) & (grad == 0)
    if isinstance(is_spoilt, Value) or is_spoilt.any():
        return np.where(is_spoilt, 0, contribution)
    return contribution


@cache
def _family(op: Any) -> str:
    """The file that a built-in op stands in."""
    return op.__module__.rpartition(".")[2] if is_library(op.__module__) else ""

"""Keeping the branch that `where`, `maximum` or `clip` did not take out of the gradient.

That branch gets the gradient 0. But 0 × nan and 0 × inf are nan, so `where(x > 0, sqrt(x), 0)`
would spoil every weight behind it. Inside a branch, an entry that gets 0 therefore passes on 0.
"""

from functools import cache
from math import isnan
from typing import Any

import numpy as np

from ..data import Array
from ..op import op
from ..origins import is_library
from ..value import Value, clock

# The families of ops whose rules multiply entry by entry, that pick, and that only move or add.
SCALING = {"arithmetic", "elementwise", "exponentials", "trigonometry", "stairs"}
CHOOSING = {"choice", "untaken"}
MOVING = {"shapes", "rearranging", "indexing", "joining", "sequences", "reductions"}
FOLLOWED = SCALING | CHOOSING | MOVING
WITHOUT_FACTORS = {"add", "subtract", "negative", "identity", "astype", "relu", "sum", "mean"}


def guard_branches(choice: Value, since: float = -1) -> None:
    """Guard the nodes behind this one, back to an op that mixes entries, as matmul does."""
    unexplored = [choice]
    for node in unexplored:
        if node.op is None or node._in_branch or node._born < since:
            continue
        family = _family(node.op)
        is_one_to_one = not node.shape and list not in map(type, node.operands)
        if is_one_to_one or family in FOLLOWED:
            node._in_branch = True
            unexplored += node.inputs
        has_factors = family in SCALING or (is_one_to_one and family not in CHOOSING)
        if has_factors and not (family and node.op.name in WITHOUT_FACTORS):
            node._guards += (_guard,)


@np.errstate(invalid="ignore")
def _guard(rule: Any, grad: Array, /, *given: Any, **settings: Any) -> Array:
    began, contribution = next(clock), rule(grad, *given, **settings)
    if isinstance(contribution, Value):  # which may be differentiated in its turn
        guard_branches(contribution, since=began)
    elif not isinstance(contribution, float | np.ndarray) or not _has_nan(contribution):
        return contribution
    return drop_nan(contribution, grad == 0)


@op(python="0.0 if untaken and x != x else x")
def drop_nan(x: Array, untaken: Array) -> Array:
    if np.shape(untaken) == x.shape and not _has_nan(x):
        return x
    return np.where(np.logical_and(untaken, np.isnan(x)), 0, x)


@drop_nan.wrt("x")
def drop_nan_dx(grad: Array, out: Array, x: Array, untaken: Array) -> Array:
    return np.where(np.logical_and(untaken, np.isnan(x)), 0, grad)


def _has_nan(x: Array) -> bool:
    return isnan(x if isinstance(x, float) else np.vdot(x, x))  # quicker than isnan(x).any()


@cache
def _family(f: Any) -> str:
    """The file that a built-in op stands in."""
    return f.__module__.rpartition(".")[2] if is_library(f.__module__) else ""

"""What a graph's root is made of, and so whether it is meant to fall or to rise."""

import re
from typing import Any

import numpy as np

from ..backward import nodes
from ..value import Value

SUMS = {"add", "sum", "mean", "average", "stack", "reshape", "getitem", "sqrt", "identity"}
LOSSES = {"squared_error", "bce", "bce_with_logits", "softmax_ce", "categorical_ce"}
TO_LOWER = re.compile(r"(?i:loss|cost|err|mse|nll|fit\()|\b[LJE]\b")
TO_RAISE = re.compile(r"reward|gain|profit|utility|fitness|likelihood|elbo|score|objective", re.I)


def terms(root: Value) -> dict[Value, float]:
    """What `root` adds up, each with the sign of its factor: 0 where that is not clear."""
    found: dict[Value, float] = {}
    seen, unexplored = set(), [(root, 1.0)]
    while unexplored:
        node, sign = unexplored.pop()
        if node not in seen and node.op is not None:
            seen.add(node)
            if (parts := _parts(node)) is None:
                found[node] = sign
            else:
                unexplored += [(x, sign * factor) for x, factor in parts if isinstance(x, Value)]
    return found


def _parts(node: Any) -> list[tuple[Any, float]] | None:
    name = node.op.name
    if name in SUMS:
        return [(x, 1) for x in node.inputs]
    if name in ("negative", "subtract"):
        return list(zip(node.operands[::-1], (-1, 1)))
    if name in ("multiply", "divide") and len(node.operands) == 2:
        for i in (0, 1) if name == "multiply" else (0,):
            if _is_given(node.operands[1 - i]):
                factor = node.arguments[1 - i]
                return [(node.operands[i], int(np.all(factor >= 0)) - int(np.all(factor <= 0)))]
    return None


def _is_given(x: Any) -> bool:
    return not isinstance(x, Value) or x.op is None


def by_shape(root: Value) -> int:
    """1 for errors or −ln p, which are to fall, −1 for their opposite, and 0 for all else."""
    signs = {sign * _kind(term) for term, sign in terms(root).items() if term is not root}
    signs = (signs | {max(_kind(root), 0)}) - {0}  # the log of a whole loss is no log p
    return int(signs.pop()) if len(signs) == 1 else 0


def is_error(term: Value) -> bool:
    """Whether it measures how far predictions are from their targets."""
    return _kind(term) > 0


def _kind(term: Any) -> int:
    if term.op is None or not term.inputs:
        return 0
    name, inner = term.op.name, term.inputs[0]
    if name in ("log", "log_softmax"):
        return -1 if np.all(term._data <= 0) else 0
    is_size = (
        name in ("square", "abs")
        or (name == "power" and np.all(term.arguments[1] == 2))
        or (name == "multiply" and term.inputs[-1] is inner)
    )
    is_miss = inner.op and inner.op.name == "subtract" and any(map(_is_given, inner.operands))
    return int(name in LOSSES or bool(is_size and is_miss))


def predicting(root: Value, trained: set[Value]) -> set[Value]:
    """The nodes that the predictions come from: not the targets, nor what weighs the errors."""

    def compares(node: Value) -> bool:
        return bool(node.op and node.op.name in (*LOSSES, "subtract", "log", "log_softmax"))

    tail = nodes(root, through=lambda node: not compares(node))
    sides = [x for node in tail if compares(node) for x in node.inputs] or [root]
    if not trained:
        return set(nodes(*sides))
    learning = set(trained)
    for node in nodes(*sides):
        if not learning.isdisjoint(node.inputs):
            learning.add(node)
    # Against a plain number, as in (b − 2)², even a side that does not learn is a prediction.
    alone = {node.inputs[0] for node in tail if compares(node) and len(node.inputs) == 1}
    return set(nodes(*(x for x in sides if x in learning or x in alone)))


def by_name(words: str) -> int:
    """The same, from what the user calls it."""
    return 1 if TO_LOWER.search(words) else -1 if TO_RAISE.search(words) else 0


def mispairing(root: Value) -> Value | None:
    """A node just before the loss at which N predictions and N targets became N × N pairs."""
    tail = nodes(root, through=lambda x: bool(x.op and (_is_square(x) or _parts(x))))
    found = [node for node in tail if _crosses(node)]
    # Where predictions are paired with each other too, as in a ranking loss, pairs are meant.
    is_meant = any(_shares(*node.inputs) for node in found if len(node.inputs) == 2)
    return found[0] if found and not is_meant else None


def _is_square(node: Value) -> bool:
    return node.ndim == 2 and node.shape[0] == node.shape[1] > 1


def _crosses(node: Any) -> bool:
    if not _is_square(node) or not node.op or node.op.name not in ("add", "subtract", "multiply"):
        return False
    n = node.shape[0]
    return {np.shape(x) for x in node.arguments} in ({(n, 1), (n,)}, {(n, 1), (1, n)})


def _shares(x: Value, y: Value) -> bool:
    return not set(nodes(x)).isdisjoint(nodes(y))

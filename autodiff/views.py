"""`W[1, 0]`, `W.T` and `W.reshape(-1)` are new nodes, but users mean those entries of W."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .data import ZERO, Array, as_data, frozen
from .guards.passes import LATEST
from .memory import grad_of

VIEWS = {"getitem", "transpose", "reshape"}


def viewed(
    node: Any, through: Callable[[Any], bool] | None = None
) -> tuple[Any, Callable[[Array], Array]]:
    """W, and the function that picks the same entries from any array of its shape."""
    views = []
    while node.operands and node.op.name in VIEWS and (through is None or through(node)):
        views.append(node)
        node = node.inputs[0]

    def pick(x: Array) -> Array:
        for view in reversed(views):
            x = view.op.forward(x, *view.arguments[1:], **view.settings)
        return x

    return node, pick


def part_of_leafs_grad(node: Any) -> Any:
    """What `.grad` gives for a view of a leaf that was written after the pass. Otherwise None."""
    if node.op is None or node.op.name not in VIEWS:
        return None
    whole, pick = viewed(node, through=lambda view: view._born > LATEST.root)
    if whole.op is not None or whole._grad is ZERO:
        return None
    grad = pick(grad_of(whole) if whole.shape else np.asarray(whole._grad))
    return frozen(grad) if np.ndim(grad) else float(grad) + 0.0


def start_by_hand(node: Any, grad: Any) -> None:
    """Giving a result its gradient starts a pass, in which each view so far has its own."""
    if grad is None or not np.any(as_data(grad)):
        return
    if (shown := part_of_leafs_grad(node)) is not None and np.any(shown):
        raise AttributeError(
            "this .grad only shows a part of the leaf's. Write W.grad[i] for W[i].grad, or "
            "call W.zero_grad() before a pass by hand."
        )
    LATEST.root = max(LATEST.root, node._born)

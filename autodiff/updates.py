"""What an optimiser does to all of its weights, without the cost of a property for each."""

from collections.abc import Iterable

from .data import ZERO
from .modes import MODE, USUAL
from .value import Value


def is_usual() -> bool:
    """Whether no tool, such as `compile` or `diagnose`, could be watching `.data` and `.grad`."""
    return MODE.get() is USUAL


def descend(leaves: Iterable[Value], lr: float) -> None:
    """One step of gradient descent. A frozen leaf is left alone."""
    for p in leaves:
        if p.requires_grad:
            p.data -= lr * p.grad


def has_gradient(leaf: Value) -> bool:
    """Whether a gradient has reached it since it was zeroed, even one that came to 0."""
    return leaf._grad is not ZERO


def zero_grad(leaves: Iterable[Value]) -> None:
    """`p.zero_grad()` for each leaf."""
    if is_usual():
        for p in leaves:
            p._grad = ZERO
    else:
        for p in leaves:
            p.zero_grad()

"""What gradient descent does to all of its parameters, without the cost of a property for each.

In an unusual mode `compile` or `diagnose` may be watching, so then these go the long way.
"""

from collections.abc import Iterable

import numpy as np
from numpy import float64

from .data import ZERO
from .memory import grad_of
from .modes import MODE, USUAL
from .value import Value


def descend(leaves: Iterable[Value], lr: float) -> None:
    """`p.data -= lr * p.grad` for each leaf that is not frozen."""
    is_usual = MODE.get() is USUAL
    for p in leaves:
        if not p._requires_grad:
            continue
        if not is_usual or p.op is not None:
            p.data -= lr * p.grad
        elif type(p._data) is float64:
            p._data -= lr * p._grad
        elif p._data.flags.writeable:
            p._data -= lr * grad_of(p)
        else:  # a graph may hold this array, so the step becomes the new one
            step = np.multiply(grad_of(p), -lr, dtype=p._data.dtype)
            p._data = np.add(step, p._data, step)


def has_gradient(leaf: Value) -> bool:
    """Whether a gradient has reached it since it was zeroed, even one that came to 0."""
    return leaf._grad is not ZERO


def zero_grad(leaves: Iterable[Value]) -> None:
    """`p.zero_grad()` for each leaf."""
    is_usual = MODE.get() is USUAL
    for p in leaves:
        if is_usual:
            p._grad = ZERO
        else:
            p.zero_grad()

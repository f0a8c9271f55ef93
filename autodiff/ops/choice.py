"""Ops that pick one of their inputs. The gradient goes to whichever was picked."""

from functools import partial
from typing import Any

import numpy as np

from ..data import FLOATS, NUMBERS, Array
from ..guards.untaken import guard_branches
from ..modes import MODE
from ..op import Op
from ..value import Value


class Choice(Op):
    """An op that takes no notice of what it did not pick, be that nan."""

    def record(self, *parts: Any) -> Value:
        node = super().record(*parts)
        if not MODE.get().in_rule:
            guard_branches(node)
        return node


class Where(Choice):
    """In rules, `where` is often just an `if`, or a product with a mask. Both are far quicker."""

    def __call__(self, *operands: Any, **keywords: Any) -> Any:
        match operands:
            case np.bool() as condition, x, y if {type(x), type(y)} <= NUMBERS and not keywords:
                return np.float64(x if condition else y)
            case np.ndarray() as mask, np.ndarray() as x, int(0) if x.size > 1000 and not keywords:
                if mask.dtype == bool and x.dtype in FLOATS and np.isfinite(np.vdot(x, x)):
                    return x * mask + 0.0  # never −0
        return super().__call__(*operands, **keywords)


@partial(Where, python="x if condition else y")
def where(condition: Array, x: Array, y: Array) -> Array:
    return np.where(condition, x, y)


@where.wrt("x")
def where_dx(grad: Array, out: Array, condition: Array, x: Array, y: Array) -> Array:
    return where(condition, grad, 0)


@where.wrt("y")
def where_dy(grad: Array, out: Array, condition: Array, x: Array, y: Array) -> Array:
    return where(condition, 0, grad)


def _winner_takes(grad: Array, wins: Array, ties: Array) -> Array:
    """All of the gradient to the winner, and half to each side of a tie."""
    return where(ties, grad / 2, where(wins, grad, 0))


@partial(Choice, symbol="max")
def maximum(x: Array, y: Array) -> Array:
    return np.maximum(x, y)


@maximum.wrt("x")
def maximum_dx(grad: Array, out: Array, x: Array, y: Array) -> Array:
    return _winner_takes(grad, x > y, x == y)


@maximum.wrt("y")
def maximum_dy(grad: Array, out: Array, x: Array, y: Array) -> Array:
    return _winner_takes(grad, y > x, x == y)


@partial(Choice, symbol="min")
def minimum(x: Array, y: Array) -> Array:
    return np.minimum(x, y)


@minimum.wrt("x")
def minimum_dx(grad: Array, out: Array, x: Array, y: Array) -> Array:
    return _winner_takes(grad, x < y, x == y)


@minimum.wrt("y")
def minimum_dy(grad: Array, out: Array, x: Array, y: Array) -> Array:
    return _winner_takes(grad, y < x, x == y)


@Choice
def clip(x: Array, min: Array = -np.inf, max: Array = np.inf) -> Array:
    return np.minimum(np.maximum(x, min), max)


@clip.wrt("x")
def clip_dx(grad: Array, out: Array, x: Array, min: Array, max: Array) -> Array:
    return where((x > min) & (x < max), grad, 0)


@clip.wrt("min")
def clip_dmin(grad: Array, out: Array, x: Array, min: Array, max: Array) -> Array:
    return where((x <= min) & (min < max), grad, 0)


@clip.wrt("max")
def clip_dmax(grad: Array, out: Array, x: Array, min: Array, max: Array) -> Array:
    return where((x >= max) | (min >= max), grad, 0)

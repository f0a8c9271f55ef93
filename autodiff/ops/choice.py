"""Ops that pick one of their inputs. The gradient goes to whichever was picked."""

from functools import partial
from typing import Any

import numpy as np

from ..define import NUMBERS, Op, op
from ..support.data import Array


class Choice(Op):
    """Rules mask with `where` all the time, so three plain scalars go the short way."""

    def __call__(self, *operands: Any, **keywords: Any) -> Any:
        if len(operands) == 3 and not keywords:
            condition, x, y = operands
            if type(condition) is np.bool and type(x) in NUMBERS and type(y) in NUMBERS:
                return np.float64(x if condition else y)
        return super().__call__(*operands, **keywords)


@partial(Choice, python="x if condition else y")
def where(condition: Array, x: Array, y: Array) -> Array:
    if type(x) is np.ndarray and type(condition) is np.ndarray and _blanks_out(condition, x, y):
        # Multiplying the bits by 0 or 1 is exact, even for inf, and far quicker than choosing.
        out = np.empty_like(x)
        np.multiply(x.view(f"i{x.itemsize}"), condition, out=out.view(f"i{x.itemsize}"))
        return out
    return np.where(condition, x, y)


def _blanks_out(condition: Array, x: Array, y: Array) -> bool:
    """Whether this is `where(mask, x, 0)` on a large array."""
    if x.size < 1000 or condition.shape != x.shape or condition.dtype != bool:
        return False
    return not np.ndim(y) and y == 0 and not np.signbit(y)


@where.wrt("x")
def where_dx(grad: Array, out: Array, condition: Array, x: Array, y: Array) -> Array:
    return where(condition, grad, 0)


@where.wrt("y")
def where_dy(grad: Array, out: Array, condition: Array, x: Array, y: Array) -> Array:
    return where(condition, 0, grad)


def _winner_takes(grad: Array, wins: Array, ties: Array) -> Array:
    """All of the gradient to the winner, and half to each side of a tie."""
    return where(wins, grad, where(ties, grad / 2, 0))


@op(symbol="max")
def maximum(x: Array, y: Array) -> Array:
    return np.maximum(x, y)


@maximum.wrt("x")
def maximum_dx(grad: Array, out: Array, x: Array, y: Array) -> Array:
    return _winner_takes(grad, x > y, x == y)


@maximum.wrt("y")
def maximum_dy(grad: Array, out: Array, x: Array, y: Array) -> Array:
    return _winner_takes(grad, y > x, x == y)


@op(symbol="min")
def minimum(x: Array, y: Array) -> Array:
    return np.minimum(x, y)


@minimum.wrt("x")
def minimum_dx(grad: Array, out: Array, x: Array, y: Array) -> Array:
    return _winner_takes(grad, x < y, x == y)


@minimum.wrt("y")
def minimum_dy(grad: Array, out: Array, x: Array, y: Array) -> Array:
    return _winner_takes(grad, y < x, x == y)


@op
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

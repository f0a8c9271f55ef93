"""Ops that boil axes down to one number each."""

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ..define import op
from ..support.data import Array
from .choice import where
from .elementwise import abs
from .logic import isnan, sign
from .shapes import broadcast_to, concatenate

Axis = int | tuple[int, ...] | None


def kept(reduced: Array, x: Array, axis: Axis) -> Array:
    """A result or its gradient, with the reduced axes put back so that it lines up with `x`."""
    if not reduced.ndim or reduced.ndim == x.ndim:
        return reduced
    axes = _axes(x, axis)
    return reduced.reshape([1 if i in axes else n for i, n in enumerate(x.shape)])


def _axes(x: Array, axis: Axis) -> tuple[int, ...]:
    return (
        tuple(range(x.ndim)) if axis is None or not x.ndim else normalize_axis_tuple(axis, x.ndim)
    )


def _count(x: Array, axis: Axis) -> int:
    """How many entries of `x` go into each result."""
    return math.prod(x.shape[i] for i in _axes(x, axis))


@op(symbol="Σ")
def sum(x: Array, *, axis: Axis = None, keepdims: bool = False) -> Array:
    return x.sum(axis, keepdims=keepdims)


@sum.wrt("x")
def sum_dx(grad: Array, out: Array, x: Array, *, axis: Axis, keepdims: bool) -> Array:
    return broadcast_to(kept(grad, x, axis), x.shape)


@op
def mean(x: Array, *, axis: Axis = None, keepdims: bool = False) -> Array:
    return x.mean(axis, keepdims=keepdims)


@mean.wrt("x")
def mean_dx(grad: Array, out: Array, x: Array, *, axis: Axis, keepdims: bool) -> Array:
    return broadcast_to(kept(grad, x, axis) / (_count(x, axis) or 1), x.shape)


def _to_winners(grad: Array, out: Array, x: Array, *, axis: Axis, keepdims: bool) -> Array:
    """The entries that equal the result share its gradient equally."""
    wins = (x == kept(out, x, axis)) | isnan(x)
    return where(wins, kept(grad, x, axis) / sum(wins, axis=axis, keepdims=True), 0)


@op
def max(x: Array, *, axis: Axis = None, keepdims: bool = False) -> Array:
    return x.max(axis, keepdims=keepdims)


@max.wrt("x")
def max_dx(grad: Array, out: Array, x: Array, *, axis: Axis, keepdims: bool) -> Array:
    return _to_winners(grad, out, x, axis=axis, keepdims=keepdims)


@op
def min(x: Array, *, axis: Axis = None, keepdims: bool = False) -> Array:
    return x.min(axis, keepdims=keepdims)


@min.wrt("x")
def min_dx(grad: Array, out: Array, x: Array, *, axis: Axis, keepdims: bool) -> Array:
    return _to_winners(grad, out, x, axis=axis, keepdims=keepdims)


@op(symbol="Π")
def prod(x: Array, *, axis: Axis = None, keepdims: bool = False) -> Array:
    return x.prod(axis, keepdims=keepdims)


@prod.wrt("x")
def prod_dx(grad: Array, out: Array, x: Array, *, axis: Axis, keepdims: bool) -> Array:
    axes = _axes(x, axis)
    order = [*axes, *(i for i in range(x.ndim) if i not in axes)]
    moved = x.transpose(order)
    others = _product_of_others(moved.reshape(_count(x, axis), out.size))
    return kept(grad, x, axis) * others.reshape(moved.shape).transpose(np.argsort(order).tolist())


def _product_of_others(rows: Array) -> Array:
    """For each row, the product of all the other rows. `out / x` would fail at a zero."""
    n, half = len(rows), (len(rows) + 1) // 2
    if n <= 1:
        return np.ones_like(rows)
    top, bottom = rows[:half], concatenate([rows[half:], np.ones_like(rows[: n % 2])])
    other_pairs = _product_of_others(top * bottom)
    return concatenate([other_pairs * bottom, other_pairs * top])[:n]


@op
def var(x: Array, *, axis: Axis = None, ddof: int = 0, keepdims: bool = False) -> Array:
    return x.var(axis, ddof=ddof, keepdims=keepdims)


@var.wrt("x")
def var_dx(grad: Array, out: Array, x: Array, *, axis: Axis, ddof: int, keepdims: bool) -> Array:
    deviation = x - mean(x, axis=axis, keepdims=True)
    return kept(grad, x, axis) * 2 * deviation / (_count(x, axis) - ddof)


@op
def std(x: Array, *, axis: Axis = None, ddof: int = 0, keepdims: bool = False) -> Array:
    return x.std(axis, ddof=ddof, keepdims=keepdims)


@std.wrt("x")
def std_dx(grad: Array, out: Array, x: Array, *, axis: Axis, ddof: int, keepdims: bool) -> Array:
    deviation = x - mean(x, axis=axis, keepdims=True)
    # Equal entries are a kink, even where rounding leaves their deviation a hair from 0.
    flat = (
        (max(x, axis=axis, keepdims=True) == min(x, axis=axis, keepdims=True)) if x.size else True
    )
    slope = _ratio(deviation, where(flat, 0, kept(out, x, axis))) / (_count(x, axis) - ddof)
    return kept(grad, x, axis) * slope


@op
def norm(x: Array, *, ord: Any = None, axis: Axis = None, keepdims: bool = False) -> Array:
    """The p-norm of vectors, for ord ≥ 1, or the Frobenius norm of matrices."""
    if ord not in (None, "fro") and not (len(_axes(x, axis)) == 1 and ord != "nuc" and ord >= 1):
        raise ValueError("use ord ≥ 1 along one axis, or leave ord out for the Frobenius norm")
    return np.linalg.norm(x, ord, axis, keepdims)


@norm.wrt("x")
def norm_dx(grad: Array, out: Array, x: Array, *, ord: Any, axis: Axis, keepdims: bool) -> Array:
    if ord in (None, "fro", 2):
        return kept(grad, x, axis) * _ratio(x, kept(out, x, axis))
    if ord == np.inf:
        return sign(x) * _to_winners(grad, out, abs(x), axis=axis, keepdims=keepdims)
    return kept(grad, x, axis) * sign(x) * _ratio(abs(x), kept(out, x, axis)) ** (ord - 1)


def _ratio(x: Array, length: Array) -> Array:
    """x / length, but 0 at the kink where the length is 0."""
    return where(length == 0, 0, x / where(length == 0, 1, length))

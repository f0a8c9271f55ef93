"""Softmax and its logarithms. Each subtracts the largest score first, so none can overflow."""

import numpy as np

from ..data import Array
from ..op import op
from .elementwise import exp
from .logic import Flat
from .reductions import Axis, kept


def _has_short_rows(x: Array, axis: Axis) -> bool:
    """NumPy is slow to reduce along many short rows, such as a batch of scores."""
    return x.ndim == 2 and axis in (1, -1) and 0 < 4 * x.shape[1] < len(x)


@Flat  # as an op, it lets `compile` look into softmax and log_softmax, and find what they share
def largest(x: Array, axis: Axis) -> Array:
    if _has_short_rows(x, axis):
        return np.maximum.reduce(x.T.copy())[:, None]
    return np.maximum.reduce(x, axis, keepdims=True, initial=-np.inf)


def _total(x: Array, axis: Axis) -> Array:
    if _has_short_rows(x, axis):
        return x @ np.ones((x.shape[1], 1), x.dtype)
    return x.sum(axis, keepdims=True)


@op
def softmax(x: Array, *, axis: Axis = -1) -> Array:
    e = np.exp(x - largest(x, axis))
    return e / _total(e, axis)


@softmax.wrt("x")
def softmax_dx(grad: Array, out: Array, x: Array, *, axis: Axis) -> Array:
    return out * (grad - (grad * out).sum(axis=axis, keepdims=True))


@op
def log_softmax(x: Array, *, axis: Axis = -1) -> Array:
    shifted = x - largest(x, axis)
    return shifted - np.log(_total(np.exp(shifted), axis)) if x.size else x


@log_softmax.wrt("x")
def log_softmax_dx(grad: Array, out: Array, x: Array, *, axis: Axis) -> Array:
    return grad - exp(out) * grad.sum(axis=axis, keepdims=True)


@op
def logsumexp(x: Array, *, axis: Axis = None, keepdims: bool = False) -> Array:
    shift = np.nan_to_num(largest(x, axis), posinf=0, neginf=0)
    sums = np.exp(x - shift).sum(axis, keepdims=keepdims)
    return np.log(sums) + shift.reshape(sums.shape)


@logsumexp.wrt("x")
def logsumexp_dx(grad: Array, out: Array, x: Array, *, axis: Axis, keepdims: bool) -> Array:
    return kept(grad, x, axis) * softmax(x, axis=axis)

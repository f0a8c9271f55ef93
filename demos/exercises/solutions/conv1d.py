"""A solution to conv1d."""

import numpy as np

from autodiff import Array, op


@op
def conv1d(x: Array, w: Array) -> Array:
    return np.correlate(x, w)


@conv1d.wrt("x")
def conv1d_dx(grad: Array, out: Array, x: Array, w: Array) -> Array:
    padding = np.zeros(len(w) - 1)
    return conv1d(np.concatenate([padding, grad, padding]), w[::-1])


@conv1d.wrt("w")
def conv1d_dw(grad: Array, out: Array, x: Array, w: Array) -> Array:
    return conv1d(x, grad)

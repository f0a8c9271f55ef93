"""A solution to hypot."""

import numpy as np

from autodiff import Array, op


@op
def hypot(x: Array, y: Array) -> Array:
    return np.hypot(x, y)


@hypot.wrt("x")
def hypot_dx(grad: Array, out: Array, x: Array, y: Array) -> Array:
    return grad * (x / np.where(out == 0, 1, out))


@hypot.wrt("y")
def hypot_dy(grad: Array, out: Array, x: Array, y: Array) -> Array:
    return grad * (y / np.where(out == 0, 1, out))

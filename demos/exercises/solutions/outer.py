"""A solution to outer."""

import numpy as np

from autodiff import Array, op


@op
def outer(x: Array, y: Array) -> Array:
    return np.outer(x, y)


@outer.wrt("x")
def outer_dx(grad: Array, out: Array, x: Array, y: Array) -> Array:
    return grad @ y


@outer.wrt("y")
def outer_dy(grad: Array, out: Array, x: Array, y: Array) -> Array:
    return grad.T @ x

"""A solution to leaky_relu."""

import numpy as np

from autodiff import Array, op


@op
def leaky_relu(x: Array, *, slope: float = 0.01) -> Array:
    return np.where(x > 0, x, slope * x)


@leaky_relu.wrt("x")
def leaky_relu_dx(grad: Array, out: Array, x: Array, *, slope: float) -> Array:
    return np.where(x > 0, grad, slope * grad)

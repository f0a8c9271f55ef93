"""A solution to softplus."""

import numpy as np

from autodiff import Array, op, sigmoid


@op
def softplus(x: Array) -> Array:
    return np.logaddexp(0, x)


@softplus.wrt("x")
def softplus_dx(grad: Array, out: Array, x: Array) -> Array:
    return grad * sigmoid(x)

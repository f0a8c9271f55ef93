"""A solution to cumsum."""

import numpy as np

from autodiff import Array, op


@op
def cumsum(x: Array) -> Array:
    return np.cumsum(x, axis=-1)


@cumsum.wrt("x")
def cumsum_dx(grad: Array, out: Array, x: Array) -> Array:
    return cumsum(grad[..., ::-1])[..., ::-1]

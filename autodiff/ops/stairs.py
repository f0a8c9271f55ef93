"""Functions that jump. Between the jumps a stair is level, so no gradient gets through it."""

import numpy as np

from ..data import Array
from ..op import op


@op
def sign(x: Array) -> Array:
    return np.sign(x)


@op
def floor(x: Array) -> Array:
    return np.floor(x)


@op
def ceil(x: Array) -> Array:
    return np.ceil(x)


@sign.wrt("x")
@floor.wrt("x")
@ceil.wrt("x")
def level(grad: Array, out: Array, x: Array) -> Array:
    return np.zeros_like(x)


@op(symbol="//")
def floor_divide(x: Array, y: Array) -> Array:
    return x // y


@floor_divide.wrt("x")
@floor_divide.wrt("y")
def level_in_both(grad: Array, out: Array, x: Array, y: Array) -> Array:
    return np.zeros_like(out)


@op(python="x % y")
def mod(x: Array, y: Array) -> Array:
    return x % y


@mod.wrt("x")
def mod_dx(grad: Array, out: Array, x: Array, y: Array) -> Array:
    return grad


@mod.wrt("y")
def mod_dy(grad: Array, out: Array, x: Array, y: Array) -> Array:
    return -grad * floor(x / y)

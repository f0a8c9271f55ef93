"""A solution to gelu."""

import numpy as np

from autodiff import Array, op

SCALE, CUBIC = (2 / np.pi) ** 0.5, 0.044715


@op
def gelu(x: Array) -> Array:
    return x * (1 + np.tanh(SCALE * (x + CUBIC * x**3))) / 2


@gelu.wrt("x")
def gelu_dx(grad: Array, out: Array, x: Array) -> Array:
    t = np.tanh(SCALE * (x + CUBIC * x**3))
    du = SCALE * (1 + 3 * CUBIC * x**2)
    return grad * ((1 + t + x * (1 - t**2) * du) / 2)

"""A solution to silu."""

from autodiff import Array, op, sigmoid


@op
def silu(x: Array) -> Array:
    return x * sigmoid(x)


@silu.wrt("x")
def silu_dx(grad: Array, out: Array, x: Array) -> Array:
    s = sigmoid(x)
    return grad * (s + x * s * (1 - s))

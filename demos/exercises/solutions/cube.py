"""A solution to cube."""

from autodiff import Array, op


@op
def cube(x: Array) -> Array:
    return x**3


@cube.wrt("x")
def cube_dx(grad: Array, out: Array, x: Array) -> Array:
    return grad * (3 * x**2)

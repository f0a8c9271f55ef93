"""cube: your first op

cube(x) = x³

Write the forward, then the rule. Mark your work with `arcgrad exercise check cube.py`.

Hints, to read one at a time:
1. The forward gets plain numbers or NumPy arrays, and returns the same.
2. A rule returns the upstream gradient times the local derivative: `grad * (...)`.
3. The derivative of xⁿ is n·xⁿ⁻¹.
"""

import numpy as np  # noqa: F401

from autodiff import Array, op


@op
def cube(x: Array) -> Array:
    raise NotImplementedError("write the forward")


@cube.wrt("x")
def cube_dx(grad: Array, out: Array, x: Array) -> Array:
    raise NotImplementedError("write the rule for x")


# For the marker: this exercise's place in the course, and what the forward must return.
NUMBER = 1
EXAMPLES = [
    {"x": 2, "out": 8},
    {"x": -1.5, "out": -3.375},
    {"x": [[0, 1], [-2, 3]], "out": [[0, 1], [-8, 27]]},
]

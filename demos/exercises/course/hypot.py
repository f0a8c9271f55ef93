"""hypot: two inputs, two rules

hypot(x, y) = √(x² + y²)

Write the forward, then the rules. Mark your work with `arcgrad exercise check hypot.py`.

Hints, to read one at a time:
1. Each rule holds the other input still.
2. The derivative contains √(x² + y²) again, and you already have that: it is `out`.
3. If x and y differ in shape, do nothing about it: the backward walk undoes broadcasting.
4. (0, 0) is a kink. To get 0 there and not nan, divide by np.where(out == 0, 1, out).
"""

import numpy as np  # noqa: F401

from autodiff import Array, op


@op
def hypot(x: Array, y: Array) -> Array:
    raise NotImplementedError("write the forward")


@hypot.wrt("x")
def hypot_dx(grad: Array, out: Array, x: Array, y: Array) -> Array:
    raise NotImplementedError("write the rule for x")


@hypot.wrt("y")
def hypot_dy(grad: Array, out: Array, x: Array, y: Array) -> Array:
    raise NotImplementedError("write the rule for y")


# For the marker: this exercise's place in the course, and what the forward must return.
NUMBER = 5
EXAMPLES = [
    {"x": 3, "y": 4, "out": 5},
    {"x": [-5, 8], "y": [12, -15], "out": [13, 17]},
    {"x": [[1], [-2]], "y": [2, -3], "out": [[2.23606798, 3.16227766], [2.82842712, 3.60555128]]},
]

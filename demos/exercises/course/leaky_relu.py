"""leaky_relu: two branches, and a setting

    leaky_relu(x) = x          where x > 0
                    slope · x  elsewhere

`slope` comes after the *, so it is a setting: the rule receives it, but it gets no gradient.

Write the forward, then the rule. Mark your work with `arcgrad exercise check leaky_relu.py`.

Hints, to read one at a time:
1. `if x > 0` fails on an array. np.where(condition, a, b) chooses entry by entry.
2. Each branch has its own derivative, chosen by the same condition.
3. At the kink, x = 0, either branch's derivative will do.
"""

import numpy as np  # noqa: F401

from autodiff import Array, op


@op
def leaky_relu(x: Array, *, slope: float = 0.01) -> Array:
    raise NotImplementedError("write the forward")


@leaky_relu.wrt("x")
def leaky_relu_dx(grad: Array, out: Array, x: Array, *, slope: float) -> Array:
    raise NotImplementedError("write the rule for x")


# For the marker: this exercise's place in the course, and what the forward must return.
NUMBER = 2
EXAMPLES = [
    {"x": 3, "out": 3},
    {"x": -2, "out": -0.02},
    {"x": [-4, 0, 5], "slope": 0.2, "out": [-0.8, 0, 5]},
    {"x": [-3, 2], "slope": 0.0, "out": [0, 2]},
    {"x": [-1, 2], "slope": 1.5, "out": [-1.5, 2]},
]

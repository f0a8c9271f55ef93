"""silu: the product rule

silu(x) = x · σ(x),  where σ(x) = 1 / (1 + e⁻ˣ)

Write the forward, then the rule. Mark your work with `arcgrad exercise check silu.py`.

Hints, to read one at a time:
1. `from autodiff import sigmoid` works on plain numbers too, so the forward may use it.
2. (u·v)′ = u′·v + u·v′, and σ′ = σ·(1 − σ).
3. `grad` multiplies the whole sum, so mind the brackets.
"""

import numpy as np  # noqa: F401

from autodiff import Array, op


@op
def silu(x: Array) -> Array:
    raise NotImplementedError("write the forward")


@silu.wrt("x")
def silu_dx(grad: Array, out: Array, x: Array) -> Array:
    raise NotImplementedError("write the rule for x")


# For the marker: this exercise's place in the course, and what the forward must return.
NUMBER = 4
EXAMPLES = [
    {"x": 1, "out": 0.731058579},
    {"x": [-3, 0, 2], "out": [-0.14227762, 0, 1.76159416]},
    {"x": [-1000, 1000], "out": [0, 1000]},
]

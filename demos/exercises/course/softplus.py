"""softplus: a smooth ReLU that must not overflow

    softplus(x) = ln(1 + eˣ)

softplus(1000) is 1000, although e¹⁰⁰⁰ is too large for a float.

Write the forward, then the rule. Mark your work with `arcgrad exercise check softplus.py`.

Hints, to read one at a time:
1. By the chain rule the derivative is eˣ / (1 + eˣ). Divide above and below by eˣ: do you know it?
2. np.logaddexp(a, b) is ln(eᵃ + eᵇ), computed without overflow.
3. A rule may call ops: `from autodiff import sigmoid`.
"""

import numpy as np  # noqa: F401

from autodiff import Array, op


@op
def softplus(x: Array) -> Array:
    raise NotImplementedError("write the forward")


@softplus.wrt("x")
def softplus_dx(grad: Array, out: Array, x: Array) -> Array:
    raise NotImplementedError("write the rule for x")


# For the marker: this exercise's place in the course, and what the forward must return.
NUMBER = 3
EXAMPLES = [
    {"x": 0, "out": 0.693147181},
    {"x": [-2, 0.5, 3], "out": [0.126928011, 0.974076984, 3.04858735]},
    {"x": [-1000, 1000], "out": [0, 1000]},
]

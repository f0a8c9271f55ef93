"""gelu: the chain rule inside the product rule

The activation of many transformers, in its tanh form:

    gelu(x) = ½ x · (1 + tanh u),  where u = √(2/π) · (x + 0.044715 x³)

Write the forward, then the rule. Mark your work with `arcgrad exercise check gelu.py`.

Hints, to read one at a time:
1. Give u and tanh u names of their own, in the forward and in the rule.
2. The product rule gives two terms. The second needs tanh′ = 1 − tanh², and then du/dx.
"""

import numpy as np  # noqa: F401

from autodiff import Array, op


@op
def gelu(x: Array) -> Array:
    raise NotImplementedError("write the forward")


@gelu.wrt("x")
def gelu_dx(grad: Array, out: Array, x: Array) -> Array:
    raise NotImplementedError("write the rule for x")


# For the marker: this exercise's place in the course, and what the forward must return.
NUMBER = 7
EXAMPLES = [
    {"x": 1, "out": 0.841191991},
    {"x": [-2, 0, 0.5], "out": [-0.0454023059, 0, 0.34571401]},
]

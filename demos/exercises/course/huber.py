"""huber: a loss that forgives outliers

With the error e = prediction − target, for each entry:

    huber = ½ e²                       where |e| ≤ delta
            delta · (|e| − ½ delta)    elsewhere

Write the forward, then the rules. Mark your work with `arcgrad exercise check huber.py`.

Hints, to read one at a time:
1. Sketch it: a parabola in the middle, continued by straight lines.
2. Now sketch its slope. np.clip(e, low, high) has that shape.
3. ∂e/∂prediction and ∂e/∂target differ in one way.
"""

import numpy as np  # noqa: F401

from autodiff import Array, op


@op
def huber(prediction: Array, target: Array, *, delta: float = 1.0) -> Array:
    raise NotImplementedError("write the forward")


@huber.wrt("prediction")
def huber_dprediction(
    grad: Array, out: Array, prediction: Array, target: Array, *, delta: float
) -> Array:
    raise NotImplementedError("write the rule for prediction")


@huber.wrt("target")
def huber_dtarget(
    grad: Array, out: Array, prediction: Array, target: Array, *, delta: float
) -> Array:
    raise NotImplementedError("write the rule for target")


# For the marker: this exercise's place in the course, and what the forward must return.
NUMBER = 6
EXAMPLES = [
    {"prediction": 1.5, "target": 1, "out": 0.125},
    {"prediction": [-3, 0.2, 4], "target": [0, 0, 1], "out": [2.5, 0.02, 2.5]},
    {"prediction": [1, 6, -4], "target": [2.5, 1, 0], "delta": 2.0, "out": [1.125, 8, 6]},
]

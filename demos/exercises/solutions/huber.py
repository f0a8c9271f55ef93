"""A solution to huber."""

import numpy as np

from autodiff import Array, op


@op
def huber(prediction: Array, target: Array, *, delta: float = 1.0) -> Array:
    error = np.abs(prediction - target)
    return np.where(error <= delta, error**2 / 2, delta * (error - delta / 2))


@huber.wrt("prediction")
def huber_dprediction(
    grad: Array, out: Array, prediction: Array, target: Array, *, delta: float
) -> Array:
    return grad * np.clip(prediction - target, -delta, delta)


@huber.wrt("target")
def huber_dtarget(
    grad: Array, out: Array, prediction: Array, target: Array, *, delta: float
) -> Array:
    return -grad * np.clip(prediction - target, -delta, delta)

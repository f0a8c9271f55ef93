"""A solution to layer_norm."""

import numpy as np

from autodiff import Array, op


def row_mean(x: Array) -> Array:
    return x.mean(axis=-1, keepdims=True)


def spread(x: Array, eps: float) -> Array:
    return np.sqrt(x.var(axis=-1, keepdims=True) + eps)


@op
def layer_norm(x: Array, *, eps: float = 1e-5) -> Array:
    return (x - row_mean(x)) / spread(x, eps)


@layer_norm.wrt("x")
def layer_norm_dx(grad: Array, out: Array, x: Array, *, eps: float) -> Array:
    return (grad - row_mean(grad) - out * row_mean(grad * out)) / spread(x, eps)

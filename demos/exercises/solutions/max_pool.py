"""A solution to max_pool."""

import numpy as np

from autodiff import Array, op


@op
def max_pool(x: Array, *, size: int = 2) -> Array:
    return x.reshape(-1, size).max(axis=1)


@max_pool.wrt("x")
def max_pool_dx(grad: Array, out: Array, x: Array, *, size: int) -> Array:
    wins = x.reshape(-1, size) == out[:, None]
    share = grad / wins.sum(axis=1)
    return np.where(wins, share[:, None], 0).reshape(x.shape)

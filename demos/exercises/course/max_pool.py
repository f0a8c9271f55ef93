"""max_pool: routing the gradient to the winners

Cut the vector x, whose length is a multiple of `size`, into windows, and keep the largest of each:

    out[i] = max(x[i·size], ..., x[i·size + size − 1])

Write the forward, then the rule. Mark your work with `arcgrad exercise check max_pool.py`.

Hints, to read one at a time:
1. x.reshape(-1, size) has one window in each row.
2. Only a window's winner moves the output, so it gets all of the gradient and the others get 0.
3. Compare the windows with out[:, None] to find the winners.
4. A tie is a kink, so it is not marked. The built-in max lets tied entries share equally.
"""

import numpy as np  # noqa: F401

from autodiff import Array, op


@op
def max_pool(x: Array, *, size: int = 2) -> Array:
    raise NotImplementedError("write the forward")


@max_pool.wrt("x")
def max_pool_dx(grad: Array, out: Array, x: Array, *, size: int) -> Array:
    raise NotImplementedError("write the rule for x")


# For the marker: this exercise's place in the course, and what the forward must return.
NUMBER = 12
EXAMPLES = [
    {"x": [1, 3, -2, -5], "out": [3, -2]},
    {"x": [4, 1, 2, 0, -1, 7], "size": 3, "out": [4, 7]},
]

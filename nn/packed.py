"""The quickest step of `fit`: one program for all gradients, and one update for all weights.

The optimisers work entry by entry, so a vector of all the weights moves just as each would alone.
"""

import math
from copy import copy
from itertools import accumulate
from typing import Any

import numpy as np

from autodiff import Array, Value

from .optimizers import Optimizer

MOST = 100_000  # weights: a longer vector would not stay in the cache, as one layer's arrays do


def can_pack(program: Any, optimizer: Optimizer) -> bool:
    """Whether it trains all of the program's weights and no others, and those are alike."""
    weights = _weights_of(program)
    return (
        program.learners == program.parameters
        and len(weights) == len(optimizer.params)
        and set(weights) == set(optimizer.params)
        and len({(w.dtype, not w.shape) for w in weights}) == 1
        and len(program.rows) in (0, len(program.parameters))
        and sum(p.size for p in program.parameters) <= MOST
        and not optimizer.skipped
    )


def _weights_of(program: Any) -> list[Value]:
    return [w for p in program.parameters for w in program.rows.get(p, [p])]


class Packed:
    """Holds the weights, and what the optimiser remembers of them, until `unpack`."""

    def __init__(self, program: Any, optimizer: Optimizer) -> None:
        self.weights, self.optimizer = _weights_of(program), optimizer
        place = {w: i for i, w in enumerate(optimizer.params)}
        self.places = [place[w] for w in self.weights]
        self.vector = _joined([w.data for w in self.weights])
        self.inputs = _cut(self.vector, program.parameters) if program.parameters[0].shape else []

        self.whole = copy(optimizer)  # the same optimiser, with the vector for its one weight
        self.whole.m, self.whole.v = [self._gathered(optimizer.m)], [self._gathered(optimizer.v)]

    def step(self, function: Any, X: Array, y: Array) -> float | None:
        """The loss. At inf or nan it is None, and nothing has moved: the engine is to decide."""
        try:
            loss, *grads = function(X, y, *(self.inputs or self.vector.tolist()))
        except (ArithmeticError, ValueError):
            return None
        if not math.isfinite(loss if self.inputs else sum(grads, loss)):
            return None
        self.whole.steps += 1
        self.vector -= self.whole.change(0, self.whole._with_decay(_joined(grads), self.vector))
        return loss

    def numbers(self) -> dict[Value, Array]:
        """A copy of each weight's numbers."""
        return dict(zip(self.weights, _cut(self.vector.copy(), self.weights)))

    def unpack(self) -> None:
        for w, data in self.numbers().items():
            if w.shape:
                w.data[...] = data  # in place, as an update is
            else:
                w.data = data
        for own, [whole] in (self.optimizer.m, self.whole.m), (self.optimizer.v, self.whole.v):
            for i, part in zip(self.places, _cut(whole, self.weights)) if np.ndim(whole) else ():
                own[i] = part
        self.optimizer.steps = self.whole.steps

    def _gathered(self, memory: list[Array]) -> Array:
        if all(type(x) is float and not x for x in memory):
            return 0.0  # as before the first step, or for good
        return _joined(
            [np.full(w.shape, memory[i], w.dtype) for i, w in zip(self.places, self.weights)]
        )


def _joined(parts: list[Array]) -> Array:
    return np.concatenate(parts, None) if type(parts[0]) is np.ndarray else np.array(parts)


def _cut(vector: Array, like: list[Value]) -> list[Array]:
    """Floats, or views that are shaped like these Values."""
    if not like[0].shape:
        return vector.tolist()
    ends = accumulate(p.size for p in like)
    return [vector[end - p.size : end].reshape(p.shape) for p, end in zip(like, ends)]

"""The weights and the state that `fit` goes back to when a run diverges."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from autodiff import Array, Value

from .module import Module
from .optimizers import Optimizer
from .overriding import is_pure

MOST = 100  # checkpoints in one run


class Checkpoint(NamedTuple):
    weights: dict[Value, Array]
    state: dict[str, Any]  # such as a running mean, which a diverging run ruins too


class Checkpoints:
    """Keeps the one with the lowest loss. The last finite weights would be huge, and no use."""

    def __init__(self, model: Any, optimizer: Optimizer, epochs: int) -> None:
        self.model, self.optimizer = model, optimizer
        self.is_pure = is_pure(model)
        self.stride = math.ceil(epochs / MOST)
        self.epoch = 1
        self.first = self.best = self.latest = self._with(copies(optimizer.params))
        self.best_loss, self.best_epoch = math.inf, 1

    def end_epoch(self, loss: float, weights: Callable[[], dict[Value, Array]]) -> None:
        """`loss` is taken as the loss of the weights that the epoch started with."""
        if (self.epoch - 1) % self.stride == 0 and loss < self.best_loss:
            self.best, self.best_loss, self.best_epoch = self.latest, loss, self.epoch
        if self.epoch % self.stride == 0:
            self.latest = self._with(weights())
        self.epoch += 1

    def check_weights(self) -> None:
        """After the last update, no loss follows that would show a weight gone wrong."""
        if not _finite(copies(self.optimizer.params)):
            raise self.restore("a weight is not finite", self.epoch - 1)

    def restore(self, problem: str, epoch: int) -> FloatingPointError:
        """Put the model back, and return the error that explains why."""
        if not _finite(self.best.weights):  # a saturated neuron can hide an infinite weight
            self.best, self.best_epoch = self.first, 1
        for p, data in self.best.weights.items():
            p.data = data
        self.restore_state(self.best)
        self.optimizer.zero_grad()
        self.optimizer.reset()
        return FloatingPointError(
            f"{problem} in epoch {epoch}. The learning rate, {self.optimizer.lr:g}, is probably "
            f"too large: try {self.optimizer.lr / 10:g}, or scale the inputs. "
            f"The weights are back to what they were at the start of epoch {self.best_epoch}."
        )

    def restore_state(self, checkpoint: Checkpoint) -> None:
        if checkpoint.state:
            from .state import changes_for, restore, state_of

            places = checkpoint.state.keys() & state_of(self.model).keys()
            restore(self.model, changes_for(self.model, {x: checkpoint.state[x] for x in places}))

    def _with(self, weights: dict[Value, Array]) -> Checkpoint:
        if self.is_pure or not isinstance(self.model, Module):
            return Checkpoint(weights, {})
        from .encoding import copy_of  # these bring in every kind of layer, which takes time
        from .state import state_of

        state = {path: (key, copy_of(x)) for path, (key, x) in state_of(self.model).items()}
        return Checkpoint(weights, state)


def copies(params: list[Value]) -> dict[Value, Array]:
    return {p: p.data * 1 for p in params}  # × 1 copies, and is quick on a float


def _finite(weights: dict[Value, Array]) -> bool:
    return all(
        math.isfinite(x) if type(x) is float else np.isfinite(x).all() for x in weights.values()
    )

"""The weights that `fit` goes back to when a run diverges."""

import math

import numpy as np

from autodiff import Array

from .optimizers import Optimizer

MOST = 100  # checkpoints in one run


class Checkpoints:
    """Keeps the weights with the lowest loss. The last finite ones would be huge, and no use."""

    def __init__(self, optimizer: Optimizer, epochs: int) -> None:
        self.optimizer = optimizer
        self.stride = math.ceil(epochs / MOST)
        self.epoch = 1
        self.first = self.best = self.latest = self._weights()
        self.best_loss, self.best_epoch = math.inf, 1

    def end_epoch(self, loss: float) -> None:
        """`loss` is taken as the loss of the weights that the epoch started with."""
        if (self.epoch - 1) % self.stride == 0 and loss < self.best_loss:
            self.best, self.best_loss, self.best_epoch = self.latest, loss, self.epoch
        if self.epoch % self.stride == 0:
            self.latest = self._weights()
        self.epoch += 1

    def check_weights(self) -> None:
        """After the last update, no loss follows that would show a weight gone wrong."""
        if self.epoch > 1 and not _finite(self._weights()):
            raise self.restore("a weight is not finite", self.epoch - 1)

    def restore(self, problem: str, epoch: int) -> FloatingPointError:
        """Put the weights back, and return the error that explains why."""
        if not _finite(self.best):  # a saturated neuron can hide an infinite weight
            self.best, self.best_epoch = self.first, 1
        for p, data in zip(self.optimizer.params, self.best):
            p.data = data
        self.optimizer.zero_grad()
        self.optimizer.reset()
        return FloatingPointError(
            f"{problem} in epoch {epoch}. The learning rate, {self.optimizer.lr:g}, is probably "
            f"too large: try {self.optimizer.lr / 10:g}, or scale the inputs. "
            f"The weights are back to what they were at the start of epoch {self.best_epoch}."
        )

    def _weights(self) -> list[Array]:
        return [p.data * 1 for p in self.optimizer.params]  # × 1 copies, and is quick on a float


def _finite(weights: list[Array]) -> bool:
    return all(np.isfinite(data).all() for data in weights)

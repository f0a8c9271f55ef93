"""The network view's numbers: its data, model, loss and optimiser, as the engine's own objects."""

from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

import autodiff
import nn
from viz.inputs import one_hot
from viz.network.reading import Loss
from viz.playground.examples import example_data, student_weights, weights_of
from viz.playground.refusals import Refusal
from viz.playground.spreadsheets import Data, data_in
from viz.playground.view import Stepped

MOST_LAYERS, MOST_NEURONS, MOST_WEIGHTS = 8, 32, 1000
MOST_POINTS = 200  # of the loss curve
LOSSES: dict[str, Loss] = {
    "mse": nn.mse_loss,
    "bce": nn.binary_cross_entropy,
    "ce": nn.categorical_cross_entropy,
}
OPTIMIZERS: dict[str, Any] = {
    "sgd": nn.SGD,
    "momentum": partial(nn.SGD, momentum=0.9),
    "rmsprop": nn.RMSprop,
    "adam": nn.Adam,
}
OWN = "own"  # as an example or a loss: what the user gave to `viz.play`


class OwnModel(NamedTuple):
    model: nn.Module  # a copy
    loss: Loss
    target: np.ndarray  # of one row, for its shape and type
    start: dict[str, Any]  # the fields of the view


@dataclass
class Training(Stepped):
    example: str = "students"
    data: str = ""  # as it was typed; or else the example's
    row: int = 1  # the one that is shown, or 0 for the mean of all
    sizes: list[int] = field(default_factory=lambda: [2, 3, 1])
    hidden: str = "sigmoid"
    output: str = "identity"
    loss: str = "mse"
    optimizer: str = "sgd"
    rate: float = 1e-5
    weights: list[Any] = field(default_factory=student_weights)  # as `model.parameters()`
    memory: list[Any] = field(default_factory=list)  # the optimiser's steps, m and v
    curve: list[list[float]] = field(default_factory=list)  # updates so far, and the mean loss

    @property
    def own(self) -> OwnModel | None:
        return self.setting.host.own if self.example == OWN else None

    @property
    def text(self) -> str:
        return self.data or example_data(self.example, self.setting.style)

    @property
    def table(self) -> Data:
        return data_in(self.text)

    @property
    def loss_function(self) -> Loss:
        return self.own.loss if self.own and self.loss == OWN else LOSSES[self.loss]

    @property
    def updates(self) -> int:
        return int(self.curve[-1][0]) if self.curve else 0

    def cases(self, row: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The inputs and targets of one row, counted from 1, or of all."""
        rows, inputs, outputs = self.table.rows, self.sizes[0], self.sizes[-1]
        x, y = rows[:, :inputs], rows[:, inputs:]
        if self.own:
            is_index = self.own.target.dtype.kind in "iu" and (y == y.round()).all()
            y = y.reshape(len(y), *self.own.target.shape).astype(int if is_index else float)
        elif y.shape[1] == 1 < outputs and np.isin(y, range(outputs)).all():
            y = one_hot(y, outputs)
        elif y.shape[1] != outputs:
            raise Refusal("fit", columns=rows.shape[1], inputs=inputs, outputs=outputs)
        return (x[row - 1], y[row - 1]) if row else (x, y)

    def activation(self, name: str) -> Any:
        op = self.setting.host.ops.get(name) or getattr(autodiff, name, None)
        if not isinstance(op, autodiff.Op):
            raise Refusal("op", name=name[:30])
        return op

    def model(self) -> nn.Module:
        check_sizes(self.sizes)
        if self.own:
            for parameter, numbers in zip(self.own.model.parameters(), self.weights, strict=True):
                parameter.data = np.array(numbers, parameter.dtype)
            return self.own.model
        linears = list(map(nn.Linear.from_weights, self.weights[::2], self.weights[1::2]))
        if [linear.weight.shape[::-1] for linear in linears] != list(pairwise(self.sizes)):
            raise Refusal("link")
        names = [self.hidden] * (len(linears) - 1) + [self.output]
        return nn.Sequential(
            [x for pair in zip(linears, map(self.activation, names)) for x in pair]
        )

    def loss_of(self, model: nn.Module, x: np.ndarray, y: np.ndarray) -> float:
        return self.loss_function(model(x), y).item()

    def train(self, count: int, row: int = 0) -> None:
        """So many updates, on one row or on all. The curve always has the loss of all."""
        model, everything, batch = self.model(), self.cases(), self.cases(row)
        optimizer = OPTIMIZERS[self.optimizer](model.parameters(), lr=self.rate)
        if self.memory:
            steps, *means = self.memory
            optimizer.steps = int(steps)
            optimizer.m, optimizer.v = ([np.array(x)[()] for x in each] for each in means)
        before = [self.updates, self.loss_of(model, *everything)]  # a weight may have been dragged
        for _ in range(count):
            optimizer.zero_grad()
            self.loss_function(model(batch[0]), batch[1]).backward()
            optimizer.step()
            if not all(np.isfinite(p.data).all() for p in model.parameters()):
                raise Refusal("diverges")
        after = [self.updates + count, self.loss_of(model, *everything)]
        if not np.isfinite(after[1]):
            raise Refusal("diverges")
        self.weights = weights_of(model)
        self.memory = [optimizer.steps, optimizer.m, optimizer.v]
        earlier = self.curve[:-1]
        self.curve = [*(earlier[::2] if len(earlier) > MOST_POINTS else earlier), before, after]


def check_sizes(sizes: list[int]) -> None:
    count = sum((nin + 1) * nout for nin, nout in pairwise(sizes))
    if len(sizes) < 2 or min(sizes) < 1:
        raise Refusal("sizes")
    if len(sizes) - 1 > MOST_LAYERS or max(sizes) > MOST_NEURONS or count > MOST_WEIGHTS:
        raise Refusal("network", layers=MOST_LAYERS, neurons=MOST_NEURONS, weights=MOST_WEIGHTS)

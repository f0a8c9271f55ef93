"""Every number of a network, read from one run of the model. No `.data` or `.grad` changes."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import Any

import numpy as np

import autodiff
import nn
from autodiff import Array, Value, subscript
from viz.inputs import one_hot
from viz.network.naming import give_labels, give_names
from viz.network.neurons import LOSS, Arc, Neuron, Node, loss_arc_key

Loss = Callable[[Any, Any], Any]


class Reading:
    """The neurons have weights; with `x`, sums and outputs; and with `y` too, gradients."""

    root: Value  # the loss, if there is one

    def __init__(
        self, model: Any, x: Any, y: Any = None, loss: Loss = nn.mse_loss, names: Any = None
    ) -> None:
        anatomy = nn.Anatomy(model)
        self.sizes, self.loss_function, self.rows = anatomy.sizes, loss, 0
        self.loss: float | None = None
        self.targets: Any = None  # [row, output]
        self.inputs = [Node(0, i, symbol) for i, symbol in enumerate(_symbols("x", self.sizes[0]))]
        self.layers: list[list[Neuron]] = []
        self.neurons: list[Neuron] = []  # in the order of the forward pass
        for stage in anatomy.stages:
            self._add_layer(stage, is_last=stage is anatomy.stages[-1])
        self.outputs = self.layers[-1]
        x = anatomy.as_fitted(x)
        give_labels(self.layers)
        give_names(self.inputs, self.outputs, names, x)
        if x is not None:
            self._run(anatomy, _inputs(x, self.sizes[0]), y)
        elif y is not None:
            raise ValueError("y was given without x, so there is no prediction to compare it with")
        elif anatomy.has_own_code:
            with np.errstate(all="ignore"):
                anatomy.run(np.ones(self.sizes[0]), 1)

    def _add_layer(self, stage: nn.Stage, is_last: bool) -> None:
        numbers = range(len(self.neurons) + 1, len(self.neurons) + 1 + stage.size)
        symbols = _symbols("ŷ", stage.size) if is_last else [f"z{subscript(n)}" for n in numbers]
        peers, sources = list[Neuron](), self.layers[-1] if self.layers else self.inputs
        for index, weights in enumerate(_by_arc(stage, lambda grid: grid.numbers())):
            peers.append(Neuron(len(self.layers) + 1, index, symbols[index], numbers[index], stage))
            peers[-1].peers, peers[-1].sources, peers[-1].weights = peers, sources, weights
        self.layers.append(peers)
        self.neurons += peers

    def _run(self, anatomy: nn.Anatomy, x: Array, y: Any) -> None:
        self.rows = len(x) if x.ndim == 2 else 1
        is_table = self.rows > 1 and y is None and nn.has_array_form(anatomy.model)
        if is_table and all(neuron.has_built_in_activation for neuron in self.neurons):
            anatomy = nn.Anatomy(anatomy.model.vectorized())  # with no node for each row
        prediction = anatomy.run(x, self.rows)
        for node, outputs in zip(self.inputs, anatomy.inputs.T):
            node.outputs = outputs
        for layer, stage in zip(self.layers, anatomy.stages):
            for neuron, *columns in zip(layer, stage.sums.numbers().T, stage.outputs.numbers().T):
                neuron.sums, neuron.outputs = columns
        if y is not None:
            self._read_loss(prediction, y)

    def _read_loss(self, prediction: Any, y: Any) -> None:
        if self.loss_function is nn.mse_loss and self.sizes[-1] > 1 and _plain(y).size == self.rows:
            is_softmax = self.outputs[0].activation[-1:] == ["softmax"]
            suitable = "categorical_cross_entropy" if is_softmax else "cross_entropy"
            raise ValueError(
                f"mse_loss needs a target for each of the {self.sizes[-1]} outputs. "
                f"If y is a class index, pass loss=nn.{suitable}."
            )
        with autodiff.enable_grad():
            self.root = self.loss_function(prediction, y)
        if not isinstance(self.root, Value) or self.root.size != 1:
            raise TypeError(
                f"the loss must be a Value with one number in it, not {self.root!r:.80}"
            )
        self.loss = self.root.item()
        self.targets = _targets(_plain(y), self.rows, self.sizes[-1])
        self.gradients = found = autodiff.gradients(self.root)
        for layer in self.layers:
            stage = layer[0].stage
            by_weights = _by_arc(stage, lambda grid: grid.gradients(found))
            by_sums, by_outputs = stage.sums.gradients(found).T, stage.outputs.gradients(found).T
            for neuron, *each in zip(layer, by_weights, by_sums, by_outputs):
                neuron.gradients, neuron.sum_gradients, neuron.output_gradients = each

    @property
    def arcs(self) -> Iterator[Arc]:
        return (arc for neuron in self.neurons for arc in neuron.arcs)

    @property
    def parameter_count(self) -> int:
        return sum(len(neuron.weights) for neuron in self.neurons)

    @property
    def loss_symbol(self) -> str:
        return "J" if self.rows > 1 else "L"

    @property
    def predictions(self) -> Array:
        """[row, output]"""
        return np.transpose([neuron.outputs for neuron in self.outputs])

    def onward(self, neuron: Neuron) -> list[Arc]:
        """The arcs that leave a hidden neuron."""
        return [Arc(later, neuron) for later in self.layers[neuron.layer]]

    def keys_from(self, arc: Arc, shown: Collection[Node] | None = None) -> set[str]:
        """The keys of all that lies between an arc and the loss, through the neurons `shown`."""
        keys, reached = {*arc.keys, LOSS}, list[Neuron]()
        for layer in [arc.neuron.fed, *self.layers[arc.neuron.layer :]]:
            sources, reached = reached, [x for x in layer if shown is None or x in shown]
            keys.update(Arc(neuron, source).key for neuron in reached for source in sources)
            keys.update(neuron.key for neuron in reached)
        return keys | {loss_arc_key(neuron.index) for neuron in reached}

    def has_other_uses(self, arc: Arc) -> bool:
        """Whether more than its own sums use a weight: another neuron, or a penalty in the loss."""
        parameter, _ = arc.entry
        return self._uses[parameter] > (1 if parameter.shape else self.rows)

    @cached_property
    def _uses(self) -> Counter[Value]:
        return Counter(input for node in self.gradients for input in node.inputs)


def _symbols(letter: str, count: int) -> list[str]:
    return [letter + subscript(n + 1) for n in range(count)] if count > 1 else [letter]


def _by_arc(stage: nn.Stage, read: Callable[[Any], Array]) -> Array:
    """A table [neuron, source], in which the bias comes last."""
    return np.hstack([read(grid) for grid in (stage.weights, stage.biases) if grid])


def _plain(x: Any) -> Array:
    x = nn.as_array(x)
    return np.asarray(x.data if isinstance(x, Value) else x)


def _inputs(x: Any, size: int) -> Array:
    x = np.atleast_1d(_plain(x))
    if x.ndim == 1 and size == 1 and len(x) > 1:
        x = x[:, None]  # one input for each case
    if x.ndim > 2 or x.shape[-1] != size or not x.size:
        raise ValueError(
            f"x must be a row of {size} inputs, or a table of such rows, but has shape {x.shape}"
        )
    return x


def _targets(y: Array, rows: int, size: int) -> Array | None:
    """A target for each output. A class index becomes a one-hot row."""
    if y.size == rows * size:
        return y.reshape(rows, size)
    if y.size == rows and np.isin(y, range(size)).all():
        return one_hot(y, size)
    return None

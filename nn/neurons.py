"""Scalar networks, with one Value for each weight and two nodes for each neuron."""

import random
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np

from autodiff import (
    Group,
    Op,
    Value,
    log_softmax,
    softmax,
    stack,
    subscript,
    superscript,
    weighted_sum,
)

from .activations import Activation, as_activation, as_layer, name_of
from .inputs import as_lists
from .layers import Linear, Sequential, linear
from .module import Module, blank, check_count
from .overriding import is_overridden


class ScalarModule(Module):
    """Takes one row of inputs, or a table of rows, which gives a list with a result for each."""

    def forward(self, x: Any) -> Any:
        x = as_lists(x)
        if not (x and type(x[0]) is list):
            return _bare(self.outputs(x))
        tags = [superscript(f"({n + 1})") if len(x) > 1 else "" for n in range(len(x))]
        return [_bare(self.outputs(row, tag)) for row, tag in zip(x, tags)]

    def outputs(self, x: list[Any], tag: str = "") -> list[Value]:
        """The outputs for one row. `tag` ends each label, to tell the rows of a table apart."""
        raise NotImplementedError


def _bare(outputs: list[Value]) -> Any:
    return outputs[0] if len(outputs) == 1 else outputs


def _run(part: Any, x: list[Any], tag: str) -> list[Value]:
    """A part that a user has put in may run code of its own, which must not be passed over."""
    if not isinstance(part, ScalarModule) or is_overridden(part):
        return as_lists(part(x))
    with Group(part):
        return part.outputs(x, tag)


class Neuron(ScalarModule):
    """activation(w₁x₁ + w₂x₂ + ... + b). Weights start uniform in ±1, and the bias at 0."""

    sum_label = output_label = ""  # what each forward pass calls its two nodes

    def __init__(
        self, nin: int, nonlin: bool = True, *, activation: Any = "relu", bias: bool = True
    ) -> None:
        check_count("nin", nin)
        self.activation = _chosen(nonlin, activation)
        if self.activation in (softmax, log_softmax):
            raise ValueError(
                'one neuron has no softmax. Give a layer activation="softmax", '
                'or an MLP output="softmax".'
            )
        if getattr(self.activation, "activation", None) in (softmax, log_softmax):
            raise ValueError(
                f"{name_of(self.activation)} needs a whole layer's sums, and a neuron has one. "
                "Put it after a Linear layer, in a Sequential."
            )
        self.w = [Value(random.uniform(-1, 1)) for _ in range(nin)]
        self.b = Value(0.0) if bias else None
        for p in _weights_of(self):
            p._is_weight = True  # so that `p *= 0.1` is refused: it would leave the weight as it is

    def outputs(self, x: list[Any], tag: str = "") -> list[Value]:
        if len(x) != len(self.w):
            raise ValueError(
                f"the neuron takes rows of length {len(self.w)}, but got {len(x)}. "
                "Pass one row of inputs, or a table with a row for each case."
            )
        out = weighted_sum(self.w, x, 0.0 if self.b is None else self.b)
        if self.activation is not None:
            out.label = self.sum_label and self.sum_label + tag
            out = self.activation(out)
            if not isinstance(out, Value):
                raise TypeError(
                    f"the activation {name_of(self.activation)} gave {out!r}, which has no "
                    "gradient. Compute with the Value itself, and ops such as autodiff.maximum."
                )
        out.label = self.output_label and self.output_label + tag
        return [out]

    @property
    def nonlin(self) -> bool:
        return self.activation is not None

    @nonlin.setter
    def nonlin(self, nonlin: bool) -> None:
        self.activation = _chosen(nonlin, self.activation or "relu")

    def __repr__(self) -> str:
        name = name_of(self.activation) if self.activation else "linear"
        return f"{'ReLU' if name == 'relu' else name.title()}Neuron({len(self.w)})"


def _weights_of(neuron: Neuron) -> list[Value]:
    return neuron.w if neuron.b is None else [*neuron.w, neuron.b]


def _chosen(nonlin: Any, activation: Any) -> Op | Activation | None:
    if nonlin not in (True, False):
        raise TypeError(f"nonlin is True or False. Did you mean activation={nonlin!r}?")
    return as_activation(activation) if nonlin else None


class Layer(ScalarModule):
    """Neurons that share their inputs. Softmax spans the layer, so its neurons only sum."""

    softmax_label = ""

    def __init__(
        self,
        nin: int,
        nout: int,
        nonlin: bool = True,
        *,
        activation: Any = "relu",
        bias: bool = True,
    ) -> None:
        check_count("nout", nout)
        activation = _chosen(nonlin, activation)
        self.softmax = activation is softmax
        if self.softmax and nout == 1:
            raise ValueError(
                'the softmax of one neuron is always 1. For two classes use "sigmoid".'
            )
        each = None if self.softmax else activation
        self.neurons = [Neuron(nin, activation=each, bias=bias) for _ in range(nout)]

    def outputs(self, x: list[Any], tag: str = "") -> list[Value]:
        outputs = [_run(neuron, x, tag)[0] for neuron in self.neurons]
        if not self.softmax:
            return outputs
        scores = stack(outputs)
        probabilities = softmax(scores)
        outputs = list(probabilities)
        if self.softmax_label:
            scores.label, probabilities.label = f"s{tag}", self.softmax_label + tag
            for k, p in enumerate(outputs, start=1):
                p.label = self.softmax_label + subscript(k) + tag
        return outputs

    def vectorized(self) -> Sequential:
        """The equal array network, with its own copy of the weights."""
        _check_array_form(self)
        activation = self.neurons[0].activation
        weight = [[w.data for w in neuron.w] for neuron in self.neurons]
        bias = [0.0 if neuron.b is None else neuron.b.data for neuron in self.neurons]
        has_bias = any(neuron.b is not None for neuron in self.neurons)
        after = [as_layer(f) for f in (activation, softmax if self.softmax else None) if f]
        dense = Linear.from_weights(weight, bias if has_bias else None)
        dense.weight.requires_grad = self.neurons[0].w[0].requires_grad
        if dense.bias is not None:
            dense.bias.requires_grad = all(n.b is None or n.b.requires_grad for n in self.neurons)
        return _in_place_of(self, blank(Sequential, layers=[dense, *after]))

    def __repr__(self) -> str:
        return f"{'Softmax' if self.softmax else ''}Layer of {self.neurons}"


class MLP(ScalarModule):
    """Layers of the sizes in `nouts`. The last has the activation `output`."""

    def __init__(
        self,
        nin: int,
        nouts: Sequence[int],
        activation: Any = "relu",
        output: Any = "identity",
        bias: bool = True,
    ) -> None:
        if np.ndim(nouts) != 1 or not len(nouts):
            raise ValueError(f"nouts lists the size of each layer, as in [3, 1], not {nouts!r}")
        activations = [as_activation(activation)] * (len(nouts) - 1) + [output]
        self.layers = [
            Layer(*sizes, activation=f, bias=bias)
            for sizes, f in zip(pairwise([nin, *nouts]), activations)
        ]
        self._label()

    @classmethod
    def from_weights(
        cls, weights: Any, biases: Any = None, activation: Any = "relu", output: Any = "identity"
    ) -> Self:
        """A network with `weights[layer][neuron][input]` and, if given, `biases[layer][neuron]`."""
        tables = _weight_tables(weights)
        sizes = [len(table) for table in tables]
        state = random.getstate()
        mlp = cls(len(tables[0][0]), sizes, activation, output, bias=biases is not None)
        random.setstate(state)  # those weights are replaced, so they should use up no draws
        rows = [row for table in tables for row in table]
        if biases is not None:
            biases = [as_lists(layer) for layer in biases]
            if [np.shape(layer) for layer in biases] != [(size,) for size in sizes]:
                raise ValueError(f"biases[layer][neuron] must fit layers of {sizes}: got {biases}")
            rows = [[*row, b] for row, b in zip(rows, (b for layer in biases for b in layer))]
        for neuron, row in zip((n for layer in mlp.layers for n in layer.neurons), rows):
            for p, number in zip(_weights_of(neuron), row):
                p.data = number
        return mlp

    def outputs(self, x: list[Any], tag: str = "") -> list[Value]:
        for layer in self.layers:
            x = _run(layer, x, tag)
        return x

    def vectorized(self) -> Sequential:
        """The equal array network, with its own copy of the weights."""
        _check_array_form(self)
        parts = [part for layer in self.layers for part in layer.vectorized()]
        return _in_place_of(self, Sequential(parts))

    def _label(self) -> None:
        """Count neurons across layers: the k-th has wₖ₁, wₖ₂, ..., bₖ, sum sₖ and output zₖ."""
        neurons = [(layer, neuron) for layer in self.layers for neuron in layer.neurons]
        for k, (layer, neuron) in enumerate(neurons, start=1):
            index = subscript(k)
            for i, w in enumerate(neuron.w, start=1):
                w.label = weight_label(k, i)
            if neuron.b is not None:
                neuron.b.label = weight_label(k, None)
            neuron.sum_label = f"s{index}"
            neuron.output_label = f"s{index}" if layer.softmax else f"z{index}"
        last = self.layers[-1]
        if last.softmax:
            last.softmax_label = "ŷ"
        else:
            for k, neuron in enumerate(last.neurons, start=1):
                neuron.output_label = f"ŷ{subscript(k)}" if len(last.neurons) > 1 else "ŷ"

    def __repr__(self) -> str:
        return f"MLP of {self.layers}"


def weight_label(neuron: int, input: int | None) -> str:
    """w₂₁ for neuron 2 and its input 1, and b₂ for its bias."""
    if input is None:
        return f"b{subscript(neuron)}"
    return f"w{subscript(neuron)}{',' if max(neuron, input) > 9 else ''}{subscript(input)}"


def has_array_form(model: Any) -> bool:
    """Whether `model.vectorized()` gives an equal network."""
    return isinstance(model, MLP | Layer) and not _obstacle(model)


def by_layers(model: MLP | Layer, X: Any) -> Value:
    """What a model with an array form makes of a table: the same weights, in far fewer nodes."""
    for layer in model.layers if isinstance(model, MLP) else [model]:
        weight = stack([w for neuron in layer.neurons for w in neuron.w])
        bias = stack([0.0 if neuron.b is None else neuron.b for neuron in layer.neurons])
        X = linear(X, weight.reshape(len(layer.neurons), -1), bias)
        if activation := layer.neurons[0].activation:
            X = activation(X)
        X = softmax(X) if layer.softmax else X
    return X


def _in_place_of(model: Module, arrays: Sequential) -> Sequential:
    if model.input_columns:
        arrays.input_columns = model.input_columns
    return arrays


def _check_array_form(model: MLP | Layer) -> None:
    if obstacle := _obstacle(model):
        raise ValueError(
            f"this model has no array form: {obstacle}. Write it with Linear and Sequential."
        )


def _obstacle(part: Any, kind: Any = MLP | Layer) -> str:
    """What arrays would lose of a scalar network, if anything."""
    if not isinstance(part, kind) or is_overridden(part):
        return f"its {type(part).__name__} runs code of your own"
    if type(part).parameters is not Module.parameters:
        return f"its {type(part).__name__} has its own list of parameters"
    if isinstance(part, Neuron):
        if not all(isinstance(w, Value) and not w.shape for w in _weights_of(part)):
            return "a neuron has a weight that is no scalar Value"
        is_trained = isinstance(part.activation, Module) and part.activation.parameters()
        return "an activation has weights of its own" if is_trained else ""
    if isinstance(part, MLP):
        return next(filter(None, (_obstacle(layer, Layer) for layer in part.layers)), "")
    if obstacle := next(filter(None, (_obstacle(neuron, Neuron) for neuron in part.neurons)), ""):
        return obstacle
    if len({(id(neuron.activation), len(neuron.w)) for neuron in part.neurons}) > 1:
        return "the neurons of a layer differ in their activations or their inputs"
    groups = [w for n in part.neurons for w in n.w], [n.b for n in part.neurons if n.b is not None]
    is_mixed = any(len({p.requires_grad for p in group}) > 1 for group in groups)
    return "an array is frozen as a whole, but a layer here is frozen in part" if is_mixed else ""


def _weight_tables(weights: Any) -> list[list[list[Any]]]:
    """A table for each layer, checked to be as wide as the layer before is long."""
    tables = [as_lists(table) for table in weights]
    if not tables:
        raise ValueError("weights is empty: it needs a table for each layer")
    for n, table in enumerate(tables):
        if not table or any(type(row) is not list for row in table):
            raise ValueError(f"weights[{n}] must be a table [neuron][input], not {table}")
        nin = len(tables[n - 1]) if n else len(table[0])
        for k, row in enumerate(table):
            if len(row) != nin:
                raise ValueError(
                    f"weights[{n}][{k}] has {len(row)} weights, but its layer has {nin} inputs"
                )
    return tables

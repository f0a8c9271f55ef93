"""A network's neurons and arcs, each with its names, its numbers and its key in the scene.

A label that the model carries comes first. The rest are numbered as an MLP numbers its own.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

import autodiff
import nn
from autodiff import Array, Value, subscript

LOSS = "loss"  # the key of its card


def loss_arc_key(output: int) -> str:
    return f"loss arc {output}"


class Node:
    """An input, which is of layer 0, or else a neuron. Its numbers are one for each row."""

    outputs: Array

    def __init__(self, layer: int, index: int, symbol: str) -> None:
        self.layer, self.index, self.key = layer, index, f"neuron {layer} {index}"
        self.name = self.symbol = self.usual_symbol = symbol  # the name may be a user's words

    @property
    def full_name(self) -> str:
        return self.name if self.name == self.symbol else f"{self.name} ({self.symbol})"


class Neuron(Node):
    peers: Sequence["Neuron"]  # its layer
    sources: Sequence[Node]  # the layer before
    weights: Array  # its bias comes last
    weight_labels: Mapping[Value, str]
    sums: Array
    gradients: Array  # of its weights
    sum_gradients: Array
    output_gradients: Array

    def __init__(self, layer: int, index: int, symbol: str, number: int, stage: nn.Stage) -> None:
        super().__init__(layer, index, symbol)
        self.number, self.stage = number, stage  # neurons are numbered across the layers, from 1
        self.sum_name = self.usual_sum_name = "s" + subscript(number)

    @property
    def arcs(self) -> list["Arc"]:
        return [Arc(self, x) for x in [*self.sources, *([None] if self.stage.biases else [])]]

    @property
    def activation(self) -> list[str]:
        """The names of what its sum goes through. There are none for the identity."""
        return self.stage.activation_names(self.index)

    @property
    def has_built_in_activation(self) -> bool:
        """Such a one takes a number or an array alike, which a user's own may not."""
        return all(f in vars(autodiff).values() for f in self.stage.activations[self.index])

    @cached_property
    def slopes(self) -> Array:
        """∂output/∂sum, for each sum of its layer, in the first row."""
        return self._pulled_back(others=0)

    @cached_property
    def feeds_peers(self) -> bool:
        """Whether its sum reaches other outputs, as under softmax: their nan comes back to it."""
        if "softmax" in self.activation:
            return True
        if not self.activation or not hasattr(self, "sums"):
            return False
        is_nan = np.isnan(self._pulled_back(others=np.nan)[self.index])
        return bool(is_nan) and not np.isnan(self.slopes[self.index])

    @property
    def fed(self) -> Sequence["Neuron"]:
        """Those whose outputs its sum reaches."""
        return self.peers if self.feeds_peers else [self]

    def _pulled_back(self, others: float) -> Array:
        """The gradients of its layer's sums, were that of its own output 1."""
        seed = np.zeros((len(self.sums), len(self.peers)))
        seed[0], seed[0, self.index] = others, 1
        with autodiff.enable_grad(), np.errstate(all="ignore"):
            top = autodiff.stack(list(self.stage.outputs.nodes))
            found = autodiff.gradients(top, seed.reshape(top.shape))
        return self.stage.sums.gradients(found)[0]


class Arc(NamedTuple):
    """One weight's way into a neuron. That of a bias has no source."""

    neuron: Neuron
    source: Node | None

    @property
    def key(self) -> str:
        start = self.source.index if self.source else "bias"
        return f"arc {self.neuron.layer} {self.neuron.index} {start}"

    @property
    def keys(self) -> list[str]:
        """Its own, and those of the nodes that it joins."""
        return [x.key for x in (self, self.neuron, self.source) if x]

    @property
    def weight(self) -> float:
        return float(self.neuron.weights[self.source.index if self.source else -1])

    @property
    def gradient(self) -> float:
        return float(self.neuron.gradients[self.source.index if self.source else -1])

    @property
    def entry(self) -> tuple[Value, int]:
        """The Value that holds its weight, and the weight's position among those numbers."""
        stage, row = self.neuron.stage, self.neuron.index
        if self.source:
            return stage.weights.at(row, self.source.index)
        assert stage.biases
        return stage.biases.at(row, 0)

    @property
    def is_frozen(self) -> bool:
        return not self.entry[0].requires_grad

    @property
    def name(self) -> str:
        label = self.neuron.weight_labels.get(self.entry[0])
        return self.labelled(label) if label else self.usual_name

    @property
    def usual_name(self) -> str:
        return nn.weight_label(self.neuron.number, self.source.index + 1 if self.source else None)

    def labelled(self, label: str) -> str:
        """A label of its Value, followed by its index if that is an array: W₁[0, 1]."""
        if self.neuron.stage.neurons:
            return label
        row = self.neuron.index
        return f"{label}[{row}, {self.source.index}]" if self.source else f"{label}[{row}]"

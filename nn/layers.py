"""Array networks: one Value holds a whole layer's weights, and one node does its work."""

import math
import operator
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from autodiff import Array, Op, op, subscript

from .activations import as_layer
from .inputs import as_array
from .module import Module, Parameter, blank, check_count
from .standard import StandardLayer, new_generator, uniform


@op
def linear(x: Array, weight: Array, bias: Array = None) -> Array:
    """x @ weightᵀ + bias, as one node. `weight` has a row for each output."""
    if weight.ndim != 2 or (bias is not None and bias.shape != weight.shape[:1]):
        raise ValueError("weight must have shape (outputs, inputs), and bias (outputs,)")
    if x.shape[-1:] != weight.shape[1:]:
        raise ValueError(f"the layer takes rows of length {weight.shape[1]}, not shape {x.shape}")
    out = _times(x, weight.T)
    if bias is None:
        return out
    if out.dtype != bias.dtype:
        return out + bias
    out += bias  # which spares an array
    return out


@linear.wrt("x")
def linear_dx(grad: Array, out: Array, x: Array, weight: Array, bias: Array) -> Array:
    return _times(grad, weight)  # grad @ weight


@linear.wrt("weight")
def linear_dweight(grad: Array, out: Array, x: Array, weight: Array, bias: Array) -> Array:
    if x.ndim != 2:  # one row, or a stack of tables
        grad, x = _rows(grad), _rows(x)
    return _times(grad.T, x)  # gradᵀ @ x


@linear.wrt("bias")
def linear_dbias(grad: Array, out: Array, x: Array, weight: Array, bias: Array) -> Array:
    return _rows(grad).sum(0) if grad.ndim > 1 else grad


def _times(a: Array, b: Array) -> Array:
    """a @ b. On small plain matrices, `dot` takes a third of the time."""
    return a.dot(b) if type(a) is type(b) is np.ndarray and a.ndim <= 2 else a @ b


def _rows(x: Array) -> Array:
    return x if x.ndim == 2 else x.reshape(math.prod(x.shape[:-1]), x.shape[-1])


class Linear(Module):
    """A layer of `nout` weighted sums. As in PyTorch, weights start uniform in ±1/√nin."""

    def __init__(self, nin: int, nout: int, bias: bool = True, dtype: Any = np.float64) -> None:
        check_count("nin", nin)
        check_count("nout", nout)
        rng = new_generator()
        self.weight = uniform(rng, (nout, nin), nin, dtype)
        self.bias = uniform(rng, nout, nin, dtype) if bias else None

    @classmethod
    def from_weights(cls, weight: Any, bias: Any = None) -> "Linear":
        """A layer with copies of these numbers. `weight` is indexed [output][input]."""
        layer = blank(cls, weight=Parameter(weight), bias=None if bias is None else Parameter(bias))
        layer(np.empty((0, *layer.weight.shape[1:])))  # `linear` checks the shapes
        return layer

    def forward(self, x: Any) -> Any:
        return linear(x, self.weight, self.bias)

    def __repr__(self) -> str:
        nout, nin = self.weight.shape
        return f"Linear({nin}, {nout}{', bias=False' if self.bias is None else ''})"


class Flatten(StandardLayer):
    """Joins the axes from `start_dim` to `end_dim`. By default, each case becomes one row."""

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        self.start_dim, self.end_dim = operator.index(start_dim), operator.index(end_dim)

    def forward(self, x: Any) -> Any:
        x = as_array(x)
        start = normalize_axis_index(self.start_dim, x.ndim, "start_dim")
        end = normalize_axis_index(self.end_dim, x.ndim, "end_dim") + 1
        if start >= end:
            raise ValueError(f"in shape {x.shape}, start_dim comes after end_dim")
        return x.reshape(*x.shape[:start], math.prod(x.shape[start:end]), *x.shape[end:])


class Sequential(Module):
    """Layers, each fed by the one before. A layer is a module, an op or any function."""

    def __init__(self, *layers: Any) -> None:
        if len(layers) == 1 and isinstance(layers[0], list | tuple):
            layers = tuple(layers[0])
        for layer in layers:
            if isinstance(layer, type) or not callable(layer):
                raise TypeError(f"a layer is a module, such as nn.ReLU(), or an op, not {layer!r}")
        self.layers = [as_layer(layer) if isinstance(layer, Op) else layer for layer in layers]
        for n, layer in enumerate((x for x in layers if isinstance(x, Linear)), start=1):
            for letter, p in (("W", layer.weight), ("b", layer.bias)):
                if p is not None and not p.label:
                    p.label = letter + subscript(n)

    def forward(self, x: Any) -> Any:
        for layer in self.layers:
            x = layer(x)
        return x

    def _parts(self) -> Iterable[tuple[Any, Any]]:
        others = [(name, part) for name, part in super()._parts() if name != "layers"]
        return [*enumerate(self.layers), *others]  # "0.weight", as PyTorch names it

    def __getitem__(self, index: int | slice) -> Any:
        if not isinstance(index, slice):
            return self.layers[index]
        part = Sequential(self.layers[index])
        if self.training is False:
            part.training = False
        if self.input_columns and 0 in range(len(self))[index][:1]:
            part.input_columns = self.input_columns
        return part

    def __iter__(self) -> Iterator[Any]:
        return iter(self.layers)

    def __len__(self) -> int:
        return len(self.layers)

    def __repr__(self) -> str:
        return f"Sequential({', '.join(map(repr, self.layers))})"

"""A model's structure as plain JSON data, and back. No code is stored, so none is run."""

from collections.abc import Mapping
from typing import Any

from autodiff import Op

from .activations import (
    BUILT_IN,
    Activation,
    ReLU,
    Sigmoid,
    Softmax,
    Tanh,
    as_activation,
    as_layer,
    name_of,
)
from .convolution import Conv2d, MaxPool2d
from .dropout import Dropout
from .embedding import Embedding
from .layers import Flatten, Linear, Sequential
from .module import blank
from .neurons import MLP, Layer, Neuron
from .normalization import BatchNorm1d, LayerNorm
from .overriding import is_overridden
from .recurrent import LSTMCell, RNNCell

Description = dict[str, Any]
LABELS = {Neuron: ("sum_label", "output_label"), Layer: ("softmax_label",)}
# All that these hold is weights and state, so their name describes them.
STANDARD = {
    kind.__name__: kind
    for kind in (
        *(Embedding, Flatten, Conv2d, MaxPool2d, Dropout),
        *(BatchNorm1d, LayerNorm, RNNCell, LSTMCell),
    )
}


class NeedsCode(Exception):
    """A part of the model was written by its user, so a description cannot rebuild it."""


class Mismatch(Exception):
    """The file is sound, but was saved from another kind of model."""


def describe(module: Any) -> Description:
    kind = None if is_overridden(module) else type(module)  # exactly: a subclass has its own code
    if kind is Sequential or kind is MLP:
        return {"type": kind.__name__, "layers": [describe(layer) for layer in module.layers]}
    if kind is Linear:
        return {"type": "Linear", "bias": module.bias is not None}
    if kind in STANDARD.values():
        return {"type": type(module).__name__}
    if kind in (Activation, Sigmoid, Tanh, ReLU, Softmax):
        return {"type": "Activation", "activation": _name(module.activation)}
    if kind is Layer:
        return {
            "type": "Layer",
            "softmax": module.softmax,
            "neurons": [describe(neuron) for neuron in module.neurons],
            "labels": [module.softmax_label],
        }
    if kind is Neuron:
        return {
            "type": "Neuron",
            "nin": len(module.w),
            "bias": module.b is not None,
            "activation": _name(module.activation),
            "labels": [module.sum_label, module.output_label],
        }
    return {"type": "custom", "name": getattr(module, "__name__", type(module).__name__)}


def is_label(holder: Any, name: Any) -> bool:
    """Whether the description has this attribute among its labels, so that it is no state."""
    return name in LABELS.get(type(holder), ())


def _name(activation: Op | Activation | None) -> str:
    if activation is None:
        return "identity"
    name = name_of(activation)
    return name if BUILT_IN.get(name) is activation else f"custom {name}"


def build(part: Description, weights: Mapping[str, Any], path: str = "") -> Any:
    """The module that `describe` was given, around `weights`, which are named by their paths."""

    def each(key: str, prefix: str) -> list[Any]:
        return [build(item, weights, f"{path}{prefix}{i}.") for i, item in enumerate(part[key])]

    match part["type"]:
        case "Sequential":
            return blank(Sequential, layers=each("layers", ""))
        case "MLP":
            return blank(MLP, layers=each("layers", "layers."))
        case "Linear":
            bias = weights[f"{path}bias"] if part["bias"] else None
            return blank(Linear, weight=weights[f"{path}weight"], bias=bias)
        case kind if kind in STANDARD:
            inside = {k.removeprefix(path): x for k, x in weights.items() if k.startswith(path)}
            return blank(STANDARD[kind], **{k: x for k, x in inside.items() if "." not in k})
        case "Activation":
            return as_layer(_activation(part) or BUILT_IN["identity"])
        case "Layer":
            neurons, [label] = each("neurons", "neurons."), part["labels"]
            return blank(Layer, softmax=part["softmax"], neurons=neurons, softmax_label=label)
        case "Neuron":
            w = weights.get(f"{path}w")  # as one entry only if it is all plain numbers
            w = [weights[f"{path}w.{i}"] for i in range(part["nin"])] if w is None else w
            b = weights[f"{path}b"] if part["bias"] else None
            neuron = blank(Neuron, activation=_activation(part), w=w, b=b)
            neuron.sum_label, neuron.output_label = part["labels"]
            return neuron
    raise NeedsCode(part["name"])


def _activation(part: Description) -> Op | Activation | None:
    name = str(part["activation"])
    if name.startswith("custom "):
        raise NeedsCode(f"the activation {name.removeprefix('custom ')}")
    return as_activation(name)


def difference(saved: Description, own: Description) -> str:
    """The first way in which two structures would compute differently, or "" if there is none."""
    if "custom" in (saved["type"], own["type"]):
        return ""  # nothing is known of its inside
    for key, found in own.items():
        if key in ("layers", "neurons"):
            if len(saved[key]) != len(found):
                return f"the file has {len(saved[key])} {key} where the model has {len(found)}"
            if inside := next(filter(None, map(difference, saved[key], found)), ""):
                return inside
        elif key != "labels" and saved[key] != found:
            return f"the file has {key} {saved[key]} where the model has {found}"
    return ""

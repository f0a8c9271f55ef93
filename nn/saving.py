"""Models as safetensors files. docs/networks.md describes the format."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from autodiff import Array, Value

from .architecture import NeedsCode, build, describe, difference
from .files import replacing
from .module import Module, Parameter

KEY = "arcgrad"  # our entry in the file's metadata
VERSION = 1


class Mismatch(Exception):
    """The file is sound, but was saved from another kind of model."""


def save(model: Module, path: str | os.PathLike[str]) -> None:
    """Write the weights, their labels and the architecture. A failure leaves the old file whole."""
    import safetensors.numpy

    weights = _weights_of(model)
    header = {
        "version": VERSION,
        "architecture": describe(model),
        "labels": {name: p.label for name, p in weights.items()},
        "shared": _shared(weights),
    }
    tensors = {name: np.asarray(p.data, order="C") for name, p in weights.items()}
    with replacing(path) as draft:
        draft.write_bytes(safetensors.numpy.save(tensors, {KEY: json.dumps(header)}))


def load(path: str | os.PathLike[str], into: Module | None = None) -> Any:
    """Return the saved model. With `into`, put the saved weights into that model instead."""
    path = Path(path).expanduser()
    own = None if into is None else _weights_of(into)
    header, tensors = _read(path)
    try:
        weights = _as_weights(header, tensors)
        if own is None:
            model = build(header["architecture"], weights)
            _check_fit(weights, model.named_parameters())
            return model
        _check_fit(weights, own)
        if problem := difference(header["architecture"], describe(into)):
            raise Mismatch(problem)
    except NeedsCode as part:
        raise ValueError(
            f"the model in {path} uses {part}, whose code a file does not hold. "
            "Make the model first, then call nn.load(path, into=model)."
        ) from None
    except Mismatch as problem:
        raise ValueError(
            f"{path} does not fit the model, which is unchanged: {problem}"
            if own is not None
            else f"{path} has weights that its architecture does not use: {problem}. "
            "Make the model first, then call nn.load(path, into=model)."
        ) from None
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: its description is wrong at {error!r}") from None
    for name, p in own.items():
        p.data = np.asarray(weights[name].data, p.dtype)
        p.label = weights[name].label or p.label
        p.zero_grad()  # that gradient belonged to the old weights
    return into


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    from safetensors import SafetensorError, safe_open

    if path.is_dir():
        raise IsADirectoryError(f"cannot load {path}: it is a folder")
    try:
        with safe_open(path, framework="numpy") as file:
            if KEY not in (metadata := file.metadata() or {}):
                raise ValueError(f"{path} is a safetensors file, but nn.save did not write it")
            header = json.loads(metadata[KEY])
            if header["version"] != VERSION:
                raise ValueError(
                    f"{path} has format version {header['version']}, but this release of arcgrad "
                    f"reads version {VERSION}. Upgrade arcgrad to open it."
                )
            return header, {name: file.get_tensor(name) for name in file.offset_keys()}
    except (SafetensorError, json.JSONDecodeError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is cut short, damaged or not a saved model ({error})") from None


def _as_weights(header: dict[str, Any], tensors: dict[str, Array]) -> dict[str, Value]:
    weights = {  # made in their first order, which pictures and compiled programs follow
        name: (Parameter if tensors[name].ndim else Value)(tensors[name], label)
        for name, label in header["labels"].items()
    }
    return weights | {name: weights[first] for name, first in header["shared"].items()}


def _check_fit(saved: dict[str, Value], own: dict[str, Value]) -> None:
    for name in {**own, **saved}:
        if name not in saved or name not in own:
            raise Mismatch(f"only the {'file' if name in saved else 'model'} has {name}")
        if saved[name].shape != own[name].shape:
            raise Mismatch(
                f"{name} has shape {saved[name].shape} in the file "
                f"and {own[name].shape} in the model"
            )
    for name, first in _shared(own).items():
        if saved[name] is not saved[first]:
            raise Mismatch(f"{name} and {first} are one weight in the model, but two in the file")


def _shared(weights: dict[str, Value]) -> dict[str, str]:
    """For each later name of a weight that has several, its first name."""
    first: dict[Value, str] = {}
    return {name: first[p] for name, p in weights.items() if first.setdefault(p, name) != name}


def _weights_of(model: Module) -> dict[str, Value]:
    if not isinstance(model, Module):
        raise TypeError(f"expected a model (an nn.Module), not {model!r:.60}")
    weights = model.named_parameters()
    if not set(model.parameters()) <= set(weights.values()):
        raise ValueError(
            f"{type(model).__name__}.parameters() lists weights that have no name. "
            "Keep each in an attribute, or in a list, tuple or dict there."
        )
    return weights

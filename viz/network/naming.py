"""A user's own names for the parts of a network, and the parts that a user means by a name."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

import autodiff
import nn
from autodiff import Value, subscript
from viz.inputs import told_apart
from viz.network.neurons import Arc, Neuron, Node

LONGEST_NAME = 100
USUAL = re.compile("[Wb][₀-₉]+")  # a Sequential's own labels


def give_labels(layers: Sequence[Sequence[Neuron]]) -> None:
    """Those that the model carries. A Sequential's W₁[0, 1] is left out, as too long beside w₁₂."""
    neurons = [neuron for layer in layers for neuron in layer]
    own = {x: x.stage.neurons[x.index] for x in neurons if x.stage.neurons}
    sums = {(x, "sum"): module.sum_label for x, module in own.items()}
    labels = _tidied(sums | {(x, "output"): _output_label(x, module) for x, module in own.items()})
    grids = [grid for x, *_ in layers for grid in (x.stage.weights, x.stage.biases) if grid]
    nodes = (w for grid in grids for w in grid.nodes)
    weights = _tidied({w: w.label for w in nodes if not (w.shape and USUAL.fullmatch(w.label))})
    for neuron in neurons:
        neuron.name = neuron.symbol = labels.get((neuron, "output"), neuron.symbol)
        neuron.sum_name = labels.get((neuron, "sum"), neuron.sum_name)
        neuron.weight_labels = weights


def _output_label(neuron: Neuron, own: nn.Neuron) -> str:
    """Under softmax, an MLP gives a neuron's last node the label of its sum."""
    layer = neuron.stage.module
    is_sums = own.output_label in ("", own.sum_label, neuron.usual_sum_name)
    if isinstance(layer, nn.Layer) and layer.softmax and is_sums:
        return layer.softmax_label and layer.softmax_label + subscript(neuron.index + 1)
    return own.output_label


def _tidied(labels: Mapping[Any, str]) -> dict[Any, str]:
    """Those that are not empty, on one line, and told apart."""
    tidy = {key: _brief(" ".join(x.split())) for key, x in labels.items() if x}
    return dict(zip(tidy, told_apart([*tidy.values()])))


def has_own_labels(layers: Sequence[Sequence[Neuron]]) -> bool:
    """Whether a user has labelled a weight or a sum, and so expects to see it."""
    return any(
        x.sum_name != x.usual_sum_name or any(arc.name != arc.usual_name for arc in x.arcs)
        for layer in layers
        for x in (layer if layer[0].stage.neurons else layer[:1])  # an array has one label
    )


def give_names(inputs: Sequence[Node], outputs: Sequence[Node], names: Any, x: Any = None) -> None:
    """A user's words for the inputs and the outputs, which a DataFrame `x` has too."""
    if names is None:
        headers = list(x.keys()) if hasattr(x, "keys") else []  # of a DataFrame, or of its row
        is_usable = len(headers) == len(inputs) and all(isinstance(h, str) for h in headers)
        names = headers if is_usable else []
    if isinstance(names, Mapping) and set(names) <= {"inputs", "outputs"}:
        names = [names.get("inputs", []), names.get("outputs", [])]
    names = [names] if isinstance(names, str) else list(names)
    if len(names) == 2 and any(np.ndim(group) for group in names):
        first, last = ([group] if isinstance(group, str) else list(group) for group in names)
    else:
        first, last = names[: len(inputs)], names[len(inputs) :]
    if len(first) not in (0, len(inputs)) or len(last) not in (0, len(outputs)):
        raise ValueError(
            f"names must list the {len(inputs)} inputs and then the {len(outputs)} outputs, or be "
            f"a pair (inputs, outputs), but it has {len(first)} and {len(last)}"
        )
    for node, name in [*zip(inputs, first), *zip(outputs, last)]:
        node.name = _brief(name)


def _brief(name: object) -> str:
    text = str(name)
    return text if len(text) <= LONGEST_NAME else text[: LONGEST_NAME - 1] + "…"


def find_arcs(layers: Sequence[Sequence[Neuron]], chosen: Any, option: str) -> list[Arc]:
    """Of one weight or several: Values, entries such as `weight[1, 0]`, labels, or modules."""
    wanted = f"{option} takes a weight of this model, or its label"
    if isinstance(chosen, nn.Module):
        return find_arcs(layers, chosen.parameters(), option)
    if isinstance(chosen, str):
        arcs = (arc for layer in layers for neuron in layer for arc in neuron.arcs)
        if "[" in chosen:
            return _named(chosen, {x: x.labelled(x.entry[0].label) for x in arcs}, wanted)
        return _named(chosen, {x: x.name for x in arcs}, wanted)
    if np.iterable(chosen) and not isinstance(chosen, Value):
        several = chosen.values() if isinstance(chosen, Mapping) else chosen
        return [arc for one in several for arc in find_arcs(layers, one, option)]
    if isinstance(chosen, Value) and (found := _arcs_of(layers, chosen)):
        return found
    raise ValueError(f"{wanted} such as {layers[0][0].arcs[0].name!r}, not {chosen!r:.80}")


def _arcs_of(layers: Sequence[Sequence[Neuron]], weight: Value) -> list[Arc]:
    whole, pick = autodiff.viewed(weight)
    found, positions = [], pick(np.arange(whole.size).reshape(whole.shape))
    for layer in layers:
        stage, sources = layer[0].stage, layer[0].sources
        for grid in filter(None, (stage.weights, stage.biases)):
            for n in (n for n, node in enumerate(grid.nodes) if node is whole):
                for row, i in zip(*divmod(n + np.unique(positions), grid.width)):
                    found.append(Arc(layer[row], None if grid is stage.biases else sources[i]))
    return found


def find_neuron(neurons: Sequence[Neuron], chosen: Any) -> Neuron:
    wanted = "focus takes a neuron of this model, or its name"
    if isinstance(chosen, str):
        known = {(x, name): name for x in neurons for name in (x.name, x.symbol)}
        return _named(chosen, known, wanted)[0][0]
    for neuron in neurons:
        if neuron.stage.neurons and neuron.stage.neurons[neuron.index] is chosen:
            return neuron
    raise ValueError(f"{wanted} such as {neurons[0].symbol!r}, not {chosen!r:.80}")


def _named(name: str, known: Mapping[Any, str], wanted: str) -> list[Any]:
    try:
        return autodiff.named(name, known)
    except ValueError as error:
        raise ValueError(f"{wanted}, but {error}") from None

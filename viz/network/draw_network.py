"""`network`: the neurons of a model, with the weight and its gradient on every arc."""

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np

import nn
from viz.network import legend
from viz.network.arithmetic import Arithmetic
from viz.network.chart import Writer
from viz.network.layout import lay_out
from viz.network.naming import find_arcs, find_neuron, has_own_labels
from viz.network.neurons import Arc, Neuron
from viz.network.overview import Overview
from viz.network.reading import Loss, Reading
from viz.picture import Picture, diagram
from viz.scene import Frame, Options, Scene, Style, room
from viz.scene.slide import READABLE

ALWAYS_LABELLED = 25  # parameters
NEVER_LABELLED = 150
CROWDED_TEXT = 12


def network(
    model: nn.Module,
    x: Any = None,
    y: Any = None,
    loss: Loss = nn.mse_loss,
    names: Any = None,
    *,
    neuron_gradients: bool = False,
    weight_names: bool | None = None,
    highlight: Any = None,
    blanks: Any = False,
    focus: Any = None,
    **options: Unpack[Options],
) -> Picture:
    """Draw a model: its weights; with `x`, the forward pass; with `y` too, the loss and gradients.

    Several rows give the gradients of their mean loss. No `.data` or `.grad` changes.

    `names` labels the inputs and then the outputs. `neuron_gradients` adds ∂L/∂output and ∂L/∂sum
    to each neuron. `highlight` lights the paths from a weight to the loss. `blanks` leaves
    gradients to be filled in: all, or those of some weights. A weight is given as its Value, as
    `linear.weight[1, 0]`, or by its label.

    `weight_names` writes w₁₂ on an arc in place of w, and s₁ in place of Σ. That is the default
    with `highlight`, whose caption uses the names, and once you have labelled a weight or a sum.

    Where labels cannot fit, gradients show as the width and colour of lines, and one neuron keeps
    its labels: `focus`, which is a Neuron or a name such as "z2".
    """
    style = Style.of(options)
    reading = Reading(model, x, y, loss, names)
    if reading.rows > 1 and y is None:
        raise ValueError(
            f"x has {reading.rows} rows. Pass one row to see its forward pass, "
            "or y as well to see the gradients of the mean loss."
        )
    if blanks is not False and reading.loss is None:
        raise ValueError("blanks stand in place of gradients, which need x and y")
    if neuron_gradients and (reading.loss is None or reading.rows > 1):
        raise ValueError("neuron_gradients needs one row as x, and its target as y")
    lit = [] if highlight is None else find_arcs(reading.layers, highlight, "highlight")
    chosen = None if focus is None else find_neuron(reading.neurons, focus)
    if isinstance(blanks, bool):
        blank = {key for arc in reading.arcs for key in arc.keys} if blanks else set()
    else:
        blank = {arc.key for arc in find_arcs(reading.layers, blanks, "blanks")}
    if weight_names is None:
        weight_names = bool(lit) or has_own_labels(reading.layers)
    writer = Writer(reading, style, neuron_gradients, bool(lit), weight_names, blank)

    caption = ""
    if len(lit) == 1 and reading.loss is not None and not blank:
        with np.errstate(all="ignore"):  # the reading has given any warning that is due
            caption = Arithmetic(reading, style).three_factors(lit[0])
    note = style.say("network.mean", rows=reading.rows) if reading.rows > 1 else ""
    scene, shown = labelled(writer, note, [caption], READABLE), None
    if scene is None:
        if blank:
            raise ValueError("blanks need a label on every arc, and this network is too large")
        overview = Overview(writer, chosen or _default_focus(reading, lit), lit[0] if lit else None)
        note = f"{overview.note()} {note}".strip()
        scene, shown = overview.scene(*_room(style, note, [caption])), overview.shown

    frame = Frame()
    if lit:
        keys = {key for arc in lit for key in reading.keys_from(arc, shown)}
        glowing = {arc.key for arc in lit} if shown else keys  # in an overview, glows run together
        parts = {shape.key.partition("/")[0] for shape in scene.shapes} - {"", "heading", "legend"}
        frame = Frame(caption, lit=glowing, dimmed=parts - keys)
    return diagram(scene, style, frame, note)


def labelled(writer: Writer, note: str, captions: Iterable[str], smallest: float) -> Scene | None:
    """The network with all its labels, or None if its text would be smaller than `smallest`."""
    count = writer.reading.parameter_count
    if count > NEVER_LABELLED:
        return None
    width, height = _room(writer.style, note, captions)
    chart, signs = writer.chart(), legend.signs(writer.reading, writer.style, writer.weight_names)
    for legend_scale in (1, 2 / 3):  # a crowded network needs the room more than its legend does
        key = legend.flow(signs, width, legend_scale)
        scene, size = lay_out(chart, writer.style, (width, height - key.height))
        if size >= CROWDED_TEXT:
            break
    return legend.above(scene, key) if size >= smallest or count <= ALWAYS_LABELLED else None


def _room(style: Style, note: str, captions: Iterable[str]) -> tuple[float, float]:
    """A picture smaller than a slide is laid out as large as one, and shrinks as a whole."""
    width, height = room(style, note, captions)
    enlarged = max(1, min(slide / ours for slide, ours in zip(Style.size, style.size)))
    return width * enlarged, height * enlarged


def _default_focus(reading: Reading, lit: list[Arc]) -> Neuron:
    """The highlighted weight's neuron, or else the output that most gradient reaches."""
    if lit:
        return lit[0].neuron
    if reading.loss is None:
        return reading.outputs[0]
    return max(reading.outputs, key=lambda neuron: abs(neuron.sum_gradients[0]))

"""The network view's picture: `viz.network`'s, in which nothing moves when a number changes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache

import nn
from viz.network.arithmetic import Arithmetic
from viz.network.chart import Writer
from viz.network.draw_network import labelled
from viz.network.neurons import LOSS
from viz.network.overview import Overview
from viz.network.panels import Panels
from viz.network.reading import Reading
from viz.network.stencils import Card, Cell
from viz.network.story import Story
from viz.playground.quiz import Gradients, quizzed
from viz.playground.training import Training
from viz.playground.view import Shown, Spot
from viz.scene import Frame, Scene, Shape, Style, Text, room, still, text_width
from viz.scene.areas import area_of
from viz.scene.text import LIVE_NUMBER

SMALLEST_TEXT = 8
WIDE = (14.6, 7.2)  # inches


class _Blank(Writer):
    """Has the same room for every number. So two that say the same can share a layout."""

    def __hash__(self) -> int:
        return hash(self.says)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Blank) and self.says == other.says

    @cached_property
    def says(self) -> tuple[Style, str]:
        return self.style, repr(self.chart())

    def _cell(self, card: str, part: str, sign: str, number: float) -> Cell:
        return replace(super()._cell(card, part, sign, number), text=LIVE_NUMBER)


class _BlankButLoss(_Blank):
    """An overview writes the loss as a sentence."""

    def loss(self) -> Card | None:
        return Writer(self.reading, self.style).loss()


def drawn(view: Training, model: nn.Module) -> Shown:
    size = (7.2, 4 + 2.2 * min(sum(view.sizes[1:]), 9)) if view.setting.narrow else WIDE
    style = replace(view.setting.style, size=size)
    row, names = view.row, view.table.names[: view.sizes[0]]
    reading = Reading(model, *view.cases(row), view.loss_function, names)
    write, looks = Arithmetic(reading, style), (reading, style, reading.rows == 1, True, True)
    story = Story(write)
    steps = len(story.moments) - 2  # without its start and its end
    view.step = min(view.step, steps)
    hint = view.say("network_hint") if row else style.say("network.mean", rows=reading.rows)
    frame = story.frame(view.step) if view.step > 0 else Frame(hint)

    arc = next((arc for arc in reading.arcs if arc.key == view.picked), None)
    scene, detail = _laid_out(_Blank(*looks)), ""
    neurons = {neuron.key: neuron for neuron in reading.neurons}
    is_overview = scene is None
    if scene is None:
        lit = [neuron for key, neuron in neurons.items() if key in frame.lit]
        focus = arc.neuron if arc else neurons.get(view.picked) or [reading.outputs[0], *lit][-1]
        overview = Overview(_BlankButLoss(*looks), focus, arc)
        scene = overview.scene(*room(replace(style, size=WIDE)))
        frame = frame if view.step else Frame(f"{overview.note()}\n{view.say('overview_hint')}")
    if arc and not view.step:
        about = Panels(write).about_weight(arc)
        frame, detail = Frame(about.title, lit={arc.key} if is_overview else about.lit), about.text

    frame, guesses = quizzed(view, scene, frame, _gradients(write))
    spots = list(_spots(view, model, reading, scene))
    if is_overview:
        dots = {s.key: area_of(s) for s in reversed(scene.shapes) if s.key in neurons}
        spots += [Spot("pick", neurons[k].symbol, at, key=k) for k, at in dots.items()]
    texts = Writer(*looks).chart().texts()
    scene = replace(scene, shapes=[_filled(shape, texts) for shape in scene.shapes])
    seen, detail = still(scene, frame, style), "" if guesses else detail
    return Shown(seen, frame.caption, [*spots, *guesses], detail, steps=steps)


@lru_cache(maxsize=8)
def _laid_out(blank: _Blank) -> Scene | None:
    return labelled(blank, "", [], SMALLEST_TEXT)


def _filled(shape: Shape, texts: dict[str, str]) -> Shape:
    if not isinstance(shape, Text) or shape.key not in texts:
        return shape
    scale = min(1, text_width(LIVE_NUMBER, 1) / text_width(texts[shape.key], 1))
    return replace(shape, text=texts[shape.key], size=scale * shape.size)


def _gradients(write: Arithmetic) -> Gradients:
    found = {}
    for x in reversed(write.reading.neurons):  # as the backward pass goes, and so the Tab key
        if write.reading.rows == 1:
            found[f"{x.key}/output gradient"] = x.symbol, x.output_gradients.item()
            found[f"{x.key}/sum gradient"] = x.sum_name, x.sum_gradients.item()
        found |= {f"{a.key}/gradient": (a.name, a.gradient) for a in x.arcs if not a.is_frozen}
    return {key: (write.by(name), value) for key, (name, value) in found.items()}


def _spots(view: Training, model: nn.Module, reading: Reading, scene: Scene) -> Iterator[Spot]:
    """The inputs, weights and targets that the scene has."""
    rows = view.table.rows
    areas = {
        s.key.removesuffix("/text"): area_of(s) for s in scene.shapes if s.key.endswith("/text")
    }
    inputs, outputs = reading.sizes[0], reading.sizes[-1]
    columns = {f"{x.key}/output": (x.index, x.name) for x in reading.inputs}
    if rows.shape[1] == inputs + outputs:
        target = view.setting.style.say("network.target")
        columns[f"{LOSS}/target"] = inputs, target
        for i, neuron in enumerate(reading.outputs):
            columns[f"{neuron.key}/target"] = inputs + i, f"{target} {i + 1}"
    for key, (column, name) in columns.items():
        if key in areas:
            yield Spot(f"cell {column}", name, areas[key], rows[view.row - 1, column])
    order = {parameter: n for n, parameter in enumerate(model.parameters())}
    for arc in reading.arcs:
        if area := areas.get(f"{arc.key}/weight"):
            parameter, position = arc.entry
            control = f"weight {order[parameter]} {position}"
            yield Spot(control, arc.name, area, arc.weight, arc.key)

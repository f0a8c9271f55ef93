"""A network too large to label: lines whose width and colour show a number, and one close-up."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

import numpy as np

from viz.network import legend
from viz.network.chart import Chart, Column, Writer
from viz.network.layout import lay_out
from viz.network.neurons import Arc, Neuron, Node
from viz.network.stencils import Card
from viz.scene import Arrow, Box, Compass, Scene, Shape, Text, blend, shorten, text_width

MOST_COLUMNS = 8
WHOLE_LAYER = 16  # neurons; a larger layer shows only its ends
SIZE = 15
RADIUS = 9
LABEL_WIDTH = 126
CLOSE_UP = 0.46  # of the width

Item = TypeVar("Item")


class Overview:
    def __init__(self, writer: Writer, focus: Neuron, keep: Arc | None) -> None:
        """`focus` gets the close-up. The arc `keep` is sure to be shown."""
        self.writer, self.focus = replace(writer, only_colored=focus), focus
        self.reading, self.style = writer.reading, writer.style
        reading, wanted = self.reading, [focus, *(keep or ())]
        layers: list[Sequence[Node]] = [reading.inputs, *reading.layers]
        self.columns = [
            _sample(layer, self._most(layer), wanted) if layer else None
            for layer in _sample(layers, MOST_COLUMNS, [focus.sources, focus.peers])
        ]
        self.shown = dict.fromkeys(x for column in self.columns for x in column or () if x)
        neurons = (x for x in self.shown if isinstance(x, Neuron))
        arcs = (Arc(x, source) for x in neurons for source in x.sources if source in self.shown)
        self.numbers = {arc: arc.weight if reading.loss is None else arc.gradient for arc in arcs}
        self.largest = max(map(abs, filter(np.isfinite, self.numbers.values())), default=0) or 1

    def scene(self, width: float, height: float) -> Scene:
        key = legend.flow(self._legend(), width)
        if loss := self.writer.loss():
            result = legend.phrase("   ".join(self._outcome(loss)), self.style)
            key = legend.above(legend.flow([result], width), key)
        height -= key.height
        split = width * (1 - CLOSE_UP)
        shapes = self._lines_and_dots(split - 20, height)
        divider = [(split - 8, 0), (split - 8, height)]
        shapes.append(Arrow("", divider, self.style.colors.faint, line=1, head=0))
        sideways = replace(self.style, direction="RL" if self.style.direction == "RL" else "LR")
        close_up, _ = lay_out(self._close_up(), sideways, (width - split, height))
        shapes += close_up.placed(1, split, 0)
        return legend.above(Scene(width, height, shapes), key)

    def note(self) -> str:
        phrase = "unlabelled" if len(self.shown) == sum(self.reading.sizes) else "summarised"
        return self.style.say(f"network.{phrase}", parameters=f"{self.reading.parameter_count:,}")

    def _most(self, layer: Sequence[Node]) -> int:
        """How many places a layer has. Neurons with text beside them need more room."""
        if layer in (self.reading.inputs, self.reading.outputs) and self.style.upright:
            return 5
        is_whole = layer is not self.reading.outputs and len(layer) <= WHOLE_LAYER
        return WHOLE_LAYER if is_whole else 10

    def _outcome(self, loss: Card) -> Iterator[str]:
        """The target and the loss, which have no card here."""
        reading = self.reading
        if reading.rows == 1 and reading.targets is not None and reading.sizes[-1] > 1:
            targets = [self.style.number(target) for target in reading.targets[0]]
            shown = [targets[node.index] if node else "…" for node in self.columns[-1] or ()]
            yield f"{self.style.say('network.target')} {', '.join(shown)}  "
        for cell in loss.cells:
            yield " ".join(f"{cell.sign} {cell.text}".split())

    def _close_up(self) -> Chart:
        focus, writer, size = self.focus, self.writer, len(self.focus.sources)
        shown = focus.sources if size <= WHOLE_LAYER else self.shown
        arcs = [arc for arc in focus.arcs if not arc.source or arc.source in shown]
        cards = [_brief(writer.card(arc.source), "output") for arc in arcs if arc.source]
        phrase = "network.close_up" if len(cards) == size else "network.part_close_up"
        heading = self.style.say(phrase, name=focus.symbol, shown=len(cards), all=size)
        labels = [writer.label(arc) for arc in arcs]
        return Chart([Column("", cards), Column(heading, [_brief(writer.card(focus))], labels)])

    def _stroke(self, number: float) -> tuple[str, float]:
        """The colour and width of a line."""
        colors = self.style.colors
        if not np.isfinite(number):
            return colors.ink, 2
        strength = abs(number) / self.largest
        hue = colors.muted if number == 0 else colors.orange if number > 0 else colors.blue
        return blend(hue, colors.background, 0.25 + 0.75 * strength**0.5), 0.5 + 4.5 * strength

    def _legend(self) -> list[Scene]:
        reading, style = self.reading, self.style
        meaning = "network.weight" if reading.loss is None else "network.gradient"
        samples = [share * self.largest for share in (-1, -0.25, 0, 0.25, 1)]
        samples += [x for x in self.numbers.values() if not np.isfinite(x)][:1]
        strokes = [legend.stroke(style.number(x), *self._stroke(x), style) for x in samples]
        return [legend.phrase(style.say(meaning, loss=reading.loss_symbol), style), *strokes]

    def _lines_and_dots(self, width: float, height: float) -> list[Shape]:
        compass, colors = Compass(self.style, width, height), self.style.colors
        first, last = (52, 72) if compass.upright else (0.8 * LABEL_WIDTH, LABEL_WIDTH + 16)
        top = 84 if compass.upright else 44
        step = (compass.along - first - last) / (len(self.columns) - 1)
        spots: dict[Node | None, tuple[float, float]] = {}
        shapes: list[Shape] = []
        for n, column in enumerate(self.columns):
            along, rows = first + n * step, column or [None]
            pitch = min((compass.across - top) / len(rows), 110)
            for row, node in enumerate(rows):
                across = (top + compass.across) / 2 + (row - (len(rows) - 1) / 2) * pitch
                x, y = spots[node] = compass.point(along, across)
                if node is None:
                    dots = "⋯" if (column is None) != compass.upright else "⋮"
                    shapes.append(Text("", x, y, dots, 18, colors.ink))
                    continue
                shapes += self._dot(node, x, y)
                if n in (0, len(self.columns) - 1):
                    shapes.append(self._name(node, compass, along, across, pitch))
            if rows[0]:
                x, y = compass.point(along, top / 2 - 3)
                heading = self._heading(rows[0], top - 6 if compass.upright else min(step - 6, 130))
                shapes.append(Text("heading", x, y, heading, SIZE, colors.muted))
        lines = (
            Arrow(arc.key, [spots[arc.source], spots[arc.neuron]], *self._stroke(number), head=0)
            for arc, number in sorted(self.numbers.items(), key=lambda pair: abs(pair[1]))
        )
        return [*lines, *shapes]

    def _dot(self, node: Node, x: float, y: float) -> list[Shape]:
        """A neuron. The one in the close-up is filled, and named if nothing beside it does that."""
        colors, key, size = self.style.colors, node.key, 2 * RADIUS
        dot = Box(key, x, y, size, size, colors.panel, colors.ink, radius=size)
        if node is not self.focus:
            return [dot]
        name = "" if node in self.reading.outputs else node.symbol
        width = max(size + 6, text_width(name, SIZE, self.style.math) + 12)
        dot = replace(dot, width=width, height=size + 6, fill=self.writer.color(node))
        return [dot, Text(key, x, y, name, SIZE, colors.background)]

    def _heading(self, node: Node, width: float) -> str:
        kind = self.style.say("network.input")
        kind = self.writer.activation(node.peers) if isinstance(node, Neuron) else kind
        return f"{self.reading.sizes[node.layer]}\n{shorten(kind, SIZE, width)}"

    def _name(
        self, node: Node, compass: Compass, along: float, across: float, pitch: float
    ) -> Text:
        """An input's name, or an output's with its value."""
        reading, style, layer = self.reading, self.style, node.layer
        width = pitch - 6 if compass.upright else LABEL_WIDTH * (1 if layer else 0.8) - 16
        lines = [shorten(node.name, SIZE, width, math=style.math)]
        if layer and reading.rows == 1:
            lines.append(style.number(node.outputs[0]))
            if not compass.upright and text_width("  ".join(lines), SIZE, style.math) <= width + 12:
                lines = ["  ".join(lines)]
        outwards = 1 if layer else -1
        reach = RADIUS + 8 + (10 * len(lines) if compass.upright else 0)
        x, y = compass.point(along + outwards * reach, across)
        text = Text(node.key, x, y, "\n".join(lines), SIZE, style.colors.ink)
        if compass.upright:
            return text
        return replace(text, align="left" if (outwards > 0) != compass.backwards else "right")


def _brief(card: Card, only: str = "") -> Card:
    """A neuron's card with its name cut to one short line, and `only` one number if given."""
    name, *numbers = card.cells
    name = replace(name, text=shorten(name.text, SIZE, LABEL_WIDTH * 0.7, math=name.math))
    return replace(card, cells=[name, *(cell for cell in numbers if cell.key.endswith(only))])


def _sample(items: Sequence[Item], most: int, wanted: Collection[object]) -> list[Item | None]:
    """At most `most` places: both ends, those `wanted`, and None wherever some are left out."""
    count, sure = len(items), [n for n, item in enumerate(items) if item in wanted]
    for ends in range(most, 1, -1):
        chosen = {*range((ends + 1) // 2), *sure, *range(count - ends // 2, count)}
        places: list[Item | None] = [items[0]]
        for before, n in pairwise(sorted(chosen) if count > most else range(count)):
            places += [items[n]] if n == before + 1 else [None, items[n]]
        if len(places) <= most:
            break
    return places

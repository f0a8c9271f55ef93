"""Places for a network with all its labels.

Each neuron has a slot: a label for every incoming arc, then its own card. Lengths run `along` the
forward pass and `across` it, so that one layout serves all four directions. A network too deep
for one band goes on in the next, as text does.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from viz.drawing import Arrow, Scene, Shape, Style, Text, text_size, wrap
from viz.networks.cards import SIZE, Card, Form, Stencil
from viz.networks.chart import Chart, Column, Neuron, loss_arc_key
from viz.networks.compass import Compass

FAN = 38  # the least room for the lines between two layers
FUNNEL = 24  # and for the arrows from the labels to their neuron
GAP = 3  # the least between two labels, or two slots
LOSS_GAP = 30
BAND_GAP = 14
LARGEST_SCALE = 1.35


@dataclass(frozen=True)
class Plan:
    """The choices that decide how much room a network takes."""

    neurons: Form
    labels: Form
    layers_per_band: int
    loss_aside: bool  # next to a lone output, not after it


def lay_out(chart: Chart, style: Style, room: tuple[float, float]) -> tuple[Scene, float]:
    """The chart in a scene of the size of `room`, and the size that its text has there."""
    layouts = (_Layout(chart, plan, style, room) for plan in _plans(chart))
    best = next(layouts)
    for layout in layouts:
        if best.fit >= 1 and (best.is_airy or not layout.plan.loss_aside):
            break
        # A less handsome plan has to earn its place, unless every point of size is needed.
        needed = best.fit * (1.06 if best.fit > 0.7 else 1)
        if layout.fit > needed or layout.fit >= 1:
            best = layout
    # Past full size, some of the spare room goes to the lines between the layers.
    scale = min(best.fit, max(1, 0.85 * best.fit), LARGEST_SCALE)
    shapes = best.draw(room[0] / scale, room[1] / scale)
    return Scene(*room, [shape.placed(scale, 0, 0) for shape in shapes]), SIZE * scale


def _plans(chart: Chart) -> Iterator[Plan]:
    """From the handsomest to the most cramped."""
    depth = len(chart.columns) - 1
    band_lengths = sorted({math.ceil(depth / bands) for bands in range(1, 8)}, reverse=True)
    sides = [False, True] if chart.loss and len(chart.columns[-1].neurons) == 1 else [False]
    names = [card.cells[0].text for column in chart.columns for card in column.cards]
    longest = max(text_size(name, SIZE)[0] for name in names)
    widths = [
        width
        for width, needed in [(170, 0), (110, 110), (320, 170), (2000, 320)]
        if longest > needed
    ]
    stackings = [(True, False), (True, True), (False, False), (False, True)]
    for length, (neurons, labels), width, tight, aside in product(
        band_lengths if depth > 3 else [depth], stackings, widths or [170], [False, True], sides
    ):
        neuron_form = Form(neurons, 5 if neurons and not tight else 2 * neurons + 0.25, width)
        yield Plan(neuron_form, Form(labels, 0.25 + labels if tight else 2.5), length, aside)


class _Layer:
    """A column's measurements."""

    def __init__(self, column: Column, plan: Plan, style: Style, compass: Compass) -> None:
        self.column = column
        self.cards = Stencil(column.cards, plan.neurons, style.colors)
        self.card_along, self.card_across = compass.turn(self.cards.width, self.cards.height)
        self.label_along = self.label_across = self.funnel = self.fan = 0.0
        self.arcs = len(column.neurons[0].arcs)
        # Its share of the spare room: lines that cross need more to be told apart.
        self.tangle = 0 if not self.arcs else 2 if len(column.neurons) > 1 and self.arcs > 2 else 1
        if self.arcs:
            self.labels = Stencil(column.labels, plan.labels, style.colors)
            self.label_along, self.label_across = compass.turn(
                self.labels.width, self.labels.height
            )
            overhang = self.arcs * self.label_across - self.card_across
            self.funnel = FUNNEL + min(max(overhang, 0) / 12, 30)
            self.fan = FAN + min(2 * max(len(column.labels) - 12, 0), 40)
        self.slot = max(self.card_across, self.arcs * (self.label_across + GAP) - GAP) + GAP
        self.across = len(column.neurons) * self.slot
        self.along = self.label_along + self.funnel + self.card_along
        width = 115 if compass.upright else max(self.along + self.fan - 14, 90)
        self.heading = wrap(column.heading, SIZE, width)
        heading_along, heading_across = compass.turn(*text_size(self.heading, SIZE))
        self.heading_across = heading_across + 10 if self.heading else 0
        self.margin = max(0, heading_along - self.along - self.fan / 2) / 2  # at either end


class _Layout:
    def __init__(self, chart: Chart, plan: Plan, style: Style, room: tuple[float, float]) -> None:
        self.chart, self.plan, self.style = chart, plan, style
        self.compass = compass = Compass(style.direction, *room)
        self.bands = [
            [_Layer(column, plan, style, compass) for column in columns]
            for columns in _in_bands(chart.columns, plan.layers_per_band)
        ]
        alongs = [sum(x.fan + x.along + 2 * x.margin for x in band) for band in self.bands]
        self.acrosses = [max(layer.across for layer in band) for band in self.bands]
        self.headings = [max(layer.heading_across for layer in band) for band in self.bands]
        if chart.loss:
            self.loss = Stencil([chart.loss], Form(True, 6), style.colors)
            self.loss_along, self.loss_across = compass.turn(self.loss.width, self.loss.height)
            last = self.bands[-1][-1]
            if plan.loss_aside:
                reach = max(last.slot / 2 + 8, last.card_across / 2 + LOSS_GAP) + self.loss_across
                alongs[-1] += max(0, self.loss_along - last.along)
                self.acrosses[-1] = max(self.acrosses[-1], reach + last.slot / 2)
            else:
                alongs[-1] += LOSS_GAP + self.loss_along
                self.acrosses[-1] = max(self.acrosses[-1], self.loss_across)
        self.alongs = alongs
        self.across = sum(self.acrosses) + sum(self.headings) + BAND_GAP * (len(self.bands) - 1)
        self.fit = min(compass.along / max(alongs), compass.across / self.across)
        self.is_airy = compass.along - max(alongs) > 1.5 * FAN * plan.layers_per_band

    def draw(self, width: float, height: float) -> list[Shape]:
        self.compass = compass = Compass(self.style.direction, width, height)
        self.shapes: list[Shape] = []
        fans = [sum(layer.tangle for layer in band) for band in self.bands]
        spares = [(compass.along - along) / count for along, count in zip(self.alongs, fans)]
        stretch = min(*spares, 150)
        start = (compass.along - max(a + stretch * n for a, n in zip(self.alongs, fans))) / 2
        spare = min((compass.across - self.across) / len(self.bands), 0.9 * max(self.acrosses))
        top = (compass.across - self.across - spare * len(self.bands)) / 2
        for band, heading, across in zip(self.bands, self.headings, self.acrosses):
            self._draw_band(band, start, stretch, top + heading, across + spare)
            top += heading + across + spare + BAND_GAP
        return sorted(self.shapes, key=lambda shape: not isinstance(shape, Arrow))

    def _draw_band(
        self, band: list[_Layer], along: float, stretch: float, top: float, across: float
    ) -> None:
        outlets: list[tuple[float, float]] = []
        for layer in band:
            along += layer.margin
            funnel = layer.funnel
            if layer.arcs:
                funnel += min(stretch / 4, 30)
                along += layer.fan + layer.tangle * stretch - (funnel - layer.funnel)
            end = along + layer.label_along + funnel + layer.card_along
            self._draw_heading(layer, along, end, top)

            count = len(layer.column.neurons)
            pitch = min(across / count, max(1.6 * layer.slot, 170))
            middle = top + across / 2
            if layer is self.bands[-1][-1] and self.chart.loss and self.plan.loss_aside:
                middle, pitch = self._draw_loss_aside(layer, end, top, across)
            centres = [middle + (row - (count - 1) / 2) * pitch for row in range(count)]
            for neuron, centre in zip(layer.column.neurons, centres):
                self._draw_arcs(
                    layer, neuron, outlets, along, end - layer.card_along, centre, pitch
                )
                self._draw_card(layer.cards, neuron.card, end - layer.card_along / 2, centre)
            outlets = [(end, centre) for centre in centres]
            along = end + layer.margin

        if band is self.bands[-1] and self.chart.loss and not self.plan.loss_aside:
            along, middle = along + LOSS_GAP, top + across / 2
            self._draw_card(self.loss, self.chart.loss, along + self.loss_along / 2, middle)
            for row, outlet in enumerate(outlets):
                inlet = (along - 1, middle + _spread(row, len(outlets), self.loss_across - 24, 14))
                self._draw_line(loss_arc_key(row), outlet, inlet, self.style.colors.muted, 10)

    def _draw_heading(self, layer: _Layer, start: float, end: float, top: float) -> None:
        if layer.heading:
            colors, point = self.style.colors, self.compass.point
            x, y = point((start + end) / 2, top - 5 - layer.heading_across / 2)
            rule = [point(start, top - 7), point(end, top - 7)]
            self.shapes += [
                Text("heading", x, y, layer.heading, SIZE, colors.muted),
                Arrow("heading", rule, colors.faint, head=0),
            ]

    def _draw_arcs(
        self,
        layer: _Layer,
        neuron: Neuron,
        outlets: list[tuple[float, float]],
        start: float,
        end: float,
        centre: float,
        pitch: float,
    ) -> None:
        least = layer.label_across + GAP
        step = min(max(least, (pitch - 22) / max(layer.arcs, 1)), least + 18)
        straight_edge = max(layer.card_across - 2 * min(layer.cards.radius, 16), 0)
        for row, (source, label) in enumerate(neuron.arcs):
            across = centre + (row - (layer.arcs - 1) / 2) * step
            inlet = (end - 1, centre + _spread(row, layer.arcs, straight_edge, step))
            if source is not None:
                self._draw_line(label.key, outlets[source], (start, across), label.color, 0)
            self._draw_line(label.key, (start + layer.label_along, across), inlet, label.color, 10)
            self._draw_card(layer.labels, label, start + layer.label_along / 2, across)

    def _draw_loss_aside(
        self, last: _Layer, end: float, top: float, across: float
    ) -> tuple[float, float]:
        """Draw the loss next to the lone output. Returns that output's centre and its room."""
        assert self.chart.loss is not None
        room = min(across - self.loss_across - LOSS_GAP, last.slot + 18 * last.arcs + 22)
        room = max(room, last.slot)
        reach = max(room / 2 + 8, last.card_across / 2 + LOSS_GAP)
        centre = top + min(across / 2, across - reach - self.loss_across)
        card = end - last.card_along / 2
        along = min(card, max(end, end - last.along + self.loss_along) - self.loss_along / 2)
        self._draw_card(self.loss, self.chart.loss, along, centre + reach + self.loss_across / 2)
        ends = [(card, centre + last.card_across / 2), (card, centre + reach - 1)]
        points = [self.compass.point(*point) for point in ends]
        self.shapes.append(Arrow(loss_arc_key(0), points, self.style.colors.muted, 2, 10))
        return centre, room

    def _draw_card(self, stencil: Stencil, card: Card, along: float, across: float) -> None:
        self.shapes += stencil.draw(card, *self.compass.point(along, across))

    def _draw_line(
        self, key: str, start: tuple[float, float], end: tuple[float, float], color: str, head: int
    ) -> None:
        points = self.compass.curve(start, end, head)
        self.shapes.append(Arrow(key, points, color, 2, head, curved=True))


def _spread(row: int, count: int, extent: float, widest_step: float) -> float:
    """The offset of one of `count` points that share an extent."""
    return (row - (count - 1) / 2) * min(extent / max(count - 1, 1), widest_step)


def _in_bands(columns: Sequence[Column], length: int) -> Iterator[list[Column]]:
    """Runs of `length` layers. Each starts with a reminder of the neurons that feed it."""
    for start in range(0, len(columns) - 1, length):
        first = columns[start]
        if start:
            reminders = [replace(card, cells=card.cells[:1]) for card in first.cards]
            first = Column("", [Neuron(card) for card in reminders])
        yield [first, *columns[start + 1 : start + 1 + length]]

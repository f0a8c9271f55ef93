"""The ways to arrange a network with all its labels, and how much room each takes.

Each neuron has a slot: a label for every incoming arc, then its own card. Lengths run `along` the
forward pass and `across` it, so that one layout serves all four directions. A network too deep
for one band goes on in the next, as text does.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product, starmap

from viz.network.chart import Chart, Column
from viz.network.stencils import SIZE, Form, Stencil
from viz.scene import Compass, text_size, text_width, wrap

FAN = 38  # the least room for the lines between two layers
FUNNEL = 24  # and for the arrows from the labels to their neuron
GAP = 3  # the least between two labels, or two slots
LOSS_GAP = 30
BAND_GAP = 8
MOST_BANDS = 9
CRAMPED = 0.62  # below this scale, text is about to be smaller than 11 points

# How many neurons, and how many labels, a layer may have and still stack the cells of each.
EVEN_STACKING = [(math.inf, 0), (math.inf, math.inf), (0, 0), (0, math.inf)]
MIXED_STACKING = [(0, 0), (1, 0), (1, 2), (4, 0), (4, 6), (8, 0), (8, 12)]


@dataclass(frozen=True)
class Plan:
    layers_per_band: int
    stacking: tuple[float, float]
    name_width: float
    tight: bool
    loss_aside: bool  # next to a lone output, not after it
    first_band: int = 0  # its length, if shorter than the others
    fan: float = FAN

    def neuron_form(self, count: int) -> Form:
        stacked = count <= self.stacking[0]
        padding = 3 if stacked else 1
        if self.tight:
            return Form(stacked, padding, -1.5, self.name_width)
        return Form(stacked, padding + 2, 1, self.name_width)

    def label_form(self, count: int) -> Form:
        stacked = count <= self.stacking[1]
        return Form(stacked, 2 if stacked else 1, -1) if self.tight else Form(stacked, 2.5)


class LayerSize:
    def __init__(self, column: Column, plan: Plan, compass: Compass) -> None:
        self.column, self.count = column, len(column.cards)
        self.cards = Stencil(column.cards, plan.neuron_form(self.count))
        self.card_along, self.card_across = compass.turn(self.cards.width, self.cards.height)
        self.arcs = len(column.labels) // self.count  # into each neuron
        self.label_along = self.label_across = self.funnel = self.fan = self.tangle = 0.0
        if self.arcs:
            self.labels = labels = Stencil(column.labels, plan.label_form(len(column.labels)))
            self.label_along, self.label_across = compass.turn(labels.width, labels.height)
            overhang = max(self.arcs * self.label_across - self.card_across, 0)
            self.funnel = FUNNEL + min(overhang / 12, 30)
            # Lines that cross need more room to be told apart, and get more of what is spare.
            do_cross = self.count > 1 and self.arcs > 2
            self.fan = plan.fan + do_cross * min(2 * max(len(column.labels) - 12, 0), 40)
            self.tangle = 2 if do_cross else 1
        self.slot = max(self.card_across + GAP + 1, self.arcs * (self.label_across + GAP))
        self.across = self.count * self.slot
        self.along = self.label_along + self.funnel + self.card_along

        # A heading stands over the whole layer or, in an upright picture, beside its cards.
        width = 100 if compass.upright else max(self.along + self.fan - 14, 90)
        self.heading = wrap(column.heading, SIZE, width)
        along, across = compass.turn(*text_size(self.heading, SIZE))
        self.heading_across = across + 8 if self.heading else 0
        room = self.card_along + 10 if compass.upright else self.along + self.fan / 2
        self.margin = max(0, along - room) / 2  # at either end


class Band:
    def __init__(self, layers: list[LayerSize]) -> None:
        self.layers = layers
        self.along = sum(layer.fan + layer.along + 2 * layer.margin for layer in layers)
        self.across = max(layer.across for layer in layers)
        self.tangle = sum(layer.tangle for layer in layers)
        self.headroom = max(layer.heading_across for layer in layers)


class Sizes:
    """A chart's measurements under one plan. `fit` is the scale at which it fills the room."""

    def __init__(self, chart: Chart, plan: Plan, compass: Compass) -> None:
        self.plan = plan
        self.bands = [
            Band([LayerSize(column, plan, compass) for column in columns])
            for columns in _in_bands(chart.columns, plan)
        ]
        if chart.loss:
            self.loss = Stencil([chart.loss], Form(True, 3 if plan.tight else 6))
            self.loss_along, self.loss_across = compass.turn(self.loss.width, self.loss.height)
            self._make_room_for_loss(self.bands[-1])
        if compass.upright:
            for band in self.bands:
                band.headroom = max(0, *(self._overhang(layer, band) for layer in band.layers))
        self.along = max(band.along for band in self.bands)
        self.across = sum(band.headroom + band.across + BAND_GAP for band in self.bands) - BAND_GAP
        self.fit = min(compass.along / self.along, compass.across / self.across)
        self.is_airy = compass.along - self.along > 1.5 * FAN * plan.layers_per_band

    def aside(self, across: float) -> tuple[float, float, float]:
        """A lone output's centre and room in a band, and the distance on to the loss beside it."""
        last = self.bands[-1].layers[-1]
        room = min(across - self.loss_across - LOSS_GAP, last.slot + 18 * last.arcs + 22)
        room = max(room, last.slot)
        reach = max(room / 2 + 8, last.card_across / 2 + LOSS_GAP)
        return min(across / 2, across - reach - self.loss_across), room, reach

    def _make_room_for_loss(self, band: Band) -> None:
        last = band.layers[-1]
        if self.plan.loss_aside:
            _, room, reach = self.aside(0)
            band.along += max(0, self.loss_along - last.along)
            band.across = max(band.across, room / 2 + reach + self.loss_across)
        else:
            band.along += LOSS_GAP + self.loss_along
            band.across = max(band.across, self.loss_across)

    def _overhang(self, layer: LayerSize, band: Band) -> float:
        """How much of a heading finds no room beside the layer's first card."""
        first = band.across / layer.count / 2
        if self.plan.loss_aside and layer is self.bands[-1].layers[-1]:
            first = self.aside(band.across)[0]
        return layer.heading_across - (first - layer.card_across / 2)


def best_sizes(chart: Chart, compass: Compass) -> Sizes:
    """The handsomest plan that fits at full size, or else the one that needs least shrinking."""
    depth = len(chart.columns) - 1
    lengths = sorted({math.ceil(depth / bands) for bands in range(1, MOST_BANDS + 1)}, reverse=True)
    is_phone = not compass.upright and compass.across > 1.5 * compass.along
    usual = _plans(chart, lengths if depth > 3 or is_phone else [depth], EVEN_STACKING)
    best = Sizes(chart, next(usual), compass)
    for plan in usual:
        if best.fit >= 1 and (best.is_airy or not plan.loss_aside):
            break
        sizes = Sizes(chart, plan, compass)
        if sizes.fit >= 1 or sizes.fit > 1.06 * best.fit:  # a later plan has to earn its place
            best = sizes
    for plan in _last_resorts(chart, lengths):
        if best.fit >= CRAMPED:
            break
        best = max(best, Sizes(chart, plan, compass), key=lambda sizes: sizes.fit)
    return best


def _plans(
    chart: Chart, band_lengths: list[int], stackings: Sequence[tuple[float, float]]
) -> Iterator[Plan]:
    """From the handsomest to the most cramped."""
    names = [card.cells[0] for column in chart.columns for card in column.cards]
    longest = max(text_width(name.text, SIZE, name.math) for name in names)
    other_widths = [(110, 110), (320, 170), (2000, 320)]  # each for names longer than the second
    widths = [170, *(width for width, length in other_widths if longest > length)]
    sides = [False, True] if chart.loss and len(chart.columns[-1].cards) == 1 else [False]
    tightness = [False, True]
    return starmap(Plan, product(band_lengths, stackings, widths, tightness, sides))


def _last_resorts(chart: Chart, band_lengths: list[int]) -> Iterator[Plan]:
    if sum(len(column.labels) for column in chart.columns) > 40:
        return  # a long search, which would not reach 11 points
    for plan in _plans(chart, band_lengths, MIXED_STACKING):
        if plan.tight:
            for first in range(min(plan.layers_per_band, 5)):
                yield replace(plan, first_band=first, fan=FAN / 3)


def _in_bands(columns: Sequence[Column], plan: Plan) -> Iterator[list[Column]]:
    """Runs of layers. Later ones start with a reminder of the neurons that feed them."""
    length = plan.layers_per_band
    first = plan.first_band or length
    yield list(columns[: first + 1])
    for start in range(first, len(columns) - 1, length):
        reminders = [replace(card, cells=card.cells[:1]) for card in columns[start].cards]
        layers = [
            column._replace(heading="") if column.heading == before.heading else column
            for before, column in pairwise(columns[start : start + length + 1])
        ]
        yield [Column("", reminders), *layers]

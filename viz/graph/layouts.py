"""The ways to lay one view out, and the choice of the one that reads best."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from viz.graph.blocks import Blocks
from viz.graph.cards import SIZE, Card, column, row
from viz.graph.folding import Breaks, Lines, folded
from viz.graph.grids import has_numbers
from viz.graph.nesting import arrange
from viz.graph.pen import Content, Marks, Pen
from viz.graph.placing import Gaps, Plan
from viz.graph.scenery import shapes_of
from viz.graph.views import View
from viz.scene import Scene, Style, in_rows
from viz.scene.shapes import Point
from viz.scene.slide import READABLE

# Sizes of text on the slide, in points.
COMFORTABLE = 14  # a graph is not folded, nor a leaf repeated, to get larger text than this
AMPLE = 17  # nor written more tightly, to get larger text than this
LARGEST = 24  # beyond this, spare room goes to the gaps

NUMBERS_WORTH = 0.3  # how much larger the text must get, for all grids to give up their numbers
EFFORT = 250  # links laid out, in trying the likeliest ways to fold
TIGHT, LOOSE = Gaps(), Gaps(34, 16)
AIR = 6, 3  # so much more than TIGHT keeps the glows of two neighbours apart
PITCH = 50, 9  # spare room is shared out as if a gap came this often, along and across
LEGEND_GAP, ENTRY_GAP = 8, 1.6 * SIZE


@dataclass(frozen=True)
class Layout:
    blocks: Blocks
    room: Point
    lines: Lines | None = None
    gaps: Gaps = TIGHT

    @cached_property
    def plan(self) -> Plan:
        blocks, links = self.blocks.all, self.blocks.links
        if not self.lines:
            return arrange(blocks, links, self.gaps)
        names = set(map(self.view.name, self.view.vertices))
        return folded(blocks, links, self.gaps, self.lines, names)

    @property
    def pen(self) -> Pen:
        return self.blocks.pen

    @property
    def view(self) -> View:
        return self.pen.view

    @property
    def drawing(self) -> Point:
        """The width and height of the graph without its legend."""
        return self.pen.style.turn(self.plan.length, self.plan.breadth)

    @cached_property
    def legend(self) -> Card:
        width, height = self.drawing
        filled = max(width, height * self.room[0] / self.room[1], self.room[0] * SIZE / LARGEST)
        rows = in_rows(self.blocks.legend, lambda card: card.width, ENTRY_GAP, filled)
        return column([row(each, ENTRY_GAP) for each in rows])

    @property
    def extent(self) -> Point:
        """The width and height of the scene. Glows reach a little beyond the blocks."""
        (width, height), below = self.drawing, self.legend
        return max(width, below.width), height + LEGEND_GAP + below.height

    @cached_property
    def text_size(self) -> float:
        return SIZE * min(np.divide(self.room, self.extent))

    @property
    def spare(self) -> Point:
        """The room that is left along and across, in the units of the layout."""
        spare = np.multiply(self.room, SIZE / min(self.text_size, LARGEST)) - self.extent
        return self.pen.style.turn(*spare)

    @property
    def merit(self) -> tuple[int, float]:
        """Up to COMFORTABLE, each whole point counts first. Then text must be worth its clutter."""
        size, marks = self.text_size, self.pen.marks
        split = sum(block.kind == "box" for block in self.plan.spots) - len(self.view.boxed)
        clutter = len(self.plan.marks) + self.plan.crossings + 3 * split
        price = 0.08 * (1 - marks.roomy + marks.inline) + 0.05 * marks.repeated
        price += 0.1 * bool(self.plan.marks) + 0.2 * (marks.inline and self.pen.style.upright)
        price += 0.15 * clutter / math.sqrt(len(self.view.arcs) + 1)
        return min(max(int(size), READABLE - 1), COMFORTABLE), min(size, AMPLE) / (1 + price)

    def scene(self) -> Scene:
        """With gaps as wide as the room allows, at no cost in size unless the text is ample."""
        size = min(self.text_size, LARGEST)
        wanted = np.divide(self.spare, (self.plan.length, self.plan.breadth)) * PITCH
        airy = [np.maximum(wanted, AIR)] if size > AMPLE else []
        floor = max(min(0.98 * size, AMPLE), *(x for x in (0, READABLE, COMFORTABLE) if x <= size))
        gaps = (np.minimum(TIGHT + x, LOOSE).tolist() for x in [*airy, wanted, wanted * (0.5, 0)])
        looser = (replace(self, gaps=Gaps(*each)) for each in gaps)
        best = next((each for each in looser if each.text_size >= floor), self)
        (width, height), legend = best.extent, best.legend
        shapes = [*shapes_of(self.blocks, best.plan, left=(width - best.drawing[0]) / 2)]
        shapes += legend.draw("legend", width / 2, height - legend.height / 2)
        return Scene(width, height, shapes)


def best_layout(view: View, style: Style, content: Content, room: Point) -> Layout:
    """Arrays keep their numbers if all can be read on one line, or are worth the smaller text."""
    sizes = [math.prod(shape) for shape in content.grids(view) if has_numbers(shape, Marks().most)]
    limits = {max(n for n in (0, *sizes) if n <= most) for most in (Marks().most, 12, 6, 2)}
    found = []
    for most in sorted(limits, reverse=True):
        layout = _best_with(view, style, content, room, most)
        is_readable, (_, worth) = layout.text_size >= READABLE, layout.merit
        share = sum(size <= most for size in sizes) / max(len(sizes), 1)
        found.append(((is_readable, worth * (1 + NUMBERS_WORTH * share)), layout))
        if layout.text_size >= (READABLE if share == 1 and not layout.lines else COMFORTABLE):
            break
    return max(found, key=lambda pair: pair[0])[1]


def _best_with(view: View, style: Style, content: Content, room: Point, most: int) -> Layout:
    def on_one_line(marks: Marks) -> Layout:
        return Layout(Blocks(Pen(view, style, content, marks)), room)

    ways = [Marks(most=most), Marks(False, most=most), Marks(False, inline=True, most=most)]
    found = []
    for marks in ways:
        found.append(on_one_line(marks))
        if found[-1].text_size >= AMPLE:
            break
    if max(layout.text_size for layout in found) < COMFORTABLE:
        if view.shared:
            found += [on_one_line(marks._replace(repeated=True)) for marks in ways]
        found += [each for layout in found for each in _folds(layout)]
    return max(found, key=lambda layout: layout.merit)


def _folds(whole: Layout) -> Iterator[Layout]:
    """Ever shorter lines, for as long as it is their length that keeps the text small."""
    if whole.spare[0] > whole.spare[1] or not whole.blocks.links:
        return
    along, across = whole.pen.style.turn(*whole.room)
    plan, breaks = whole.plan, Breaks(whole.plan, whole.blocks.links, TIGHT.across)
    # Even if every line were as broad as the whole, lines of this length would fill the room.
    length = min(plan.length, 1.3 * math.sqrt(plan.length * (plan.breadth + 30) * along / across))
    guesses: list[tuple[float, Lines]] = []
    while length > along * SIZE / AMPLE or not guesses:
        lines, longest, breadth = breaks.within(length := 0.88 * length)
        if not guesses or lines != guesses[-1][1]:
            guesses.append((min(along / longest, across / breadth), lines))
        if across / breadth < along / longest:
            break
    tries = max(1, EFFORT // len(whole.blocks.links))
    for _, lines in sorted(guesses, key=lambda guess: -guess[0])[: min(tries, 4)]:
        yield replace(whole, lines=lines)

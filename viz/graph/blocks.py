"""A view as blocks to place, each with the card that is written on it."""

from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Any

import numpy as np

from autodiff import Value
from viz.graph import gates, labels
from viz.graph.cards import Card, column, row
from viz.graph.groups import Part
from viz.graph.outline import Arc, Vertex
from viz.graph.pen import Pen
from viz.graph.placing import HEAD, TIP_ROOM
from viz.graph.strands import Block, Link
from viz.scene.shapes import Point

GATE = 26  # the least width and height of a gate
CLEARANCE = 2.5  # between the two parts of a label, where its arc runs


Boxes = tuple[Block, ...]


@dataclass(eq=False, slots=True, kw_only=True)
class Sign(Block):
    """A block with something written on it."""

    key: str
    card: Card
    look: str  # "gate", "leaf", "copy", "closed", "box", "label", "threaded" or "constant"
    is_cut: bool = False


class Blocks:
    def __init__(self, pen: Pen) -> None:
        self.pen, self.view, self.marks = pen, pen.view, pen.marks
        self.legend, self.upright = labels.legend(pen), pen.style.upright
        self.all: list[Block] = []
        self.links: list[Link] = []
        self._boxes = {part: self._box(part) for part in self.view.boxed}
        self._blocks: dict[Any, Block] = {}
        for vertex, arcs in self.view.into.items():
            if arcs or not self.view.out_of[vertex]:
                tails, card = [self._tail(arc) for arc in arcs], labels.vertex_label(pen, vertex)
                self._blocks[vertex] = head = self._vertex(vertex, card, self._around(vertex))
                has_factors = any(arc.factor is not None for arc in arcs)
                for arc, tail in zip(arcs, tails):
                    self._add_arc(arc, tail, head, has_factors)

    def _box(self, part: Part) -> Sign:
        card = self.pen.text("title", part.name, self.pen.colors.purple)
        along, across = (card.height, card.width + 4) if self.upright else (card.width, card.height)
        return Sign(along, 0, across, "box", key=part.key, card=card, look="box")

    def _around(self, vertex: Vertex) -> Boxes:
        around = self.view.outline.around(vertex)
        return tuple(self._boxes[part] for part in around if part in self._boxes)

    def _add(self, key: str, card: Card, look: str, boxes: Boxes, padding: Point) -> Sign:
        width, height = card.width + padding[0], card.height + padding[1]
        length, breadth = (height + 2, width) if self.upright else (width, height)
        sign = Sign(length, breadth / 2, breadth / 2, boxes=boxes, key=key, card=card, look=look)
        self.all.append(sign)
        return sign

    def _vertex(self, vertex: Vertex, card: Card, boxes: Boxes, copy_for: str = "") -> Sign:
        """A leaf may be a copy, for the arc with this key."""
        key, arriving = self.view.vertices[vertex], len(self.view.into[vertex])
        is_slim = self.marks.inline and not self.upright
        if isinstance(vertex, Value) and not vertex.op:
            key, look = (f"{key}/{copy_for}", "copy") if copy_for else (key, "leaf")
            is_line = is_slim and card.height < GATE
            sign = self._add(key, card, look, boxes, (8, 0 if is_line else 5))
        else:
            look = "closed" if isinstance(vertex, Part) else "gate"
            sign = self._add(key, card, look, boxes, (10, 2) if is_slim else (12, 6))
            # Of two inputs, either has room to come in straight.
            tips = TIP_ROOM * (2 if arriving == 2 else arriving - 1) + HEAD
            sign.above = sign.below = max(sign.above, tips / 2, 0 if is_slim else GATE / 2)
            sign.length = max(sign.length, GATE)
            if isinstance(vertex, Value):
                has_grid = vertex.shape and self.view.totalled(vertex)  # whose corners need room
                sign.ordered, sign.radius = gates.keeps_order(vertex), 5 if has_grid else GATE / 2
        sign.kind = "gate" if arriving else "leaf"
        sign.is_cut = self.view.left_out(vertex) > 0 and not copy_for
        return sign

    def _tail(self, arc: Arc) -> Block:
        """The block that an arc starts from. A leaf's is made when it is first used."""
        pen, tail, boxes, key = self.pen, arc.tail, self._around(arc.head), self.view.arcs[arc]
        if tail is None:
            card = labels.constant_label(pen, arc)
            return self._add(f"{key}/constant", card, "constant", boxes, (8, 4))
        is_repeated = self.marks.repeated and tail in self.view.shared
        use = (tail, arc.head) if is_repeated else tail
        if use in self._blocks:
            return self._blocks[use]
        is_copy = tail in self._blocks
        card = row(labels.heading(pen, tail)) if is_copy else labels.vertex_label(pen, tail)
        if not is_repeated:  # a module's weight stands in its box
            is_weight = any(part.owns(tail) for part in self.view.outline.around(arc.head))
            users = [x.head for x in self.view.out_of[tail]] if is_weight else [tail]
            boxes = _shared(*map(self._around, users))
        self._blocks[use] = self._vertex(tail, card, boxes, key if is_copy else "")
        self._blocks.setdefault(tail, self._blocks[use])
        return self._blocks[use]

    def _add_arc(self, arc: Arc, tail: Block, head: Block, has_factors: bool) -> None:
        key, boxes, stops = self.view.arcs[arc], head.boxes, [tail]
        if arc.tail is not None:
            # A lone arc's label stands between two boxes. Those of a fork stand where they end.
            is_lone = sum(x.source is arc.source for x in self.view.out_of[arc.tail]) == 1
            stops.append(self._label(arc, _shared(tail.boxes, boxes) if is_lone else boxes))
        if arc.factor is not None:
            card = labels.factor_label(self.pen, arc)
            stops.append(self._add(f"{key}/constant", card, "constant", boxes, (5, 0)))
        elif has_factors:  # so that the labels of one sum stand in one column
            stops.append(Block(0, 1.5, 1.5, boxes=boxes))
            self.all.append(stops[-1])
        self.links += (Link(*ends, net=arc.source, key=key) for ends in pairwise([*stops, head]))

    def _label(self, arc: Arc, boxes: Boxes) -> Sign:
        key, (forward, backward) = self.view.arcs[arc], labels.arc_label(self.pen, arc)
        if self.marks.inline:
            *notes, value = forward or backward
            cards = [value, *backward] if forward else backward
            is_tall = notes and np.ndim(arc.value)
            card = column([row(notes), row(cards)]) if is_tall else row([*notes, *cards])
        elif self.upright or not forward or not backward:
            card = column([*forward, *backward], gap=1)
        else:  # its arc runs through it, between the value and the gradient
            card = column([upper := column(forward), *backward], CLEARANCE)
            sign = self._add(key, card, "threaded", boxes, (10 if self.marks.roomy else 5, 0))
            sign.above = upper.height + CLEARANCE / 2
            sign.below = card.height - sign.above
            return sign
        padding = 10 if self.marks.roomy or self.upright else 8
        return self._add(key, card, "label", boxes, (padding, 0))


def _shared(*nests: Boxes) -> Boxes:
    """The boxes that are around all of these."""
    return tuple(level[0] for level in takewhile(lambda level: len(set(level)) == 1, zip(*nests)))

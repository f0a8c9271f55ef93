"""How names, numbers and arrays are written on one picture of a graph."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from autodiff import Value
from viz.graph.cards import SIZE, Card, within, written
from viz.graph.grids import has_numbers, heat_map, numbers
from viz.graph.views import View
from viz.scene import Style, shorten, text_width
from viz.scene.text import LIVE_NUMBER

SHOWS = ("numbers", "formulas", "shapes", "derivatives")
NAME_WIDTH, NAME_LINES = 130, 3
WIDE, NARROW = 190, 90  # the widths at which a roomy and a compact line are broken
BLANK = "_______"

# Pointers along the forward and the backward pass. An arrow would read as a minus sign.
FORWARD = {"LR": "{} ▸", "RL": "◂ {}", "TB": "▾ {}", "BT": "▴ {}"}
BACKWARD = {"LR": "◂ {}", "RL": "{} ▸", "TB": "▴ {}", "BT": "▾ {}"}


@dataclass(frozen=True)
class Content:
    """What the user asked to see."""

    show: str = "numbers"
    local: bool = False  # whether arcs show upstream × local
    blanks: Collection[Value] = ()  # the nodes whose gradients are left to the reader
    stepped: bool = False  # for a deck, whose sums grow and whose captions use every name
    live: bool = False  # for a page whose numbers change, while nothing may move

    def __post_init__(self) -> None:
        if self.show not in SHOWS:
            raise ValueError(
                f"show must be one of {', '.join(map(repr, SHOWS))}, not {self.show!r}"
            )

    def grids(self, view: View) -> list[tuple[int, ...]]:
        """The shapes of the arrays that are shown."""
        shown = []
        if self.show == "numbers":
            shown = [*(arc.value for arc in view.arcs), *(x.data for x in view.graph.outputs)]
        elif self.show == "derivatives":
            shown = [view.outline.local(arc) for arc in view.arcs if arc.steps]
        return [shape for shape in map(np.shape, shown) if shape]


class Marks(NamedTuple):
    """How tightly it is written."""

    roomy: bool = True  # with pointers, and with sums and operands spelt out
    inline: bool = False  # a value beside its gradient, not above it
    repeated: bool = False  # a shared leaf at each of its uses
    most: int = 48  # entries of an array that is written out in numbers


class Pen:
    def __init__(self, view: View, style: Style, content: Content, marks: Marks) -> None:
        self.view, self.graph, self.style, self.colors = view, view.graph, style, style.colors
        self.content, self.marks = content, marks
        self.has_numbers = content.show == "numbers"
        self.shows_gradients = self.has_numbers and self.graph.tangent is None
        self.slope_color = self.colors.gradient if self.graph.tangent is None else self.colors.green

    def is_named(self, node: Value) -> bool:
        """An invented name is shown only where a caption or a formula may use it."""
        if self.content.stepped or self.content.show == "formulas" or not node.op:
            return True
        is_told = node in self.graph.outputs or node in self.view.outline.kept
        return is_told or node not in self.graph.names.invented

    def value(self, x: Any) -> list[Card]:
        shape, color = np.shape(x), self.colors.value
        cards = [written("shape", str(shape), self.colors.muted)]
        if self.content.show == "shapes":
            return [written("shape", str(shape), self.colors.ink)]
        if not self.has_numbers:
            return cards if shape else []
        if shape:
            return [*cards, self.grid("value", x, color)]
        return [self.steady(written("value", self.pointed(self.style.number(x), FORWARD), color))]

    def tangent(self, node: Value) -> Card:
        is_blank = node in self.content.blanks and node is not self.graph.tangent
        return self.slope(BLANK if is_blank else self.graph.tangents[node], FORWARD)

    def slope(self, x: Any, pointers: Any = BACKWARD, role: str = "gradient") -> Card:
        """A derivative of any kind: a number, an array or a text."""
        if isinstance(x, np.ndarray) and x.ndim:
            return self.grid(role, x, self.slope_color)
        text = x if isinstance(x, str) else self.style.number(x)
        text = self.pointed(text, pointers) if pointers else text
        return self.steady(written(role, text, self.slope_color, self.style.math))

    def grid(self, role: str, x: Any, color: str) -> Card:
        if not x.size:
            card = written(role, "[ ]", color)
        elif has_numbers(x.shape, self.marks.most):
            room = text_width(LIVE_NUMBER, SIZE) if self.content.live else 0
            card = numbers(role, x, color, self.style, room=room)
        else:
            card = self.steady(heat_map(role, x, color, self.style, is_tall=self.marks.inline), 2)
        return card._replace(text=self.style.number(x))

    def steady(self, card: Card, columns: int = 1) -> Card:
        """On a live page, a card keeps its width when its numbers change."""
        if not self.content.live:
            return card
        return within(card, columns * text_width(self.pointed(LIVE_NUMBER, BACKWARD), SIZE))

    def text(self, role: str, text: str, color: str) -> Card:
        """A user's own words. A long path is broken at its dots."""
        if text_width(text, SIZE, self.style.math) > NAME_WIDTH:
            if re.fullmatch(r"\w+(\.\w+)+\S*", text):
                text = _filled(re.split(r"(?<=\.)", text), NAME_WIDTH, False)
            text = shorten(text, SIZE, NAME_WIDTH, NAME_LINES, self.style.math)
        return written(role, text or " ", color, self.style.math)

    def pointed(self, text: str, pointers: Mapping[str, str]) -> str:
        """Side by side, a value and its gradient need one pointer to part them."""
        is_pointed = self.marks.roomy or (self.marks.inline and pointers is BACKWARD)
        return pointers[self.style.direction].format(text) if is_pointed else text

    def broken(self, arithmetic: str) -> str:
        """Break a line that is too wide before a sign, but not inside a short bracket."""
        pieces: list[str] = []
        for piece in re.split(r"(?= [-+−×·⊙@=≈] )", arithmetic):
            is_inside = pieces and pieces[-1].count("(") > pieces[-1].count(")")
            if is_inside and text_width(pieces[-1] + piece, SIZE) <= WIDE:
                piece = pieces.pop() + piece
            pieces.append(piece)
        is_wide = self.marks.roomy or self.marks.inline
        return _filled(pieces, WIDE if is_wide else NARROW, self.style.math)


def _filled(pieces: Sequence[str], width: float, math: bool) -> str:
    lines = list(pieces[:1])
    for piece in pieces[1:]:
        is_stub = text_width(lines[-1], SIZE, math) < width / 8  # too little for a line of its own
        if is_stub or text_width(lines[-1] + piece, SIZE, math) <= width:
            lines[-1] += piece
        else:
            lines.append(piece.lstrip())
    return "\n".join(lines)

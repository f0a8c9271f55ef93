"""What is done when a graph is too large for its slide: grow, close groups, or else cut."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np

from autodiff import Value
from viz.graph.captions import note
from viz.graph.cards import SIZE
from viz.graph.layouts import Layout, best_layout
from viz.graph.outline import Outline
from viz.graph.pen import Content
from viz.graph.views import ALL, FAN, MOST_ARCS, View, near, whole
from viz.scene import Style, room
from viz.scene.slide import READABLE
from viz.scene.style import LARGEST_INCHES

SMALLEST = 8  # points; where the page cannot grow, text may be this small before a graph is cut
ARC_AREA = 3500  # square points, a low guess at what a readable arc takes with its gate


@dataclass(frozen=True)
class Fitting:
    style: Style
    content: Content
    captions: Callable[[View], Sequence[str]]  # which need room too
    can_grow: bool = False
    centres: Sequence[Value] = ()  # what a cut is around, if the user has said
    paths: Collection[Value] = ()  # and what it follows
    depth: int | None = None

    def fitted(self, outline: Outline) -> tuple[Layout, Style]:
        """A layout, and the style of the page that it needs."""
        if self.depth is not None:
            layout = self.layout(self._to_depth(outline))
            return self._grown(layout) or (layout, self.style)
        found = []
        closings = () if self.centres else outline.parts.closing(outline.closed)
        for each in [outline, *map(outline.with_closed, closings)]:
            if view := whole(each):
                found.append(layout := self.layout(view))
                if layout.text_size >= READABLE:
                    return layout, self.style
                if each is outline and (grown := self._grown(layout)):
                    return grown
        for layout in reversed(found):
            if grown := self._grown(layout):
                return grown
        best = max(found, key=lambda layout: layout.text_size, default=None)
        return best if best and best.text_size >= SMALLEST else self._cut(outline), self.style

    def layout(self, view: View) -> Layout:
        return best_layout(view, self.style, self.content, self._room(view, self.style))

    def _room(self, view: View, style: Style) -> tuple[float, float]:
        return room(style, note(view, style), self.captions(view))

    def _grown(self, layout: Layout) -> tuple[Layout, Style] | None:
        style = self.style
        while self.can_grow and layout.text_size < READABLE:
            needed = np.multiply(layout.extent, (READABLE + 0.01) / SIZE)
            inches = np.add(style.size, np.ceil(np.maximum(needed - layout.room, 0) / 7.2) / 10)
            if inches.max() > LARGEST_INCHES:
                return None
            style = replace(style, size=tuple(inches.tolist()))
            layout = replace(layout, room=self._room(layout.view, style))
        return (layout, style) if self.can_grow else None

    def _cut(self, outline: Outline) -> Layout:
        """To a depth that can be read, or else to depth 1 with fewer arcs on each side."""
        centres = list(self.centres or outline.graph.outputs)[:FAN]
        most = min(math.prod(self.style.points) / ARC_AREA, MOST_ARCS)
        while (view := near(outline, centres, ALL, FAN, self.paths, most)[0]).depth > 1:
            if (layout := self.layout(view)).text_size >= READABLE:
                return layout
            arcs = sum(arc.tail is not None for arc in view.arcs)
            most = arcs * np.clip(layout.text_size / READABLE, 0.5, 0.97) ** 2
        for fan in range(FAN, 1, -1):
            layout = self.layout(near(outline, centres, 1, fan, self.paths)[0])
            if layout.text_size >= READABLE:
                break
        return layout

    def _to_depth(self, outline: Outline) -> View:
        if not isinstance(self.depth, Integral) or self.depth < 1:
            raise ValueError(f"depth must be a whole number of arcs, 1 or more, not {self.depth!r}")
        centres = self.centres or outline.graph.outputs
        for fan in (ALL, FAN):
            view, is_too_much = near(outline, centres, self.depth, fan)
            if not is_too_much:
                return view
        raise ValueError(
            f"depth={self.depth} takes in too much to lay out: at most {MOST_ARCS} arcs. "
            "Choose a smaller depth, or leave it out."
        )

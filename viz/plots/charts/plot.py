"""Panels on a slide, under one legend and above a caption."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from viz.picture import Picture
from viz.plots.charts.axes import LINE, Axes
from viz.plots.charts.legend import Named, legend
from viz.plots.charts.marks import Label, Panel
from viz.plots.charts.scenery import shapes_of
from viz.scene import Scene, Slide, Style, Text, shorten
from viz.scene.areas import Area
from viz.scene.slide import CAPTION_SIZE, MARGIN

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GAP = 24  # between two panels
NARROW = 600  # on a narrower slide a caption's lines are expected to wrap
SMALLEST = (360, 260)  # with less room than this, a plot is scaled down, text and all
PHONE = 6.4  # inches


class Plot(Picture):
    """A Picture that is drawn only when it is saved or shown.

    `.figure.axes` has a see-through matplotlib Axes over each panel, to add marks of your own.
    """

    def __init__(self, panels: Sequence[Panel], style: Style, caption: str = "") -> None:
        self.panels, self.caption = list(panels), str(caption)
        super().__init__(lambda: self.layout(style)[0], style)

    @property
    def alt(self) -> str:
        """What a screen reader says: the title, each panel's axes and named marks, the caption."""
        said = [self.style.title, *(_described(p, self.style) for p in self.panels), self.caption]
        return " ".join(". ".join(filter(None, said)).split())

    def _painted(self) -> "Figure":
        from viz.plots.charts.overlays import figure_of

        return figure_of(self)

    def scenes(self) -> list[Scene]:
        """The plot as shapes: for its slide and, if that is wide, for a phone too.

        There are none once `.figure` has been handed out, since it may have been changed.
        """
        if self.has_figure:
            return []
        styles = [self.style]
        if self.style.points[0] > NARROW:
            height = 1.2 + 4.4 * len(self.panels) + 1.4 * bool(self.caption)
            styles.append(replace(self.style, size=(PHONE, height + 0.6 * bool(self.style.title))))
        return [self.layout(style)[0] for style in styles]

    def layout(self, style: Style) -> tuple[Scene, list[Area]]:
        """The page, and where each panel's data is on it."""
        titled = Slide(Scene(1, 1, []), style)
        (width, height), foot = titled.room, titled.scene.height - MARGIN
        zoom = max(1, SMALLEST[0] / width, SMALLEST[1] / height)
        area = Area(*(zoom * x for x in (MARGIN, foot - height, MARGIN + width, foot)))
        shapes, top = legend(self.panels, area, style)
        bottom = area.bottom
        if self.caption:
            # Room is kept for more lines than there are, so that the axes stay put as it changes.
            lines = 4 if style.points[0] <= NARROW else 2
            text = _unbroken(self.caption) if lines > 2 else self.caption
            caption = shorten(text, CAPTION_SIZE, area.width, lines + 2, style.math)
            tall = LINE * max(lines, caption.count("\n") + 1)
            bottom -= tall + 6
            x, y = area.left + area.width / 2, area.bottom - tall / 2
            shapes.append(Text("working", x, y, caption, CAPTION_SIZE, style.colors.ink))
        cells = _cells(area._replace(top=top, bottom=bottom), len(self.panels), height > width)
        all_axes = [Axes(panel, cell, style) for panel, cell in zip(self.panels, cells)]
        for axes in all_axes:
            shapes += shapes_of(axes)
        if zoom > 1:
            shapes = [shape.placed(1 / zoom, 0, 0) for shape in shapes]
        areas = [Area(*(x / zoom for x in axes.area)) for axes in all_axes]
        return replace(titled.scene, shapes=[*titled.scene.shapes, *shapes]), areas


def _described(panel: Panel, style: Style) -> str:
    if panel.bare:
        return ""
    names = [mark.name for mark in panel.marks if isinstance(mark, Named)]
    labels = [mark.text for mark in panel.marks if isinstance(mark, Label)]
    across = panel.xlabel or ", ".join(panel.categories[:12])
    axes = style.say("plots.axes", y=panel.ylabel or "y", x=across or "x")
    return "; ".join([axes, *filter(None, [*dict.fromkeys(names), *labels[:12]])])


def _unbroken(caption: str) -> str:
    """So that no line breaks inside a point, such as (4, −2)."""
    return re.sub(r"\([^()]{1,24}\)", lambda point: point[0].replace(" ", "\u00a0"), caption)


def _cells(area: Area, count: int, stacked: bool) -> list[Area]:
    if stacked:
        step = area.height / count
        tops = [area.top + i * step for i in range(count)]
        return [area._replace(top=top, bottom=top + step) for top in tops]
    step = (area.width + GAP) / count
    lefts = [area.left + i * step for i in range(count)]
    return [area._replace(left=left, right=left + step - GAP) for left in lefts]

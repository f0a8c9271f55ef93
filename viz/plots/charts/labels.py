"""Text on a panel, placed where it covers no other text and as little else as it can."""

import math
from functools import lru_cache

import numpy as np

from viz.plots.charts.axes import SIZE, Axes
from viz.plots.charts.geometry import holds, meet
from viz.plots.charts.marks import Label, Line
from viz.scene import Arrow, Box, Polygon, Shape, Text, text_size
from viz.scene.areas import Area
from viz.scene.shapes import Point

SIDES = [(0, 1), (1, 1), (-1, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (0, -1)]
TRIES = 16  # places along a line
SPACE = 20  # around a line's label, so that 7.5 beside 10 does not read as 7.510


def labels_of(axes: Axes, shapes: list[Shape]) -> list[Shape]:
    """The labels of a panel whose other shapes are drawn."""
    labels = [mark for mark in axes.panel.marks if isinstance(mark, Label)]
    lines = [mark for mark in axes.panel.marks if isinstance(mark, Line) and mark.label]
    if not labels and not lines:
        return []
    sheet = _Sheet(axes, shapes)
    for label in labels:
        sheet.write_beside(label)
    for line in lines:
        sheet.write_along(line)
    return sheet.written


class _Sheet:
    def __init__(self, axes: Axes, shapes: list[Shape]) -> None:
        self.axes, self.colors = axes, axes.style.colors
        area = axes.area
        padded = Area(area.left, area.top - 8, area.right + 16, area.bottom)
        self.bounds = axes.cell if axes.panel.bare else padded
        traces = [
            np.empty((0, 2)),
            *(_trace(s) for s in shapes if s.key in ("line", "dot", "beyond")),
        ]
        self.x, self.y = np.concatenate(traces).T.copy()
        self.owners = np.repeat(np.arange(len(traces)), [len(trace) for trace in traces])
        self.taken: list[Area] = []
        self.written: list[Shape] = []

    def write_beside(self, label: Label) -> None:
        x, y, _ = self.axes.nearest(label.x, label.y)
        if not holds(self.bounds, x, y):
            return
        text = self.axes.fitted(label.text, 0.7 * self.axes.area.width, lines=2)
        size = text_size(text, SIZE, self.axes.style.math)
        if label.side is None:
            boxes = [_beside(x, y, size, side, gap) for gap in (12, 26, 44) for side in SIDES]
        else:
            boxes = [_beside(x, y, size, label.side, 3)]
        if free := list(filter(self._is_free, boxes)):
            self._write(min(free, key=lambda box: len(self._under(box, 3))), text, label.color)

    def write_along(self, line: Line) -> None:
        points = self.axes.place(line.points)
        size = text_size(line.label, SIZE)
        for x, y in points[np.linspace(0, len(points) - 1, TRIES).astype(int)]:
            box = _beside(x, y, size, (0, 0), 0)
            spaced = _beside(x, y, (size[0] + SPACE, size[1]), (0, 0), 0)
            if self._is_free(spaced) and len(set(self._under(box, 0).tolist())) == 1:
                self._write(box, line.label, self.colors.muted)
                return

    def _is_free(self, box: Area) -> bool:
        inside = holds(self.bounds, box.left, box.top) and holds(self.bounds, box.right, box.bottom)
        return inside and not any(meet(box, other) for other in self.taken)

    def _under(self, box: Area, margin: float) -> np.ndarray:
        """For each point of ink in the box, the shape that it belongs to."""
        across = (self.x > box.left - margin) & (self.x < box.right + margin)
        return self.owners[across & (self.y > box.top - margin) & (self.y < box.bottom + margin)]

    def _write(self, box: Area, text: str, color: str) -> None:
        self.taken.append(box)
        x, y = box.left + box.width / 2, box.top + box.height / 2
        if not (self.axes.panel.categories or self.axes.panel.bare):  # hide the lines behind it
            paper = self.colors.background
            self.written.append(Box("label", x, y, box.width + 2, box.height - 4, paper, line=0))
        self.written.append(Text("label", x, y, text, SIZE, color))


def _beside(
    x: float, y: float, size: tuple[float, float], side: tuple[int, int], gap: float
) -> Area:
    width, height = size
    gap /= math.hypot(*side) or 1
    left = x - width / 2 + side[0] * (width / 2 + gap)
    top = y - height / 2 - side[1] * (height / 2 + gap)
    return Area(left, top, left + width, top + height)


def _trace(shape: Shape) -> np.ndarray:
    """Points about 6 apart along a line, or around a dot."""
    if isinstance(shape, Polygon):
        return np.concatenate(shape.rings)
    if not isinstance(shape, Arrow):
        return (shape.x, shape.y) + 6 * np.array(SIDES)
    return _along(tuple(shape.points))


@lru_cache(maxsize=256)  # under a slider, most lines are the same in every frame
def _along(line: tuple[Point, ...]) -> np.ndarray:
    points = np.array(line)
    along = np.append(0, np.cumsum(np.hypot(*np.diff(points, axis=0).T)))
    stops = np.linspace(0, along[-1], min(int(along[-1] / 6) + 2, 2000))
    return np.column_stack([np.interp(stops, along, x) for x in points.T])

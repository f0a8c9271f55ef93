"""A panel's marks as shapes on the slide: lines cut at its edges, and labels kept apart."""

import math
from collections.abc import Iterator

import numpy as np
from matplotlib.path import Path

from viz.drawing import Arrow, Box, Colors, Shape, Text, shorten, text_size
from viz.plots.charts.axes import SIZE, Area, Axes
from viz.plots.charts.marks import Bar, Dot, Label, Line

SIDES = [(0, 1), (1, 1), (-1, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (0, -1)]
THIN = 2  # a label may lie across a line of this width, such as a contour


def shapes_of(axes: Axes, colors: Colors) -> list[Shape]:
    shapes = axes.shapes(colors)
    for mark in axes.panel.marks:
        if isinstance(mark, Line):
            shapes += _line(mark, axes)
        elif isinstance(mark, Bar):
            shapes += _bar(mark, axes)
        elif isinstance(mark, Dot):
            x, y = axes.place([mark.x, mark.y])[0]
            if axes.area.holds(x, y):
                shapes.append(dot(mark, x, y, colors))
    labels = [mark for mark in axes.panel.marks if isinstance(mark, Label)]
    return [*shapes, *_labels(labels, axes, shapes, colors)]


def dot(mark: Dot, x: float, y: float, colors: Colors) -> Box:
    size = mark.size
    if mark.hollow:
        return Box("dot", x, y, size, size, "none", mark.color, 3, size)
    return Box("dot", x, y, size, size, mark.color, colors.background, 1, size)


def _line(mark: Line, axes: Axes) -> Iterator[Arrow]:
    area, placed = axes.area, axes.place(mark.points)
    if len(placed) < 2:
        return
    edges = (area.left + 1, area.top + 1, area.right - 1, area.bottom - 1)  # the clip adds 1
    if axes.panel.bare:
        edges = (0, 0, area.right + 10, area.bottom + 10)
    path = Path(placed).cleaned(remove_nans=True, clip=edges, simplify=len(placed) > 2)
    codes = np.asarray(path.codes)[:-1]
    for piece in np.split(np.asarray(path.vertices)[:-1], np.flatnonzero(codes == Path.MOVETO)):
        if len(piece) >= 2 and (length := math.dist(piece.min(0), piece.max(0))) > 0.5:
            head = min(8 + 2.2 * mark.width, length) if mark.head else 0
            width = min(mark.width, head / 2) if mark.head else mark.width
            yield Arrow("line", piece.tolist(), mark.color, width, head, mark.dashed)


def _bar(mark: Bar, axes: Axes) -> Iterator[Box]:
    if not math.isnan(mark.height):
        base, end = np.clip([0, mark.height], *axes.panel.ylim)
        corners = axes.place([(mark.x - mark.width / 2, base), (mark.x + mark.width / 2, end)])
        (x, y), (width, height) = corners.mean(axis=0), np.ptp(corners, axis=0)
        yield Box("bar", x, y, width, height, mark.color, line=0, radius=2)


def _labels(labels: list[Label], axes: Axes, shapes: list[Shape], colors: Colors) -> list[Shape]:
    if not labels:
        return []
    inked = _inked(shapes)
    area = axes.area
    bounds = (
        axes.cell
        if axes.panel.bare
        else Area(area.left, area.top - 8, area.right + 16, area.bottom)
    )
    placed: list[Shape] = []
    taken: list[Area] = []

    def is_free(box: Area) -> bool:
        inside = bounds.holds(box.left, box.top) and bounds.holds(box.right, box.bottom)
        return inside and not any(box.meets(other) for other in taken)

    def clutter(box: Area) -> int:
        within = (inked > (box.left - 3, box.top - 3)) & (inked < (box.right + 3, box.bottom + 3))
        return int(within.all(axis=1).sum())

    for label in labels:
        x, y = axes.place([label.x, label.y])[0]
        if not bounds.holds(x, y):
            continue
        text = shorten(label.text, SIZE, 0.7 * area.width, lines=2)
        width, height = text_size(text, SIZE)
        if label.side is None:
            boxes = [_beside(x, y, width, height, side, gap) for gap in (12, 26) for side in SIDES]
        else:
            boxes = [_beside(x, y, width, height, label.side, 3)]
        box = min(filter(is_free, boxes), key=clutter, default=None)
        if box is None or (label.side == (0, 0) and clutter(box)):
            continue
        taken.append(box)
        x, y = box.left + width / 2, box.top + height / 2
        if not axes.panel.categories:  # hide the grid and the contours behind it
            placed.append(Box("label", x, y, width + 2, height - 4, colors.background, line=0))
        placed.append(Text("label", x, y, text, SIZE, label.color))
    return placed


def _beside(
    x: float, y: float, width: float, height: float, side: tuple[int, int], gap: float
) -> Area:
    gap /= math.hypot(*side) or 1
    left = x - width / 2 + side[0] * (width / 2 + gap)
    top = y - height / 2 - side[1] * (height / 2 + gap)
    return Area(left, top, left + width, top + height)


def _inked(shapes: list[Shape]) -> np.ndarray:
    """Points along every dot and bold line, which a label should keep off."""
    found = [np.empty((0, 2))]
    for shape in shapes:
        if isinstance(shape, Box) and shape.key == "dot":
            found.append(np.tile((shape.x, shape.y), (10, 1)))
        elif isinstance(shape, Arrow) and shape.line > THIN:
            points = np.array(shape.points)
            along = np.append(0, np.cumsum(np.hypot(*np.diff(points, axis=0).T)))
            stops = np.linspace(0, along[-1], min(int(along[-1] / 6) + 2, 2000))
            found.append(np.column_stack([np.interp(stops, along, x) for x in points.T]))
    return np.concatenate(found)

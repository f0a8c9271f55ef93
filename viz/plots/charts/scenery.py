"""A panel's marks as shapes on the slide. What leaves the axes gets a » at their edge."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from viz.plots.charts.axes import SIZE, Axes
from viz.plots.charts.geometry import clipped, holds, simplified
from viz.plots.charts.labels import labels_of
from viz.plots.charts.marks import Bar, Dot, Dots, Line, Region
from viz.scene import Arrow, Box, Polygon, Shape, Text, text_width
from viz.scene.areas import Area
from viz.scene.shapes import Point

BEYOND = "beyond"  # the key of a »
MOST_BOXES = 200  # more dots than this share their shapes, which is quicker to draw
# The corners of each kind of dot, as complex numbers: round, square, diamond, triangles, and so on.
OUTLINES = [
    reach * np.exp(2j * np.pi * (np.arange(count) + turn) / count) * np.resize([1, dent], count)
    for count, turn, reach, dent in [
        *[(12, 0, 0.5, 1), (4, 0.5, 0.62, 1), (4, 0, 0.65, 1), (3, -0.75, 0.7, 1)],
        *[(3, 0.75, 0.7, 1), (8, 0, 0.75, 0.45), (10, -2.5, 0.75, 0.5), (8, 1, 0.75, 0.45)],
    ]
]


def shapes_of(axes: Axes) -> list[Shape]:
    marks = axes.panel.marks
    shapes: list[Shape] = [_region(mark, axes) for mark in marks if isinstance(mark, Region)]
    shapes += axes.shapes()
    for mark in marks:
        if isinstance(mark, Line):
            shapes += _line(mark, axes)
        elif isinstance(mark, Bar):
            shapes += _bar(mark, axes)
        elif isinstance(mark, Dot):
            shapes += _dot(mark, axes)
        elif isinstance(mark, Dots):
            shapes += _dots(mark, axes)
    is_cut = any(shape.key == BEYOND for shape in shapes)
    return [*shapes, *labels_of(axes, shapes), *(_key_to_chevrons(axes) if is_cut else [])]


def dot(mark: Dot, x: float, y: float) -> Box:
    fill, line = ("none", 3) if mark.hollow else (mark.color, 0)
    return Box("dot", x, y, mark.size, mark.size, fill, mark.color, line, radius=mark.size)


def dots(mark: Dots, places: np.ndarray, rim: str = "none") -> list[Shape]:
    size = mark.size
    if mark.kind == 0 and len(places) <= MOST_BOXES:
        return [Box("dot", x, y, size, size, mark.color, rim, 1, size) for x, y in places.tolist()]
    outline = size * OUTLINES[mark.kind % len(OUTLINES)]
    # Rings of one shape must not overlap, or PowerPoint draws holes. So each takes one dot from
    # every other cell of a grid.
    cells = (places // (1.5 * size)).astype(int)
    order = np.lexsort(cells.T)
    cells, centres = cells[order], places[order] @ [1, 1j]
    numbered = cells @ [1, 2**32]
    layers = 4 * (np.arange(len(cells)) - np.searchsorted(numbered, numbered)) + cells % 2 @ [1, 2]
    shapes: list[Shape] = []
    for layer in np.unique(layers):
        corners = centres[layers == layer] + outline[:, None]
        rings = zip(*(zip(z.real.tolist(), z.imag.tolist()) for z in corners))
        shapes.append(Polygon("dot", list(rings), mark.color, rim, 1))
    return shapes


def chevrons(x: float, y: float, way: complex, color: str) -> list[Shape]:
    """A » that points a way, with its tip at (x, y). No arrow's head looks like it."""
    if not way:
        return []
    way /= abs(way)
    tips = [complex(x, y) - back * way for back in (0, 8)]
    strokes = [[tip - way * (7 + 8j), tip, tip - way * (7 - 8j)] for tip in tips]
    return [Arrow(BEYOND, [(p.real, p.imag) for p in s], color, 3, head=0) for s in strokes]


def _key_to_chevrons(axes: Axes) -> list[Shape]:
    """On the line of the y axis's name, where it moves nothing, if there is room."""
    style, area, ylabel = axes.style, axes.area, axes.panel.ylabel
    text = f"» {style.say('plots.beyond')}"
    if not ylabel or text_width(f"{ylabel}  {text}", SIZE, style.math) > area.width:
        return []
    return [Text("legend", area.right, area.top - 24, text, SIZE, style.colors.muted, "right")]


def _dot(mark: Dot, axes: Axes) -> list[Shape]:
    x, y, way = axes.nearest(mark.x, mark.y)
    if math.isnan(x + y):
        return []
    if not way:
        return [dot(mark, x, y)]
    inside = complex(x, y) - (mark.size / 2 + 15) * way / abs(way)
    ring = dot(replace(mark, hollow=True), inside.real, inside.imag)
    return [ring, *chevrons(x, y, way, mark.color)]


def _dots(mark: Dots, axes: Axes) -> list[Shape]:
    places = axes.place(mark.points)
    inside = holds(axes.area, *places.T)
    is_data = bool(mark.name)  # and not just the steps of a line that is seen to leave
    rim = axes.style.colors.background if is_data and mark.size >= 8 else "none"
    shapes = dots(mark, places[inside][_apart(places[inside], 2)], rim)
    if is_data:
        beyond = ~inside & ~np.isnan(places).any(axis=1)
        edge = places[beyond].clip(axes.area[:2], axes.area[2:])
        for point in np.reshape(mark.points, (-1, 2))[beyond][_apart(edge, 40)]:
            shapes += chevrons(*axes.nearest(*point), mark.color)
    return shapes


def _apart(places: np.ndarray, cell: float) -> np.ndarray:
    """The positions of one place from each cell of a grid."""
    return np.unique(np.round(places / cell) @ [2**20, 1], return_index=True)[1]


def _line(mark: Line, axes: Axes) -> Iterator[Shape]:
    placed = axes.place(mark.points)
    pieces = _pieces(placed.tobytes(), axes.area)
    for piece in pieces:
        if not mark.head:
            yield Arrow("line", piece, mark.color, mark.width, 0, mark.dashed)
        elif holds(axes.area, *placed[-1]):
            head = min(8 + 2.2 * mark.width, math.dist(piece[0], piece[-1]))
            yield Arrow("line", piece, mark.color, min(mark.width, head / 2), head, mark.dashed)
        else:  # with a head, it would pass for a whole arrow, and a shorter one
            yield Arrow("line", piece, mark.color, min(mark.width, 3), 0, mark.dashed)
            yield from chevrons(*piece[-1], complex(*(placed[-1] - placed[-2])), mark.color)
    if mark.name and not mark.head and not pieces:  # all of it is out of sight
        known = np.reshape(mark.points, (-1, 2))[~np.isnan(placed).any(axis=1)]
        if len(known):
            yield from chevrons(*axes.nearest(*known[len(known) // 2]), mark.color)


@lru_cache(maxsize=256)  # under a slider, most lines are the same in every frame
def _pieces(placed: bytes, area: Area) -> list[Sequence[Point]]:
    points = np.frombuffer(placed).reshape(-1, 2)
    pieces = (tuple(simplified(piece)) for piece in clipped(points, area))
    return [piece for piece in pieces if any(math.dist(p, piece[0]) > 0.5 for p in piece)]


def _region(mark: Region, axes: Axes) -> Polygon:
    left, top, right, bottom = axes.area
    rings = [np.clip(axes.place(ring), (left, top), (right, bottom)) for ring in mark.rings]
    return Polygon("region", list(map(simplified, rings)), mark.color)


def _bar(mark: Bar, axes: Axes) -> Iterator[Shape]:
    if not math.isnan(mark.height):
        (x, base, below), (_, end, above) = (axes.nearest(mark.x, y) for y in (0, mark.height))
        width, height = axes.at(mark.x + mark.width, 0)[0] - x, abs(end - base)
        yield Box("bar", x, (base + end) / 2, width, height, mark.color, line=0, radius=2)
        color = axes.style.colors.background if height > 20 else mark.color
        yield from chevrons(x, base, below, color) + chevrons(x, end, above, color)

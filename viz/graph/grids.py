"""An array as a small grid: of numbers, or of colours on a stated scale."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from decimal import ROUND_UP, Context
from typing import Any

import numpy as np

import autodiff
from viz.graph.cards import SIZE, Card, column, row, written
from viz.scene import LINE_HEIGHT, Box, Polygon, Shape, Style, Text, blend, text_width

MOST_ROWS, MOST_COLUMNS = 8, 6  # of numbers
MOST_CELLS = 12  # of colour, along each side
SHADES = 16  # of each sign; the cells of one shade are one shape, which keeps a page small
CELL, MAP = 10, 54  # the side of a cell, unless the map would be larger than this


def has_numbers(shape: tuple[int, ...], most: int) -> bool:
    """Whether an array of this shape is written out, when those of `most` entries are."""
    rows, columns = (*shape[-2:], 1, 1)[:2]
    fits = math.prod(shape[:-2]) == 1 and rows <= MOST_ROWS and columns <= MOST_COLUMNS
    return fits and 0 < rows * columns <= most


def numbers(role: str, x: Any, color: str, style: Style, lit: Any = None, room: float = 0) -> Card:
    """A vector stands as a column. `lit` is the row, the column or both that glow: (2, None).

    With `room`, each column has that width, whatever it says.
    """
    x = x.reshape(x.shape[-2:][0], -1)
    columns = [list(map(style.number, entries)) for entries in x.T]
    needed = [max(text_width(text, SIZE) for text in texts) for texts in columns]
    widths = [(room or wide) + 7 for wide in needed]
    width, height = sum(widths) + 1, len(x) * SIZE * LINE_HEIGHT + 2

    def draw(key: str, x: float, y: float) -> Iterator[Shape]:
        key, left, colors = f"{key}/{role}", x - width / 2, style.colors
        yield Box(f"{key}/grid", x, y, width, height, colors.background, color, 0.8, 2, glow=0)
        if lit:
            heights = [SIZE * LINE_HEIGHT] * len(columns[0])
            yield _band(key, left + 0.5, y - height / 2 + 1, widths, heights, lit, style)
        for n, (texts, wide) in enumerate(zip(columns, widths)):
            left, size = left + wide, SIZE * min(1, room / needed[n] or 1)
            yield Text(f"{key}/column{n}", left - 3, y, "\n".join(texts), size, color, "right")

    return Card(width, height, draw, "")


def _band(
    key: str, left: float, top: float, widths: Any, heights: Any, lit: Any, style: Style
) -> Box:
    def span(start: float, sizes: list[float], n: int | None) -> tuple[float, float]:
        if n is None:
            return start + sum(sizes) / 2, sum(sizes)
        return start + sum(sizes[:n]) + sizes[n] / 2, sizes[n]

    (y, height), (x, width) = span(top, heights, lit[0]), span(left, widths, lit[1])
    fill = blend(style.colors.lit, style.colors.background, 0.7)
    return Box(f"{key}/band", x, y, width, height, fill, line=0, radius=2, glow=0)


def heat_map(
    role: str, x: Any, color: str, style: Style, lit: Any = None, is_tall: bool = True
) -> Card:
    """Positive entries have the colour and negative ones are grey, in full at the ± beside it."""
    x = np.asarray(x, float)  # a mask has no negative
    cells, colors, shape = _pooled(x.reshape(-1, x.shape[-1])), style.colors, x.shape
    scale = _rounded_up(np.abs(cells[np.isfinite(cells)]).max(initial=0))
    tall, wide = ((3 if lit else 1) * min(CELL, MAP / count) for count in cells.shape)
    height, width = tall * len(cells), wide * cells.shape[1]

    positive = colors.orange if color == colors.muted else color  # a constant's own is grey

    def draw(key: str, x: float, y: float) -> Iterator[Shape]:
        key, rings = f"{key}/{role}/grid", defaultdict(list)
        xs = np.linspace(x - width / 2, x + width / 2, cells.shape[1] + 1).tolist()
        ys = np.linspace(y - height / 2, y + height / 2, len(cells) + 1).tolist()
        shades = np.where(np.isfinite(cells), np.round(cells / (scale or 1) * SHADES), np.inf)
        for (i, j), shade in np.ndenumerate(shades):
            (left, right), (top, bottom) = xs[j : j + 2], ys[i : i + 2]
            rings[shade].append([(left, top), (right, top), (right, bottom), (left, bottom)])
        for shade, each in rings.items():
            hue = colors.lit if shade == np.inf else positive if shade > 0 else colors.muted
            yield Polygon(key, each, blend(hue, colors.background, min(abs(shade) / SHADES, 1)))
        yield Box(key, x, y, width, height, "none", color, 0.8, 0, glow=0)
        if lit:
            pooled = [None if n is None else n * m // k for n, m, k in zip(lit, cells.shape, shape)]
            rows, columns = [tall] * len(cells), [wide] * cells.shape[1]
            band = _band(key, xs[0], ys[0], columns, rows, pooled, style)
            yield replace(band, fill="none", stroke=colors.lit, line=2, radius=0)

    notes = [f"±{autodiff.number(scale, 2)}"]
    if not np.isfinite(x).all():
        notes.append("nan" if np.isnan(x).any() else "inf")
    elif cells.size < x.size:
        notes.append(f"‖{style.number(scale * np.linalg.norm(x / (scale or 1)))}‖")
    beside = written(f"{role}/scale", "\n".join(notes), color)
    parts = [Card(width + 1, height + 3, draw, ""), beside]
    return column(parts) if is_tall else row(parts, gap=3)


def _rounded_up(x: float) -> float:
    """To two digits, so that the scale is short to write and no entry lies beyond it."""
    return float(Context(prec=2, rounding=ROUND_UP).create_decimal(f"{x:.12g}"))


def _pooled(x: Any) -> Any:
    """A large matrix in few cells, each with the entry of its block that is furthest from 0."""
    for _ in range(2):
        starts = np.unique(np.linspace(0, len(x), MOST_CELLS, endpoint=False).astype(int))
        high, low = np.maximum.reduceat(x, starts), np.minimum.reduceat(x, starts)
        x = np.where(high >= -low, high, low).T
    return x

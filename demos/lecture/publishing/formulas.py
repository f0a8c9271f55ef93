"""Formulas, typeset by matplotlib's mathtext: no TeX, script or font is needed to show them."""

from functools import cache

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser

import viz
from viz.drawing import Style

SIZE = 20  # points, at which a formula is measured
PAD = 3


def is_formula(point: str) -> bool:
    return len(point) > 2 and point[0] == point[-1] == "$"


@cache
def extent(formula: str) -> tuple[float, float, float]:
    """The width, the height and the depth below the baseline, in ems."""
    try:
        box = MathTextParser("path").parse(formula, dpi=72, prop=_font(SIZE))
    except ValueError as error:
        raise ValueError(f"cannot typeset this formula:{error}") from None
    return box.width / SIZE, box.height / SIZE, box.depth / SIZE


def typeset(figure: Figure, formula: str, x: float, y: float, size: float, color: str) -> None:
    """Write a formula with its lower left corner at (x, y), in points from the figure's."""
    baseline = y + size * extent(formula)[2]
    look = {"fontproperties": _font(size), "color": color, "parse_math": True}
    figure.text(x / 72, baseline / 72, formula, look, transform=figure.dpi_scale_trans)


def picture_of(formula: str, style: Style) -> viz.Picture:
    """A formula by itself, cut to its size."""
    width, height, _ = (SIZE * ems + 2 * PAD for ems in extent(formula))
    figure = Figure(figsize=(width / 72, height / 72), facecolor="none", edgecolor="none")
    typeset(figure, formula, PAD, PAD, SIZE, style.colors.ink)
    return viz.Picture(figure, style)


def _font(size: float) -> FontProperties:
    return FontProperties(family=["DejaVu Sans"], size=size, math_fontfamily="stix")

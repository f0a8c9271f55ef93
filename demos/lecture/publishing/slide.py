"""One 16:9 slide to write on. Lengths are in points, from its upper left corner."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import matplotlib
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

import viz
from demos.lecture.publishing import formulas
from viz.drawing import LINE_HEIGHT, Style, plotting, text_width, wrap

WIDTH, HEIGHT = 960, 540
MARGIN = 30
FORMULA_SCALE = 1.3  # a formula's letters are smaller than the text's at the same size


@dataclass(frozen=True)
class Column:
    """Points, one under another."""

    points: Sequence[str]
    width: float
    size: float

    @classmethod
    def fitted(cls, points: Sequence[str], width: float, height: float, largest: int) -> "Column":
        columns = (cls(points, width, size) for size in range(largest, 5, -1))
        return next((c for c in columns if c.height <= height), cls(points, width, 5))

    @property
    def height(self) -> float:
        return sum(map(self.height_of, self.points))

    def height_of(self, point: str) -> float:
        if formulas.is_formula(point):
            return formulas.extent(point)[1] * self.formula_size(point) + 0.75 * self.size
        return (len(self.lines(point)) * LINE_HEIGHT + 0.55) * self.size

    def lines(self, point: str) -> list[str]:
        return wrap(point, self.size, self.width - self.size).splitlines()

    def formula_size(self, formula: str) -> float:
        room = self.width - self.size
        return min(FORMULA_SCALE * self.size, room / formulas.extent(formula)[0])


class Slide:
    """A slide grows around a copy of its picture, which stays in the lower left corner."""

    def __init__(self, style: Style, picture: viz.Picture | None = None) -> None:
        self.style = style
        self.colors = (style if picture is None else picture.style).colors
        with plotting(style) as blank:
            self.figure: Figure = blank if picture is None else deepcopy(picture.figure)
            self.fonts = matplotlib.rcParams["font.family"]
        self.figure.set_layout_engine(None)
        across, up = self.figure.get_size_inches() / style.size
        for axes in self.figure.axes:
            x, y, width, height = axes.get_position().bounds
            axes.set_position((x * across, y * up, width * across, height * up))
        self.figure.set_size_inches(style.size)

    def write(
        self, text: str, x: float, y: float, size: float, color: str, ha: str = "left"
    ) -> None:
        look = {"size": size, "color": color, "ha": ha, "family": self.fonts, "parse_math": False}
        inches = self.figure.dpi_scale_trans
        self.figure.text(x / 72, (HEIGHT - y) / 72, text, look, transform=inches)

    def rule(self, x: float, y: float, width: float, height: float, color: str) -> None:
        corner = (x / WIDTH, 1 - (y + height) / HEIGHT)
        self.figure.add_artist(Rectangle(corner, width / WIDTH, height / HEIGHT, color=color, lw=0))

    def headline(self, text: str, x: float, y: float, largest: float, color: str) -> None:
        """One line, as large as fits."""
        size = min(largest, (WIDTH - x - MARGIN) / max(text_width(text, 1), 1))
        self.write(text, x, y, size, color)

    def column(self, column: Column, x: float, y: float) -> None:
        size, ink = column.size, self.colors.ink
        for point in column.points:
            below = y + column.height_of(point)
            if formulas.is_formula(point):
                bottom = HEIGHT - below + 0.6 * size
                formulas.typeset(
                    self.figure, point, x + size, bottom, column.formula_size(point), ink
                )
            else:
                self.write("•", x, y + size, size, self.colors.blue)
                for i, line in enumerate(column.lines(point)):
                    self.write(line, x + size, y + (1 + i * LINE_HEIGHT) * size, size, ink)
            y = below

    def picture(self) -> viz.Picture:
        return viz.Picture(self.figure, self.style)

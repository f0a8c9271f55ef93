"""A function of two weights on a grid, and its contours."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from contourpy import contour_generator

from autodiff import number
from viz.plots.charts import Line, Mark, Panel
from viz.plots.charts.ticks import exact
from viz.plots.limits import Limits, around, drawable
from viz.plots.sampling import Function, sample
from viz.scene import Style, blend

GRID = 81  # points each way, unless a costly function has a `grid` of its own
LEVELS = 8


class Terrain:
    """The heights of `f` on a grid. `labels` name the two weights and the height."""

    def __init__(self, f: Function, xlim: Limits, ylim: Limits, labels: Sequence[str]) -> None:
        self.xlim, self.ylim, self.labels = xlim, ylim, labels
        count = getattr(f, "grid", GRID)
        self.x, self.y = np.meshgrid(np.linspace(*xlim, count), np.linspace(*ylim, count))
        heights = sample(f, self.x, self.y)
        self.z = np.where(drawable(heights), heights, np.nan)
        self.zlim = around(self.z, 0)
        self._tracer = contour_generator(self.x, self.y, np.ma.masked_invalid(self.z))

    def levels(self) -> list[float]:
        """Round heights, closer together near the bottom, where the ground is flat."""
        low, high = self.zlim
        wanted = low + (high - low) * (np.arange(1, LEVELS + 1) / (LEVELS + 1)) ** 2
        # Beside steep walls, all of a valley would lie below the first.
        for _ in range(3):
            lower = low + (wanted[0] - low) / 4
            share, smaller = (np.mean(self.z < z) for z in (wanted[0], lower))
            if share > 0.08 and 0 < smaller < 0.8 * share:
                wanted = np.append(lower, wanted)
        units = [_round_down(z - low) / 2 for z in wanted]
        return sorted({round(z / unit) * unit for z, unit in zip(wanted, units)})

    def rings(self, level: float) -> list[np.ndarray]:
        return [np.asarray(ring) for ring in self._tracer.lines(level)]

    def contours(self, style: Style, marked: float | None = None) -> Panel:
        colors = style.colors
        pale = blend(colors.muted, colors.background, 0.6)
        marks: list[Mark] = []
        near = 0.02 * (self.zlim[1] - self.zlim[0])
        unmarked = [z for z in self.levels() if marked is None or abs(z - marked) > near]
        for level in unmarked:
            text = exact(level, self.zlim)
            marks += [Line(ring, pale, width=1.5, label=text) for ring in self.rings(level)]
        if marked is not None:
            name = f"{self.labels[2]} = {exact(marked, self.zlim)}"
            marks += [Line(ring, colors.orange, name, width=4) for ring in self.rings(marked)]
        return Panel(marks, self.xlim, self.ylim, self.labels[0], self.labels[1], equal=True)


def arrow_scale(length: float, xlim: Limits) -> float:
    """The round factor that makes a gradient of this length a good part of the panel's width."""
    if not 1e-200 < length < 1e200:
        return 1.0
    return _round_down(0.35 * (xlim[1] - xlim[0]) / length, (1, 2, 2.5, 4, 5))


def shrunk_to_fit(scale: float, tails: Any, arrows: Any, xlim: Limits, ylim: Limits) -> float:
    """The scale, or a half or a quarter of it if that keeps arrows near an edge inside."""
    low, high = np.transpose([xlim, ylim])
    for smaller in (scale, scale / 2, scale / 4):
        tips = np.add(tails, smaller * np.asarray(arrows))
        if ((low <= tips) & (tips <= high)).all():
            return smaller
    return scale


def _round_down(x: float, multiples: Sequence[float] = (1, 2, 5)) -> float:
    power = 10.0 ** math.floor(math.log10(x))
    return max((m * power for m in multiples if m * power <= x), default=power)


def scaled(name: str, scale: float) -> str:
    """An arrow's name in the legend, with the factor that it is drawn at."""
    return name if scale == 1 else f"{name} × {number(scale)}"

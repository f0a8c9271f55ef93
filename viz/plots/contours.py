"""A function of two weights, seen from above as contours and from the side as a bowl."""

import math
from collections.abc import Sequence

import numpy as np
from contourpy import contour_generator

from viz.drawing import Style, blend
from viz.plots.charts import Dot, Label, Limits, Line, Mark, Panel
from viz.plots.charts.axes import round_values
from viz.plots.inputs import around
from viz.plots.landscape import Landscape
from viz.plots.sampling import Function, sample

GRID = 81  # points each way
SLOW_GRID = 41  # where each point costs a forward pass
MESH = 10  # cells each way, on the bowl
LEVELS = 9
TURN, TILT = math.radians(32), math.radians(24)


class Terrain:
    """The heights of `f` on a grid. `labels` name the two weights and the height."""

    def __init__(self, f: Function, xlim: Limits, ylim: Limits, labels: Sequence[str]) -> None:
        self.xlim, self.ylim, self.labels = xlim, ylim, labels
        count = SLOW_GRID if isinstance(f, Landscape) else GRID
        self.x, self.y = np.meshgrid(np.linspace(*xlim, count), np.linspace(*ylim, count))
        self.z = sample(f, self.x, self.y)
        if not np.isfinite(self.z).any():
            raise ValueError(f"the function is nowhere finite within xlim={xlim}, ylim={ylim}")
        self.zlim = around(self.z, 0)
        self._tracer = contour_generator(self.x, self.y, np.ma.masked_invalid(self.z))

    def levels(self) -> list[float]:
        """Round heights, closer together near the bottom, where the ground is flat."""
        low, high = self.zlim
        wanted = low + (high - low) * (np.arange(1, LEVELS + 1) / (LEVELS + 1)) ** 2
        places = [-math.floor(math.log10((z - low) / 3)) for z in wanted]
        return sorted({round(float(z), n) for z, n in zip(wanted, places)})

    def rings(self, level: float) -> list[np.ndarray]:
        return [np.asarray(ring) for ring in self._tracer.lines(level)]

    def contours(self, style: Style, marked: float | None = None) -> Panel:
        colors = style.colors
        pale = blend(colors.muted, colors.background, 0.6)
        marks: list[Mark] = []
        for level in self._unmarked(marked):
            rings = self.rings(level)
            marks += [Line(ring, pale, width=1.5) for ring in rings]
            if rings:
                longest = max(rings, key=len)
                x, y = longest[len(longest) // 2 if (longest[0] != longest[-1]).any() else 0]
                marks.append(Label(x, y, style.number(level), colors.muted, side=(0, 0)))
        if marked is not None:
            name = f"{self.labels[2]} = {style.number(marked)}"
            marks += [Line(ring, colors.orange, name, width=4) for ring in self.rings(marked)]
        return Panel(marks, self.xlim, self.ylim, self.labels[0], self.labels[1], equal=True)

    def bowl(self, style: Style, marked: float | None, point: Sequence[float] | None) -> Panel:
        """A mesh over its floor, with the marked level and a point (w₁, w₂, height) upon it."""
        colors = style.colors
        marks = self._frame(style)
        mesh = np.stack([self.x, self.y, self.z], axis=-1)
        every = (len(mesh) - 1) // MESH
        for wire in [*mesh[::every], *mesh.swapaxes(0, 1)[::every]]:
            marks.append(
                Line(self._seen(wire), blend(colors.blue, colors.background, 0.6), width=1.5)
            )
        for ring in [] if marked is None else self.rings(marked):
            lifted = np.column_stack([ring, np.full(len(ring), marked)])
            marks.append(Line(self._seen(lifted), colors.orange, width=4))
        if point is not None:
            foot, top = self._seen([(*point[:2], self.zlim[0]), point])
            marks += [Line([foot, top], colors.ink, width=1.5, dashed=True), Dot(*top, colors.ink)]
        return Panel(marks, (-0.98, 0.86), (-0.5, 1.2), equal=True, bare=True)

    def _unmarked(self, marked: float | None) -> list[float]:
        near = 0.02 * (self.zlim[1] - self.zlim[0])
        return [z for z in self.levels() if marked is None or abs(z - marked) > near]

    def _frame(self, style: Style) -> list[Mark]:
        """The floor and the upright axis, with their names and ticks."""
        (left, right), (front, back), (low, high) = self.xlim, self.ylim, self.zlim
        floor = [(left, back), (left, front), (right, front), (right, back), (left, back)]
        edges = [(left, back, high), *((x, y, low) for x, y in floor)]
        marks: list[Mark] = [Line(self._seen(edges), style.colors.muted, width=1.5)]
        axes = [
            ((left, front, low), (right, front, low), (1, -1), (0.2, -0.17)),
            ((left, front, low), (left, back, low), (-1, -1), (-0.22, -0.1)),
            ((left, back, low), (left, back, high), (-1, 0), (0, 0.56)),
        ]
        for i, (start, end, side, offset) in enumerate(axes):
            x, y = self._seen([start, end]).mean(axis=0) + offset
            marks.append(Label(x, y, self.labels[i], style.colors.ink, side=(0, 0)))
            for value in round_values((start[i], end[i]), 4):
                x, y = self._seen([(*start[:i], value, *start[i + 1 :])])[0]
                marks.append(Label(x, y, style.number(value), style.colors.muted, side))
        return marks

    def _seen(self, points: object) -> np.ndarray:
        """Rows of (w₁, w₂, height), as they appear from above one corner of the floor."""
        low, high = np.transpose([self.xlim, self.ylim, self.zlim])
        with np.errstate(all="ignore"):
            x, y, z = ((np.asarray(points) - low) / (high - low) - (0.5, 0.5, 0)).T
            across = x * math.cos(TURN) - y * math.sin(TURN)
            depth = x * math.sin(TURN) + y * math.cos(TURN)
            return np.column_stack([across, depth * math.sin(TILT) + z * math.cos(TILT)])


def arrow_scale(length: float, xlim: Limits) -> float:
    """The round factor that makes a gradient of this length a good part of the panel's width."""
    if not 1e-200 < length < 1e200:
        return 1.0
    ideal = 0.22 * (xlim[1] - xlim[0]) / length
    power = 10.0 ** math.floor(math.log10(ideal))
    return max(m * power for m in (0.5, 1, 2, 2.5, 5) if m * power <= ideal)


def scaled_name(scale: float, style: Style) -> str:
    name = style.say("plots.gradient")
    return name if scale == 1 else f"{name} × {style.number(scale)}"

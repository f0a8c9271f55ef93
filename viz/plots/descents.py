"""Gradient descent, drawn on the curve of one weight or on the contours of two."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, Unpack

import numpy as np

from viz.drawing import Options, Style
from viz.plots.charts import Dot, Limits, Line, Mark, Panel, Plot, arrow
from viz.plots.contours import Terrain, arrow_scale, scaled_name
from viz.plots.curves import on_curve
from viz.plots.inputs import around, limits
from viz.plots.landscape import labels_of, start_of
from viz.plots.runs import Run, coordinates, runs_of
from viz.plots.sampling import Function, curve
from viz.plots.tables import Table

MOST_DOTS = 60  # on one path; its line goes on
MOST_HEADS = 12


class Descent(Plot):
    """The picture, with its numbers: `.runs[0].weights`, `.gradients`, `.losses`, `.diverged`."""

    def __init__(
        self, panel: Panel, style: Style, caption: str, runs: list[Run], labels: list[str]
    ) -> None:
        super().__init__([panel], style, caption)
        self.runs, self.labels = runs, labels

    def table(self, **options: Unpack[Options]) -> Table:
        """One run step by step, or the weights of several runs side by side."""
        style = self.style
        kept: Any = {"lang": style.lang, "digits": style.digits, "theme": style.theme, **options}
        style = Style.of(kept)
        *weights, loss = self.labels
        if len(self.runs) == 1:
            (run,) = self.runs
            headers = [*weights, *(f"∂{loss}/∂{w}" for w in weights), loss]
            rows = np.column_stack([run.weights, run.gradients, run.losses]).tolist()
        else:
            headers = [run.name for run in self.runs]
            rows = [
                [_cell(run, step, style) for run in self.runs]
                for step in range(max(len(run.losses) for run in self.runs))
            ]
        numbered = [[step, *row] for step, row in enumerate(rows)]
        return Table([style.say("plots.step"), *headers], numbered, **kept)


def descent(
    f: Function,
    start: Any = None,
    lr: Any = 0.1,
    steps: int = 10,
    *,
    optimizer: Any = None,
    step: int | None = None,
    xlim: Any = None,
    ylim: Any = None,
    labels: Sequence[str] | None = None,
    caption: str | None = None,
    **options: Unpack[Options],
) -> Descent:
    """Run gradient descent on `f(w)` or `f(w1, w2)`, and draw its path.

    Give a list, or a mapping with names, for `start`, `lr` or `optimizer` to compare several runs.
    With `step`, the path stops there and shows the next update, on the axes of the whole path.
    """
    style = Style.of(options)
    runs = runs_of(f, start_of(f, start), lr, optimizer, steps, style)
    if step is not None and step not in range(steps + 1):
        raise ValueError(f"step must be a whole number from 0 to steps={steps}, not {step!r}")
    count = runs[0].weights.shape[1]
    names = labels_of(f, labels, count)
    spans = _view(runs)
    free = xlim is None and ylim is None
    xlim = spans[0] if xlim is None else limits(xlim, "xlim")
    if count == 1:
        panel = on_curve(f, [], xlim, ylim, names, style.colors.muted)
        panel = _without_high_walls(panel, f, runs) if free else panel
    else:
        terrain = Terrain(f, xlim, spans[1] if ylim is None else limits(ylim, "ylim"), names)
        panel = terrain.contours(style)

    colors = style.colors
    marks = list(panel.marks)
    for i, run in enumerate(runs):
        alone = colors.red if run.diverged else colors.purple
        marks += _path(run, step, colors.nth(i) if len(runs) > 1 else alone, style)
    for run in runs:
        if step is None:
            x, y = _places(run)[0]
            marks.append(Dot(x, y, colors.ink, style.say("plots.start"), 16))
        else:
            marks += _update(run, min(int(step), len(run.losses) - 1), panel.xlim, style)
    if caption is None:
        caption = (
            "" if step is None or len(runs) > 1 else _working(runs[0], int(step), names, style)
        )
    return Descent(replace(panel, marks=marks), style, caption, runs, names)


def _places(run: Run) -> np.ndarray:
    """Where each point is drawn: at (w, loss), or at (w₁, w₂)."""
    return np.column_stack([run.weights, run.losses])[:, :2]


def _view(runs: list[Run]) -> list[Limits]:
    """Limits for each weight. A diverging run gets room for its first few steps, then leaves."""
    seen = np.concatenate([run.weights[:1] if run.diverged else run.weights for run in runs])
    others = np.ptp(seen, axis=0).max() if not all(run.diverged for run in runs) else 0
    for run in runs:
        if run.diverged:
            distances = np.abs(run.weights - run.weights[0]).max(axis=1)
            reach = min(1.3 * distances[1], 3 * others or 1e100)
            seen = np.concatenate([seen, run.weights[:4][distances[:4] <= reach]])
    middle = (seen.min(axis=0) + seen.max(axis=0)) / 2
    half = np.ptp(seen, axis=0) / 2
    if len(middle) == 1:
        # As far again beyond the lowest point as the start is before it: both walls of the valley.
        lowest = [run.weights[np.argmin(run.losses)] for run in runs if not run.diverged]
        mirrored = [2 * lowest[0] - seen[0]] if len(runs) == len(lowest) == 1 else []
        return [around([*seen, *mirrored], 0.25)]
    half = np.maximum(half, half.max() * np.array([1.2, 0.7]))
    return [around([m - h, m + h], 0.35) for m, h in zip(middle, half)]


def _without_high_walls(panel: Panel, f: Function, runs: list[Run]) -> Panel:
    """Cut the curve off above the paths, so that steep sides do not flatten the valleys."""
    losses = np.concatenate([run.losses for run in runs])
    if any(run.diverged for run in runs) or np.isclose(losses.min(), losses.max()):
        return panel
    low, high = panel.ylim
    bottom = np.nanmin([*losses, *curve(f, panel.xlim)[:, 1]])
    floor, ceiling = around([bottom, 2 * losses.max() - bottom])
    return replace(panel, ylim=(max(low, floor), min(high, ceiling)))


def _path(run: Run, step: int | None, color: str, style: Style) -> list[Mark]:
    places = _places(run)[: None if step is None else int(step) + 1]
    name = run.name
    if run.diverged:
        name = ": ".join(filter(None, [name, style.say("plots.diverges")]))
    marks: list[Mark] = [Line(places, color, name, width=2.5)]
    if run.diverged:
        legs = pairwise(places[:MOST_HEADS])
        marks += [arrow(start, end, color, width=3) for start, end in legs]
    return marks + [Dot(x, y, color, size=11) for x, y in places[:MOST_DOTS]]


def _update(run: Run, step: int, xlim: Limits, style: Style) -> list[Mark]:
    """The gradient, the update and the next point. On a curve both arrows lie along the weight."""
    colors, places = style.colors, _places(run)
    here = places[step]
    after = places[step + 1] if step + 1 < len(places) else np.full(2, np.nan)
    along = np.array([1, run.weights.shape[1] - 1])
    scale = arrow_scale(1.4 * math.hypot(*run.gradients[0]), xlim)
    with np.errstate(all="ignore"):
        uphill = here + scale * along * run.gradients[step]
        moved = np.where(along, after, here)
    return [
        Line([moved, after], colors.blue, width=1.5, dashed=True),
        arrow(here, uphill, colors.green, scaled_name(scale, style)),
        arrow(here, moved, colors.blue, style.say("plots.update")),
        Dot(after[0], after[1], colors.blue, style.say("plots.next"), 16, hollow=True),
        Dot(here[0], here[1], colors.ink, size=14),
    ]


def _working(run: Run, step: int, labels: list[str], style: Style) -> str:
    """Two lines: where the run stands, and the update that follows."""
    step = min(step, len(run.losses) - 1)
    *weights, loss = labels
    w = weights[0] if len(weights) == 1 else f"({', '.join(weights)})"
    slope = f"{loss}′" if len(weights) == 1 else f"∇{loss}"
    here, gradient = (coordinates(rows[step], style) for rows in (run.weights, run.gradients))
    state = f"{w} = {here},  {loss} = {style.number(run.losses[step])},  {slope} = {gradient}"
    first = f"{style.say('plots.step')} {step}:  {state}"
    if step + 1 == len(run.losses):
        return first
    after = coordinates(run.weights[step + 1], style)
    with np.errstate(all="ignore"):
        plain_steps = run.weights[:-1] - run.lr * run.gradients[:-1]
    if not np.allclose(plain_steps, run.weights[1:], rtol=1e-12, atol=1e-300):
        return f"{first}\n{w} ← {after}"  # the optimiser has a formula of its own
    factor = f"({gradient})" if gradient.startswith("−") else gradient
    return f"{first}\n{w} ← {here} − {style.number(run.lr)} × {factor} = {after}"


def _cell(run: Run, step: int, style: Style) -> float | str:
    if step >= len(run.losses):
        return ""
    point = run.weights[step]
    return point[0] if len(point) == 1 else coordinates(point, style)

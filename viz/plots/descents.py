"""Gradient descent, drawn on the curve of one weight or on the contours of two."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest
from typing import Any, Unpack

import numpy as np

from viz.plots.charts import Dot, Dots, Line, Mark, Panel, Plot, arrow
from viz.plots.contours import Terrain, arrow_scale, scaled, shrunk_to_fit
from viz.plots.curves import on_curve
from viz.plots.digits import digits_to_show, with_digits
from viz.plots.landscape import Landscape, axis_names
from viz.plots.limits import around, limits
from viz.plots.runs import Run, runs_of, weights_in_view
from viz.plots.sampling import Function, curve
from viz.plots.updates import working
from viz.scene import Options, Style
from viz.tables import Table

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
        options = {"lang": self.style.lang, "theme": self.style.theme, **options}
        style = Style.of(options, digits=self.style.digits)
        *weights, loss = self.labels
        if len(self.runs) == 1:
            (run,) = self.runs
            partials = [f"∂{loss}/∂{w}" for w in weights]
            slopes = partials if len(weights) > 1 else [f"{loss}′({weights[0]})"]
            headers = [*weights, *slopes, loss]
            rows = np.column_stack([run.weights, run.gradients, run.losses]).tolist()
        else:
            headers = [run.name for run in self.runs]
            columns = [[_cell(point) for point in run.weights] for run in self.runs]
            rows = list(zip_longest(*columns, fillvalue=""))
        numbered = [[step, *row] for step, row in enumerate(rows)]
        return Table([style.say("plots.step"), *headers], numbered, **with_digits(options, style))


def descent(
    f: Function,
    start: Any = None,
    lr: Any = 0.1,
    steps: int = 10,
    *,
    optimizer: Any = None,
    step: int | None = None,
    blanks: bool = False,
    xlim: Any = None,
    ylim: Any = None,
    labels: Sequence[str] | None = None,
    **options: Unpack[Options],
) -> Descent:
    """Run gradient descent on `f(w)` or `f(w1, w2)`, and draw its path.

    Give a list for `start`, `lr` or `optimizer` to compare several runs.
    With `step`, the path stops there and shows the next update, on the axes of the whole path.
    `blanks` leaves the result of that update for the reader to work out.
    """
    if start is None:
        if not isinstance(f, Landscape):
            raise TypeError("give a start: descent(f, 4), or descent(f, (4, 0)) for two weights")
        start = f.start
    runs = runs_of(f, start, lr, optimizer, steps, Style.of(options))
    if step is not None and step not in range(steps + 1):
        raise ValueError(f"step must be a whole number from 0 to steps={steps}, not {step!r}")
    seen = weights_in_view(runs)
    style = Style.of(options, digits=digits_to_show(np.ptp(seen, axis=0).max(), np.abs(seen).max()))
    colors, names = style.colors, axis_names(f, labels, seen.shape[1])
    if seen.shape[1] == 1:
        panel = _curve(f, runs, xlim, ylim, names, style)
    else:
        panel = _contours(f, seen, xlim, ylim, names, style)

    marks, caption = list(panel.marks), ""
    last = steps if step is None else int(step)
    # Where paths coincide, the earlier is the wider, and each end lies on top of them all.
    ends = []
    for i, (run, width) in enumerate(zip(runs, 2.5 + np.arange(len(runs))[::-1] * 4 / len(runs))):
        alone = colors.red if run.diverged else colors.purple
        *path, end = _path(run, last, colors.nth(i) if len(runs) > 1 else alone, width, style)
        marks += path
        ends.append(end)
    marks += ends
    scale = min(_scale(run, panel) for run in runs)
    for run in runs:
        if step is None:
            x, y = _places(run)[0]
            marks.append(Dot(x, y, colors.ink, style.say("plots.start"), 16))
        else:
            reached = min(last, len(run.losses) - 1)
            marks += _update(run, reached, scale, style)
            caption = working(run, reached, names, style, blanks) if len(runs) == 1 else ""
    return Descent(replace(panel, marks=marks), style, caption, runs, names)


def _places(run: Run) -> np.ndarray:
    """Where each point is drawn: at (w, loss), or at (w₁, w₂)."""
    return np.column_stack([run.weights, run.losses])[:, :2]


def _curve(
    f: Function, runs: list[Run], xlim: Any, ylim: Any, names: list[str], style: Style
) -> Panel:
    if xlim is not None:
        return on_curve(f, [], limits(xlim, "xlim"), ylim, names, style.colors.muted)
    seen, settled = weights_in_view(runs), not any(run.diverged for run in runs)
    if settled and len(runs) == 1:  # as far again beyond its lowest point: both walls of the valley
        lowest = seen[np.argmin(runs[0].losses)]
        seen = np.append(seen, 2 * lowest - seen[0])
    panel = on_curve(f, [], around(seen, 0.25), ylim, names, style.colors.muted)

    losses = np.concatenate([run.losses for run in runs])
    if ylim is not None or not settled or np.isclose(losses.min(), losses.max()):
        return panel
    # Cut the curve off above the paths, so that steep sides do not flatten the valleys.
    low, high = panel.ylim
    bottom = np.nanmin([*losses, *curve(f, panel.xlim)[:, 1]])
    floor, ceiling = around([bottom, 2 * losses.max() - bottom])
    return replace(panel, ylim=(max(low, floor), min(high, ceiling)))


def _contours(
    f: Function, seen: np.ndarray, xlim: Any, ylim: Any, names: list[str], style: Style
) -> Panel:
    middle, half = (seen.min(axis=0) + seen.max(axis=0)) / 2, np.ptp(seen, axis=0) / 2
    half = np.maximum(half, half.max() * np.array([1.2, 0.7]))  # about the shape of a slide
    across, up = (around([m - h, m + h], 0.35) for m, h in zip(middle, half))
    xlim, ylim = limits(xlim, "xlim", across), limits(ylim, "ylim", up)
    return Terrain(f, xlim, ylim, names).contours(style)


def _path(run: Run, last: int, color: str, width: float, style: Style) -> list[Mark]:
    places, name = _places(run)[: last + 1], run.name
    arrows = []
    if run.diverged:
        name = ": ".join(filter(None, [name, style.say("plots.diverges")]))
        for start, end in pairwise(places[:MOST_HEADS]):
            level_if_undefined = np.where(np.isnan(end), start, end)
            arrows.append(arrow(start, level_if_undefined, color, width=3))
    x, y = places[-1]
    steps = Dots(places[:-1][:MOST_DOTS], color)
    return [
        Line(places, color, name, width=width),
        *arrows,
        steps,
        Dot(x, y, color, size=8 + 2 * width),
    ]


def _update(run: Run, step: int, scale: float, style: Style) -> list[Mark]:
    """The gradient, the update and the next point. On a curve both arrows lie along the weight."""
    colors, places = style.colors, _places(run)
    here = places[step]
    after = places[step + 1] if step + 1 < len(places) else np.full(2, np.nan)
    one_weight = run.weights.shape[1] == 1
    along = _along(run)
    name = style.say("plots.gradient_of_one" if one_weight else "plots.gradient")
    with np.errstate(all="ignore"):
        uphill = here + scale * along * run.gradients[step]
        moved = np.where(along, after, here)
    return [
        Line([moved, after], colors.blue, width=1.5, dashed=True),
        arrow(here, uphill, colors.green, scaled(name, scale)),
        arrow(here, moved, colors.blue, style.say("plots.update")),
        Dot(after[0], after[1], colors.blue, style.say("plots.next"), 16, hollow=True),
        Dot(here[0], here[1], colors.ink, size=14),
    ]


def _along(run: Run) -> np.ndarray:
    return np.array([1, 0] if run.weights.shape[1] == 1 else [1, 1])


def _scale(run: Run, panel: Panel) -> float:
    """One for all steps, so that an arrow grows with the gradient. It suits those in view."""
    places, arrows = _places(run), _along(run) * np.nan_to_num(run.gradients, posinf=0, neginf=0)
    low, high = np.transpose([panel.xlim, panel.ylim])
    rim = (high - low) * (0.2 * run.diverged, 0)  # nearer the edge, a growing arrow is let go
    in_view = ((low + rim <= places) & (places <= high - rim)).all(axis=1)
    in_view[0] = True
    places, arrows = places[in_view], arrows[in_view]
    scale = arrow_scale(1.4 * np.hypot(*arrows.T).max(), panel.xlim)
    return shrunk_to_fit(scale, places, arrows, panel.xlim, panel.ylim)


def _cell(point: np.ndarray) -> float | tuple[float, ...]:
    return point[0] if len(point) == 1 else tuple(point)

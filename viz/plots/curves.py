"""Functions of one number: marked points, tangents, secants, and an op beside its derivative."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np

import autodiff
from viz.drawing import Options, Style
from viz.plots.charts import Dot, Label, Limits, Line, Mark, Panel, Plot
from viz.plots.inputs import around, finite, floats, limits, named, texts
from viz.plots.sampling import Function, curve, heights, value_and_slopes, value_at
from viz.plots.tables import Table


def plot(
    f: Function | Mapping[str, Any] | Any,
    xlim: Any = None,
    *,
    points: Any = (),
    ylim: Any = None,
    labels: Sequence[str] = ("x", "y"),
    caption: str = "",
    **options: Unpack[Options],
) -> Plot:
    """Plot a function, or a mapping of names to functions. Rows of (x, y) may stand for either.

    `points` are marked: each is an x on the first curve, or an (x, y). A mapping of text to points
    labels them with that text. One that lies beyond the axes is shown hollow, at their edge.
    """
    style = Style.of(options)
    given = named(f)
    paths = {name: _rows(rows) for name, rows in given.items() if not callable(rows)}
    if xlim is None:
        xlim = around(np.concatenate(list(paths.values()))[:, 0]) if paths else (-5, 5)
    xlim = limits(xlim, "xlim")
    curves = {name: paths[name] if name in paths else curve(g, xlim) for name, g in given.items()}
    marks: list[Mark] = []
    for i, (name, rows) in enumerate(curves.items()):
        marks.append(Line(rows, style.colors.nth(i), name))
        if name in paths and len(rows) <= 50:
            marks += [Dot(x, y, style.colors.nth(i), size=10) for x, y in rows]

    spots = _spots(points, next(iter(given.values())), style)
    if ylim is None:
        inside = [y for _, x, y in spots if xlim[0] <= x <= xlim[1]]
        drawn = [y for rows in paths.values() for y in rows[:, 1]]
        ylim = heights(list(curves.values()), inside + drawn)
    ylim = limits(ylim, "ylim")
    for text, x, y in spots:
        shown = float(np.clip(x, *xlim)), float(np.clip(y, *ylim))
        marks.append(Dot(*shown, style.colors.red, size=16, hollow=shown != (x, y)))
        marks += [Label(*shown, text, style.colors.ink)] if text else []
    xlabel, ylabel = texts(labels, 2, "labels")
    return Plot([Panel(marks, xlim, ylim, xlabel, ylabel)], style, caption)


def tangents(
    f: Function,
    at: Any,
    xlim: Any = None,
    *,
    ylim: Any = None,
    labels: Sequence[str] = ("w", "J"),
    caption: str = "",
    **options: Unpack[Options],
) -> Plot:
    """Plot a function with its tangent, and the slope of that, at one or several points."""
    style = Style.of(options)
    places = finite(at, "at")
    xlim = _span(xlim, places)
    reach = (xlim[1] - xlim[0]) / 7
    marks: list[Mark] = []
    for x in places:
        y, (slope,) = value_and_slopes(f, x)
        marks += [
            straight(x, y, slope, (x - reach, x + reach), style.colors.green),
            Dot(x, y, style.colors.ink),
            Label(x, y, style.say("plots.slope", slope=style.number(slope)), style.colors.green),
        ]
    return Plot([on_curve(f, marks, xlim, ylim, labels, style.colors.blue)], style, caption)


def secants(
    f: Function,
    at: float,
    gaps: Any = 1.0,
    xlim: Any = None,
    *,
    ylim: Any = None,
    labels: Sequence[str] = ("w", "J"),
    caption: str = "",
    **options: Unpack[Options],
) -> Plot:
    """Plot the secant from `at` over each gap, which may be negative, beside the tangent."""
    style = Style.of(options)
    colors = style.colors
    (x,) = finite(at, "at", 1)
    found = _secants(f, x, gaps)
    xlim = _span(xlim, [x, *(x + gap for gap, _, _ in found)])
    y, (slope,) = value_and_slopes(f, x)
    name = style.say("plots.tangent", slope=style.number(slope))
    marks: list[Mark] = [straight(x, y, slope, xlim, colors.green, name, dashed=True)]
    for i, (gap, other, rate) in enumerate(found):
        color = (colors.orange, colors.purple, colors.red, colors.muted)[i % 4]
        name = style.say("plots.secant", gap=style.number(gap), slope=style.number(rate))
        marks += [
            Line([(x, y), (x + gap, y), (x + gap, other)], color, width=1.5, dashed=True),
            straight(x, y, rate, xlim, color, name),
            Dot(x + gap, other, color),
        ]
    marks.append(Dot(x, y, colors.ink))
    return Plot([on_curve(f, marks, xlim, ylim, labels, colors.blue)], style, caption)


def secant_table(
    f: Function,
    at: float,
    gaps: Any = (1, 0.1, 0.01),
    *,
    labels: Sequence[str] = ("w", "J"),
    **options: Unpack[Options],
) -> Table:
    """The secant's slope over each gap, with the derivative that they approach."""
    style = Style.of(options)
    w, name = texts(labels, 2, "labels")
    (x,) = finite(at, "at", 1)
    y, (slope,) = value_and_slopes(f, x)
    headers = [style.say("plots.gap"), f"{w} + h", f"{name}({w} + h)", f"Δ{name}", f"Δ{name} / h"]
    rows = [(gap, x + gap, other, other - y, rate) for gap, other, rate in _secants(f, x, gaps)]
    here = style.number(x)
    note = f"{name}({here}) = {style.number(y)},  {name}′({here}) = {style.number(slope)}"
    return Table(headers, rows, note=note, **options)


def on_curve(
    f: Function, marks: list[Mark], xlim: Limits, ylim: Any, labels: Sequence[str], color: str
) -> Panel:
    """A panel with the curve of `f` under some marks. The marks have no say in its limits."""
    points = curve(f, xlim)
    ylim = heights([points]) if ylim is None else limits(ylim, "ylim")
    xlabel, ylabel = texts(labels, 2, "labels")
    return Panel([Line(points, color), *marks], xlim, ylim, xlabel, ylabel)


def straight(
    x: float, y: float, slope: float, span: Limits, color: str, name: str = "", dashed: bool = False
) -> Line:
    """The line through (x, y) with a slope."""
    return Line([(end, y + slope * (end - x)) for end in span], color, name, 3, dashed)


def _secants(f: Function, x: float, gaps: Any) -> list[tuple[float, float, float]]:
    """For each gap h: h, f(x + h) and the average rate of change."""
    gaps = finite(gaps, "gaps")
    if any(x + gap == x for gap in gaps):
        raise ValueError(f"a secant needs two points, but a gap of {gaps} does not move from {x}")
    y, others = value_at(f, x), [value_at(f, x + gap) for gap in gaps]
    return [(gap, other, (other - y) / gap) for gap, other in zip(gaps, others)]


def _span(xlim: Any, places: list[float]) -> Limits:
    if xlim is not None:
        return limits(xlim, "xlim")
    return around([*places, *(np.mean(places or 0) + np.array([-1.5, 1.5]))], 0.25)


def _rows(rows: Any) -> np.ndarray:
    found = floats(list(rows) if isinstance(rows, zip) else rows, "a curve that is no function")
    if found.ndim != 2 or found.shape[1] != 2:
        raise ValueError(f"a curve is a function or rows of (x, y), not shape {found.shape}")
    return found


def _spots(points: Any, f: Any, style: Style) -> list[tuple[str, float, float]]:
    """The text, x and y of each marked point."""
    if isinstance(points, autodiff.Value) or np.isscalar(points):
        points = np.ravel(floats(points, "points"))
    pairs = points.items() if isinstance(points, Mapping) else [(None, point) for point in points]
    spots = []
    for text, point in pairs:
        where = np.ravel(floats(point, "a point")).tolist()
        if len(where) == 1 and callable(f):
            where.append(value_at(f, *where))
        if len(where) != 2:
            raise ValueError(f"a point is (x, y), or an x on a function's curve, not {point!r:.80}")
        x, y = where
        spots.append(
            (f"({style.number(x)}, {style.number(y)})" if text is None else str(text), x, y)
        )
    return spots

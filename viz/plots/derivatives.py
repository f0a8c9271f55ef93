"""An op beside its derivative: the rule as a line, and the measured slope as rings upon it."""

from typing import Any, Unpack

import numpy as np

from autodiff import numeric_slope
from viz.plots.charts import Dot, Line, Mark, Panel, Plot
from viz.plots.limits import limits
from viz.plots.sampling import Function, arity, curve, heights, traced, value_and_slopes
from viz.scene import Options, Style

POINTS = 240  # an even number, to step over a kink in the middle
RINGS = 24


def function(op: Function, xlim: Any = (-4, 4), **options: Unpack[Options]) -> Plot:
    """Plot an op, or any function of one number, with its rule and its numeric slope.

    Where the rule is right, its line runs through the rings. Rings that it misses are red.
    """
    style = Style.of(options)
    colors = style.colors
    name = getattr(op, "name", getattr(op, "__name__", "f")).replace("<lambda>", "f")
    if (count := arity(op) or 1) > 1:
        raise TypeError(
            f"{name} has {count} inputs, and a plot has room for one. Fix the others: "
            f"viz.function(lambda x: {name}(x{', 2.0' * (count - 1)}))"
        )
    low, high = xlim = limits(xlim, "xlim")
    forward = curve(op, xlim)

    def rule(x: float) -> float:
        value, (slope,) = value_and_slopes(op, x)
        return slope if np.isfinite(value) else np.nan

    derivative = traced(lambda xs: np.array([rule(x) for x in xs]), xlim, POINTS)
    rings = []
    for x in low + (high - low) * (np.arange(RINGS) + 0.5) / RINGS:
        claimed = rule(x)
        if not np.isnan(slope := numeric_slope(op, x, claimed)):  # as at a kink, or off the domain
            color, key = (colors.ink, "numeric") if slope == claimed else (colors.red, "missed")
            rings.append(Dot(x, slope, color, style.say(f"plots.{key}"), 11, hollow=True))
    ylim = heights([derivative], [0, *(ring.y for ring in rings)])
    marks: list[Mark] = [Line(derivative, colors.green, style.say("plots.rule")), *rings]
    left = Panel([Line(forward, colors.blue, name)], xlim, heights([forward]), "x", f"{name}(x)")
    return Plot([left, Panel(marks, xlim, ylim, "x", f"{name}′(x)")], style)

"""A function of two weights as a bowl beside its contours."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any, Unpack

import numpy as np

from autodiff import number
from viz.inputs import finite
from viz.plots.bowl import Bowl
from viz.plots.charts import Dot, Line, Mark, Plot, arrow
from viz.plots.contours import Terrain, arrow_scale, scaled, shrunk_to_fit
from viz.plots.digits import as_given, coordinates
from viz.plots.landscape import Landscape, axis_names
from viz.plots.limits import limits
from viz.plots.sampling import Function, arity, check_defined, value_and_slopes
from viz.scene import Options, Style

REACH = 3.0  # of the axes, each way from their middle


def surface(
    f: Function,
    xlim: Any = None,
    ylim: Any = None,
    *,
    level: float | None = None,
    at: Any = None,
    bowl: bool = True,
    labels: Sequence[str] | None = None,
    **options: Unpack[Options],
) -> Plot:
    """Draw `f(w1, w2)` as a bowl beside its contours, with one `level` in orange on both.

    At the point `at`, an arrow shows each partial derivative, and a green one their sum.
    For two weights of a network, `f` is `loss_over(model, x, y, weights)`.
    """
    style = Style.of(options)
    if hasattr(f, "parameters") or arity(f) not in (2, None):
        raise TypeError(
            "surface takes a function of two weights: lambda w1, w2: ..., or, for a network, "
            "viz.loss_over(model, x, y, weights)"
        )
    if at is None and isinstance(f, Landscape):
        at = f.start
    middle = [0.0, 0.0] if at is None else finite(at, "at", 2)
    across, up = ((centre - REACH, centre + REACH) for centre in middle)
    xlim, ylim = limits(xlim, "xlim", across), limits(ylim, "ylim", up)
    marked = None if level is None else finite(level, "level", 1)[0]
    terrain = Terrain(f, xlim, ylim, axis_names(f, labels, 2))
    if marked is not None and not terrain.rings(marked):
        low, high = map(number, terrain.zlim)
        raise ValueError(f"no contour is at level={level}: within the axes f is {low} to {high}")
    flat, point, working = terrain.contours(style, marked), None, ""
    if at is not None:
        height, gradient = value_and_slopes(f, *middle)
        check_defined(height, *middle)
        if all(low <= w <= high for w, (low, high) in zip(middle, (xlim, ylim))):
            point = (*middle, height)  # else the contours mark it as beyond their edge
        flat = replace(flat, marks=[*flat.marks, *_arrows(f, terrain, middle, gradient, style)])
        w1, w2, name = terrain.labels
        working = (
            f"{name}{coordinates(middle, as_given(style))} = {style.number(height)}\n"
            f"∇{name} = (∂{name}/∂{w1}, ∂{name}/∂{w2}) = {coordinates(gradient, style.digits)}"
        )
    panels = [Bowl(terrain).panel(style, marked, point), flat] if bowl else [flat]
    return Plot(panels, style, working)


def _arrows(
    f: Function, terrain: Terrain, at: list[float], gradient: list[float], style: Style
) -> list[Mark]:
    # One scale for every point of the panel, so that a longer arrow means a steeper slope...
    inner = [np.linspace(*span, 5)[1:-1] for span in (terrain.xlim, terrain.ylim)]
    lengths = [math.hypot(*value_and_slopes(f, *point)[1]) for point in product(*inner)]
    usual, own = max(filter(np.isfinite, lengths), default=0), math.hypot(*gradient)
    # ...unless that would make this one too short to see, or too long to fit.
    scale = arrow_scale(usual if usual / 3 < own < 1.5 * usual or not own else own, terrain.xlim)
    scale = shrunk_to_fit(scale, at, gradient, terrain.xlim, terrain.ylim)
    (x, y), (dx, dy) = at, scale * np.array(gradient)
    colors, (w1, w2, J) = style.colors, terrain.labels
    names = [f"∂{J}/∂{w1}", f"∂{J}/∂{w2}", style.say("plots.gradient")]
    across, up, both = (scaled(name, scale) for name in names)
    return [
        Line([(x + dx, y), (x + dx, y + dy), (x, y + dy)], colors.muted, width=1.5, dashed=True),
        arrow(at, (x + dx, y), colors.blue, across, width=4),
        arrow(at, (x, y + dy), colors.purple, up, width=4),
        arrow(at, (x + dx, y + dy), colors.green, both),
        Dot(x, y, colors.ink),
    ]

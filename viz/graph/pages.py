"""The page of a graph: how its groups open and close."""

from collections.abc import Callable
from functools import cache, partial

from viz.animation import Animation
from viz.graph.captions import note, panels
from viz.graph.fitting import Fitting
from viz.graph.groups import Closed, Part
from viz.graph.layouts import Layout
from viz.graph.views import View, whole
from viz.scene import Frame, Scene

FREELY = 4  # so many groups open and close in any combination; more do so one at a time
MOST_DOORS = 40


def page(
    fitting: Fitting, first: Layout, staged: Callable[[Layout], tuple[Scene, list[Frame]]]
) -> Animation:
    """Every layout that clicks can lead to is made in advance, since a page computes nothing."""
    outline, start = first.view.outline, first.view.outline.closed
    parts = [] if first.view.is_cut else outline.parts.all
    parts = [x for x in parts if x in first.view.boxed or not start.isdisjoint([x, *x.outer])]
    parts = sorted(parts, key=lambda part: len(part.outer))[:MOST_DOORS]

    def toggled(closed: Closed, part: Part) -> Closed:
        if len(parts) <= FREELY:
            return closed ^ {part}
        opened = start - set(part.outer)
        return opened - {part} if part in closed else opened | {part}

    @cache
    def view_with(closed: Closed) -> View | None:
        return first.view if closed == start else whole(outline.with_closed(closed))

    @cache
    def animation(view: View) -> Animation:
        layout, doors = first if view is first.view else fitting.layout(view), {}
        for part in parts:
            key = _door(part, view)
            if key and (behind := view_with(toggled(view.outline.closed, part))):
                doors[key] = partial(animation, behind)
        style, details = fitting.style, dict(panels(layout.pen))
        return Animation(*staged(layout), style, details, note(view, style), doors)

    return animation(first.view)


def _door(part: Part, view: View) -> str:
    """The key of what stands for a part, if anything does."""
    if part in view.vertices or part in view.boxed:
        return part.key
    is_gate = len(part.ops) == 1 and part.ops[0] in view.vertices
    return f"{view.vertices[part.ops[0]]}/module" if is_gate else ""

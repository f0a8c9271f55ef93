"""The sentences about a graph: under it, and on the panels that a click opens on its page."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import autodiff
from autodiff import Product, Quantity, Step, Value, equation
from viz.graph.cards import SIZE
from viz.graph.groups import Part
from viz.graph.outline import Arc
from viz.graph.pen import NAME_WIDTH, Pen
from viz.graph.reading import Graph
from viz.graph.views import View
from viz.scene import Detail, Style, shorten

MOST_EXPLAINED = 2000  # arcs on the paths of one leaf; more would hold up the whole page


def note(view: View, style: Style) -> str:
    if not view.is_cut:
        return ""
    name = view.name(next(iter(view.centres)))
    shown = sum(len(x.nodes) if isinstance(x, Part) else 1 for x in view.vertices)
    counts = {"shown": shown, "total": len(view.graph.nodes), "depth": view.depth}
    return style.say("graph.cut", centre=shorten(name, SIZE, 2 * NAME_WIDTH), **counts)


def is_short(*values: Any) -> bool:
    """Whether a caption can hold their numbers. A matrix is read better in its grid."""
    return all(np.ndim(x) <= 1 and np.size(x) <= 6 for x in values)


def fault_of(graph: Graph, style: Style) -> str:
    """The caption for the first wrong gradient of another engine, if there is one."""
    if graph.differences is None or graph.fault is None:
        return ""
    return graph.differences.caption(graph.derivative(graph.fault), style)


def gradients_of(graph: Graph, nodes: list[Value], style: Style) -> str:
    """As in `∂L/∂w = −24,  ∂L/∂b = −8`, or nothing if there are too many for a caption."""
    written_out = (x for x in nodes if is_short(x) and x.requires_grad)
    each = (f"{graph.derivative(x)} = {style.number(graph.gradient(x))}" for x in written_out)
    return ",  ".join(each) if len(nodes) <= 4 else ""


def arithmetic(arc: Arc, view: View, style: Style) -> str:
    """What comes back along an arc."""
    graph, outline, step = view.graph, view.outline, arc.steps[0]
    sign = "=" if len(arc.steps) == len(graph.uses[step.input]) else "+="
    start = f"{graph.derivative(step.input)} {sign}"
    if not isinstance(arc.head, Part):
        if not is_short(step.node, *step.node.inputs):
            return f"{start} {step.whole(style.digits).text}"
        return graph.arithmetic(step, style.digits, running_sum=style.say("backprop.running_sum"))
    sides, local = [arc.contribution], outline.local(arc)
    if local is not None:
        sides.insert(0, Product([Quantity(outline.upstream(arc)), Quantity(local)], bare=True))
    line = f"{start} {equation(*sides, digits=style.digits)}"
    line = line if is_short(step.input) else graph.derivative(step.input)
    return style.say("backprop.through", group=arc.head.name, working=line)


def working(node: Value, view: View, style: Style) -> str:
    names = view.graph.names
    made = autodiff.working(node, names, style.digits)
    return equation(names[node], made if is_short(node, *node.inputs) else made.text)


def panels(pen: Pen) -> Iterator[tuple[str, Detail]]:
    """There are none where they would give away what is left blank, nor for tangents."""
    view, style = pen.view, pen.style
    if pen.content.blanks or not pen.shows_gradients:
        return
    for arc, key in view.arcs.items():
        if arc.steps and arc.tail is not None:
            ends = {"input": view.graph.names[arc.steps[0].input], "node": view.name(arc.head)}
            lit = view.vertices[arc.tail], view.vertices[arc.head]
            yield key, Detail(style.say("backprop.arc", **ends), _about_arc(arc, view, style), lit)
    for vertex, key in view.vertices.items():
        if isinstance(vertex, Value) and vertex.op is None and view.graph.uses[vertex]:
            yield key, about_leaf(vertex, view, style)


def _about_arc(arc: Arc, view: View, style: Style) -> str:
    if isinstance(arc.head, Part):
        return arithmetic(arc, view, style)
    say, step = style.say, arc.steps[0]
    lines = [say("backprop.made", working=working(step.node, view, style))]
    if step.local is not None:
        lines.append(say("backprop.local", working=_local(step, style)))
    if step.source:
        lines.append(say("backprop.source", source=step.source))
    return "\n".join([*lines, say("backprop.back", working=arithmetic(arc, view, style))])


def _local(step: Step, style: Style) -> str:
    slope = f"∂{step.names[step.node]}/∂{step.names[step.input]}"
    rule = step.written(style.digits)
    return equation(slope, rule if is_short(step.node, step.input) else rule.text)


def about_leaf(leaf: Value, view: View, style: Style) -> Detail:
    graph = view.graph
    steps = autodiff.on_paths(graph.steps, leaf)
    if len(steps) > MOST_EXPLAINED or len(graph.outputs) > 1:
        advice = style.say("backprop.too_many", count=len(steps))
        text = f"{advice}\n{gradients_of(graph, [leaf], style)}"
    else:
        text = style.paths(autodiff.Explanation(graph.root, leaf, steps, graph.names))
    title = style.say("backprop.paths", leaf=graph.names[leaf], root=graph.names[graph.root])
    return Detail(title, text, view.keys_on({leaf, *(step.node for step in steps)}))

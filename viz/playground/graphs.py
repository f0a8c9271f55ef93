"""The function view's picture: `viz.backprop`'s, or the same steps for forward mode."""

from collections.abc import Iterator
from dataclasses import replace

import autodiff
from autodiff import Formula, Quantity, Value
from viz.graph.captions import about_leaf, note
from viz.graph.fitting import Fitting
from viz.graph.outline import Outline
from viz.graph.pen import Content, Pen
from viz.graph.reading import Graph
from viz.graph.story import Story
from viz.playground.quiz import Gradients, quizzed
from viz.playground.refusals import Refusal
from viz.playground.view import Shown, Spot, Stepped
from viz.scene import Box, Frame, Slide, still
from viz.scene.areas import area_of

MOST_NODES = 100


def drawn(view: Stepped, root: Value, leaves: dict[str, Value], tangent: Value | None) -> Shown:
    """With a `tangent`, derivatives by that leaf go forwards."""
    style = replace(view.setting.style, size=(13, 5.8))
    if view.setting.narrow:
        style = replace(style, size=(5.4, 7), direction="TB")
    if len(nodes := autodiff.nodes(root)) > MOST_NODES:
        raise Refusal("graph", most=MOST_NODES)
    graph = Graph(root, tangent=tangent if tangent in set(nodes) else None)
    fitting = Fitting(style, Content(stepped=True, live=True), captions=lambda _: [])
    layout, _ = fitting.fitted(Outline(graph))
    pen, shown = layout.pen, layout.view
    if graph.tangent is None:
        scene, frames = Story(shown, style, forward=True).on(layout)
    else:
        scene, frames = layout.scene(), list(_forward_mode(pen))
    view.step = min(view.step, len(frames) - 1)
    frame, detail = frames[view.step - 1 if view.step > 0 else -1], ""

    keys = {name: shown.vertices[leaf] for name, leaf in leaves.items() if leaf in shown.vertices}
    if view.picked in keys and not view.step and graph.tangent is None:
        about = about_leaf(leaves[view.picked], shown, style)
        frame, detail = replace(frame, caption=about.title, lit=about.lit), about.text

    scene = Slide(scene, style, note(shown, style)).scene
    frame, guesses = quizzed(view, scene, frame, _gradients(pen))
    boxes = {s.key: area_of(s) for s in scene.shapes if isinstance(s, Box)}
    spots = [
        Spot(f"variable {name}", name, boxes[key], leaves[name].item(), name)
        for name, key in keys.items()
        if key in boxes and not leaves[name].shape and frame.state(key) != "hidden"
    ]
    seen, detail = still(scene, frame, style), "" if guesses else detail
    return Shown(seen, frame.caption, [*spots, *guesses], detail, steps=len(frames) - 1)


def _gradients(pen: Pen) -> Gradients:
    """On each arc, and on each node that adds several up."""
    view, graph = pen.view, pen.graph
    nodes = {key: x for vertex, key in view.vertices.items() for x in view.totalled(vertex)}
    arcs = {key: arc for arc, key in view.arcs.items() if arc.source is not None}
    if graph.tangent is not None:
        nodes = {key: arc.source for key, arc in arcs.items() if arc.source is not None} | nodes
        found = {key: (_tangent(pen, x), graph.tangents[x]) for key, x in nodes.items()}
    else:
        found = {key: (graph.derivative(x), graph.gradient(x)) for key, x in nodes.items()}
        found = {key: pair for key, pair in found.items() if nodes[key] is not graph.root}
        for key, arc in reversed(arcs.items()):
            if arc.steps:
                found[key] = graph.derivative(arc.steps[0].input), arc.contribution
    return {f"{key}/gradient": pair for key, pair in found.items()}


def _tangent(pen: Pen, node: Value) -> str:
    return f"∂{pen.graph.names[node]}/∂{_moving(pen)}"


def _moving(pen: Pen) -> str:
    """The name of the variable that forward mode starts from."""
    assert pen.graph.tangent is not None
    return pen.graph.names[pen.graph.tangent]


def _forward_mode(pen: Pen) -> Iterator[Frame]:
    """Each node adds up local derivative × tangent over the arcs that arrive."""
    view, graph, style, tangents = pen.view, pen.graph, pen.style, pen.graph.tangents
    x = _moving(pen)
    hidden = {f"{key}/gradient" for key in [*view.vertices.values(), *view.arcs.values()]}

    def reached(*nodes: Value) -> set[str]:
        keys = view.keys_on(set(nodes))
        hidden.difference_update(f"{key}/gradient" for key in keys)
        return keys

    lit = reached(*(node for node in graph.nodes if not node.op))
    yield Frame(style.say("play.tangent_start", x=x), set(hidden), lit=lit)
    for node in (node for node in graph.nodes if node.op):
        steps = [x.step for x in graph.operands(node) if x.step]
        sides = []
        if steps and not node.shape and all(not step.input.shape for step in steps):
            terms = (
                Quantity(step.local, (graph.names[node], name))
                * Quantity(tangents[step.input], (name, x))
                for step in steps
                for name in [graph.names[step.input]]
            )
            sides.append(Formula.sum(list(terms)))
        working = autodiff.equation(_tangent(pen, node), *sides, tangents[node])
        lit = reached(node)
        yield Frame(style.say("play.tangent", working=working), set(hidden), lit=lit)
    result = autodiff.equation(_tangent(pen, graph.root), tangents[graph.root])
    yield Frame(style.say("play.tangent_done", working=result))

"""What is written on a vertex, on an arc, and in the legend."""

from typing import Any

import numpy as np

from autodiff import Formula, Product, Quantity, Step, Value, equation, number, relation
from viz.graph import gates
from viz.graph.cards import SIZE, Card, column, row, written
from viz.graph.grids import has_numbers
from viz.graph.groups import Part
from viz.graph.outline import Arc, Vertex
from viz.graph.pen import BACKWARD, BLANK, FORWARD, NAME_WIDTH, Pen
from viz.scene import shorten


def vertex_label(pen: Pen, vertex: Vertex) -> Card:
    """Its name and sign, and the numbers that no single arc shows."""
    cards = heading(pen, vertex)
    is_slim = pen.marks.inline and len(pen.view.into[vertex]) < 2 and "\n" not in cards[-1].text
    if is_slim and len(cards) > 1:  # as in `u: ×`
        cards[-2:] = [row([row([cards[-2], written("colon", ":", pen.colors.ink)], 0), cards[-1]])]
    totals = [card for node in pen.view.totalled(vertex) for card in _totals(pen, node, vertex)]
    if pen.marks.inline and totals and not pen.view.into[vertex]:
        cards, totals = [row([*cards, *totals])], []
    if isinstance(vertex, Value):
        totals += _theirs(pen, vertex)
    if count := pen.view.left_out(vertex):
        more = pen.style.say("graph.more" if count > 1 else "graph.one_more", count=count)
        totals.append(written("more", more, pen.colors.muted))
    return column([*cards, *totals])


def heading(pen: Pen, vertex: Vertex) -> list[Card]:
    ink, muted = pen.colors.ink, pen.colors.muted
    if isinstance(vertex, Part):
        kind = [] if vertex.name.lower().startswith(vertex.kind.lower()) else [vertex.kind]
        return [pen.text("name", vertex.name, ink), *(pen.text("op", x, muted) for x in kind)]
    cards = [pen.text("name", pen.graph.names[vertex], ink)] if pen.is_named(vertex) else []
    if vertex.op:
        cards.append(pen.text("op", gates.sign(vertex, pen.graph, pen.style, pen.marks.roomy), ink))
        part = pen.view.outline.around(vertex)[-1:]
        if part and part[0].kind and len(part[0].ops) == 1 and not vertex.label:
            cards.insert(0, pen.text("module", part[0].name, pen.colors.purple))
    return cards


def _totals(pen: Pen, node: Value, vertex: Vertex) -> list[Card]:
    is_end = node in pen.graph.outputs or not pen.view.out_of[vertex]
    cards = pen.value(pen.graph.value(node)) if is_end else []
    if isinstance(vertex, Part) and node in pen.graph.outputs:
        cards.insert(0, pen.text("output", pen.graph.names[node], pen.colors.ink))
    if not pen.shows_gradients:
        return [*cards, pen.tangent(node)] if is_end and pen.has_numbers else cards
    if node in pen.content.blanks and node is not pen.graph.root:
        return [*cards, pen.slope(BLANK)]
    if not pen.graph.uses[node] and node is not pen.graph.root:  # it is frozen
        return cards
    if node.shape or node is pen.graph.root:
        return [*cards, pen.slope(pen.graph.gradient(node))]
    steps = pen.view.shown_steps(node) if pen.content.stepped else []
    earlier = [running_sum(pen, step) for step in steps]
    total = running_sum(pen, pen.graph.uses[node][-1])
    return [*cards, pen.steady(written("gradient", total, pen.slope_color, earlier=earlier))]


def _theirs(pen: Pen, node: Value) -> list[Card]:
    """What a node of another engine has in place of the gradient that is drawn."""
    differences, cards = pen.graph.differences, []
    if not differences or not pen.shows_gradients:
        return []
    for key, x, digits in differences.lines(node, node in pen.content.blanks, pen.style):
        color = pen.slope_color if key == "expected" else pen.colors.purple
        role, words = f"gradient/{key}", pen.style.say(f"foreign.{key}")
        if x is not None and not np.ndim(x):
            words += f" {number(x, digits)}"
        cards.append(written(role, words, color))
        cards += [pen.grid(f"{role}/grid", x, color)] if np.ndim(x) else []
    return cards


def running_sum(pen: Pen, step: Step) -> str:
    """What a fork shows once this step is done, as a sum if it has few terms."""
    text, steps = pen.style.number(step.total), pen.graph.uses[step.input]
    is_spelt = pen.marks.roomy and not pen.marks.repeated and not pen.content.live
    if is_spelt and step.before is not None and len(steps) <= 4:
        shares = [Quantity(x.contribution) for x in steps[: steps.index(step) + 1]]
        arcs = pen.view.out_of[pen.view.outline.vertex(step.input)]
        if all(len(arc.steps) == 1 for arc in arcs):  # or its terms would not be its arcs
            text = pen.broken(equation(Formula.sum(shares), step.total, digits=pen.style.digits))
    return pen.pointed(text, BACKWARD)


def arc_label(pen: Pen, arc: Arc) -> tuple[list[Card], list[Card]]:
    """What stands above it, about the value that went forwards, and below, about the gradient."""
    forward = pen.value(arc.value)
    if isinstance(arc.tail, Part) and arc.source is not None:  # whose own vertex is hidden
        is_one_of_many = len({x.source for x in pen.view.out_of[arc.tail]}) > 1
        if is_one_of_many or pen.is_named(arc.source):
            forward.insert(0, pen.text("name", pen.graph.names[arc.source], pen.colors.ink))
    if pen.graph.tangent is not None and arc.source is not None:
        return forward, [pen.tangent(arc.source)]
    if not arc.steps or pen.content.show == "shapes":
        return forward, []
    return forward, [_gradient(pen, arc)]


def constant_label(pen: Pen, arc: Arc) -> Card:
    muted = pen.colors.muted
    if not np.ndim(arc.value):
        return written("value", gates.constant(arc.value, pen.style), muted)
    name = pen.graph.names.of_array(arc.value)
    cards = [pen.text("name", name, pen.colors.ink)] if name else []
    cards = [row([*cards, written("shape", str(arc.value.shape), muted)])]
    if pen.has_numbers:
        cards.append(pen.grid("value", arc.value, muted))
    return column(cards)


def factor_label(pen: Pen, arc: Arc) -> Card:
    return written("value", f"×{gates.constant(arc.factor, pen.style)}", pen.colors.muted)


def _gradient(pen: Pen, arc: Arc) -> Card:
    show, digits, step = pen.content.show, pen.style.digits, arc.steps[0]
    wants_local = pen.content.local or show == "derivatives"
    local = pen.view.outline.local(arc) if wants_local else None
    is_blank = arc.source in pen.content.blanks
    if show == "formulas" or (show == "derivatives" and local is None):
        is_op = not isinstance(arc.head, Part)
        rule = step.whole(digits).text if is_op else pen.graph.derivative(step.input)
        return pen.slope(BLANK if is_blank else pen.broken(rule))
    if show == "derivatives":
        return pen.slope(BLANK if is_blank else local, None)
    if local is None:
        return pen.slope(BLANK if is_blank else arc.contribution)
    if is_blank:
        return pen.slope(pen.broken(f"{BLANK} × {BLANK} = {BLANK}"))
    return _product(pen, arc, local)


def _product(pen: Pen, arc: Arc, local: Any) -> Card:
    upstream, contribution = pen.view.outline.upstream(arc), arc.contribution
    terms, digits = Product([Quantity(upstream), Quantity(local)], bare=True), pen.style.digits
    shape = np.broadcast(upstream, local).shape
    if not shape:
        return pen.slope(pen.broken(equation(terms, contribution, digits=digits)))
    sign = "="
    if has_numbers(shape, pen.marks.most):  # which a reader can check
        entries = np.arange(np.size(contribution)).reshape(np.shape(contribution))
        added_to = np.broadcast_to(entries, shape).ravel()
        sums = np.bincount(added_to, terms.calculate(digits).ravel())
        sign = relation(sums, np.ravel(contribution), digits) or "≈"
    pieces = [upstream, "×", local, sign, contribution]
    if shape != np.shape(contribution):  # broadcasting, undone
        pieces = ["Σ(", *pieces[:3], f") {sign}", contribution]
    return row([pen.slope(x, None, f"gradient/{n}") for n, x in enumerate(pieces)], gap=3)


def legend(pen: Pen) -> list[Card]:
    """What the signs and colours mean."""
    view, say, muted = pen.view, pen.style.say, pen.colors.muted
    cards = [written("shape", say("graph.shapes"), muted)]
    if pen.content.show != "shapes":
        cards = [written("gradient", _slopes_are(pen), pen.slope_color, pen.style.math)]
    if pen.has_numbers:
        value = pen.pointed(say("graph.value"), FORWARD)
        cards.insert(0, written("value", value, pen.colors.value))
    if view.graph.differences and pen.shows_gradients:
        for key in view.graph.differences.legend(pen.content.blanks):
            cards.append(written(key, say(f"foreign.{key}"), pen.colors.purple))
    if any(not arc.steps for arc in view.arcs):
        cards.append(written("constant", f"╌╌ {say('graph.constant')}", muted))
    if pen.marks.repeated:
        key = "graph.repeated" if pen.shows_gradients else "graph.copies"
        cards.append(written("repeated", say(key), muted))
    if not all(has_numbers(shape, pen.marks.most) for shape in pen.content.grids(view)):
        cards.append(written("heat", say("graph.heat"), muted))
    return cards


def _slopes_are(pen: Pen) -> str:
    graph, say = pen.graph, pen.style.say
    node = graph.root if graph.tangent is None else graph.tangent
    name = shorten(graph.names[node], SIZE, NAME_WIDTH, math=pen.style.math)
    if graph.tangent is not None:
        return pen.pointed(say("graph.tangent", x=name), FORWARD)
    if pen.content.show == "derivatives":
        return say("graph.derivatives")
    key = "graph.factors" if pen.content.local and pen.has_numbers else "graph.gradient"
    return pen.pointed(say(key, root=name), BACKWARD)

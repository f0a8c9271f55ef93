"""`trace_table`: the evaluation trace of the textbooks, with adjoints or tangents."""

from collections.abc import Iterator
from typing import Any, Unpack

import numpy as np

import autodiff
from autodiff import Quantity, Value
from viz.graph.reading import Choice, Graph, Outputs
from viz.scene import Options, Style
from viz.tables import Table

MOST_TERMS = 4  # of a sum that is written out


def trace_table(
    root: Outputs, tangent: Choice | None = None, *, seed: Any = None, **options: Unpack[Options]
) -> Table:
    """A row for each node, oldest first: how it was made, its value, and its adjoint ∂root/∂node.

    With `tangent=x` the last column is ∂node/∂x, of forward mode. `seed` is as in `graph`.
    """
    style = Style.of(options)
    graph = Graph(root, seed, tangent=tangent)
    if graph.tangent is None:
        last = style.say("trace.adjoint", root=graph.names[graph.root])
        slopes = {node: graph.gradient(node) if node.requires_grad else "" for node in graph.nodes}
        terms = {node: [x.whole() for x in graph.uses[node][: MOST_TERMS + 1]] for node in slopes}
    else:
        last = style.say("trace.tangent", x=graph.names[graph.tangent])
        slopes, moving = graph.tangents, graph.paths_from([graph.tangent])
        terms = {node: list(_carried(node, graph.tangent, graph, moving)) for node in graph.nodes}

    differences = graph.differences if tangent is None else None
    theirs = differences.rebuilt.grads if differences and differences.grads else None

    def row(node: Value) -> list[Any]:
        made = autodiff.working(node, graph.names, style.digits).text if node.op else ""
        texts = [term.to(style.digits).text if term else "" for term in terms[node][:MOST_TERMS]]
        if len(terms[node]) > MOST_TERMS:
            texts.append("…")
        working = " + ".join(texts) if all(texts) else ""
        cells = [graph.names[node], made, graph.value(node), working, slopes[node]]
        return cells if theirs is None else [*cells, "" if theirs[node] is None else theirs[node]]

    headers = [style.say(f"trace.{key}") for key in ("node", "made", "value", "working")]
    headers += [last] if theirs is None else [last, style.say("foreign.yours")]
    return Table(headers, map(row, graph.nodes), **options)


def _carried(node: Value, x: Value, graph: Graph, moving: set[Value]) -> Iterator[Any]:
    """Each input's tangent times its local derivative; None where no single factor exists."""
    for step in (operand.step for operand in graph.operands(node)):
        if step and step.input in moving and node is not x:
            if step.local is None or np.ndim(step.local) > node.ndim:
                yield None
            else:
                slope = f"∂{graph.names[step.input]}/∂{graph.names[x]}"
                yield Quantity(graph.tangents[step.input], slope) * step.written()

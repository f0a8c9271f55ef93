"""The graph as it is drawn, in which a closed group is one vertex."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

import autodiff
from autodiff import Step, Value
from viz.graph.groups import Closed, Part
from viz.graph.reading import Graph, Operand

Vertex = Value | Part


@dataclass(eq=False, slots=True)
class Arc:
    """Carries the value of `source`, which is `tail` or lies in it. A constant has neither."""

    tail: Vertex | None
    head: Vertex
    source: Value | None
    value: Any
    steps: list[Step] = field(default_factory=list)  # several, where a group uses a value twice
    factor: Any = None  # the constant that a weighted sum multiplies it by

    @property
    def contribution(self) -> Any:
        first, *others = (step.contribution for step in self.steps)
        return sum(others, first)


class Outline:
    """Arcs are made as they are asked for, since few of them may be drawn."""

    def __init__(
        self, graph: Graph, closed: Closed = frozenset(), kept: Collection[Value] = ()
    ) -> None:
        """A closed module hides its own weights, but for those that are `kept`."""
        self.graph, self.parts, self.closed, self.kept = graph, graph.parts, closed, set(kept)
        self.into, self.count_out = cache(self._into), cache(self._count_out)
        self._inside, self._is_private = cache(self._steps_inside), cache(self._only_owners_use)

    def with_closed(self, closed: Closed) -> "Outline":
        return Outline(self.graph, closed, self.kept)

    def vertex(self, node: Value) -> Vertex:
        around = self.parts.around.get(node, ()) if self.closed else ()
        return next((part for part in around if part in self.closed), node)

    def age(self, vertex: Vertex) -> int:
        return self.graph.order[vertex.nodes[0] if isinstance(vertex, Part) else vertex]

    def around(self, vertex: Vertex) -> tuple[Part, ...]:
        return vertex.outer if isinstance(vertex, Part) else self.parts.around[vertex]

    def _into(self, vertex: Vertex) -> list[Arc]:
        return list(self._crossing(vertex) if isinstance(vertex, Part) else self._feeding(vertex))

    def out_of(self, vertex: Vertex) -> Iterator[Arc]:
        for head in dict.fromkeys(self.vertex(step.node) for step in self._leaving(vertex)):
            yield from (arc for arc in self.into(head) if arc.tail is vertex)

    def _count_out(self, vertex: Vertex) -> int:
        return len(list(self.out_of(vertex) if self.closed else self._leaving(vertex)))

    def local(self, arc: Arc) -> Any:
        """∂head/∂tail along this arc, or None where no single factor exists."""
        if not isinstance(arc.head, Part):
            return arc.steps[0].local
        if (inside := self._inside(arc.head)) is None:
            return None
        return sum(step.contribution for step in inside if step.input is arc.source)

    def upstream(self, arc: Arc) -> Any:
        """The gradient that `local` is multiplied by."""
        result = self._result(arc.head) if isinstance(arc.head, Part) else arc.head
        return None if result is None else self.graph.gradient(result)

    def _steps_inside(self, part: Part) -> list[Step] | None:
        """A pass from the part's result, if that is one number, as far as it stays in the part."""
        result = self._result(part)
        if result is None or result.shape:
            return None
        return [step for step in autodiff.steps(result) if self.vertex(step.node) is part]

    def _result(self, part: Part) -> Value | None:
        """The one node whose value leaves a part, if there is just one."""
        results = {step.input for step in self._leaving(part)}
        results.update(out for out in self.graph.outputs if self.vertex(out) is part)
        return results.pop() if len(results) == 1 else None

    def _leaving(self, vertex: Vertex) -> Iterator[Step]:
        for node in vertex.nodes if isinstance(vertex, Part) else [vertex]:
            for step in self.graph.uses[node]:
                if step.node in self.graph.order and self.vertex(step.node) is not vertex:
                    yield step

    def _arc(self, operand: Operand, head: Vertex) -> Arc:
        tail = None if operand.node is None else self.vertex(operand.node)
        return Arc(tail, head, operand.node, operand.value, [operand.step] if operand.step else [])

    def _feeding(self, node: Value) -> Iterator[Arc]:
        """A single number that is a constant gets no arc: it is written in its gate."""
        operands = self.graph.operands(node)
        factors = {x.item: x for x in operands if is_number(x) and x.item is not None}
        varying = {x.item for x in operands if x.node is not None}
        for operand in operands:
            is_paired = node.op is autodiff.weighted_sum and operand.item in varying
            if not is_number(operand) or (operand.item is not None and not is_paired):
                arc = self._arc(operand, node)
                if is_paired and operand.item in factors:
                    arc.factor = factors[operand.item].value
                yield arc

    def _crossing(self, part: Part) -> Iterator[Arc]:
        """One arc for each value from outside, and for each plain array that has a name."""
        arcs: dict[Value | str, Arc] = {}
        for operand in (x for node in part.ops for x in self.graph.operands(node)):
            if operand.node is None:
                name = np.ndim(operand.value) and self.graph.names.of_array(operand.value)
                if name and not part.owns(operand.value):
                    arcs.setdefault(name, self._arc(operand, part))
            elif operand.node in arcs:
                arcs[operand.node].steps += [operand.step] if operand.step else []
            elif self.vertex(operand.node) is not part and not self._hides(part, operand.node):
                arcs[operand.node] = self._arc(operand, part)
        for arc in arcs.values():  # whose steps are put in the order of the pass
            arc.steps.sort(key=lambda step: (-self.graph.order[step.node], step.arc))
            yield arc

    def _hides(self, part: Part, leaf: Value) -> bool:
        return part.owns(leaf) and leaf not in self.kept and self._is_private(leaf)

    def _only_owners_use(self, weight: Value) -> bool:
        """A weight that is drawn anyway keeps all its arcs, so that they add up to its total."""
        users = (self.vertex(step.node) for step in self.graph.uses[weight])
        return all(isinstance(x, Part) and x.owns(weight) for x in users)


def is_number(operand: Operand) -> bool:
    """Whether it is a constant, and no array."""
    return operand.node is None and not np.ndim(operand.value)

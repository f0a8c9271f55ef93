"""What a picture shows of a graph: all of it, or what lies near some vertices."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import islice

from autodiff import Step, Value
from viz.graph.groups import Part
from viz.graph.outline import Arc, Outline, Vertex

FAN = 5  # in a cut, a wide node is summarised by this many of its arcs, in and out
MOST_ARCS = 400
ALL = 10**9  # as a depth or a fan


class View:
    """Some arcs and their vertices, oldest first, each with its key in the scene."""

    def __init__(
        self, outline: Outline, centres: Collection[Vertex], arcs: Iterable[Arc], depth: int = 0
    ) -> None:
        self.outline, self.graph = outline, outline.graph
        self.centres, self.depth = centres, depth
        shown = set(arcs)
        ends = {*centres, *(end for arc in shown for end in (arc.tail, arc.head))}
        vertices = sorted((x for x in ends if x is not None), key=outline.age)
        self.vertices = {
            x: x.key if isinstance(x, Part) else f"node{n}" for n, x in enumerate(vertices)
        }
        self.into = {x: [arc for arc in outline.into(x) if arc in shown] for x in vertices}
        in_order = [arc for arcs in self.into.values() for arc in arcs]
        self.arcs = {arc: f"arc{n}" for n, arc in enumerate(in_order)}
        self.out_of: dict[Vertex | None, list[Arc]] = defaultdict(list)
        for arc in in_order:
            self.out_of[arc.tail].append(arc)

    def left_out(self, vertex: Vertex) -> int:
        """How many of its arcs are not shown."""
        arriving = len(self.outline.into(vertex)) - len(self.into[vertex])
        return arriving + max(self.outline.count_out(vertex) - len(self.out_of[vertex]), 0)

    def name(self, vertex: Vertex) -> str:
        return vertex.name if isinstance(vertex, Part) else self.graph.names[vertex]

    def keys_on(self, paths: Collection[Value]) -> set[str]:
        """The keys of these nodes, or of the groups that hide them, and of the arcs from them."""
        vertices = set(map(self.outline.vertex, paths))
        keys = {key for vertex, key in self.vertices.items() if vertex in vertices}
        return keys | {key for arc, key in self.arcs.items() if arc.source in paths}

    def totalled(self, vertex: Vertex) -> list[Value]:
        """The nodes whose gradients a vertex shows: outputs, and those that are sums of arcs."""
        outputs = [x for x in self.graph.outputs if self.outline.vertex(x) is vertex]
        sources = [arc.source for arc in self.out_of[vertex] if arc.source is not None]
        if isinstance(vertex, Part):
            is_fork = len(sources) > 1 and len(set(sources)) == 1
            is_whole = is_fork and self.shown_steps(sources[0]) == self.graph.uses[sources[0]]
            return outputs or (sources[:1] if is_whole else [])
        is_sum = len(sources) != 1 or len(self.shown_steps(vertex)) < len(self.graph.uses[vertex])
        return outputs or ([vertex] if is_sum else [])

    def shown_steps(self, node: Value) -> list[Step]:
        arcs = self.out_of[self.outline.vertex(node)]
        shown = {step for arc in arcs if arc.source is node for step in arc.steps}
        return [step for step in self.graph.uses[node] if step in shown]

    @cached_property
    def shared(self) -> set[Value]:
        """The leaves that feed more than one vertex, but for those that the user has picked out."""
        leaves = (x for x in self.vertices if isinstance(x, Value) and x.op is None)
        forks = {x for x in leaves if len({arc.head for arc in self.out_of[x]}) > 1}
        return forks - (set(self.outline.kept) - {self.graph.tangent})

    @cached_property
    def boxed(self) -> list[Part]:
        """The open parts that are drawn as boxes.

        A module of one op is named on its gate. One that labels its own nodes, as an MLP's neurons
        do, needs a box only so that it can be closed like the others. The whole model needs
        none around the boxes of its parts.
        """
        outline = self.outline
        parts = dict.fromkeys(part for x in self.vertices for part in outline.around(x))

        def needs_box(part: Part) -> bool:
            is_labelled = all(node.label for node in part.ops) and not outline.closed
            is_outline = part is outline.parts.model and any(
                len(x.ops) > 1 for x in outline.parts.all if x is not part
            )
            return len(part.ops) > 1 and not is_labelled and not is_outline

        return [part for part in parts if not part.kind or needs_box(part)]

    @cached_property
    def is_cut(self) -> bool:
        return any(map(self.left_out, self.vertices))


def near(
    outline: Outline,
    nodes: Iterable[Value],
    depth: int = ALL,
    fan: int = ALL,
    paths: Collection[Value] = (),
    most: float = MOST_ARCS,
) -> tuple[View, bool]:
    """What lies within `depth` arcs of some nodes, by at most `fan` arcs on each side of a vertex.

    Once it has gone back to an input it does not turn forwards again: the other uses of a shared
    weight would crowd out all else. Given the nodes of some `paths`, it keeps to those. It stops
    at a lesser depth, and says so, if it would have more than `most` arcs.
    """

    def first(arcs: Iterable[Arc]) -> Iterator[Arc]:
        kept = (arc for arc in arcs if not paths or arc.source in paths)
        return islice(kept, min(fan, 2 * MOST_ARCS + 1))

    centres = dict.fromkeys(map(outline.vertex, nodes)).keys()
    arcs: set[Arc] = set()
    seen, frontier, ahead = set(centres), set(centres), set(centres)
    reached = 0
    while (frontier or ahead) and reached < depth:
        back = {arc for vertex in frontier for arc in first(outline.into(vertex))}
        onward = {arc for vertex in ahead for arc in first(outline.out_of(vertex))}
        more = arcs | back | onward
        # A constant's arc carries no gradient, so it is counted only against a wider limit.
        if len(more) > 2 * most or sum(arc.tail is not None for arc in more) > most:
            return View(outline, centres, arcs, reached), True
        arcs, ahead = more, {arc.head for arc in onward}
        frontier = (ahead | {arc.tail for arc in back if arc.tail is not None}) - seen
        seen |= frontier
        reached += 1
    return View(outline, centres, arcs, reached), False


def whole(outline: Outline) -> View | None:
    """All of a graph, unless that is too much to lay out."""
    view, is_too_much = near(outline, outline.graph.outputs)
    return None if is_too_much else view

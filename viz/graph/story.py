"""The frames of a graph's deck: the values go forwards, and then the gradients come back."""

from dataclasses import replace
from functools import cache, partial

import autodiff
from autodiff import Step, Value
from viz.graph.captions import arithmetic, fault_of, gradients_of, is_short, working
from viz.graph.cards import SIZE, Card
from viz.graph.close_ups import can_show, close_up, product_of
from viz.graph.groups import Part
from viz.graph.labels import running_sum
from viz.graph.layouts import LARGEST, Layout
from viz.graph.outline import Arc, Vertex
from viz.graph.views import View
from viz.scene import Frame, Scene, Style


class Story:
    """The frames of one view. A frame's moment is the same in every view of the graph."""

    def __init__(self, view: View, style: Style, forward: bool) -> None:
        self.view, self.graph, self.style, self.say = view, view.graph, style, style.say
        self.frames: list[Frame] = []
        self.close_ups: dict[str, Card] = {}
        keys = [*self.view.vertices.values(), *self.view.arcs.values()]
        self._hidden = {f"{key}/gradient" for key in keys}
        self._sums: dict[str, Step] = {}  # the last step that each fork has added up
        self._sums_then: list[dict[str, Step]] = []  # for each frame
        self._moment = 0
        if forward:
            self._forward()
        self._backward()
        self.captions = [frame.caption for frame in self.frames]

    def on(self, layout: Layout) -> tuple[Scene, list[Frame]]:
        """The graph's scene, with each close-up in its place, and the frames of that."""
        scene, written = layout.scene(), cache(partial(running_sum, layout.pen))
        frames = [
            replace(frame, texts={key: written(step) for key, step in sums.items()})
            for frame, sums in zip(self.frames, self._sums_then)
        ]
        if not self.close_ups:
            return scene, frames
        scale = min(layout.text_size, LARGEST) / SIZE
        width, height = max(layout.room[0] / scale, scene.width), layout.room[1] / scale
        height = max(height, scene.height)
        shapes = list(scene.placed(1, (width - scene.width) / 2, (height - scene.height) / 2))
        everything = {shape.key.partition("/")[0] for shape in shapes} | set(self.close_ups)
        for key, card in self.close_ups.items():
            zoom = min(width / card.width, height / card.height, LARGEST / SIZE / scale)
            shapes += [shape.placed(zoom, width / 2, height / 2) for shape in card.draw(key, 0, 0)]

        def staged(frame: Frame) -> Frame:
            if self.close_ups.keys().isdisjoint(frame.lit):
                return replace(frame, hidden={*frame.hidden, *self.close_ups})
            return replace(frame, hidden=everything - set(frame.lit), lit=())

        return Scene(width, height, shapes), list(map(staged, frames))

    def _add(self, caption: str, *lit: str) -> None:
        self.frames.append(Frame(caption, set(self._hidden), lit=set(lit), moment=self._moment))
        self._sums_then.append(dict(self._sums))

    def _close_up(self, node: Value, formula: str, result: str, is_backward: bool) -> None:
        key = f"product{len(self.close_ups)}"
        caption, self.close_ups[key] = close_up(node, formula, result, is_backward, self.style)
        self._add(caption, key)

    def _forward(self) -> None:
        view = self.view
        computed = [x for x in view.vertices if (x.ops if isinstance(x, Part) else x.op)]
        self._hidden.update(key for vertex in computed for key in self._values(vertex))
        self._add(self.say("backprop.inputs"))
        for vertex in computed:
            self._hidden.difference_update(self._values(vertex))
            lit = view.vertices[vertex], *(view.arcs[arc] for arc in view.out_of[vertex])
            if isinstance(vertex, Part):
                self._moment = 1 + self.graph.order[vertex.ops[0]]
                results = self._results(vertex)
                self._add(self.say("backprop.group", group=vertex.name, results=results), *lit)
            else:
                self._moment = 1 + self.graph.order[vertex]
                made = working(vertex, view, self.style)
                self._add(self.say("backprop.made", working=made), *lit)
                if can_show(vertex):
                    formula = autodiff.working(vertex, self.graph.names, self.style.digits).text
                    self._close_up(vertex, formula, self.graph.names[vertex], is_backward=False)

    def _values(self, vertex: Vertex) -> list[str]:
        keys = self.view.vertices[vertex], *map(self.view.arcs.get, self.view.out_of[vertex])
        return [f"{key}/value" for key in keys]

    def _results(self, part: Part) -> str:
        sources = [*(arc.source for arc in self.view.out_of[part]), *self.view.totalled(part)]
        return self._listed([node for node in dict.fromkeys(sources) if node is not None])

    def _listed(self, nodes: list[Value]) -> str:
        """Some nodes with their values, as in `y = 3,  H`."""
        names, number = self.graph.names, self.style.number
        each = [
            f"{names[x]} = {number(self.graph.value(x))}" if is_short(x) else names[x]
            for x in nodes[:4]
        ]
        return ",  ".join([*each, "…"] if len(nodes) > 4 else each)

    def _backward(self) -> None:
        view, graph, style = self.view, self.graph, self.style
        self._moment = len(graph.nodes) + 1
        *others, last = graph.outputs
        if others or not is_short(last):
            self._add(self.say("backprop.values", results=self._listed([*graph.outputs])))
        else:
            value = style.number(graph.value(last))
            self._add(self.say("backprop.forward", root=graph.names[last], value=value))
        ends = [view.vertices.get(view.outline.vertex(out)) for out in graph.outputs]
        if shown := [key for key in ends if key]:
            self._moment += 1
            self._start(shown)

        # The arcs of a closed group are done when its last step is.
        last_steps = {arc.steps[-1]: arc for arc in view.arcs if arc.steps}
        for moment, step in enumerate(graph.steps, start=len(graph.nodes) + 3):
            if arc := last_steps.get(step):
                self._moment = moment
                self._arc(arc)

        leaves = [x for x in view.vertices if isinstance(x, Value) and x.op is None]
        done = f"{self.say('backprop.done')}  {gradients_of(graph, leaves, style)}"
        lit = [key for vertex, key in view.vertices.items() if vertex is graph.fault]
        self._hidden, self._sums = set(), {}
        self._moment = len(graph.nodes) + len(graph.steps) + 3
        self._add(fault_of(graph, style) or done.rstrip(), *lit)

    def _start(self, ends: list[str]) -> None:
        graph = self.graph
        if len(graph.outputs) == 1:
            root, seed = graph.names[graph.root], self.style.number(graph.seed)
            caption = self.say("backprop.start", root=root, seed=seed)
        else:
            caption = self.say("backprop.starts")
        for out in graph.outputs:
            if graph.uses[out] and (key := self.view.vertices.get(self.view.outline.vertex(out))):
                self._so_far(key, graph.uses[out][0])
        if len(graph.outputs) == 1:
            self._hidden -= {f"{key}/gradient" for key in ends}
        self._add(caption, *ends)

    def _arc(self, arc: Arc) -> None:
        assert arc.tail is not None
        view, step = self.view, arc.steps[-1]
        key, head, tail = view.arcs[arc], view.vertices[arc.head], view.vertices[arc.tail]
        self._hidden -= {f"{key}/gradient", f"{head}/gradient"}
        self._sums.pop(f"{head}/gradient", None)  # by a node's turn its sum is complete
        if step.input in set(self.view.totalled(arc.tail)):
            self._so_far(tail, step)
        self._add(arithmetic(arc, view, self.style), key, tail)
        has_no_factor = not isinstance(arc.head, Part) and step.node.shape and step.local is None
        if has_no_factor and (product := product_of(step)) is not None and can_show(product):
            formula = step.whole(self.style.digits).text
            self._close_up(product, formula, self.graph.derivative(step.input), is_backward=True)

    def _so_far(self, key: str, step: Step) -> None:
        """A fork shows its running sum, or, if that is a grid, its total once that is known."""
        if not step.input.shape:
            self._sums[f"{key}/gradient"] = step
        if not step.input.shape or step is self.graph.uses[step.input][-1]:
            self._hidden.discard(f"{key}/gradient")

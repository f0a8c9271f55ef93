"""What a deck's page tells when an arc, a weight or a neuron is clicked."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import autodiff
from autodiff import Explanation, Formula, Quantity, Value
from viz.network.arithmetic import Arithmetic
from viz.network.neurons import Arc, Neuron, Node
from viz.scene import Detail


class Panels:
    def __init__(self, write: Arithmetic) -> None:
        self.write, self.reading, self.say = write, write.reading, write.style.say
        self._names: dict[Value, str] = {}
        self._slopes: dict[Value, Sequence[Formula]] = {}

    def __iter__(self) -> Iterator[tuple[str, Detail]]:
        write, say = self.write, self.say
        for neuron in self.reading.neurons:
            total = [write.sum(neuron)] if self.reading.rows == 1 else []
            source = say("training.source", source=neuron.stage.sums.at(0, neuron.index)[0].source)
            for arc in neuron.arcs:
                title = say("training.about_arc", weight=arc.name, neuron=neuron.symbol)
                text = "\n".join([source, *total, write.three_factors(arc)])
                yield arc.key, Detail(title, text, arc.keys)
                yield f"{arc.key}/weight", self.about_weight(arc)
            if total:
                parts = write.output, write.output_gradient, write.sum_gradient
                text = "\n".join([*total, *(part(neuron) for part in parts)])
                yield neuron.key, Detail(say("training.about_neuron", neuron=neuron.name), text)

    def about_weight(self, arc: Arc) -> Detail:
        """Its gradient as a sum over paths, where the picture has a neuron for each stop."""
        has_paths = self.reading.rows == 1 and not arc.is_frozen
        text = "\n".join(self._paths(arc)) if has_paths else self.write.gradient(arc)
        title = self.say("training.about_weight", weight=arc.name)
        return Detail(title, text, self.reading.keys_from(arc))

    def _paths(self, arc: Arc) -> Iterator[str]:
        write, say, shares = self.write, self.say, list[Formula]()
        found, carried = self._explanations[arc.neuron], write.carried(arc)
        phrase = "paths.sum_of" if found.count > 1 else "paths.along"
        along = say(phrase, paths=self._many(found.count))
        yield f"{write.equation(write.by(arc.name), arc.gradient)}, {along}"
        for number, path in enumerate(found.paths, start=1):
            nodes = [*(step.node for step in path.steps), found.leaf]
            stops = [*(self._names[node] for node in nodes), arc.name]
            slopes = [self._slopes[step.node][step.item or 0] for step in path.steps]
            product = Formula.product([*slopes, carried])
            shares.append(Quantity(product.value))
            yield f"{say('paths.path', number=number)} {' → '.join(stops)}"
            yield f"  {Formula.product(Quantity(0, link) for link in pairwise(stops))}"
            yield f"  = {write.equation(product)}"
        if others := found.count - len(found.paths):
            shares.append(Quantity(rest := found.rest * carried.value))
            yield f"{say('paths.rest', paths=self._many(others))} {write.style.number(rest)}"
        if found.count == 1:
            yield f"{say('paths.factors')} {write.three_factors(arc)}"
        else:
            yield f"{say('paths.sum')} {write.total(arc, shares)}"

    def _many(self, count: int) -> str:
        return self.say("paths.one" if count == 1 else "paths.several", count=f"{count:,}")

    @cached_property
    def _explanations(self) -> dict[Neuron, Explanation]:
        """The paths to each sum.

        The real graph has other nodes, and with arrays it has none for a neuron. So they are found
        in a stand-in: a node for each sum and output, joined by the slopes that the engine found.
        """
        write, sums, outputs = self.write, dict[Neuron, Value](), dict[Node | None, Value]()
        for layer in self.reading.layers:
            for x in layer:
                arcs = [(outputs[a.source], write.weight(a)) for a in x.arcs if a.source in outputs]
                sums[x] = self._node(x.sum_name if x.activation else x.symbol, arcs)
            for x in layer:
                arcs = [(sums[peer], write.slope(x, peer)) for peer in layer if x in peer.fed]
                outputs[x] = self._node(x.symbol, arcs) if x.activation else sums[x]
        arcs = [
            (outputs[x], Quantity(x.output_gradients[0], write.loss_slope(x) or write.at_output(x)))
            for x in self.reading.outputs
        ]
        steps = autodiff.steps(root := self._node(self.reading.loss_symbol, arcs))
        return {x: Explanation(root, total, steps, self._names) for x, total in sums.items()}

    def _node(self, name: str, arcs: Sequence[tuple[Value, Formula]]) -> Value:
        inputs, slopes = [x for x, _ in arcs], [slope for _, slope in arcs]
        with autodiff.enable_grad():
            factors = [float(slope.value) for slope in slopes]
            node = autodiff.weighted_sum(factors, inputs) if arcs else Value(0.0)
        self._names[node], self._slopes[node] = name, slopes
        return node

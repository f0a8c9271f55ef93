"""A network's equations, for captions and panels, under the names that its picture uses.

Every number is the engine's, and so is every formula of a derivative.
"""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property, reduce
from typing import Any

import numpy as np

import autodiff
from autodiff import Formula, Quantity, Step, Sum, Value, subscript, traced
from viz.network.neurons import Arc, Neuron
from viz.network.reading import Reading
from viz.network.worked_losses import BLACKBOARD, CATEGORICAL, DEFINITIONS, term_count, worked_loss
from viz.scene import Style

MOST_SYMBOLS = 3  # terms of a sum; a longer one is written with its numbers alone
MOST_NUMBERS = 6  # that go into a loss or a softmax


class Arithmetic:
    def __init__(self, reading: Reading, style: Style, finer: Mapping[str, int] = {}) -> None:
        """`finer` has the keys of arcs whose cards show more digits than usual, and how many."""
        self.reading, self.style, self.finer = reading, style, finer
        self.slope = cache(self._slope)

    def equation(self, *sides: Any, digits: int | None = None) -> str:
        digits = self.style.digits if digits is None else digits
        return autodiff.equation(*sides, digits=digits, notation=BLACKBOARD)

    def by(self, name: str) -> str:
        return BLACKBOARD.derivative(self.reading.loss_symbol, name)

    # The terms

    def weight(self, arc: Arc) -> Formula:
        usual = self.style.digits
        return _OnCard(arc.weight, arc.name, self.finer.get(arc.key, usual) - usual)

    def carried(self, arc: Arc, row: int = 0) -> Formula:
        source = arc.source
        return Quantity(source.outputs[row], source.symbol) if source else Quantity(1.0, "1")

    def at_sum(self, neuron: Neuron, row: int = 0) -> Formula:
        return Quantity(neuron.sum_gradients[row], (self.reading.loss_symbol, neuron.sum_name))

    def at_output(self, neuron: Neuron) -> Formula:
        return Quantity(neuron.output_gradients[0], (self.reading.loss_symbol, neuron.symbol))

    def _slope(self, of: Neuron, by: Neuron) -> Formula:
        """∂output/∂sum within a layer, by its rule if there is just one."""
        slope, stage = of.slopes[by.index], of.stage
        if not by.activation:
            return Quantity(slope)
        (total, _), (node, _) = stage.sums.at(0, by.index), stage.outputs.at(0, of.index)
        step = self._only_step(node, total)
        if step and step.local is not None and len(node.operands) == 1:
            names = {node: of.symbol, total: by.sum_name}
            return Quantity(slope, step.written(self.style.digits, names=names))
        return Quantity(slope, (of.symbol, by.sum_name))

    def loss_slope(self, neuron: Neuron) -> Formula | None:
        """The rule that takes the gradient from the loss to one output, where a single one does."""
        reading, digits, is_alone = self.reading, self.style.digits, len(neuron.peers) == 1
        if reading.loss_function not in DEFINITIONS or reading.targets is None:
            output, _ = neuron.stage.outputs.at(0, neuron.index)
            step = None if output.shape else self._only_step(reading.root, output)
            return step.written(digits, names={output: neuron.symbol}) if step else None
        if not is_alone and neuron.symbol != neuron.usual_symbol:
            return None  # the rule would speak of ŷ₂, which the picture calls otherwise
        # The same loss of Values with names, whichever way the model hands its outputs over.
        guess, truth = (table[0].squeeze() for table in (reading.predictions, reading.targets))
        prediction = Value(guess, neuron.symbol if is_alone else "ŷ")
        if reading.loss_function in CATEGORICAL and truth.max() == truth.sum() == 1:
            truth = truth.argmax()
        with autodiff.enable_grad():
            steps = autodiff.steps(reading.loss_function(prediction, Value(truth, "y")))
        step = next(step for step in steps if step.input is prediction)
        return step.written(digits, entry=None if is_alone else neuron.index)

    def _only_step(self, node: Value, input: Value) -> Step | None:
        """The arc from `node` to `input`, if it has no other."""
        is_only = len(node.inputs) == 1 and node.inputs[0] is input
        return self._last_steps.get(node) if is_only else None

    @cached_property
    def _last_steps(self) -> dict[Value, Step]:
        return {step.node: step for step in autodiff.steps(self.reading.root)}

    # The forward pass

    def sum(self, neuron: Neuron) -> str:
        terms = [
            self.weight(arc) * self.carried(arc) if arc.source else self.weight(arc)
            for arc in neuron.arcs
        ]
        return self._added(neuron.sum_name, terms, neuron.sums[0])

    def output(self, neuron: Neuron) -> str:
        activations = neuron.stage.activations[neuron.index]
        mixes = any(peer.feeds_peers for peer in neuron.peers)
        are_ops = all(isinstance(f, autodiff.Op) for f in activations)
        if not mixes and are_ops and (neuron.stage.neurons or neuron.has_built_in_activation):
            total = Quantity(neuron.sums[0], neuron.sum_name)
            call = traced(lambda s: reduce(lambda x, f: f(x), activations, s), total)
            return self.equation(neuron.symbol, call, neuron.outputs[0])

        sums = [x.sum_name for x in (neuron.peers if mixes else [neuron])]
        text = ", ".join(sums if len(sums) <= MOST_NUMBERS else [sums[0], "…", sums[-1]])
        for name in neuron.activation:
            text = f"{name}({text})"
        sides: list[Any] = [text + (subscript(neuron.index + 1) if mixes else "")]
        if activations == (autodiff.softmax,) and len(sums) <= MOST_SYMBOLS:
            powers = [traced(autodiff.exp, peer.sums[0]) for peer in neuron.peers]
            sides.append(traced(lambda *e: e[neuron.index] / sum(e), *powers))
        return self.equation(neuron.symbol, *sides, neuron.outputs[0])

    def loss(self) -> str:
        reading, loss = self.reading, self.reading.loss_function
        guesses, truths = reading.predictions, reading.targets
        if loss in DEFINITIONS and truths is not None:
            count, definition = term_count(loss, guesses), DEFINITIONS[loss].format(z="ŷ")
            sides: list[Any] = [definition if count == 1 else f"mean({definition})"]
            if count <= MOST_NUMBERS:
                sides.append(worked_loss(loss, guesses, truths))
            return self.equation(reading.loss_symbol, *sides, reading.loss)
        output, _ = reading.outputs[0].stage.outputs.at(0, 0)
        if guesses.size == 1 and not output.shape:
            output.label = reading.outputs[0].symbol  # a node of this reading's own run
            return self.equation(reading.loss_symbol, autodiff.working(reading.root), reading.loss)
        line = self.equation(reading.loss_symbol, reading.loss)
        if truths is None or truths.size > MOST_NUMBERS:
            return line
        guess, truth = (self.style.number(table.ravel().squeeze()) for table in (guesses, truths))
        return f"ŷ = {guess},  y = {truth}:  {line}"

    # The backward pass

    def output_gradient(self, neuron: Neuron) -> str:
        """From the loss's rule, or else over the arcs that leave: gradient × weight."""
        name, result = self.by(neuron.symbol), neuron.output_gradients[0]
        if neuron in self.reading.outputs:
            return self.equation(name, self.loss_slope(neuron) or "", result)
        terms = [self.at_sum(arc.neuron) * self.weight(arc) for arc in self.reading.onward(neuron)]
        return self._added(name, terms, result, most=2)

    def sum_gradient(self, neuron: Neuron) -> str:
        terms = [self.at_output(fed) * self.slope(fed, neuron) for fed in neuron.fed]
        return self._added(self.by(neuron.sum_name), terms, neuron.sum_gradients[0], most=2)

    def gradient(self, arc: Arc) -> str:
        """The gradient at the neuron's sum × the value that the arc carries, over all rows."""
        rows = range(self.reading.rows)
        return self.total(arc, [self.at_sum(arc.neuron, n) * self.carried(arc, n) for n in rows])

    def three_factors(self, arc: Arc) -> str:
        """The loss's slope at the neuron × the activation's slope × the value carried."""
        if self.reading.rows > 1 or arc.neuron.feeds_peers:
            return self.gradient(arc)
        factors = self.at_output(arc.neuron), self.slope(arc.neuron, arc.neuron), self.carried(arc)
        return self.total(arc, [Formula.product(factors)])

    def total(self, arc: Arc, terms: Sequence[Formula]) -> str:
        """A weight's gradient as the sum of these, and of what else uses it, as a penalty does."""
        if arc.is_frozen:
            return self.style.say("network.no_gradient", weight=arc.name)
        shares = [float(term.value) for term in terms]
        rest = arc.gradient - sum(shares)
        noise = 64 * np.finfo(arc.entry[0].dtype).eps * sum(map(abs, shares))
        if not (self.reading.has_other_uses(arc) and abs(rest) > noise):
            return self._added(self.by(arc.name), terms, arc.gradient, most=1)
        line = self._added(self.by(arc.name), [*terms, Quantity(rest)], arc.gradient, most=0)
        return self.style.say("network.elsewhere", working=line, gradient=self.style.number(rest))

    def update(self, arc: Arc, lr: float, new: float, digits: int) -> str:
        """With the new weight to `digits`."""
        gradient = _OnCard(arc.gradient, "", self.style.digits - digits)
        step = traced(lambda w, g: w - lr * g, arc.weight, gradient)
        rule = f"{arc.name} ← {arc.name} − η × {self.by(arc.name)}"
        return self.equation(rule, step, new, digits=digits)

    def _added(
        self, name: str, terms: Sequence[Formula], result: float, most: int = MOST_SYMBOLS
    ) -> str:
        kind = Sum if len(terms) <= most else _InNumbers
        return self.equation(name, kind([("+", term) for term in terms]), result)


class _InNumbers(Sum):
    """A sum whose symbols would make its line too long."""

    has_names = False


class _OnCard(Quantity):
    """A number that a card shows with `more` digits than the rest of its equation has."""

    def __init__(self, value: float, name: str, more: int) -> None:
        super().__init__(value, name)
        self.more = more

    def term(self, notation: Any, digits: int, numbers: bool) -> Any:
        return super().term(notation, digits + self.more if self.more else digits, numbers)

    def calculate(self, digits: int) -> Any:
        return super().calculate(digits + self.more if self.more else digits)

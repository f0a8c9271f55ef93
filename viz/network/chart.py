"""What a network's picture says, before anything has a place."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import nn
from viz.network.neurons import LOSS, Arc, Neuron, Node
from viz.network.reading import Loss, Reading
from viz.network.stencils import Card, Cell
from viz.network.worked_losses import BLACKBOARD
from viz.scene import Style

LOSS_NAMES: dict[Loss, str] = {  # among several outputs, a reader cannot tell which was used
    nn.mse_loss: "mse",
    nn.categorical_cross_entropy: "cross_entropy",
    nn.cross_entropy: "softmax_cross_entropy",
}


def activation_in_words(names: Sequence[str], style: Style) -> str:
    return ", ".join(style.words["activations"].get(name, name) for name in names or ["identity"])


class Column(NamedTuple):
    heading: str
    cards: Sequence[Card]
    labels: Sequence[Card] = ()  # for each card: one from each of the column before, then a bias


class Chart(NamedTuple):
    columns: Sequence[Column]
    loss: Card | None = None

    def texts(self) -> dict[str, str]:
        """Every number, by the key of its text."""
        cards = [card for column in self.columns for card in (*column.cards, *column.labels)]
        cells = (cell for card in [*cards, self.loss] if card for cell in card.cells)
        return {f"{cell.key}/text": cell.text for cell in cells if cell.look != "name"}


@dataclass(frozen=True)
class Writer:
    """Turns a reading into cards."""

    reading: Reading
    style: Style
    neuron_gradients: bool = False
    symbols: bool = False  # follow a user's name with its symbol, for a caption to refer to
    weight_names: bool = False  # w₁₂ and s₁ in place of the signs w and Σ
    blanks: Collection[str] = ()  # keys of the cards whose gradients are left for the reader
    later: Mapping[str, str] = field(default_factory=dict)  # a deck's later texts, by key
    only_colored: Neuron | None = None  # where other colours have another meaning

    def chart(self) -> Chart:
        reading, say = self.reading, self.style.say
        columns = [Column(say("network.input"), [self.card(node) for node in reading.inputs])]
        for layer in reading.layers:
            role = "output" if layer is reading.outputs else "hidden"
            heading = say(f"network.{role}", activation=self.activation(layer))
            labels = [self.label(arc) for neuron in layer for arc in neuron.arcs]
            columns.append(Column(heading, [self.card(neuron) for neuron in layer], labels))
        return Chart(columns, self.loss())

    def activation(self, layer: Sequence[Neuron]) -> str:
        """Each kind that the layer's neurons have."""
        kinds = (activation_in_words(neuron.activation, self.style) for neuron in layer)
        return " / ".join(dict.fromkeys(kinds))

    def color(self, node: Node) -> str:
        colors = self.style.colors
        if self.only_colored:
            return colors.purple if node is self.only_colored else colors.muted
        return colors.nth(node.number - 1) if isinstance(node, Neuron) else colors.muted

    def card(self, node: Node) -> Card:
        is_cited = self.symbols or (self.neuron_gradients and node.layer)
        name = node.full_name if is_cited else node.name
        cells = [Cell(f"{node.key}/name", "", name, "name", math=self.style.math)]
        if self.reading.rows == 1:
            cells += (self._cell(node.key, *each) for each in self._numbers(node))
        return Card(node.key, self.color(node), cells)

    def _numbers(self, node: Node) -> Iterator[tuple[str, str, float]]:
        """The parts of a node's card, each with its sign."""
        reading = self.reading
        if not isinstance(node, Neuron):
            yield "output", "", node.outputs[0]
            return
        total = node.sum_name if self.weight_names else "Σ"
        yield "sum", total, node.sums[0]
        yield "output", "→", node.outputs[0]
        if node.peers is reading.outputs and len(node.peers) > 1 and reading.targets is not None:
            yield "target", self.style.say("network.target"), reading.targets[0, node.index]
        if self.neuron_gradients:
            yield (
                "output gradient",
                BLACKBOARD.derivative("L", node.symbol),
                node.output_gradients[0],
            )
            yield "sum gradient", BLACKBOARD.derivative("L", total), node.sum_gradients[0]

    def label(self, arc: Arc) -> Card:
        key, sign = arc.key, arc.name if self.weight_names else "w" if arc.source else "b"
        cells = [self._cell(key, "weight", sign, arc.weight)]
        if self.reading.loss is not None and arc.is_frozen:
            cells.append(Cell(f"{key}/gradient", "", self.style.say("network.frozen")))
        elif self.reading.loss is not None:
            cells.append(self._cell(key, "gradient", "∂", arc.gradient))
        return Card(key, self.color(arc.neuron), cells, "weight" if arc.source else "bias")

    def loss(self) -> Card | None:
        reading, say = self.reading, self.style.say
        if reading.loss is None:
            return None
        name = say("network.loss" if reading.rows == 1 else "network.mean_loss")
        if reading.targets is not None and reading.targets.size == 1:
            cells = [
                self._cell(
                    LOSS, "prediction", say("network.prediction"), reading.predictions[0, 0]
                ),
                self._cell(LOSS, "target", say("network.target"), reading.targets[0, 0]),
                self._cell(LOSS, "value", name, reading.loss),
            ]
        else:
            if reading.sizes[-1] > 1 and reading.loss_function in LOSS_NAMES:
                name += "\n" + say(f"network.{LOSS_NAMES[reading.loss_function]}")
            cells = [Cell(f"{LOSS}/name", "", name, "name")]
            cells.append(self._cell(LOSS, "value", "", reading.loss))
        return Card(LOSS, self.style.colors.ink, cells)

    def _cell(self, card: str, part: str, sign: str, number: float) -> Cell:
        key, text, math = f"{card}/{part}", self.style.number(number), self.style.math
        if part.endswith("gradient"):
            return Cell(key, sign, text, "blank" if card in self.blanks else "gradient", math=math)
        return Cell(key, sign, text, later=self.later.get(f"{key}/text", ""), math=math)

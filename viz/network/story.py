"""The forward and the backward pass over a network, a neuron or an arc at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from viz.network.arithmetic import Arithmetic
from viz.network.neurons import LOSS, Neuron, loss_arc_key
from viz.scene import Frame


class Moment(NamedTuple):
    phrase: str
    lit: Sequence[str] = ()
    shows: Sequence[str] = ()  # the keys that are hidden until now
    working: Callable[[], str] = str  # which takes time to write, and a live page wants only one
    neuron: str = ""


class Story:
    def __init__(self, write: Arithmetic) -> None:
        self.write, self.reading = write, write.reading
        to_loss = [LOSS, *(loss_arc_key(neuron.index) for neuron in self.reading.outputs)]
        shows = [f"{LOSS}/prediction/text", f"{LOSS}/value/text"]
        loss = Moment("loss", to_loss, shows, write.loss)
        backward = list(self._backward())
        self.gradients = {key for moment in backward for key in moment.shows}
        self.moments = [Moment("start"), *self._forward(), loss, *backward, Moment("gradients")]

    def frame(self, index: int) -> Frame:
        now = self.moments[index]
        fields = {"working": now.working(), "neuron": now.neuron, "rows": self.reading.rows}
        caption = self.write.style.say(f"training.{now.phrase}", **fields)
        hidden = {key for later in self.moments[index + 1 :] for key in later.shows}
        return Frame(caption, hidden, lit=set(now.lit))

    def _forward(self) -> Iterator[Moment]:
        write = self.write
        if self.reading.rows > 1:
            yield Moment("rows", [arc.key for arc in self.reading.arcs])
            return
        for layer in self.reading.layers:
            # Softmax needs all the sums of its layer first.
            for group in [layer] if any(x.feeds_peers for x in layer) else [[x] for x in layer]:
                for x in group:
                    parts = ["sum/text"] if x.activation else ["sum/text", "output/text"]
                    yield _at(x, "sum", parts, write.sum, [arc.key for arc in x.arcs])
                for x in (x for x in group if x.activation):
                    yield _at(x, "activation", ["output/text"], write.output)

    def _backward(self) -> Iterator[Moment]:
        write, is_one_row = self.write, self.reading.rows == 1
        phrase = "arc" if is_one_row else "arc_rows"
        for layer in reversed(self.reading.layers):
            if is_one_row:
                yield from map(self._arrival, layer)
            for x in layer:
                if is_one_row:
                    yield _at(x, "through", ["sum gradient"], write.sum_gradient)
                for arc in (arc for arc in x.arcs if not arc.is_frozen):
                    working = partial(write.gradient, arc)
                    yield Moment(phrase, arc.keys, [f"{arc.key}/gradient"], working, x.symbol)

    def _arrival(self, neuron: Neuron) -> Moment:
        """The gradient reaches a neuron's output."""
        if neuron in self.reading.outputs:
            phrase, lit = "from_loss", [LOSS, loss_arc_key(neuron.index)]
        else:
            phrase, lit = "from_arcs", [k for arc in self.reading.onward(neuron) for k in arc.keys]
        return _at(neuron, phrase, ["output gradient"], self.write.output_gradient, lit)


def _at(
    neuron: Neuron,
    phrase: str,
    parts: Sequence[str],
    working: Callable[[Neuron], str],
    lit: Sequence[str] = (),
) -> Moment:
    """It lights a neuron, and shows more parts of its card."""
    shows = [f"{neuron.key}/{part}" for part in parts]
    return Moment(phrase, [neuron.key, *lit], shows, partial(working, neuron), neuron.symbol)

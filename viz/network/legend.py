"""The line under a network that says what its signs and colours mean."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from viz.network.reading import Reading
from viz.network.stencils import SIZE, Card, Cell, Form, Stencil
from viz.scene import Arrow, Column, Scene, Style, Text, in_rows, text_width

HEIGHT = 33
SPACE = 22  # between two entries


def signs(reading: Reading, style: Style, weight_names: bool) -> list[Scene]:
    """A sample of each kind of label."""
    say, muted = style.say, style.colors.muted
    cells = [Cell("legend", "w", say("network.weight"))]
    if reading.loss is not None:
        gradient = say("network.gradient", loss=reading.loss_symbol)
        cells.append(Cell("legend", "∂", gradient, "gradient"))
    cards = [Card("legend", muted, cells, "weight")]
    if any(layer[0].stage.biases for layer in reading.layers):
        cards.append(Card("legend", muted, [Cell("legend", "b", say("network.bias"))], "bias"))

    entries = []
    for card in cards:
        stencil = Stencil([card], Form(stacked=False, padding=1.5))
        shapes = stencil.draw(card, stencil.width / 2, 0, style.colors)
        entries.append(Scene(stencil.width, HEIGHT, shapes))
    if reading.rows == 1:
        letters = Counter(x.sum_name.rstrip("₀₁₂₃₄₅₆₇₈₉") for x in reading.neurons)
        total = max(letters, key=letters.__getitem__) if weight_names else "Σ"
        entries.append(phrase(f"{total} {say('network.sum')}", style))
        entries.append(phrase(f"→ {say('network.neuron_output')}", style))
    return entries


def phrase(text: str, style: Style) -> Scene:
    shape = Text("legend", 0, 0, text, SIZE, style.colors.muted, "left")
    return Scene(text_width(text, SIZE, style.math), HEIGHT, [shape])


def stroke(text: str, color: str, line: float, style: Style) -> Scene:
    """A sample line, and the number that it stands for."""
    sample = Arrow("legend", [(0, 0), (34, 0)], color, line, head=0)
    label = phrase(text, style)
    return Scene(40 + label.width, HEIGHT, [sample, *label.placed(1, 40, 0)])


def flow(entries: Sequence[Scene], width: float, scale: float = 1) -> Scene:
    """Entries, each drawn around y = 0, in as many centred lines as they need."""
    scale = min(scale, *(width / entry.width for entry in entries))
    column = Column(width)
    for line in in_rows(entries, lambda entry: entry.width, SPACE, width / scale):
        *lefts, end = accumulate((entry.width + SPACE for entry in line), initial=0.0)
        shapes = [
            x for entry, left in zip(line, lefts) for x in entry.placed(1, left, 0.62 * HEIGHT)
        ]
        column.add(Scene(end - SPACE, HEIGHT, shapes), largest=scale)
    return column.scene


def above(scene: Scene, legend: Scene) -> Scene:
    below = legend.placed(1, 0, scene.height)
    return Scene(scene.width, scene.height + legend.height, [*scene.shapes, *below])

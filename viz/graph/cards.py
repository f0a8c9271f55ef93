"""Writing, put together in rows and columns. It is measured at once, and drawn only if chosen."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from viz.scene import Shape, Text, text_size

SIZE = 14  # of all text, before the scene is scaled to the slide


class Card(NamedTuple):
    width: float
    height: float
    draw: Callable[[str, float, float], Iterable[Shape]]  # under a key, around a centre
    text: str  # what it says, for a format that has only text


def written(
    role: str, text: str, color: str, math: bool = False, earlier: Sequence[str] = ()
) -> Card:
    """`role` ends its key. `earlier` is what a deck shows here first, which needs room too."""
    width, height = text_size(text, SIZE, math)
    for other in earlier:
        width, height = map(max, (width, height), text_size(other, SIZE, math))
    return Card(
        width, height, lambda key, x, y: [Text(f"{key}/{role}", x, y, text, SIZE, color)], text
    )


def within(card: Card, width: float) -> Card:
    """The card at this width, whatever it says. It shrinks if it must."""
    scale = min(1, width / card.width)

    def draw(key: str, x: float, y: float) -> Iterator[Shape]:
        return (shape.placed(scale, x, y) for shape in card.draw(key, 0, 0))

    return card._replace(width=width, draw=draw)


def column(cards: Sequence[Card], gap: float = 0) -> Card:
    height = sum([card.height + gap for card in cards]) - gap

    def draw(key: str, x: float, y: float) -> Iterator[Shape]:
        y -= height / 2
        for card in cards:
            yield from card.draw(key, x, y + card.height / 2)
            y += card.height + gap

    text = "\n".join([card.text for card in cards])
    return Card(max([card.width for card in cards]), height, draw, text)


def row(cards: Sequence[Card], gap: float = 5) -> Card:
    width = sum([card.width + gap for card in cards]) - gap

    def draw(key: str, x: float, y: float) -> Iterator[Shape]:
        x -= width / 2
        for card in cards:
            yield from card.draw(key, x + card.width / 2, y)
            x += card.width + gap

    text = " ".join([card.text for card in cards])
    return Card(width, max([card.height for card in cards]), draw, text)

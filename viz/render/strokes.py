"""A still taken apart into all that a painter knows: strokes, plain texts and pixels."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from viz.scene.shapes import Arrow, Bitmap, Box, Point, Polygon, Scene, Text, colors_of, dashes_of
from viz.scene.typesetting import typeset

QUARTER = (1, 1 + 0.5523j, 0.5523 + 1j, 1j)  # of a circle, as a Bézier piece in the complex plane


class Stroke(NamedTuple):
    """Paths that are filled and outlined together. If `curved`, their points are as an Arrow's."""

    key: str
    opacity: float
    paths: Sequence[Sequence[Point]]
    fill: str
    color: str = "none"
    line: float = 0
    dashes: tuple[float, ...] = ()  # in line widths
    curved: bool = False
    closed: bool = True


def pieces_of(scene: Scene) -> Iterator[Stroke | Text | Bitmap]:
    for shape in scene.shapes:
        for piece in typeset(shape) if isinstance(shape, Text) else [shape]:
            yield from [piece] if isinstance(piece, Text | Bitmap) else _strokes(piece)


def _strokes(shape: Box | Arrow | Polygon) -> Iterator[Stroke]:
    key, opacity = shape.key, shape.opacity
    look = (*colors_of(shape), shape.line, dashes_of(shape))
    if isinstance(shape, Box):
        yield Stroke(key, opacity, [_rounded(shape)], *look, curved=True)
    elif isinstance(shape, Polygon):
        yield Stroke(key, opacity, shape.rings, *look)
    else:
        shaft, head = shape.outline()
        yield Stroke(key, opacity, [shaft], *look, curved=shape.curved, closed=False)
        if head:
            yield Stroke(key, opacity, [head], shape.color)


def _rounded(box: Box) -> list[Point]:
    """Four corners, with a straight piece between each two."""
    radius = box.corner
    x, y = box.width / 2 - radius, box.height / 2 - radius
    points: list[complex] = []
    for quarter, centre in enumerate([(x, y), (-x, y), (-x, -y), (x, -y)]):
        arc = [complex(*centre) + radius * 1j**quarter * z for z in QUARTER]
        points += [points[-1], arc[0], *arc] if points else arc
    return [(box.x + z.real, box.y + z.imag) for z in points]

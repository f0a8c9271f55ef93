"""A diagram as plain data, laid out once and restyled for each frame of a deck.

Lengths are in points, with x to the right and y downwards. Later shapes cover earlier ones, and
text covers everything.

Every shape has a key, which several may share. Keys nest with "/": what a frame says of "arc3"
holds for "arc3/gradient" too. A shape that nothing refers to can have the key "".
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from viz.scene.fonts import Face
from viz.scene.text import BELOW, LINE_HEIGHT, lines_of, reach_of, text_width

Point = tuple[float, float]
Align = Literal["left", "center", "right"]
Dashes = bool | tuple[float, ...]  # or the lengths of dashes and gaps, in line widths

DIMMED = 0.35  # the opacity of a dimmed shape
GLOW = 4.5  # how far the glow reaches beyond a lit shape
ACROSS = {"left": 0, "center": 0.5, "right": 1}  # how far along a width each alignment is
MIDDLE = LINE_HEIGHT / 2 - BELOW  # how far the middle of a line is above its baseline, in ems


@dataclass(frozen=True)
class Box:
    """A rounded rectangle around (x, y). A radius of half its height makes a pill or a circle."""

    key: str
    x: float
    y: float
    width: float
    height: float
    fill: str = "none"
    stroke: str = "none"
    line: float = 1.5
    radius: float = 6
    dashed: Dashes = False
    glows: bool = True  # when lit; False for a box inside another
    opacity: float = 1
    glow: float | None = None  # how far it reaches; by default GLOW, at any scale

    @property
    def corner(self) -> float:
        return min(self.radius, self.width / 2, self.height / 2)

    @property
    def is_circle(self) -> bool:
        return self.width == self.height == 2 * self.corner

    def placed(self, scale: float, left: float, top: float) -> "Box":
        return changed(
            self,
            x=left + scale * self.x,
            y=top + scale * self.y,
            width=scale * self.width,
            height=scale * self.height,
            line=scale * self.line,
            radius=scale * self.radius,
            glow=self.glow and scale * self.glow,
        )


@dataclass(frozen=True)
class Arrow:
    """A line through `points`, with the tip of a head of length `head` (0 for none) at the last.

    If `curved`, the points are a start and then three for each cubic Bézier piece.
    """

    key: str
    points: Sequence[Point]
    color: str
    line: float = 1.5
    head: float = 9
    dashed: Dashes = False
    curved: bool = False
    opacity: float = 1
    glow: float | None = None  # as a Box's

    def placed(self, scale: float, left: float, top: float) -> "Arrow":
        points = [(left + scale * x, top + scale * y) for x, y in self.points]
        line, head, glow = scale * self.line, scale * self.head, self.glow and scale * self.glow
        return changed(self, points=points, line=line, head=head, glow=glow)

    def outline(self) -> tuple[list[Point], list[Point]]:
        """The points of the shaft, which stops inside the head, and the corners of the head."""
        x, y = tip = self.points[-1]
        before = next((p for p in reversed(self.points) if math.dist(p, tip) > 1e-6), None)
        if not self.head or before is None:
            return list(self.points), []
        length = math.dist(before, tip)
        dx, dy = self.head * (x - before[0]) / length, self.head * (y - before[1]) / length
        end = (x - 0.8 * dx, y - 0.8 * dy)
        shaft = [end if math.dist(p, tip) < 0.8 * self.head else p for p in self.points]
        wings = [(x - dx + side * dy, y - dy - side * dx) for side in (-0.42, 0.42)]
        return shaft, [tip, *wings]


@dataclass(frozen=True)
class Polygon:
    """The area inside closed rings. A hole is a ring that runs the other way round."""

    key: str
    rings: Sequence[Sequence[Point]]
    fill: str
    stroke: str = "none"
    line: float = 0
    dashed: Dashes = False
    opacity: float = 1

    def placed(self, scale: float, left: float, top: float) -> "Polygon":
        rings = [[(left + scale * x, top + scale * y) for x, y in ring] for ring in self.rings]
        return changed(self, rings=rings, line=scale * self.line)


@dataclass(frozen=True)
class Text:
    """One or more lines, shown as typed. `y` is their middle; `text_size` gives their extent."""

    key: str
    x: float
    y: float
    text: str
    size: float
    color: str
    align: Align = "center"
    math: bool = False  # whether $…$ is typeset
    opacity: float = 1
    face: Face = "regular"
    angle: float = 0  # degrees anticlockwise, around (x, y)

    def placed(self, scale: float, left: float, top: float) -> "Text":
        x, y = left + scale * self.x, top + scale * self.y
        return changed(self, x=x, y=y, size=scale * self.size)

    def baselines(self) -> Iterator[tuple[str, float]]:
        """Each line, with the y that its letters stand on."""
        lines = [(line, *reach_of(line, self.math)) for line in lines_of(self.text)]
        top = self.y - self.size * sum(above + below for _, above, below in lines) / 2
        for line, above, below in lines:
            yield line, top + self.size * above
            top += self.size * (above + below)

    def starts(self) -> Iterator[tuple[str, float, float]]:
        """Each line that is not blank, with the point at which its baseline starts."""
        for line, y in self.baselines():
            if line.strip():
                left = self.x - ACROSS[self.align] * text_width(line, self.size, self.math)
                yield line, *self.turned(left, y)

    def turned(self, x: float, y: float) -> Point:
        """Where the text's angle takes a point of it."""
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        x, y = x - self.x, y - self.y
        return self.x + cos * x + sin * y, self.y - sin * x + cos * y


@dataclass(frozen=True)
class Bitmap:
    """Pixels around (x, y), from a matplotlib figure that has some."""

    key: str
    x: float
    y: float
    width: float
    height: float
    png: bytes
    opacity: float = 1

    def placed(self, scale: float, left: float, top: float) -> "Bitmap":
        x, y = left + scale * self.x, top + scale * self.y
        return changed(self, x=x, y=y, width=scale * self.width, height=scale * self.height)


Shape = Box | Arrow | Polygon | Text | Bitmap


@dataclass(frozen=True)
class Scene:
    """Shapes within the rectangle from (0, 0) to (width, height)."""

    width: float
    height: float
    shapes: Sequence[Shape]

    def placed(self, scale: float, left: float, top: float) -> list[Shape]:
        """The shapes, scaled, with the scene's corner at (left, top) of a larger one."""
        return [shape.placed(scale, left, top) for shape in self.shapes]


AnyShape = TypeVar("AnyShape", bound=Shape)


def changed(shape: AnyShape, **fields: object) -> AnyShape:
    """`dataclasses.replace`, but quicker, since a picture copies each shape several times."""
    copy = object.__new__(type(shape))
    vars(copy).update(vars(shape), **fields)
    return copy


def colors_of(shape: Box | Arrow | Polygon) -> tuple[str, str]:
    """The fill and the line, either of which may be "none"."""
    fill, stroke = ("none", shape.color) if isinstance(shape, Arrow) else (shape.fill, shape.stroke)
    return fill, stroke if shape.line else "none"


def dashes_of(shape: Box | Arrow | Polygon) -> tuple[float, ...]:
    """The lengths of dashes and gaps, in line widths. A solid line has none."""
    if isinstance(shape.dashed, tuple):
        return shape.dashed
    return (3, 2) if shape.dashed and shape.line else ()


def glow_width(shape: Shape) -> float:
    """The thickness of the line behind a shape that is lit, or 0 if it has none."""
    if isinstance(shape, Arrow) or (isinstance(shape, Box) and shape.glows):
        reach = GLOW if shape.glow is None else shape.glow
        return reach and shape.line + 2 * reach
    return 0


def lineage(key: str) -> list[str]:
    """A key and those that it is nested in, innermost first: "a/b" gives ["a/b", "a"]."""
    parts = key.split("/")
    return ["/".join(parts[:count]) for count in range(len(parts), 0, -1)]


@dataclass(frozen=True)
class Frame:
    """How a scene looks at one moment. Leave room in the scene for the widest of a key's texts."""

    caption: str = ""
    hidden: Collection[str] = frozenset()
    dimmed: Collection[str] = frozenset()
    lit: Collection[str] = frozenset()  # boxes and arrows glow; lit wins over dimmed
    texts: Mapping[str, str] = field(default_factory=dict)  # other text, by a Text's exact key
    details: Mapping[str, "Detail"] = field(default_factory=dict)  # in place of the deck's own
    moment: int = 0  # its place in the whole story, by which two layouts' frames are matched

    def state(self, key: str) -> Literal["hidden", "lit", "dimmed", "plain"]:
        if not (self.hidden or self.lit or self.dimmed):
            return "plain"
        family = lineage(key)
        for state in ("hidden", "lit", "dimmed"):
            if any(name in getattr(self, state) for name in family):
                return state
        return "plain"


@dataclass(frozen=True)
class Detail:
    """What the page of a deck shows, and lights, when a key's shapes are clicked."""

    title: str
    text: str  # lines of plain text: a formula, a source line, paths
    lit: Collection[str] = frozenset()  # besides the clicked key

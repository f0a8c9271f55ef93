"""Placed blocks and links as the shapes of a scene."""

from collections.abc import Iterator
from itertools import pairwise

from viz.graph.blocks import Blocks, Sign
from viz.graph.cards import SIZE
from viz.graph.nesting import PADDING
from viz.graph.placing import HEAD, Plan
from viz.graph.strands import Block
from viz.scene import Arrow, Box, Compass, Shape, Text, blend
from viz.scene.shapes import Point

GLOW = 2.8  # less than the gap between two blocks


def shapes_of(blocks: Blocks, plan: Plan, left: float) -> Iterator[Shape]:
    """A line stops at each block on its way, so that its glow stays clear of their text."""
    style, colors = blocks.pen.style, blocks.pen.colors
    compass = Compass(style, *style.turn(plan.length, plan.breadth))
    looks = {  # fill, outline, its width and its radius
        "gate": (colors.panel, colors.ink, 1.4, 0),
        "leaf": (colors.background, colors.ink, 1.4, 2),
        "copy": (colors.background, colors.faint, 1.4, 2),
        "closed": (blend(colors.purple, colors.background, 0.1), colors.purple, 2, 5),
        "box": ("none", blend(colors.purple, colors.background, 0.55), 1.2, 8),
        "label": (colors.panel, colors.faint, 1, 4),  # or its arc would read as a minus sign
        "threaded": (colors.panel, "none", 0, 4),
        "constant": (colors.background, colors.faint, 1, 4),
    }

    def point(along: float, across: float) -> Point:
        x, y = compass.point(along, across)
        return left + x, y

    def rectangle(block: Block) -> tuple[float, float, float, float]:
        along, line = plan.spots[block]
        centre = point(along + block.length / 2, line + (block.below - block.above) / 2)
        return *centre, *style.turn(block.length, block.above + block.below)

    boxes = (block for block in plan.spots if block.kind == "box")
    for sign in (block for block in [*boxes, *blocks.all] if isinstance(block, Sign)):
        (x, y, width, height), (fill, stroke, line, radius) = rectangle(sign), looks[sign.look]
        glow = 0 if sign.look == "box" else GLOW
        yield Box(
            sign.key,
            x,
            y,
            width,
            height,
            fill,
            stroke,
            line,
            radius or sign.radius,
            sign.is_cut,
            glow=glow,
        )
        if sign.look == "threaded":
            along, across = plan.spots[sign]
            ends = [point(along, across), point(along + sign.length, across)]
            yield Arrow(f"{sign.key}/thread", ends, colors.muted, 1.4, 0, glow=0)
        if sign.look == "box":  # its title stands in the corner
            x -= (width - sign.card.width) / 2 - 0.8 * PADDING
            y -= (height - sign.card.height) / 2 - 3
        yield from sign.card.draw(sign.key, x, y)

    constant = {key for arc, key in blocks.view.arcs.items() if not arc.steps}
    for link, route in plan.routes.items():  # over the signs, whose glows would hide their heads
        key, points = f"{link.key}/line", [point(*each) for each in _curve(route)]
        head, is_curved = HEAD if link.head.kind == "gate" else 0, len(points) > 2
        yield Arrow(
            key, points, colors.muted, 1.4, head, link.key in constant, is_curved, glow=GLOW
        )
    for n, (mark, letter) in enumerate(plan.marks.items()):
        x, y, width, height = rectangle(mark)
        yield Box(f"mark{n}", x, y, width, height, colors.muted, line=0, radius=height, glow=0)
        yield Text(f"mark{n}/name", x, y, letter, SIZE, colors.background)


def _curve(route: list[Point]) -> list[Point]:
    """The two ends of a straight route, or else Bézier pieces that leave and arrive level."""
    is_level = [abs(a[1] - b[1]) < 1e-6 for a, b in pairwise(route)]
    inner = zip(route[1:], is_level, is_level[1:])
    corners = [route[0], *(at for at, before, after in inner if not (before and after)), route[-1]]
    if all(is_level):
        return corners
    points = [route[0]]
    for (x, y), end in pairwise(corners):
        middle = (x + end[0]) / 2
        points += [(middle, y), (middle, end[1]), end]
    return points

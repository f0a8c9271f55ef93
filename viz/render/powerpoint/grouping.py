"""Which shapes move together when one is dragged: a box with its text, and those of one key.

A group is one layer, so a shape stays out of its group if it would there be covered by a shape
that it ought to cover.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viz.render.powerpoint.paragraphs import is_inline
from viz.scene.areas import Area, area_of, around, union
from viz.scene.shapes import GLOW, Arrow, Box, Polygon, Shape, Text, changed


@dataclass
class Part:
    shape: Shape
    text: Text | None = None  # a box's own

    @cached_property
    def area(self) -> Area:
        """Its extent as PowerPoint takes it, without the width of a line or of an arrow's head."""
        shape = self.shape
        if isinstance(shape, Arrow):
            return around(shape.points)
        return area_of(changed(shape, line=0) if isinstance(shape, Box | Polygon) else shape)


@dataclass
class Group:
    name: str
    members: Sequence["Part | Group"]

    @cached_property
    def area(self) -> Area:
        return union(member.area for member in self.members)


def parts_of(shapes: Sequence[Shape]) -> list[Part]:
    """A text in the middle of a box that shares its key goes into the box."""
    parts = [Part(shape) for shape in shapes]
    areas, solid = _areas(parts)
    boxes: dict[tuple[str, int, int], int] = {}
    taken = set()
    for index, shape in enumerate(shapes):
        if not isinstance(shape, Box | Text):
            continue
        spot = (shape.key.partition("/")[0], round(shape.x), round(shape.y))
        if isinstance(shape, Box):
            boxes[spot] = index
        elif spot in boxes and is_inline(shape) and shape.align == "center" and not shape.angle:
            between = slice(boxes[spot] + 1, index)
            if not (solid[between] & _overlap(areas[between], areas[index])).any():
                parts[boxes.pop(spot)].text = shape
                taken.add(index)
    return [part for index, part in enumerate(parts) if index not in taken]


def grouped(parts: Sequence[Part], depth: int = 0) -> list[Part | Group]:
    """Parts whose keys begin alike are a group, and so on within it."""
    areas, solid = _areas(parts)
    layers: list[tuple[str, list[Part]]] = []
    layer_of = np.zeros(len(parts), int)
    latest: dict[str, int] = {}
    for index, part in enumerate(parts):
        name = "".join(part.shape.key.split("/")[depth : depth + 1])
        layer = latest.get(name) if name else None
        if layer is not None and layer < len(layers) - 1:
            covering = (layer_of > layer) & (solid | solid[index]) & _overlap(areas, areas[index])
            layer = None if covering.any() else layer
        if layer is None:
            layer = latest[name] = len(layers)
            layers.append((name, []))
        layers[layer][1].append(part)
        layer_of[index] = layer

    def member(name: str, inside: list[Part]) -> Part | Group:
        members = inside if len(inside) == 1 else grouped(inside, depth + 1)
        return members[0] if len(members) == 1 else Group(name, members)

    return [member(*layer) for layer in layers]


def _areas(parts: Sequence[Part]) -> tuple[np.ndarray, np.ndarray]:
    """Where each part is, and whether it hides what is under it."""
    areas = np.array([part.area for part in parts]).reshape(-1, 4)
    return areas, np.array([_is_solid(part.shape) for part in parts], bool)


def _is_solid(shape: Shape) -> bool:
    if isinstance(shape, Arrow):
        return shape.line > GLOW
    if isinstance(shape, Box | Polygon):
        return shape.fill != "none" or shape.line > GLOW
    return not isinstance(shape, Text)


def _overlap(areas: np.ndarray, area: np.ndarray) -> np.ndarray:
    left, top, right, bottom = areas.T
    return (left < area[2]) & (right > area[0]) & (top < area[3]) & (bottom > area[1])

"""Each shape as one TikZ command. Coordinates are the scene's, so y runs downwards."""

import re
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

from autodiff import LATEX
from viz.scene.colors import hex_of
from viz.scene.mathtext import formula
from viz.scene.shapes import Arrow, Bitmap, Box, Point, Polygon, Shape, Text, colors_of, dashes_of
from viz.scene.text import lines_of, runs_of

FONT_SIZE = 10  # of all text, which is then scaled: few fonts come in every size
VERBS = {"box": "node", "text": "node", "line": "draw", "area": "path"}  # of each kind of command
ANCHORS = {"left": "west", "right": "east"}
MEMORY = 3_000_000  # words that pdflatex has left, once Beamer and TikZ are loaded
FACES = {"regular": "%s", "italic": r"\textit{%s}", "bold": r"\textbf{%s}"}


class Command(NamedTuple):
    """`\\verb[options] rest;`"""

    kind: str  # one of VERBS
    key: str
    options: list[str]
    rest: str

    @property
    def memory(self) -> int:
        """The words that it takes in pdflatex, as measured: a path's grow with its points."""
        return 600 if VERBS[self.kind] == "node" else 60 + 42 * self.rest.count("(")


def latex_of(line: str, math: bool) -> str:
    """A line as typed. With `math`, its formulas are left for LaTeX to set."""
    written = ""
    for run, is_formula in runs_of(line, math):
        if is_formula:
            formula(run)  # which refuses what no other format could show
            written += re.sub(r"[^ -~]+", lambda sign: f"{{{LATEX.name(sign[0])}}}", run)
        else:
            written += LATEX.prose(run)
    return written


def commands_of(shapes: Sequence[Shape], colors: Mapping[str, str]) -> list[Command]:
    """`colors` has the names of those that are defined."""
    names = _node_names(shapes)
    nodes: dict[str, str] = {}  # those so far, by where they are

    commands = []
    for index, shape in enumerate(shapes):
        if isinstance(shape, Bitmap):
            raise ValueError(
                "TikZ cannot hold the pixels in this picture's figure (an image, a hatching, a "
                "curved clip, or more than 10,000 marks). Save it as .pdf, for \\includegraphics."
            )
        look = _look(shape, colors)
        if isinstance(shape, Text):
            commands.append(_text(shape, look, nodes))
        elif isinstance(shape, Arrow):
            commands.append(_line(shape, look))
        elif isinstance(shape, Polygon):
            path = " ".join(" -- ".join([*map(_point, ring), "cycle"]) for ring in shape.rings)
            commands.append(Command("area", shape.key, look, path))
        else:
            if name := names.get(index, ""):
                nodes[_point((shape.x, shape.y))] = name
            commands.append(_box(shape, name, look))
    if sum(command.memory for command in commands) > MEMORY:
        raise ValueError(
            "this picture has more labels, cells or points than pdflatex has memory for. "
            "Save it as .pdf, for \\includegraphics."
        )
    return commands


def _node_names(shapes: Sequence[Shape]) -> dict[int, str]:
    """The last box of each key is named after it: "arc3/gradient" is (arc3-gradient)."""
    last = {s.key: index for index, s in enumerate(shapes) if isinstance(s, Box) and s.key}
    places: dict[str, int] = {}
    for key, index in last.items():
        name = "-".join(re.findall("[A-Za-z0-9]+", key)) or "box"
        places[f"({name}-{index})" if f"({name})" in places else f"({name})"] = index
    return {index: name for name, index in places.items()}


def _look(shape: Box | Arrow | Polygon | Text, colors: Mapping[str, str]) -> list[str]:
    """The options for its colours and its line."""

    def color(given: str) -> str:
        red, green, blue = bytes.fromhex(hex_of(given)[1:])
        return colors.get(hex_of(given), f"{{rgb,255:red,{red};green,{green};blue,{blue}}}")

    look = [] if shape.opacity == 1 else [f"opacity={shape.opacity:.3g}"]
    if isinstance(shape, Text):
        return [f"text={color(shape.color)}", *look]
    fill, stroke = colors_of(shape)
    if fill != "none":
        look.append(f"fill={color(fill)}")
    if stroke != "none":
        look += [f"draw={color(stroke)}", f"line width={_n(shape.line)}pt"]
    if dashes := dashes_of(shape):
        lengths = (f"{on} {_n(n * shape.line)}pt" for on, n in zip(cycle(["on", "off"]), dashes))
        look.append(f"dash pattern={' '.join(lengths)}")
    return look


def _box(box: Box, name: str, look: list[str]) -> Command:
    if box.is_circle:
        look += ["circle", f"minimum size={_n(box.width)}pt"]
    else:
        look.append(f"rounded corners={_n(box.corner)}pt")
        look += [f"minimum width={_n(box.width)}pt", f"minimum height={_n(box.height)}pt"]
    return Command("box", box.key, look, f"{name} at {_point((box.x, box.y))} {{}}".lstrip())


def _line(arrow: Arrow, look: list[str]) -> Command:
    first, *others = map(_point, arrow.points)
    if arrow.curved:
        pieces = zip(others[::3], others[1::3], others[2::3])
        path = first + "".join(f" .. controls {a} and {b} .. {end}" for a, b, end in pieces)
    else:
        path = " -- ".join([first, *others])
    return Command("line", arrow.key, [*look, "->"] if arrow.head else look, path)


def _text(text: Text, look: list[str], nodes: Mapping[str, str]) -> Command:
    look.append(f"scale={text.size / FONT_SIZE:.3g}")
    if text.align in ANCHORS:
        look.append(f"anchor={ANCHORS[text.align]}")
    lines = [FACES[text.face] % latex_of(line, text.math) for line in lines_of(text.text)]
    if len(lines) > 1:
        look += ["lines", f"align={text.align}"]
        lines = [rf"\strut{{}}{line}" for line in lines]
    if text.angle:
        look.append(f"rotate={text.angle:g}")
    place, words = _point((text.x, text.y)), r"\\".join(lines)
    return Command("text", text.key, look, f"at {nodes.get(place, place)} {{{words}}}")


def _point(point: Point) -> str:
    return f"({_n(point[0])},{_n(point[1])})"


def _n(number: float) -> str:
    return f"{round(number, 1) + 0.0:g}"

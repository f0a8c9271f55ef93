"""Blocks of text and pictures, flowed onto A4 pages in black and white. Lengths are in points."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field

from PIL import Image

import viz
from viz.drawing import Arrow, Box, Scene, Shape, Style, Text, diagram, room, text_size, wrap

A4 = (210 / 25.4, 297 / 25.4)  # inches
WIDTH, HEIGHT = 495, 730  # what is written on
FOOTER = 24
BODY, SMALL = 11, 9
INK = "#000000"
PRINT_DPI = 300
# Coloured text turns black and a tint turns white, which survives a photocopier.
BLACKER = [min(max(round((grey - 90) * 1.7), 0), 255) for grey in range(256)]


@dataclass
class Block:
    """What must stay on one page. Each method writes below what is there already."""

    height: float = 0
    shapes: list[Shape] = field(default_factory=list)
    pictures: list[tuple[float, Image.Image]] = field(default_factory=list)  # with their tops

    def skip(self, height: float) -> None:
        self.height += height

    def write(self, text: str, size: float = BODY, indent: float = 0, margin: str = "") -> None:
        """A paragraph. `margin` stands to the left of its first line."""
        for line in wrap(text, size, WIDTH - indent).split("\n"):
            middle = self.height + 0.75 * size
            self.shapes.append(Text("margin", 0, middle, margin, size, INK, "left"))
            self.shapes.append(Text("line", indent, middle, line, size, INK, "left"))
            self.skip(1.5 * size)
            margin = ""

    def rule(self, thickness: float) -> None:
        ends = [(0, self.height), (WIDTH, self.height)]
        self.shapes.append(Arrow("rule", ends, INK, thickness, head=0))

    def boxes(self, contents: dict[str, str], width: float, height: float) -> None:
        """A row of labelled boxes, flush right."""
        right, middle = float(WIDTH), self.height + height / 2
        for label, content in reversed(contents.items()):
            centre, left = right - width / 2, right - width - 4
            self.shapes.append(Box("box", centre, middle, width, height, "none", INK, 0.7, 2))
            self.shapes.append(Text("content", centre, middle, content, BODY, INK))
            self.shapes.append(Text("label", left, middle, label, BODY, INK, "right"))
            right = left - text_size(label, BODY)[0] - 12
        self.skip(height)

    def picture(self, picture: viz.Picture) -> None:
        """One that is as wide as the text."""
        image = Image.open(io.BytesIO(picture.render("png", dpi=PRINT_DPI))).convert("L")
        image = image.point(BLACKER)
        self.pictures.append((self.height, image))
        self.skip(WIDTH * image.height / image.width)

    def add(self, other: "Block") -> None:
        self.shapes += [shape.placed(1, 0, self.height) for shape in other.shapes]
        self.pictures += [(self.height + top, image) for top, image in other.pictures]
        self.skip(other.height)


def pages(blocks: Sequence[Block], footer: str) -> viz.Deck:
    filled = [Block()]
    for block in blocks:
        if filled[-1].height + block.height > HEIGHT:
            filled.append(Block())
        filled[-1].add(block)
    count = len(filled)
    return viz.Deck(_printed(page, footer, f"{n} / {count}") for n, page in enumerate(filled, 1))


def _printed(page: Block, footer: str, number: str) -> viz.Picture:
    bottom = HEIGHT + FOOTER
    shapes = [
        *page.shapes,
        Text("footer", 0, bottom, footer, SMALL, INK, "left"),
        Text("number", WIDTH, bottom, number, SMALL, INK, "right"),
    ]
    style = Style(size=A4)
    width, height = style.points
    left, top = (width - WIDTH) / 2, (height - bottom) / 2
    # `diagram` keeps a margin of its own, and would scale a scene of any other size.
    inner_width, inner_height = room(style)
    inset = (width - inner_width) / 2
    placed = [shape.placed(1, left - inset, top - inset) for shape in shapes]
    picture = diagram(Scene(inner_width, inner_height, placed), style)

    for below, image in page.pictures:
        tall = WIDTH * image.height / image.width
        place = (left / width, 1 - (top + below + tall) / height, WIDTH / width, tall / height)
        axes = picture.figure.add_axes(place)
        axes.imshow(image, cmap="gray", vmin=0, vmax=255, interpolation="none", aspect="auto")
        axes.set_axis_off()
    return picture

"""A scene as SVG. Its text is real text, in a font that is embedded with the glyphs in use."""

from base64 import b64encode
from collections.abc import Iterable
from functools import lru_cache
from html import escape

from viz.render.sheets import Sheet
from viz.render.webfonts import font_css
from viz.scene.shapes import (
    Bitmap,
    Box,
    Point,
    Polygon,
    Shape,
    Text,
    colors_of,
    dashes_of,
    glow_width,
)
from viz.scene.typesetting import typeset

ANCHORS = {"left": "start", "center": "middle", "right": "end"}
FACES = {"regular": "", "italic": ' font-style="italic"', "bold": ' font-weight="bold"'}


def svg_of(sheet: Sheet) -> str:
    """A whole file."""
    scene, paper, alt = sheet.scene, sheet.paper, sheet.alt
    pieces = (piece for s in scene.shapes if isinstance(s, Text) for piece in typeset(s))
    faces, family = font_css("".join(piece.text for piece in pieces if isinstance(piece, Text)))
    width, height = f"{scene.width:.6g}", f"{scene.height:.6g}"
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt"'
        f' viewBox="0 0 {width} {height}" font-family="{family}" stroke-linejoin="round"'
        f' text-rendering="geometricPrecision" xml:space="preserve"'
        f' role="img" aria-label="{escape(alt)}">',
        f"<style>{faces}text{{white-space:pre}}</style>",  # Chromium ignores the root's xml:space
    ]
    if paper != "none":
        lines.append(f'<rect width="{width}" height="{height}" fill="{paper}"/>')
    lines += [svg_of_shape(shape) for shape in scene.shapes]
    return "\n".join([*lines, "</svg>\n"])


def svg_of_shape(shape: Shape, glow: bool = False) -> str:
    """SVG elements. With `glow`, the first is of class "glow", for a style sheet to light."""
    faded = "" if shape.opacity == 1 else f' opacity="{shape.opacity:.3g}"'
    if isinstance(shape, Text):
        pieces = typeset(shape)
        if pieces == [shape]:
            return _text(shape, faded)
        return f"<g>{''.join(svg_of_shape(piece) for piece in pieces)}</g>"
    if isinstance(shape, Bitmap):
        source = "data:image/png;base64," + b64encode(shape.png).decode()
        link = f'xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="{source}"'
        return f"<image {_rectangle(shape)}{faded} {link}/>"
    (fill, stroke), head = colors_of(shape), ""
    if isinstance(shape, Box):
        outline = f'rect {_rectangle(shape)} rx="{shape.corner:.1f}"'
    elif isinstance(shape, Polygon):
        outline = f'path d="{"".join(f"M{_points(ring)}Z" for ring in shape.rings)}"'
    else:
        shaft, corners = shape.outline()
        onward = "C" if shape.curved else "L"
        outline = f'path d="M{_points(shaft[:1])}{onward}{_points(shaft[1:])}"'
        if corners:
            head = f'<polygon points="{_points(corners)}" fill="{escape(shape.color)}"{faded}/>'
    look = f'fill="{escape(fill)}"{faded}'
    if stroke != "none":
        look += f' stroke="{escape(stroke)}" stroke-width="{shape.line:.3g}"'
    if dashes := dashes_of(shape):
        look += f' stroke-dasharray="{" ".join(f"{n * shape.line:.3g}" for n in dashes)}"'
    body = f"<{outline} {look}/>{head}"
    if not glow or not (width := glow_width(shape)):
        return body
    # The glow is always there, unseen, which also makes a thin line easy to click.
    return f'<{outline} class="glow" stroke-width="{width:.3g}"/>{body}'


@lru_cache(maxsize=4096)  # most texts are the same from frame to frame
def _text(text: Text, faded: str) -> str:
    look = f'font-size="{text.size:.4g}" fill="{escape(text.color)}"'
    look += f' text-anchor="{ANCHORS[text.align]}"{FACES[text.face]}{faded}'
    if text.angle:
        look += f' transform="rotate({-text.angle:g} {text.x:.1f} {text.y:.1f})"'
    return "".join(
        f'<text x="{text.x:.1f}" y="{y:.1f}" {look}>{escape(line)}</text>'
        for line, y in text.baselines()
    )


def _rectangle(shape: Box | Bitmap) -> str:
    corner = f'x="{shape.x - shape.width / 2:.2f}" y="{shape.y - shape.height / 2:.2f}"'
    return f'{corner} width="{shape.width:.2f}" height="{shape.height:.2f}"'


def _points(points: Iterable[Point]) -> str:
    return " ".join([f"{x:.1f},{y:.1f}" for x, y in points])

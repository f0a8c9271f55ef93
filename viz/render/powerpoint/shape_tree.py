"""A slide's shapes, in PowerPoint's XML."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from html import escape
from itertools import count

from viz.render.powerpoint.grouping import Group, Part, grouped, parts_of
from viz.render.powerpoint.paragraphs import EMU, body_of, fill_of, is_inline
from viz.render.sheets import Sheet
from viz.scene.areas import Area, area_of
from viz.scene.shapes import Arrow, Bitmap, Box, Point, Polygon, Text, colors_of, dashes_of
from viz.scene.text import lines_of
from viz.scene.typesetting import typeset

HEADS = {"sm": 2, "med": 3, "lg": 5}  # their lengths in line widths, of 2 points at least
RECTANGLE = '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>'


class Shapes:
    """`embed` stores a PNG with the slide, and gives its id there."""

    def __init__(self, embed: Callable[[bytes], str]) -> None:
        self._embed, self._ids = embed, count(2)

    def of(self, sheet: Sheet) -> str:
        """The title, as the slide's own, and one group of all else, which has the alt text."""
        title = sheet.title if sheet.title and is_inline(sheet.title) else None
        shapes = [shape for shape in sheet.scene.shapes if shape is not title]
        xml = self._group(Group("Picture", grouped(parts_of(shapes))), sheet.alt) if shapes else ""
        if title:
            area = _widened(title, sheet.scene.width)
            xml += self._text(title, area, '<p:ph type="title"/>')
        root = '<p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr>'
        return f"<p:spTree>{root}<p:grpSpPr/>{xml}</p:spTree>"

    def _member(self, member: Part | Group) -> str:
        if isinstance(member, Group):
            return self._group(member, ", ".join(_words(member)))
        shape = member.shape
        if isinstance(shape, Bitmap):
            return self._bitmap(shape)
        if not isinstance(shape, Text):
            return self._drawn(shape, member.area, member.text)
        if is_inline(shape):
            return self._text(shape, _unturned(shape) if shape.angle else member.area)
        return self._group(Group(shape.key, list(map(Part, typeset(shape)))), shape.text)

    def _group(self, group: Group, alt: str) -> str:
        place = _place(group.area)
        own = place.replace("a:off", "a:chOff").replace("a:ext", "a:chExt")
        return (
            f"<p:grpSp><p:nvGrpSpPr>{self._name(group.name, alt)}<p:cNvGrpSpPr/><p:nvPr/>"
            f"</p:nvGrpSpPr><p:grpSpPr><a:xfrm>{place}{own}</a:xfrm></p:grpSpPr>"
            f"{''.join(map(self._member, group.members))}</p:grpSp>"
        )

    def _drawn(self, shape: Box | Arrow | Polygon, area: Area, text: Text | None) -> str:
        fill, stroke = colors_of(shape)
        line = fill_of(stroke, shape.opacity) + _dashes(shape) + "<a:round/>"
        if isinstance(shape, Arrow) and shape.head:
            length = min(HEADS, key=lambda n: abs(HEADS[n] * max(shape.line, 2) - shape.head))
            line += f'<a:tailEnd type="triangle" w="{length}" len="{length}"/>'
        look = (
            f"<p:spPr><a:xfrm>{_place(area)}</a:xfrm>{_geometry(shape, area)}"
            f'{fill_of(fill, shape.opacity)}<a:ln w="{round(EMU * shape.line)}">{line}</a:ln>'
            "</p:spPr>"
        )
        name = f"<p:nvSpPr>{self._name(shape.key)}<p:cNvSpPr/><p:nvPr/></p:nvSpPr>"
        return f"<p:sp>{name}{look}{body_of(text) if text else ''}</p:sp>"

    def _text(self, text: Text, area: Area, role: str = "") -> str:
        kind = "<p:cNvSpPr/>" if role else '<p:cNvSpPr txBox="1"/>'
        turn = f' rot="{round(-text.angle * 60_000) % 21_600_000}"' if text.angle else ""
        return (
            f"<p:sp><p:nvSpPr>{self._name(text.key)}{kind}<p:nvPr>{role}</p:nvPr></p:nvSpPr>"
            f"<p:spPr><a:xfrm{turn}>{_place(area)}</a:xfrm>{RECTANGLE}</p:spPr>"
            f"{body_of(text)}</p:sp>"
        )

    def _bitmap(self, bitmap: Bitmap) -> str:
        return (
            f"<p:pic><p:nvPicPr>{self._name(bitmap.key)}<p:cNvPicPr/><p:nvPr/></p:nvPicPr>"
            f'<p:blipFill><a:blip r:embed="{self._embed(bitmap.png)}"/>'
            "<a:stretch><a:fillRect/></a:stretch></p:blipFill>"
            f"<p:spPr><a:xfrm>{_place(area_of(bitmap))}</a:xfrm>{RECTANGLE}</p:spPr></p:pic>"
        )

    def _name(self, name: str, alt: str = "") -> str:
        number = next(self._ids)
        name, alt = (escape(" ".join(lines_of(text))) for text in (name or f"Shape {number}", alt))
        return f'<p:cNvPr id="{number}" name="{name}" descr="{alt}"/>'


def _words(member: Part | Group) -> Iterator[str]:
    if isinstance(member, Group):
        for inside in member.members:
            yield from _words(inside)
    elif isinstance(text := member.text or member.shape, Text):
        yield text.text


def _unturned(text: Text) -> Area:
    """A text's box, which PowerPoint turns around its middle."""
    box, turned = area_of(replace(text, angle=0)), area_of(text)
    left = (turned.left + turned.right - box.width) / 2
    top = (turned.top + turned.bottom - box.height) / 2
    return Area(left, top, left + box.width, top + box.height)


def _widened(title: Text, width: float) -> Area:
    """A title wraps in its box, so that reaches as far as the slide allows."""
    before, after = title.x, width - title.x
    if title.align == "center":
        before = after = min(before, after)
    left = title.x - before * (title.align != "left")
    return area_of(title)._replace(left=left, right=title.x + after * (title.align != "right"))


def _place(area: Area) -> str:
    left, top, width, height = (round(EMU * n) for n in (*area[:2], area.width, area.height))
    return f'<a:off x="{left}" y="{top}"/><a:ext cx="{width}" cy="{height}"/>'


def _geometry(shape: Box | Arrow | Polygon, area: Area) -> str:
    if isinstance(shape, Box):
        if shape.corner <= 0:
            return RECTANGLE
        if shape.is_circle:
            return RECTANGLE.replace("rect", "ellipse")
        corner = round(100_000 * shape.corner / min(shape.width, shape.height))
        guide = f'<a:avLst><a:gd name="adj" fmla="val {corner}"/></a:avLst>'
        return f'<a:prstGeom prst="roundRect">{guide}</a:prstGeom>'

    def steps(verb: str, points: Sequence[Point], each: int = 1) -> str:
        offsets = ((round(EMU * (x - area.left)), round(EMU * (y - area.top))) for x, y in points)
        marks = [f'<a:pt x="{x}" y="{y}"/>' for x, y in offsets]
        pieces = ("".join(marks[i : i + each]) for i in range(0, len(marks), each))
        return "".join(f"<a:{verb}>{piece}</a:{verb}>" for piece in pieces)

    if isinstance(shape, Polygon):
        rings = (steps("moveTo", ring[:1]) + steps("lnTo", ring[1:]) for ring in shape.rings)
        path = "".join(f"{ring}<a:close/>" for ring in rings)
    else:
        verb, each = ("cubicBezTo", 3) if shape.curved else ("lnTo", 1)
        path = steps("moveTo", shape.points[:1]) + steps(verb, shape.points[1:], each)
    size = f'w="{max(round(EMU * area.width), 1)}" h="{max(round(EMU * area.height), 1)}"'
    return f"<a:custGeom><a:pathLst><a:path {size}>{path}</a:path></a:pathLst></a:custGeom>"


def _dashes(shape: Box | Arrow | Polygon) -> str:
    lengths = [round(100_000 * length) for length in dashes_of(shape)]
    dashes = "".join(f'<a:ds d="{d}" sp="{gap}"/>' for d, gap in zip(lengths[::2], lengths[1::2]))
    return dashes and f"<a:custDash>{dashes}</a:custDash>"

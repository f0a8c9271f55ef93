"""Sheets as the pages of a PDF, with real text in one embedded font.

matplotlib writes PDFs too, but it lays out every letter anew, which is ten times as slow.
"""

import hashlib
import math
import zlib
from collections.abc import Callable, Sequence
from functools import cache
from unicodedata import bidirectional

from viz.render.sheets import Sheet, on_paper
from viz.render.strokes import Stroke, pieces_of
from viz.render.webfonts import ASCENT, DESCENT, EM, Letter, font_of
from viz.scene.colors import hex_of
from viz.scene.fonts import advance, glyph_of
from viz.scene.shapes import Bitmap, Text
from viz.scene.text import lines_of

IN_A_ROW = {"L", "EN", "ES", "ET", "CS", "WS", "ON"}  # Unicode's classes of such letters
PAINTS = {(True, True): "B", (True, False): "f", (False, True): "S", (False, False): "n"}


def can_write(sheet: Sheet) -> bool:
    """Not pixels, nor text that needs shaping, as Hebrew or a combining accent does."""
    shapes = sheet.scene.shapes
    text = "".join(line for s in shapes if isinstance(s, Text) for line in lines_of(s.text))
    is_plain = all(glyph_of(c) and bidirectional(c) in IN_A_ROW for c in set(text))
    return is_plain and not any(isinstance(shape, Bitmap) for shape in shapes)


def pdf_of(sheets: Sequence[Sheet]) -> bytes:
    """A PDF is numbered objects, which refer to each other as `3 0 R`, and then their offsets."""
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"", b""]  # the pages and their resources follow

    def add(entries: str, stream: bytes = b"") -> str:
        if stream:
            packed = zlib.compress(stream)
            entries += f"/Filter/FlateDecode/Length {len(packed)}"
            stream = b"\nstream\n%b\nendstream" % packed
        objects.append(f"<<{entries}>>".encode() + stream)
        return f"{len(objects)} 0 R"

    pen, pages = _Pen(), []
    for sheet in sheets:
        size = f"/MediaBox[0 0 {sheet.scene.width:.3f} {sheet.scene.height:.3f}]"
        contents = add("", pen.page(sheet))
        pages.append(add(f"/Type/Page/Parent 2 0 R/Resources 3 0 R{size}/Contents {contents}"))
    fades = "".join(f"/A{n}<</CA {n / 100}/ca {n / 100}>>" for n in sorted(pen.percents))
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{' '.join(pages)}]>>".encode()
    objects[2] = f"<</Font<</F {_font(pen.glyphs, add)}>>/ExtGState<<{fades}>>>>".encode()

    file, offsets = bytearray(b"%PDF-1.4\n%\xff\xff\xff\xff\n"), "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        offsets += f"{len(file):010} 00000 n \n"
        file += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    count = len(objects) + 1
    end = f"trailer\n<</Size {count}/Root 1 0 R>>\nstartxref\n{len(file)}\n%%EOF\n"
    return bytes(file) + f"xref\n0 {count}\n{offsets}{end}".encode()


class _Pen:
    """Writes the operators of pages, and notes the glyphs and opacities that they use."""

    def __init__(self) -> None:
        self.glyphs: dict[Letter, str] = {}  # each with its number, in hexadecimal
        self.percents: set[int] = set()

    def page(self, sheet: Sheet) -> bytes:
        lines = [f"1 0 0 -1 0 {sheet.scene.height:.3f} cm 1 j"]  # y downwards, and round joins
        for shape in pieces_of(on_paper(sheet.scene, sheet.paper)):
            assert not isinstance(shape, Bitmap)
            self.percents.add(percent := round(100 * shape.opacity))
            fade = f"/A{percent} gs " if percent < 100 else ""
            drawn = self._text(shape) if isinstance(shape, Text) else _drawn(shape)
            lines.append(f"q {fade}{drawn} Q")
        return "\n".join(lines).encode()

    def _text(self, text: Text) -> str:
        cos, sin = math.cos(math.radians(text.angle)), math.sin(math.radians(text.angle))
        turn = f"{cos:.4f} {-sin:.4f} {-sin:.4f} {-cos:.4f}"
        written = f"{_rgb(text.color)} rg BT /F {text.size:.3f} Tf"
        for line, x, y in text.starts():
            numbers = "".join(self._number((c, text.face)) for c in line)
            written += f" {turn} {x:.2f} {y:.2f} Tm <{numbers}> Tj"
        return written + " ET"

    def _number(self, letter: Letter) -> str:
        if letter not in self.glyphs:
            self.glyphs[letter] = f"{len(self.glyphs) + 1:04X}"
        return self.glyphs[letter]


def _drawn(stroke: Stroke) -> str:
    is_filled, is_outlined = stroke.fill != "none", stroke.color != "none"
    words = [f"{_rgb(stroke.fill)} rg"] if is_filled else []
    if is_outlined:
        dashes = " ".join(f"{length * stroke.line:.2f}" for length in stroke.dashes)
        words.append(f"{_rgb(stroke.color)} RG {stroke.line:.3f} w [{dashes}] 0 d")
    for path in stroke.paths:
        start, *rest = (f"{x:.2f} {y:.2f}" for x, y in path)
        words.append(f"{start} m")
        if stroke.curved:
            words += [f"{a} {b} {end} c" for a, b, end in zip(rest[::3], rest[1::3], rest[2::3])]
        else:
            words += [f"{point} l" for point in rest]
        words += ["h"] if stroke.closed else []
    return " ".join([*words, PAINTS[is_filled, is_outlined]])


@cache
def _rgb(color: str) -> str:
    return " ".join(f"{byte / 255:.4f}" for byte in bytes.fromhex(hex_of(color)[1:]))


def _font(glyphs: dict[Letter, str], add: Callable[..., str]) -> str:
    """Add the font's file, its widths, and the table by which a reader searches and copies text."""
    font = font_of(glyphs, "arcgrad")
    # Six capitals of its own, so that it clashes with no other when two PDFs are joined.
    name = "".join(chr(65 + n % 26) for n in hashlib.sha256(font).digest()[:6]) + "+arcgrad"
    above, below = 1000 * ASCENT // EM, -1000 * DESCENT // EM
    descriptor = add(
        f"/Type/FontDescriptor/FontName/{name}/Flags 4/ItalicAngle 0/StemV 80/CapHeight 729"
        f"/Ascent {above}/Descent {below}/FontBBox[-1000 {below} 2000 {above}]"
        f"/FontFile2 {add(f'/Length1 {len(font)}', font)}"
    )
    widths = " ".join(f"{1000 * advance(*letter):.1f}" for letter in glyphs)
    inner = add(
        f"/Type/Font/Subtype/CIDFontType2/BaseFont/{name}/FontDescriptor {descriptor}"
        f"/W[1[{widths}]]/CIDToGIDMap/Identity"
        "/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>"
    )
    characters = "".join(
        f"1 beginbfchar\n<{number}> <{character.encode('utf-16-be').hex()}>\nendbfchar\n"
        for (character, _), number in glyphs.items()
    )
    table = (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /arcgrad def\n"
        f"/CMapType 2 def 1 begincodespacerange <0000> <FFFF> endcodespacerange\n{characters}"
        "endcmap CMapName currentdict /CMap defineresource pop end end"
    )
    return add(
        f"/Type/Font/Subtype/Type0/BaseFont/{name}/Encoding/Identity-H/DescendantFonts[{inner}]"
        f"/ToUnicode {add('', table.encode())}"
    )

"""The pictures' fonts, cut down to the characters that an SVG file, a page or a PDF uses."""

import hashlib
import io
from base64 import b64encode
from collections.abc import Iterable
from functools import cache, lru_cache

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib.tables._g_l_y_f import Glyph

from viz.scene.fonts import Face, advance, glyph_of

EM, ASCENT, DESCENT = 2048, 1901, 483  # as in DejaVu Sans
NUMERALS = "0123456789.−+e= "  # always there, so that other numbers need no other font
FALLBACKS = "'DejaVu Sans', Verdana, sans-serif"  # for editors, which read no embedded font

Letter = tuple[str, Face]


def font_css(text: str) -> tuple[str, str]:
    """The @font-face rule that embeds the characters of `text`, and its `font-family` value."""
    characters = set(text + NUMERALS) - {"\n"}  # or the large CJK font is read, to look for it
    name, source = _embedded("".join(sorted(characters)))
    return f"@font-face {{ font-family: {name}; src: url({source}); }}", f"{name}, {FALLBACKS}"


@lru_cache(maxsize=64)
def _embedded(characters: str) -> tuple[str, str]:
    """The name and the data URL of a font with just these characters."""
    # Named after its characters, so that two fonts on one page do not clash.
    name = "arcgrad-" + hashlib.sha256(ascii(characters).encode()).hexdigest()[:10]
    woff = font_of([(c, "regular") for c in characters if glyph_of(c)], name, "woff")
    return name, "data:font/woff;base64," + b64encode(woff).decode()


def font_of(letters: Iterable[Letter], name: str, flavor: str | None = None) -> bytes:
    """A TrueType file whose glyphs, from number 1 on, are these letters."""
    named = {f"g{number}": letter for number, letter in enumerate(letters, 1)}
    glyphs = {".notdef": Glyph()} | {key: _outline(*letter) for key, letter in named.items()}
    metrics = {key: (round(EM * advance(*named[key])), glyphs[key].xMin) for key in named}

    font = FontBuilder(EM)
    font.updateHead(created=0x7C259DC0, modified=0x7C259DC0)  # 1970, for the same bytes each time
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord(character): key for key, (character, _) in named.items()})
    font.setupGlyf(glyphs, calcGlyphBounds=False)
    font.setupHorizontalMetrics({".notdef": (EM, 0)} | metrics)
    font.setupHorizontalHeader(ascent=ASCENT, descent=-DESCENT)
    font.setupNameTable({"familyName": name, "styleName": "Regular"}, mac=False)
    font.setupOS2(usWinAscent=ASCENT, usWinDescent=DESCENT, fsType=0)
    font.setupPost(keepGlyphNames=False)
    font.font.flavor = flavor
    font.save(file := io.BytesIO())
    return file.getvalue()


@cache
def _outline(character: str, face: Face) -> Glyph:
    """A character as a TrueType glyph, whichever kind of font it comes from."""
    found = glyph_of(character, face)
    assert found
    font, name = found
    strokes = DecomposingRecordingPen(glyphs := font.getGlyphSet())
    glyphs[name].draw(strokes)
    pen, scale = TTGlyphPen(None), EM / font["head"].unitsPerEm
    strokes.replay(TransformPen(Cu2QuPen(pen, max_err=1), (scale, 0, 0, scale, 0, 0)))
    glyph = pen.glyph()
    glyph.recalcBounds(None)
    return glyph

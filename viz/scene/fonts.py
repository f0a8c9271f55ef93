"""The bundled fonts, read from their own tables."""

import io
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from fontTools.ttLib import TTFont

Face = Literal["regular", "italic", "bold"]
FACES: dict[Face, str] = {"regular": "", "italic": "-Oblique", "bold": "-Bold"}  # in file names

MISSING = 1.2  # the width, in ems, of the box that stands for a character that no font has


def _folder(package: str) -> Path:
    """Where a package is, without importing it."""
    spec = find_spec(package)
    assert spec and spec.submodule_search_locations, f"{package} is not installed"
    return Path(next(iter(spec.submodule_search_locations)))


@cache
def font_files(face: Face = "regular") -> list[Path]:
    """In order of preference."""
    return [
        _folder("matplotlib") / f"mpl-data/fonts/ttf/DejaVuSans{FACES[face]}.ttf",
        _folder("noto_cjk_sans_jp_regular") / "NotoSansCJKjp-Regular.otf",
    ]


@cache
def _font(path: Path) -> TTFont:
    return TTFont(io.BytesIO(path.read_bytes()), lazy=True)


@cache
def glyph_of(character: str, face: Face = "regular") -> tuple[TTFont, str] | None:
    """The first font that has a character, and its name there."""
    for font in map(_font, font_files(face)):
        if name := font.getBestCmap().get(ord(character)):
            return font, name
    return None


@cache
def advance(character: str, face: Face = "regular") -> float:
    """The width of a character, in ems."""
    if (glyph := glyph_of(character, face)) is None:
        return MISSING
    font, name = glyph
    return font["hmtx"][name][0] / font["head"].unitsPerEm

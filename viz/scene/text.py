"""How much room text takes, and how it is broken into lines. Lengths are in points.

With `math`, what stands between two $ is a formula, which no line break divides.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby

from viz.scene.fonts import advance
from viz.scene.mathtext import MathText, formula

LINE_HEIGHT = 1.25  # times the font size
BELOW = 0.285  # of that, what is below the baseline
AROUND_FORMULA = 0.05
LIVE_NUMBER = "−0.8888"  # the room for a number that may change; a longer one is written smaller

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_UNBREAKABLE = re.compile(r"\\\$|\$(?:\\.|[^$\\])+\$(?![0-9])|.")  # "$5 or $6" is no formula


@lru_cache(maxsize=10_000)
def lines_of(text: str) -> tuple[str, ...]:
    """The lines as they are drawn: Hangul typed in pieces is composed, and controls are spaces."""
    lines = unicodedata.normalize("NFC", text).splitlines() or [""]
    return tuple(_CONTROLS.sub(" ", line) for line in lines)


def runs_of(line: str, math: bool) -> Iterator[tuple[str, bool]]:
    """The stretches of a line, each with whether it is a formula, which keeps its two $."""
    for is_formula, run in groupby(_letters(line, math), lambda letter: len(letter) > 2):
        if is_formula:
            yield from ((source, True) for source in run)
        else:
            yield "".join(letter[-1] for letter in run), False


def formulas_in(line: str, math: bool) -> list[MathText]:
    return [formula(each) for each in _letters(line, math) if len(each) > 2] if math else []


def reach_of(line: str, math: bool) -> tuple[float, float]:
    """How far a line reaches above and below its baseline, in ems."""
    above, below = LINE_HEIGHT - BELOW, BELOW
    for each in formulas_in(line, math):
        above = max(above, each.above + AROUND_FORMULA)
        below = max(below, each.below + AROUND_FORMULA)
    return above, below


@lru_cache(maxsize=10_000)
def text_width(text: str, size: float, math: bool = False) -> float:
    """The width of the longest line."""
    return size * max(sum(map(_width, _letters(line, math))) for line in lines_of(text))


@lru_cache(maxsize=10_000)
def text_size(text: str, size: float, math: bool = False) -> tuple[float, float]:
    """The width and height of a text of one or more lines."""
    height = sum(sum(reach_of(line, math)) for line in lines_of(text))
    return text_width(text, size, math), size * height


@lru_cache(maxsize=10_000)
def wrap(text: str, size: float, width: float, math: bool = False) -> str:
    """Break lines at spaces to fit a width, and a word that is too long after a _ if it has one."""
    wrapped = []
    for line in lines_of(text):
        letters = _letters(line, math)
        while (end := _fitting(letters, size, width)) < len(letters):
            depths = list(accumulate((c == "[") - (c == "]") for c in letters[: end + 1]))
            spaces = (at for at in range(end, 0, -1) if letters[at] == " ")
            joint = next((at for at in range(end, 1, -1) if letters[at - 1] == "_"), end)
            end = min(spaces, key=depths.__getitem__, default=joint)  # a vector stays in one piece
            wrapped.append("".join(letters[:end]).rstrip())
            letters = _letters("".join(letters[end:]).lstrip(), math)
        wrapped.append("".join(letters))
    return "\n".join(wrapped).rstrip("\n")


def shorten(text: str, size: float, width: float, lines: int = 1, math: bool = False) -> str:
    """Wrap to a width and a number of lines, ending with … if something had to be left out."""
    wrapped = wrap(text, size, width, math).split("\n")
    if len(wrapped) <= lines:
        return "\n".join(wrapped)
    pair = wrapped[lines - 1 : lines + 1]
    is_one_word = "".join(pair) in "\n".join(lines_of(text))
    last = _letters(("" if is_one_word else " ").join(pair), math)
    end = _fitting(last, size, width - text_width("…", size))
    return "\n".join([*wrapped[: lines - 1], "".join(last[:end]).rstrip() + "…"])


def _letters(line: str, math: bool) -> Sequence[str]:
    """The characters of a line. With `math`, a formula counts as one, and so does \\$."""
    return _UNBREAKABLE.findall(line) if math and "$" in line else line


@lru_cache(maxsize=10_000)
def _width(letter: str) -> float:
    return formula(letter).width if len(letter) > 2 else advance(letter[-1])


def _fitting(letters: Sequence[str], size: float, width: float) -> int:
    """How many letters from the start fit the width; at least one."""
    used = 0.0
    for count, letter in enumerate(letters):
        used += size * _width(letter)
        if used > width + 1e-6:
            return max(count, 1)
    return len(letters)

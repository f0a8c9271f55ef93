"""A table of data, as it is pasted from a spreadsheet. What has two readings is never guessed."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from viz.playground.refusals import Refusal
from viz.playground.typed import PLAIN, as_typed, tidied

MOST_ROWS, MOST_COLUMNS, MOST_CLASSES = 1000, 20, 10
LONGEST = 600_000  # characters
TOTALS = {"total", "totals", "grand total", "sum", "mean", "average", "합계", "평균", "계"}
MISSING = {"", "-", "?", "na", "n/a", "nan", "null", "none"}
GROUPED = r"[-+]?[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d*)?"
SWAPPED = str.maketrans(",.", ".,")


class Data(NamedTuple):
    names: list[str]  # of the columns, or none
    rows: np.ndarray
    classes: list[str]  # if the last column has words, which are then counted from 0

    @property
    def class_count(self) -> int:
        """0 if the targets are amounts."""
        return len(self.classes) or 2 * (set(self.rows[:, -1]) == {0, 1})


class Line(NamedTuple):
    number: int
    cells: list[str]


def text_of(
    names: Sequence[str], rows: Iterable[Sequence[float]], classes: Sequence[str] = ()
) -> str:
    def cells(row: Sequence[float]) -> list[str]:
        return [*map(as_typed, row[:-1]), classes[int(row[-1])] if classes else as_typed(row[-1])]

    text = io.StringIO()
    header = [names] if names else []
    csv.writer(text, lineterminator="\n").writerows([*header, *map(cells, rows)])
    return text.getvalue()


@lru_cache(maxsize=4)
def data_in(text: str) -> Data:
    """A first column of names is left out, and so is one without a heading, as pandas writes."""
    if len(text) > LONGEST:
        raise Refusal("table", rows=MOST_ROWS, columns=MOST_COLUMNS)
    lines, delimiter = _lines(text)
    has_header = len(lines) > 1 and _is_header(lines[0].cells, lines[1].cells)
    names, lines = (lines[0].cells, lines[1:]) if has_header else ([], lines)
    firsts = [line.cells[0] for line in lines]
    if firsts[-1].casefold().rstrip(":") in TOTALS:
        raise Refusal("total", line=lines[-1].number)
    are_names = _are_words(firsts) and len(set(firsts)) == len(firsts)
    if are_names or (names and not names[0]):
        names, lines = names[1:], [Line(n, cells[1:]) for n, cells in lines]
    if len(lines) > MOST_ROWS or len(lines[0].cells) > MOST_COLUMNS:
        raise Refusal("table", rows=MOST_ROWS, columns=MOST_COLUMNS)
    if len(lines[0].cells) < 2 or not any(_is_number(x) for line in lines for x in line.cells):
        raise Refusal("columns")

    classes, lasts = [], [tidied(line.cells[-1]).casefold().rstrip(".") for line in lines]
    gaps = [line for line, kind in zip(lines, lasts) if kind in MISSING]
    if _are_words([kind for kind in lasts if kind not in MISSING]):
        for number, (*_, cell) in gaps:
            raise Refusal("cell" if cell else "empty", line=number, text=cell)
        spelt = {kind: line.cells[-1] for kind, line in reversed(list(zip(lasts, lines)))}
        if not 2 <= len(order := sorted(spelt)) <= MOST_CLASSES:
            raise Refusal("classes", most=MOST_CLASSES)
        classes = [spelt[name] for name in order]
        lines = [Line(n, [*x[:-1], str(order.index(kind))]) for (n, x), kind in zip(lines, lasts)]
    return Data(names, _numbers(lines, delimiter), classes)


def _lines(text: str) -> tuple[list[Line], str]:
    """Without titles, comments, empty lines and empty columns; and what parts the cells."""
    source = text.lstrip("\ufeff").replace("\u200b", "").splitlines()
    source = ["" if re.match(r'"?(#( |$)|sep=|```)', line) else line + "\n" for line in source]
    unquoted = [x for x in re.sub(r'"[^"]*"', "x", "".join(source)).splitlines() if x.strip()]
    is_usual = {sign: 2 * sum(sign in x for x in unquoted) > len(unquoted) for sign in "\t;|,"}
    delimiter = next((sign for sign, is_it in is_usual.items() if is_it), " ")
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    lines = [Line(reader.line_num, [" ".join(cell.split()) for cell in cells]) for cells in reader]
    lines = [line for line in lines if "".join(line.cells).strip("-: ")]
    while len(lines) > 1 and sum(map(bool, lines[0].cells)) == 1 and _are_words(lines[0].cells[:1]):
        del lines[0]
    if not lines:
        raise Refusal("columns")
    used = sorted({i for line in lines for i, cell in enumerate(line.cells) if cell})
    width = max(i for i, cell in enumerate(lines[0].cells) if cell) + 1
    for number, cells in lines:
        if len(cells) < width or any(cells[width:]):
            raise Refusal("ragged", line=number, first=lines[0].number)
    return [Line(number, [cells[i] for i in used]) for number, cells in lines], delimiter


def _bare(cell: str) -> str:
    """Without a currency, a percent sign or spaces between thousands. (5) is −5."""
    cell = re.sub(r"[$€£¥₩%]|^'|(?<=\d)[ '’](?=\d{3}\b)", "", tidied(cell)).strip()
    return re.sub(r"^(?:\((.*)\)|(.*\d)-)$", r"-\1\2", cell)


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[\d.,]*\d[\d.,]*([eE][-+]?\d+)?", _bare(cell)))


def _are_words(cells: Sequence[str]) -> bool:
    """1.5 kg and 2024-01-02 are no words: they are numbers that cannot be read."""
    return not any(
        cell.casefold() in MISSING or re.match(r"[-+.]?\d|#", _bare(cell)) for cell in cells
    )


def _is_header(first: list[str], second: list[str]) -> bool:
    above_numbers = [a for a, b in zip(first, second) if _is_number(b)]
    return any(above_numbers) and not any(map(_is_number, above_numbers))


def _numbers(lines: list[Line], delimiter: str) -> np.ndarray:
    """A point or a comma marks decimals: whichever makes numbers of more cells."""
    cells = [(line.number, cell, _bare(cell)) for line in lines for cell in line.cells]
    points, commas = (
        np.array([_point(text.translate(signs)) for *_, text in cells]) for signs in ({}, SWAPPED)
    )
    lead = np.isfinite(points).sum() - np.isfinite(commas).sum()
    numbers = commas if lead < 0 else points
    for (line, cell, text), x, other in zip(cells, numbers, commas):
        if not math.isfinite(x):
            raise Refusal("cell" if cell else "empty", line=line, text=cell[:30])
        # Where 1.000 is a thousand, a spreadsheet parts its cells with tabs or semicolons.
        if not lead and abs(x - other) > 0 and ("," in text or delimiter not in ", "):
            small, large = map(as_typed, sorted([x, other], key=abs))
            whole = f"{text}{'.' if ',' in text else ','}0"
            raise Refusal("thousands", line=line, text=text, small=small, whole=whole, large=large)
    return (numbers / [100 if "%" in cell else 1 for _, cell, _ in cells]).reshape(len(lines), -1)


def _point(cell: str) -> float:
    plain = cell.replace(",", "") if "," in cell and re.fullmatch(GROUPED, cell) else cell
    return float(plain) if re.fullmatch(PLAIN, plain) else math.nan

"""A table of text and numbers."""

import copy
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self, Unpack

import numpy as np

from autodiff import Decimals, Formula, number
from nn.files import replacing
from viz.inputs import plain
from viz.network.worked_losses import BLACKBOARD
from viz.picture import Picture, format_of
from viz.render.html.webpages import web_page
from viz.scene import Options, Style, lines_of
from viz.tables import markup
from viz.tables.on_slide import slide_of

FORMATS = ("txt", "md", "tex", "html", "svg", "png", "pdf", "pptx")


class Working(str):
    """A cell of arithmetic, which remembers its formula and the result that stands beside it.

    No ≈ stands between two cells, so it has the digits to be exact.
    """

    parts: tuple[Formula, float, str]

    @classmethod
    def of(cls, formula: Formula, result: float, digits: int, otherwise: str = "") -> Self:
        """`otherwise` is for numbers that no calculator could take, as when e⁻¹⁰⁰⁰ becomes 0."""
        found = formula.put_in(result, digits, exact=True)
        text = formula.term(BLACKBOARD, found[0], numbers=True).text if found else otherwise
        cell = cls(text or number(result, digits))
        cell.parts = formula, result, otherwise
        return cell


class Finer(float):
    """A number that has `digits` of its own, since a reader works on with it."""

    digits: int

    @classmethod
    def of(cls, x: np.ndarray, digits: int) -> Any:
        if x.ndim:
            return [cls.of(item, digits) for item in x]
        cell = cls(x)
        cell.digits = digits
        return cell


class Table:
    """`Table(headers, rows)`, or `Table(columns)` from a dict or a DataFrame.

    `.rows` keeps the numbers as they are. They are rounded, to `digits`, only when written.
    """

    def __init__(
        self,
        headers: Any,
        rows: Iterable[Iterable[Any]] | None = None,
        *,
        note: str = "",
        **options: Unpack[Options],
    ) -> None:
        self.style, self.note = Style.of(options), str(note)
        if rows is None:
            headers, rows = _from_columns(headers)
        elif hasattr(rows, "itertuples"):
            rows = rows.itertuples(index=False)
        self.headers = [str(header) for header in headers]
        if isinstance(headers, str) or not self.headers:
            raise ValueError(f"headers must be a list of one or more names, not {headers!r}")
        self.rows = [self._row(row, count) for count, row in enumerate(rows, 1)]

    def _row(self, row: Any, count: int) -> list[Any]:
        is_row = isinstance(row, Iterable) and not isinstance(row, str | Mapping)
        if not is_row or len(cells := plain(list(row))) != len(self.headers):
            raise ValueError(
                f"row {count} must be a list of {len(self.headers)} cells: {row!r:.80}"
            )
        return cells

    def rounded(self, decimals: int) -> "Table":
        """A copy whose numbers are rounded to decimal places, in place of significant digits."""

        def rounded(cell: Any) -> Any:
            if isinstance(cell, Working):  # or it would no longer give the number beside it
                formula, result, otherwise = cell.parts
                padded = Working.of(formula, result, Decimals(max(decimals, 0)), otherwise)
                unpadded = Working(re.sub(r"\.0+\b|(\.\d*[1-9])0+\b", r"\1", padded))
                unpadded.parts = cell.parts
                return unpadded
            if isinstance(cell, list | tuple):
                return type(cell)(map(rounded, cell))
            if isinstance(cell, float | np.floating | np.ndarray):
                return np.round(np.float64(cell), decimals)
            return cell

        table = copy.copy(self)
        table.rows = rounded(self.rows)
        table.style = replace(self.style, digits=15)
        return table

    def text(self) -> str:
        return markup.text(self._written())

    def markdown(self) -> str:
        return markup.markdown(self._written())

    def latex(self) -> str:
        """A `tabular` that needs no package, unless its text is in a script such as Hangul."""
        return markup.latex(self._written())

    def html(self) -> str:
        """A fragment with its own styling, which scrolls sideways where the page is too narrow."""
        return markup.html(self._written(), self.style.colors)

    def picture(self, size: tuple[float, float] | None = None) -> Picture:
        """The table on a slide, or on a picture of another `size` in inches."""
        return slide_of(self._written(), replace(self.style, size=size or self.style.size))

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write .txt, .md, .tex or .html, or the picture as .svg, .png, .pdf or .pptx."""
        format = format_of(path, FORMATS)
        writers = {"txt": self.text, "md": self.markdown, "tex": self.latex, "html": self._page}
        if format not in writers:
            return self.picture().save(path)
        with replacing(path) as draft:
            draft.write_bytes(f"{writers[format]()}\n".encode())
        return Path(path)

    __str__ = __repr__ = text
    _repr_html_ = html

    def _page(self) -> str:
        return web_page(self.html(), self.style.title or ", ".join(self.headers), self.style)

    def _written(self) -> markup.Written:
        numeric = [_is_numeric([row[i] for row in self.rows]) for i in range(len(self.headers))]
        rows = [[self._cell(cell) for cell in row] for row in [self.headers, *self.rows]]
        title, note = self._cell(self.style.title), self._cell(self.note)
        return markup.Written(rows, numeric, title, note, self.style.math)

    def _cell(self, cell: Any) -> str:
        if isinstance(cell, Finer):
            return number(cell, cell.digits)
        if isinstance(cell, float):
            return self.style.number(cell)
        if cell is None:
            return ""
        if isinstance(cell, tuple):
            return f"({', '.join(map(self._cell, cell))})"
        if isinstance(cell, list | np.ndarray) and np.iterable(cell):
            return f"[{', '.join(map(self._cell, cell))}]"
        if isinstance(cell, Integral):
            return str(cell).replace("-", "−")
        return self.style.number(cell) if isinstance(cell, Real) else " ".join(lines_of(str(cell)))


def _is_numeric(column: list[Any]) -> bool:
    """A column of numbers may have blanks, and may end in a word."""
    filled = [cell for cell in column[:-1] if cell is not None and str(cell)]
    return all(isinstance(cell, Real) for cell in filled or column[-1:])


def _from_columns(given: Any) -> tuple[list[Any], Iterable[Iterable[Any]]]:
    """Headers and rows. A DataFrame's index comes first, unless it only numbers the rows."""
    if not isinstance(given, Mapping) and not hasattr(given, "columns"):
        raise TypeError("give Table(headers, rows), or a dict or a DataFrame of columns")
    headers, columns = list(given), [list(column) for _, column in given.items()]
    index = getattr(given, "index", None)
    if index is not None and (index.name or index.dtype.kind != "i"):
        headers, columns = [index.name or "", *headers], [list(index), *columns]
    if len({len(column) for column in columns}) > 1:
        raise ValueError(f"the columns differ in length: {[len(c) for c in columns]}")
    return headers, zip(*columns)

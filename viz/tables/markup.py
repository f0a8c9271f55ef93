"""A table as plain text, Markdown, LaTeX and HTML. In each, a cell's text stays text."""

import re
import unicodedata
from dataclasses import dataclass
from functools import partial

from viz.render.html import writing
from viz.render.tikz import latex_of
from viz.scene import Colors
from viz.scene.text import runs_of


@dataclass(frozen=True)
class Written:
    rows: list[list[str]]  # the headers first
    numeric: list[bool]  # for each column: whether it stands flush right
    title: str
    note: str
    math: bool  # whether $…$ is a formula


def text(table: Written) -> str:
    header, *body = _padded(table.rows, table.numeric)
    rule = ["-" * _width(cell) for cell in header]
    lines = ["  ".join(row).rstrip() for row in [header, rule, *body]]
    return "\n".join(filter(None, [table.title, "\n".join(lines), table.note]))


def markdown(table: Written) -> str:
    written = partial(_markdown, math=table.math)
    header, *body = _padded([[written(cell) for cell in row] for row in table.rows], table.numeric)
    rule = [
        "-" * max(_width(cell) - 1, 1) + (":" if right else "-")
        for cell, right in zip(header, table.numeric)
    ]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *body])
    title = table.title.strip() and f"**{written(table.title.strip())}**"
    note = re.sub(r"^(\d*)([-+#.)])(?!\d)", r"\1\\\2", written(table.note.strip()))  # not a list
    return "\n\n".join(filter(None, [title, grid, note]))


def latex(table: Written) -> str:
    written = partial(latex_of, math=table.math)
    header, *body = [" & ".join(map(written, row)) + r" \\" for row in table.rows]
    columns = "".join("r" if right else "l" for right in table.numeric)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *body, r"\hline"]
    grid = "\n".join([*lines, r"\end{tabular}"])
    title = table.title and rf"\textbf{{{written(table.title)}}}"
    return "\n\n".join(filter(None, [title, grid, written(table.note)]))


def html(table: Written, colors: Colors) -> str:
    written = partial(writing.written, math=table.math)

    def row(cells: list[str], tag: str) -> str:
        kinds = (' class="number"' if right else "" for right in table.numeric)
        inside = "".join(
            f"<{tag}{kind}>{written(cell)}</{tag}>" for cell, kind in zip(cells, kinds)
        )
        return f"<tr>{inside}</tr>"

    title = table.title and f"<caption>{written(table.title)}</caption>"
    note = table.note and f"<p>{written(table.note)}</p>"
    body = "".join(row(cells, "td") for cells in table.rows[1:])
    look = f"color:{colors.ink};background:{colors.background};--rule:{colors.faint}"
    return (
        f'<div class="arcgrad-table tex2jax_ignore mathjax_ignore" style="{look}">'
        f"<style>{_CSS}</style><table>{title}<thead>{row(table.rows[0], 'th')}</thead>"
        f"<tbody>{body}</tbody></table>{note}</div>"
    )


_CSS = (
    ".arcgrad-table{overflow-x:auto;max-width:100%}"
    ".arcgrad-table table{border-collapse:collapse;margin:auto;color:inherit;word-break:keep-all}"
    ".arcgrad-table :is(th,td){padding:.35em .7em;text-align:left;"
    "border-bottom:1px solid var(--rule)}"
    ".arcgrad-table th{border-bottom:2px solid}"
    ".arcgrad-table :is(th,td).number{text-align:right;font-variant-numeric:tabular-nums}"
    ".arcgrad-table :is(caption,p){margin:.5em;text-align:center}"
)


def _width(cell: str) -> int:
    """In a terminal, where Hangul takes two columns and an accent none."""
    if cell.isascii():
        return len(cell)
    letters = (c for c in cell if not unicodedata.combining(c))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in letters)


def _padded(rows: list[list[str]], numeric: list[bool]) -> list[list[str]]:
    widths = [max(map(_width, column)) for column in zip(*rows)]

    def pad(cell: str, width: int, right: bool) -> str:
        spaces = " " * (width - _width(cell))
        return spaces + cell if right else cell + spaces

    return [list(map(pad, row, widths, numeric)) for row in rows]


def _markdown(cell: str, math: bool) -> str:
    return "".join(
        re.sub(r"\|" if is_formula else r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", run)
        for run, is_formula in runs_of(cell, math)
    )

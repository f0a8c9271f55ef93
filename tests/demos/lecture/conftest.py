import re
from dataclasses import dataclass
from functools import cache
from html import unescape
from pathlib import Path
from unittest import mock

import pytest
from typer.testing import CliRunner

import viz
from demos.cli import app


@dataclass
class Lecture:
    folder: Path
    printed: str
    slides: viz.Deck

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def columns(self, name):
        """The columns of a Markdown table, as numbers where they are, without empty cells."""
        lines = [line for line in self.read(f"tables/{name}.md").splitlines() if line[:1] == "|"]
        rows = [[cell.strip() for cell in line[1:-1].split("|")] for line in lines[2:]]
        return [[_parsed(cell) for cell in column if cell] for column in zip(*rows)]

    def labels(self, name):
        """The texts on a figure."""
        return re.findall(r"<text[^>]*>([^<]*)</text>", unescape(self.read(f"figures/{name}.svg")))

    def prose(self, name):
        """A topic's points on the page, with its formulas as LaTeX."""
        pattern = f'<article id="{name}".*?<div class="points">(.*?)</div>'
        points = re.search(pattern, self.read("index.html"), re.DOTALL)[1]
        formula = r'<svg [^>]*aria-label="\$([^"]*)\$".*?</svg>'
        return " ".join(unescape(re.sub(formula, r"\1", points)).split())


def _parsed(cell):
    cell = cell.replace("\\", "")
    try:
        return float(cell.replace("−", "-"))
    except ValueError:
        return cell


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """`built("ko")` is the lecture as the command writes it, built once."""

    @cache
    def build(lang):
        folder = tmp_path_factory.mktemp(lang) / "강의 자료"
        with mock.patch.object(viz.Deck, "save", autospec=True, side_effect=viz.Deck.save) as save:
            arguments = ["lecture", "--lang", lang, "--out", str(folder)]
            result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return Lecture(folder, result.output, slides=save.call_args.args[0])

    return build


@pytest.fixture(params=["en", pytest.param("ko", marks=pytest.mark.slow)])
def lecture(built, request):
    return built(request.param)


@pytest.fixture
def english(built):
    return built("en")

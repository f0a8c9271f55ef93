import os
from pathlib import Path

import pytest
from pypdf import PdfReader
from typer.testing import CliRunner

from demos.cli import app, main

LINE = ["(w*x + b - y)**2", "w=2", "x=3", "b=0", "y=10"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def draw(*words):
    return CliRunner().invoke(app, ["draw", *words], catch_exceptions=False)


def dot_of(*words):
    assert draw(*words, "-o", "out.dot").exit_code == 0
    return Path("out.dot").read_text(encoding="utf-8")


def test_the_gradients_are_drawn():
    dot = dot_of(*LINE)
    assert r"2 ▸\n◂ −24" in dot
    assert r"3 ▸\n◂ −16" in dot


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("새 폴더/a.PNG", b"\x89PNG"),
        ("a.svg", b"<svg"),
        ("a.html", b"<!doctype"),
        ("a.tex", b"%"),
        ("a.gif", b"GIF"),
        ("a.pptx", b"PK"),
    ],
)
def test_formats(name, start):
    if name.endswith("pptx"):
        pytest.importorskip("pptx")
    assert name in draw("x^2", "x=3", "-o", name, "--size", "4", "3").output
    assert Path(name).read_bytes().lower().startswith(start.lower())


def test_a_pdf_is_one_page_unless_steps_are_asked_for():
    draw("x*x", "x=3", "-o", "one.pdf")
    draw("x*x", "x=3", "-o", "many.pdf", "--steps")
    assert [len(PdfReader(name).pages) for name in ("one.pdf", "many.pdf")] == [1, 5]


def test_a_folder_of_slides():
    draw("x^2", "x=3", "-o", "slides")
    assert len(list(Path("slides").glob("*.png"))) == 4


def test_a_formula_may_start_with_a_minus():
    assert "◂ −2" in dot_of("-log(p)", "p=0.5")
    assert "-a title" in dot_of("--title", "-a title", "--local", "-omega", "omega=-1")


def test_options_reach_the_picture():
    options = ["--local", "--digits", "2", "--direction", "tb", "--lang", "ko", "--theme", "dark"]
    dot = dot_of("sum(w/x)", "w=1", "x=[3,", "7]", *options)
    assert all(part in dot for part in ["rankdir=TB", "[0.33, 0.14]", "기울기", "×", "#12161f"])
    assert "penwidth" in dot_of(*LINE, "--highlight", "w")
    assert "−24" not in dot_of(*LINE, "--blanks")


@pytest.mark.parametrize(("suffix", "options"), [("png", []), ("pdf", ["--steps"])])
def test_the_default_file_is_never_someones_work(suffix, options):
    path = Path(f"graph.{suffix}")
    for value in ("x=2", "x=3"):
        assert draw("x^2", value, *options).output.startswith(f"Wrote {path}")
    assert list(Path().glob("[!.]*")) == [path]
    if suffix == "pdf":
        assert len(PdfReader(path, strict=True).pages) == 4

    mine = path.read_bytes() + b"a note"
    path.write_bytes(mine)
    assert f"Wrote graph.new.{suffix}" in draw("x^2", "x=4", *options).output
    assert path.read_bytes() == mine
    assert Path(f"graph.new.{suffix}").exists()


def test_other_ways_to_draw():
    assert "6.00" in dot_of("x^2", "x=3", "--decimals", "2")
    assert "Wᵀ @ ∂L/∂" in dot_of("sum(W·x)", "W=[[1 2] [3 4]]", "x=[5", "-6]", "--show", "formulas")
    tangents = dot_of(*LINE, "--tangent", "w")
    assert "−24" in tangents and "−16" not in tangents
    draw("x*x", "x=3", "-o", "back.pdf", "--steps")
    draw("x*x", "x=3", "--forward")
    assert len(PdfReader("graph.pdf").pages) > len(PdfReader("back.pdf").pages)


def test_a_cropped_picture_is_smaller_than_its_slide():
    draw("x^2", "x=3", "-o", "a.pdf", "--crop", "--math", "--title", "$x^2$")
    [page] = PdfReader("a.pdf").pages
    assert page.mediabox.height < 7.5 * 72 and "$" not in page.extract_text()


@pytest.mark.parametrize("name", ["a.html", "a.pptx"])
def test_one_picture_in_the_format_of_a_deck(name):
    pytest.importorskip("pptx")
    assert draw(*LINE, "--still", "--highlight", "w", "-o", name).output == f"Wrote {name}\n"


def test_a_page_gives_no_advice_that_needs_python():
    draw(*LINE, "-o", "a.html")
    assert "trace_source" not in Path("a.html").read_text(encoding="utf-8")


def test_on_windows_wildcards_match_files_but_leave_formulas_alone(monkeypatch, capsys):
    def run(*words):
        monkeypatch.setattr("sys.argv", ["arcgrad", *words])
        with pytest.raises(SystemExit):
            main()
        return capsys.readouterr().out

    class Windows:
        name = "nt"

        def __getattr__(self, name):
            return getattr(os, name)

    monkeypatch.setattr("typer.core.os", Windows())
    Path("xor.py").touch()
    assert run("draw", "x*y", "x=1", "y=2", "-o", "a.dot") == "Wrote a.dot\n"
    assert "xor.py" in run("exercise", "check", "*.py")


def test_warnings_are_lines_too():
    result = draw("1/x", "x=0", "z=1", "-o", "a.svg")
    assert result.exit_code == 0
    assert "warning: divide by zero" in result.stderr
    assert "warning: no gradient reaches z" in result.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["1/2x", "x=1"], "2▶x"),
        (["x", "+", "1", "x=1"], "Put the formula in quotes"),
        (["where(x, x, 1)", "x=1"], "must be a comparison, such as x > 0"),
        (["x^2", "x=[1,2]"], "sum(...)"),
        (["x^2", "x=1", "-o", "a.jpg"], "must end in .png"),
        (["x^2", "x=1", "-o", "a.png", "--steps"], "--steps makes a deck"),
        (["x^2", "x=1", "-o", "a.html", "--blanks"], "need a picture"),
        (["x^2", "x=1", "-o", "a.gif", "--still"], "--still makes one picture"),
        (["x^2", "x=1", "--forward", "--tangent", "x"], "need a picture"),
        (["x^2", "x=1", "--digits", "3", "--decimals", "2"], "not both"),
        (["x^2", "x=1", "--depth", "0"], "depth must be"),
        (["x^2", "x=1", "--theme", "blue"], "theme must be"),
        (["x^2", "x=1", "--highlight", "w"], "nothing is called 'w'"),
    ],
)
def test_a_mistake_gets_one_line_and_no_file(words, message):
    result = draw(*words)
    assert result.exit_code == 2
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
    assert list(Path().iterdir()) == []

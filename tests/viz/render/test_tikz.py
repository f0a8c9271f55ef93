import re
from pathlib import Path
from textwrap import wrap

import numpy as np
import pytest
from PIL import Image, ImageChops
from pypdf import PdfReader

import autodiff as ad
import nn
import viz


@pytest.fixture
def compiled(run, tmp_path):
    """The text of each page of a document, in which nothing may overflow."""

    def compiled(kind, body, preamble=""):
        source = rf"\documentclass{{{kind}}}\usepackage{{tikz}}{preamble}"
        (tmp_path / "main.tex").write_text(rf"{source}\begin{{document}}{body}\end{{document}}")
        run("pdflatex", "-halt-on-error", "main.tex")
        assert not re.findall(rb"Overfull.*|Missing char.*", (tmp_path / "main.log").read_bytes())
        return [page.extract_text() for page in PdfReader(tmp_path / "main.pdf").pages]

    return compiled


def test_text_is_as_typed_and_nodes_have_names(sampler, awkward, compiled, tmp_path):
    labels = [*awkward, "βάρος ẋ\n[trọng số]", "*a\n*b"]
    source = sampler(labels, title="A title").save(tmp_path / "a.tex").read_text(encoding="utf-8")
    assert re.search(r"\\node\[.*\] \(a\) at", source) and r"at (b) {$\sigma$}" in source
    (text,) = compiled("article", r"\input{a}")
    for label in ["x<0&y>1", "$5or$6", "$x$", "50%#1", "</a:t></text>", "[0:2]", "\\nu"]:
        assert label in text.replace(" ", "")


def test_every_sign_that_pictures_use_compiles(sampler, compiled, tmp_path):
    folder = Path(viz.__file__).parent
    drawers = (folder / name for name in ("graph", "network", "plots", "tables"))
    sources = [*(x for each in drawers for x in each.rglob("*.py")), folder / "languages/en.toml"]
    signs = {c for path in sources for c in path.read_text(encoding="utf-8") if not c.isascii()}
    sampler(wrap("".join(sorted(signs)), 20)).save(tmp_path / "a.tex")
    assert "∂" in compiled("article", r"\input{a}")[0]


def test_formulas_are_left_to_latex(sampler, compiled, tmp_path):
    picture = sampler([r"$W^{(1)}$ costs \$5", r"$\frac{σ}{2}$"], math=True)
    assert r"$W^{(1)}$ costs \$5" in picture.save(tmp_path / "a.tex").read_text(encoding="utf-8")
    assert "(1)" in compiled("article", r"\input{a}")[0]


def test_it_looks_like_the_png(sampler, compiled, run, tmp_path, difference):
    def trimmed(path):
        with Image.open(path) as image:
            image = image.convert("RGB")
        image.crop(ImageChops.invert(image).getbbox()).save(path)
        return path

    picture = sampler()
    shapes = [shape for shape in picture.still().shapes if not hasattr(shape, "text")]
    picture = viz.Picture(viz.drawing.Scene(*picture.points, shapes))
    picture.save(tmp_path / "a.tex")
    compiled("article", r"\pagestyle{empty}\input{a}")
    run("pdftoppm", "-png", "-r", "200", "-singlefile", "main.pdf", "page")
    expected = trimmed(picture.save(tmp_path / "a.png"))
    assert difference(trimmed(tmp_path / "page.png"), expected) < 0.2


@pytest.mark.slow
def test_every_kind_of_picture_fits_a_beamer_frame(compiled, tmp_path):
    model, (X, y) = nn.student_network(), nn.student_data()
    W = ad.Value(np.linspace(-1, 1, 72).reshape(8, 9), "W")
    with ad.group("layer 1"):
        loss = (W.T @ W).tanh().sum()
    added = viz.function(ad.tanh, theme="dark")
    added.figure.axes[0].text(0, 0, "mine", rotation=30)
    pictures = [
        viz.network(model, X[0], y[0], highlight="w11"),
        viz.graph(loss, show="formulas"),
        viz.forward_table(model, X[0]).picture(),
        viz.decision_boundary(nn.Linear(2, 2), [[0, 1], [1, 0]], [0, 1]),
        added,
    ]
    body = ""
    for number, picture in enumerate(pictures):
        picture.save(tmp_path / f"{number}.tex")
        body += rf"\begin{{frame}}{{Title}}\input{{{number}}}\end{{frame}}"
    viz.network(model, X[0], y[0], crop=True).save(tmp_path / "cropped.pdf")
    body += r"\begin{frame}{Title}\includegraphics[width=\linewidth]{cropped}\end{frame}"
    pages = compiled("beamer", body)
    assert len(pages) == 6 and "5522" in pages[0] and "layer 1" in pages[1] and "mine" in pages[4]


@pytest.mark.slow
def test_a_deck_is_one_frame_whose_overlays_are_its_pictures(compiled, tmp_path):
    x = ad.Value(3, "x")
    deck = viz.backprop(x * x + x, title="50% of it")
    source = deck.save(tmp_path / "deck.tex").read_text(encoding="utf-8")
    assert source.count(r"\begin{frame}") == 1 and source.count(r"\note<") == len(deck)
    pages = compiled("beamer", r"\input{deck}")
    assert len(pages) == len(deck)
    for page, picture in zip(pages, deck):
        shown = " ".join(getattr(shape, "text", "") for shape in picture.still().shapes)
        assert sorted(re.findall("[0-9]", page)) == sorted(re.findall("[0-9]", unraised(shown)))


def unraised(text):
    return text.translate(str.maketrans("₀₁₂₃₄₅₆₇₈₉²", "01234567892"))


def test_pixels_are_refused_and_the_old_file_stays(tmp_path):
    picture = viz.function(ad.tanh)
    before = picture.save(tmp_path / "a.tex").read_bytes()
    picture.figure.axes[0].imshow(np.eye(2))
    with pytest.raises(ValueError, match=r"pixels.*\.pdf"):
        picture.save(tmp_path / "a.tex")
    assert (tmp_path / "a.tex").read_bytes() == before


def test_a_text_keeps_its_size_beside_others_of_its_role(compiled, tmp_path):
    sizes = {"a": 12, "b": 12, "c": 24}
    shapes = [viz.drawing.Text("title", 50, 40 * ord(x) - 3860, x, sizes[x], "#000") for x in sizes]
    viz.Picture(viz.drawing.Scene(100, 130, shapes)).save(tmp_path / "a.tex")
    compiled("article", r"\input{a}")
    scales = {}
    page = PdfReader(tmp_path / "main.pdf").pages[0]
    page.extract_text(visitor_text=lambda text, cm, *_: scales.setdefault(text.strip(), cm[0]))
    assert scales["c"] / scales["a"] == pytest.approx(2, rel=0.01)


def test_what_pdflatex_has_no_memory_for_is_refused():
    labels = [viz.drawing.Text("", n % 100, n // 100, "x", 1, "#000") for n in range(6000)]
    with pytest.raises(ValueError, match=r"memory.*\.pdf"):
        viz.Picture(viz.drawing.Scene(100, 60, labels)).render("tex")

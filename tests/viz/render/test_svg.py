import io
import re
import subprocess
import sys
from base64 import b64decode
from xml.etree import ElementTree

import pytest
from fontTools.ttLib import TTFont

from viz.drawing import text_width

WITHOUT_MATPLOTLIB = """
import sys, nn, viz
model, (X, y) = nn.student_network(), nn.student_data()
for picture in [
    viz.network(model, X[0], y[0], lang="ko", crop=True),
    viz.graph(nn.mse_loss(model(X[0]), y[0])),
    viz.training_step(model, X[0], y[0])[3],
    viz.forward_table(model, X[0]).picture(),
    viz.function(lambda x: x * x),
    viz.surface(lambda a, b: a * b, at=(1, 2), title="제목"),
    viz.decision_boundary(lambda p: p, [[0, 1], [1, 0]], [1, 0]),
]:
    assert picture.render("svg") and picture.render("tex") and picture.render("pdf")
print({"matplotlib", "PIL"} & set(sys.modules))
"""


def test_scenes_and_svg_need_neither_matplotlib_nor_pillow():
    done = subprocess.run([sys.executable, "-c", WITHOUT_MATPLOTLIB], capture_output=True)
    assert done.stdout.strip() == b"set()", done.stderr


def test_each_label_stands_once_as_text(sampler, awkward):
    svg = ElementTree.fromstring(sampler([*awkward, "a\x07b\ud800"]).render("svg"))
    texts = [text.text for text in svg.findall(".//{*}text")]
    assert texts == ["x₁", "σ", *awkward, "a b ", "a caption"]


def test_only_the_glyphs_in_use_are_embedded(sampler):
    svg = sampler(["가중치"]).render("svg").decode()
    font = TTFont(io.BytesIO(b64decode(re.search(r"base64,(.*?)\)", svg)[1])))
    letters = {chr(code) for code in font.getBestCmap() if chr(code).isalpha()}
    assert letters == set("xσ가중치acaptione")  # e is part of numbers


def test_chromium_shows_it_in_the_embedded_font(sampler, page, tmp_path, difference):
    picture = sampler([" 가중치  ∂L/∂w", r"$\dfrac{a}{\hat{b}^2}$"], math=True)
    page.goto(picture.save(tmp_path / "a.svg").as_uri())
    assert page.evaluate("document.fonts.ready.then(f => [...f].map(x => x.status))") == ["loaded"]
    label = page.locator("text", has_text="가중치")
    size = float(label.get_attribute("font-size"))
    width = label.evaluate("text => text.getComputedTextLength()")
    assert width == pytest.approx(text_width(" 가중치  ∂L/∂w", size), rel=0.005)
    shot = page.screenshot(clip={"x": 0, "y": 0, "width": 1280, "height": 720})
    assert difference(shot, picture.render("png")) < 0.08
    assert difference(shot, sampler([" 가중치  ∂L/∂w"]).render("png")) > 0.16


def test_inkscape_shows_it(sampler, awkward, run, tmp_path, difference):
    picture = sampler(awkward, title="A title")
    picture.save(tmp_path / "a.svg")
    run("inkscape", "a.svg", "-o", "a.png")
    assert difference(tmp_path / "a.png", picture.render("png")) < 0.08

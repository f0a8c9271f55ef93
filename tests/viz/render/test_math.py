import io

import pytest
from PIL import Image, ImageChops

import viz
from viz.drawing import Column, Picture, Scene, Text, paginated, shorten, text_size, wrap

FORMULAS = ["$W^{(1)}$", r"a $\dfrac{\partial L}{\partial w}$ b", r"$\sum_{i=1}^n \hat{y}_i$"]


@pytest.mark.parametrize("text", [*FORMULAS, "\n".join(FORMULAS)])
def test_a_formula_fills_the_room_that_was_measured(text):
    width, height = text_size(text, 40, math=True)
    scene = Scene(400, 400, [Text("", 200, 200, text, 40, "#000000", math=True)])
    image = Image.open(io.BytesIO(Picture(scene).render("png", dpi=72))).convert("RGB")
    left, top, right, bottom = ImageChops.invert(image).getbbox()
    assert 0 <= left - (200 - width / 2) + 1 < 12 and 0 <= 200 + width / 2 - right + 1 < 12
    assert 0 <= top - (200 - height / 2) + 1 < 14 and 0 <= 200 + height / 2 - bottom + 1 < 14


def test_no_line_ends_inside_a_formula():
    text = r"so $a + b + c$ and $d + e$"
    assert wrap(text, 20, 60, math=True).split("\n") == ["so", "$a + b + c$", "and", "$d + e$"]
    assert shorten(text, 20, 160, math=True).count("$") == 2


@pytest.mark.parametrize(
    ("typed", "shown"), [("$5 or $6", "$5 or $6"), (r"\$x\$", "$x$"), ("US$", "US$")]
)
def test_dollars_that_are_no_formula(sampler, typed, shown):
    assert f">{shown}</text>".encode() in sampler([typed], math=True).render("svg")


@pytest.mark.parametrize("format", ["svg", "png", "tex"])
def test_a_wrong_formula_is_named(sampler, format):
    with pytest.raises(ValueError, match=r"typeset \$\\sigmoid\$"):
        sampler([r"$\sigmoid$"], math=True).render(format)


def test_a_table_has_its_formulas_in_every_form(page, tmp_path):
    table = viz.Table({"$w_1$": ["a_b $|x|^2$"]}, math=True)
    assert "$w_1$" in table.latex() and r"a\_b $|x|^2$" in table.latex()
    assert r"a\_b $\|x\|^2$" in table.markdown()
    assert b"$" not in table.picture().render("svg").partition(b">")[2]
    page.goto(table.save(tmp_path / "a.html").as_uri())
    for formula in ["$w_1$", "$|x|^2$"]:
        assert page.get_by_role("img", name=formula).bounding_box()["width"] > 10


def test_pages_keep_each_block_whole():
    def block(lines):
        column = Column(200)
        column.write("\n".join(["line"] * lines), 8, "#000000")
        return column.scene

    pages = paginated(map(block, [6, 3, 2, 40]), 200, 100)
    assert [len(page.shapes) for page in pages] == [2, 1, 1]
    assert pages[2].shapes[0].size == pytest.approx(2)


def test_korean_inside_a_formula_is_refused_rather_than_drawn_as_boxes(sampler):
    with pytest.raises(ValueError, match="write 손실 outside"):
        sampler([r"$L_{\text{손실}}$"], math=True).render("svg")

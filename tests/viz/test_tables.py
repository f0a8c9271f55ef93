import shutil
import subprocess
from html import unescape

import numpy as np
import pandas as pd
import pytest

import nn
import viz

X, Y = nn.student_data()
AWKWARD = [
    "[0:2]",
    "*a*",
    "w_{1}",
    "x<0",
    "<b>",
    r"\nu",
    "a&amp;b",
    "$5",
    "</script>",
    "a|b",
    "5%",
    "#--~^",
]


def column(table, header):
    return [row[table.headers.index(header)] for row in table.rows]


def test_text_lines_up_hangul_and_numbers():
    table = viz.Table(["이름", "n"], [["고양이", 123456], ["ox", -1 / 3]], note="a note")
    assert str(table).splitlines() == [
        "이름          n",
        "------  -------",
        "고양이   123456",
        "ox      −0.3333",
        "a note",
    ]


def test_columns_rows_and_frames_agree():
    columns = {"a": [1, 2], "b": [0.5, 1.5]}
    frame = pd.DataFrame(columns)
    expected = viz.Table(("a", "b"), [(1, 0.5), (2, 1.5)]).text()
    for table in [viz.Table(columns), viz.Table(frame), viz.Table(frame.columns, frame)]:
        assert table.text() == expected


def test_a_frame_keeps_the_names_of_its_rows():
    frame = pd.DataFrame({"score": np.float32([0.1, 0.25])}, index=["Ann", "Bo"])
    assert viz.Table(frame).rounded(2).rows == [["Ann", 0.1], ["Bo", 0.25]]


def test_markdown_keeps_text_as_text():
    parser = pytest.importorskip("markdown_it").MarkdownIt("commonmark").enable("table")
    html = parser.render(viz.Table({"h": AWKWARD}, note="1. <i>").markdown())
    cells = [line[4:-5] for line in html.splitlines() if line.startswith("<td>")]
    assert [unescape(cell) for cell in cells] == AWKWARD
    assert "<p>1. &lt;i&gt;</p>" in html


def test_html_keeps_text_as_text(page, tmp_path):
    page.goto(viz.Table({"<i>": [*AWKWARD, "가중치"]}).save(tmp_path / "t.HTML").as_uri())
    assert page.locator("th, td").all_inner_texts() == ["<i>", *AWKWARD, "가중치"]


def test_latex_compiles(tmp_path):
    pdflatex = shutil.which("pdflatex") or pytest.skip("pdflatex is not on PATH")
    tables = [
        viz.Table(
            {"h": [*AWKWARD, "w₁₂² → ½ ≈ η′ … xⁿ⁻¹ ŷ₁ $σ é"]}, title="50% & more", note="a_b"
        ),
        viz.forward_table(nn.student_network(), X[0]),
        viz.forward_table(nn.MLP(12, [2, 2], output="softmax"), np.ones(12)),
        viz.loss_table([0.1, 0.8], [1, 0], nn.binary_cross_entropy_with_logits, bad_above=1),
        viz.secant_table(lambda w: w * w, 4, [1e-7]),
        viz.descent(lambda a, b: a * b, (4, 0), steps=2).table(),
    ]
    body = "\n\n".join(table.latex() for table in tables)
    source = f"\\documentclass{{article}}\\begin{{document}}\n{body}\n\\end{{document}}"
    (tmp_path / "t.tex").write_text(source, encoding="utf-8")
    run = subprocess.run([pdflatex, "-halt-on-error", "t.tex"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout[-600:]
    text = pytest.importorskip("pypdf").PdfReader(tmp_path / "t.pdf").pages[0].extract_text()
    assert all(cell in text.replace(" ", "") for cell in ["[0:2]", "<b>", "a&amp;b", "$5", "5%"])


def test_a_slide_shows_every_cell_or_says_what_it_left_out(measure):
    legibility = measure(viz.Table({"h": AWKWARD}, title="Title").picture())
    legibility.check(14)
    assert set(AWKWARD) <= set(legibility.texts)
    legibility = measure(viz.Table({"n": range(5000)}).picture())
    legibility.check(11)
    shown = sum(text.isdigit() for text in legibility.texts)
    assert f"{5000 - shown} rows are left out." in legibility.texts


@pytest.mark.parametrize("model", [nn.student_network(), nn.student_network().vectorized()])
def test_forward_table(model, measure):
    table = viz.forward_table(model, X[0])
    assert table.rows[0][:2] == ["z₁", "−0.8 × 4 + 1.4 × 5 − 5.2"]
    assert column(table, "sum") == pytest.approx([-1.4, -4.4, -0.5, 30.002202])
    assert column(table, "output") == pytest.approx(
        [0.197816, 0.012128, 0.377541, 30.002202], abs=1e-6
    )
    assert column(viz.forward_table(model, X), "ŷ") == pytest.approx(
        [30.002202, 80.007392, 85.027382]
    )
    measure(viz.forward_table(model, X[0], lang="ko").picture()).check(18)


def test_squared_error_table():
    table = viz.loss_table([30, 80, 85], Y)
    assert column(table, "y − ŷ")[:3] == [60, -60, 10]
    assert column(table, "loss") == pytest.approx([3600, 3600, 100, 7300 / 3])
    exact = viz.loss_table(nn.student_network().vectorized()(X), Y)
    assert exact.rows[-1][-1] == pytest.approx(2433.358683)


def test_binary_cross_entropy_table():
    table = viz.loss_table([0.1, 0.8, 0.6], [1, 0, 1], nn.binary_cross_entropy, bad_above=1)
    assert column(table, "loss") == pytest.approx([2.303, 1.609, 0.511, 1.474], abs=5e-4)
    assert column(table, "term that survives")[:2] == ["−ln 0.1", "−ln(1 − 0.8)"]
    assert column(table, "verdict")[1:3] == ["badly wrong", "not far off"]
    assert "−ln(1 − 0.99999) " in viz.loss_table([0.99999], [0], nn.binary_cross_entropy).text()


@pytest.mark.parametrize("targets", [[0, 1, 1, 0], np.eye(3)[[0, 1, 1, 0]]])
def test_cross_entropy_table_uses_probabilities_as_given(targets):
    given = [[0.8, 0.1, 0.1], [0.2, 0.7, 0.1], [0.3, 0.3, 0.4], [0.9, 0.1, 0.1]]
    table = viz.loss_table(
        given, targets, nn.categorical_cross_entropy, classes=["cat", "dog", "cow"]
    )
    assert column(table, "loss") == pytest.approx([0.223, 0.357, 1.204, 0.105, 0.472], abs=5e-4)
    assert table.rows[2][1:4] == ["dog", given[2], "−ln 0.3"]
    assert viz.loss_table([2.0, 1.0, 0.1], 0, nn.cross_entropy).rows[0][3] == "−ln 0.659"


def test_bad_tables_are_refused(tmp_path):
    with pytest.raises(ValueError, match="row 2 must be a list of 2"):
        viz.Table(["a", "b"], [[1, 2], [3]])
    with pytest.raises(ValueError, match="differ in length"):
        viz.Table({"a": [1], "b": []})
    with pytest.raises(ValueError, match="must end in"):
        viz.Table({"a": [1]}).save(tmp_path / "t.docx")
    with pytest.raises(ValueError, match="shape"):
        viz.loss_table([1, 2, 3], [1, 2])


def test_rounding_to_decimal_places_leaves_the_table_alone():
    table = viz.Table(["name", "x", "row"], [["a", 2433.358683, [0.098566, 2]]])
    assert table.rounded(3).text().split()[-4:] == ["a", "2433.359", "[0.099,", "2]"]
    assert table.rows[0][1] == 2433.358683
    assert tuple(table.picture((6, 2)).figure.get_size_inches()) == (6, 2)

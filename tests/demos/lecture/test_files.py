import shutil
import string
import subprocess
import tomllib
from itertools import combinations
from pathlib import Path

import pytest
from PIL import Image
from pypdf import PdfReader

import viz
from viz.scene import Text
from viz.scene.areas import area_of

TERMS = """노드,아크,입력노드,은닉노드,출력노드,가중치,편향,활성화 함수,순전파,역전파,손실함수,
제곱오차,교차 엔트로피,기울기 벡터,도함수,편미분,연쇄법칙,경사하강법,학습률,수렴,등고선,
평균제곱오차,평균 변화율,접선,미분값,항등 함수,원-핫,국소 최저치,전역 최저치"""

pytestmark = pytest.mark.slow  # its process would build the lecture once more


def test_every_figure_and_table_is_on_the_page_and_in_both_formats(lecture):
    page = lecture.read("index.html")
    for folder, (one, other), tag in [
        ("figures", (".svg", ".png"), "<figure>"),
        ("tables", (".md", ".tex"), "<table>"),
    ]:
        files = list((lecture.folder / folder).iterdir())
        names = {file.stem for file in files}
        assert {file.name for file in files} == {n + end for n in names for end in (one, other)}
        assert all(f'<article id="{name}"' in page for name in names)
        assert page.count(tag) == len(names) > 20
        assert f"{len(names)} {folder}" in lecture.printed
    assert len(list(lecture.folder.glob("chapters/ch*.py"))) == 8
    assert "100%" in lecture.printed
    assert str(Path(viz.__file__).parent.parent) not in page
    with Image.open(lecture.folder / "figures/2-sigmoid.png") as figure:
        assert figure.width / figure.height < 1.5  # by itself, without its slide


def test_the_slides_are_16_by_9(lecture):
    pages = PdfReader(lecture.folder / "slides.pdf").pages
    assert {(round(p.mediabox.width), round(p.mediabox.height)) for p in pages} == {(960, 540)}
    assert f"({len(pages)} slides)" in lecture.printed
    assert len(lecture.slides) == len(pages)


def test_text_on_the_slides_is_large_whole_and_apart(lecture):
    for number, slide in enumerate(lecture.slides, 1):
        texts = [(s, area_of(s)) for s in slide.still().shapes if isinstance(s, Text)]
        for text, box in texts:
            assert min(box.left, box.top, 960 - box.right, 540 - box.bottom) >= 0, (number, text)
            assert text.size >= (13 if text.key in ("chapter", "page") else 14), (number, text)
        for (one, a), (other, b) in combinations(texts, 2):
            across = min(a.right, b.right) - max(a.left, b.left)
            down = min(a.bottom, b.bottom) - max(a.top, b.top)
            assert min(across, down) < 0.2 * one.size, (number, one, other)


def test_the_powerpoint_slides_have_their_titles_and_labels_as_text(english):
    slides = pytest.importorskip("pptx").Presentation(english.folder / "slides.pptx").slides
    assert len(slides) == len(english.slides)
    (slide,) = [s for s in slides if getattr(s.shapes.title, "text", "") == "The 2-3-1 network"]
    texts = " ".join(slide.element.xpath(".//a:t/text()"))
    assert "72.5" in texts and "Two input nodes" in texts
    assert not slide.element.xpath(".//p:pic")
    assert "3600" in " ".join(
        s.notes_slide.notes_text_frame.text for s in slides if s.has_notes_slide
    )


def test_the_latex_tables_compile(english, tmp_path):
    pdflatex = shutil.which("pdflatex") or pytest.skip("pdflatex is not on PATH")
    tables = [path.read_text(encoding="utf-8") for path in english.folder.glob("tables/*.tex")]
    source = "\n\n".join([r"\documentclass{article}\begin{document}", *tables, r"\end{document}"])
    (tmp_path / "all.tex").write_text(source, encoding="utf-8")
    command = [pdflatex, "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout[-1000:]


def test_korean_uses_the_terms_of_the_course(built):
    page = built("ko").read("index.html")
    assert [term for term in TERMS.split(",") if term.strip() not in page] == []
    assert '<html lang="ko">' in page


def test_both_languages_have_every_phrase_with_the_same_fields():
    def fields(table, path=""):
        for key, value in table.items():
            if isinstance(value, dict):
                yield from fields(value, f"{path}.{key}")
            else:
                yield (
                    f"{path}.{key}",
                    {name for _, name, *_ in string.Formatter().parse(value) if name},
                )

    def phrases(code):
        file = Path(viz.__file__).parent / "languages" / f"{code}.toml"
        return dict(fields(tomllib.loads(file.read_text(encoding="utf-8"))["lecture"]))

    assert phrases("ko") == phrases("en")

"""What a lecturer does with the course: change a chapter, write one, or translate it."""

import runpy
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
from pypdf import PdfReader
from typer.testing import CliRunner

import demos.lecture
import viz
from demos.cli import app
from demos.lecture import Chapter, publish
from demos.lecture.publishing.slides import slides_of

CHAPTER = Path(demos.lecture.__file__).with_name("ch6_error.py")
AWKWARD = "x<0 & <b>$5</b> {w} </script> 가중치"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(app, ["lecture", *map(str, arguments)], catch_exceptions=False)


def read(path):
    return Path(path).read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_changed_copy_runs_by_itself():
    run(CHAPTER)
    source = read("arcgrad-lecture/chapters/ch6_error.py").replace("[1, 2], 13", "[1, 2], 20")
    Path("mine.py").write_text(source, encoding="utf-8")
    subprocess.run([sys.executable, "mine.py"], check=True, capture_output=True)
    assert "The target is 20, so the error is −11." in read("lecture-error/index.html")


def test_a_language_file_of_your_own_and_an_edited_file_is_kept():
    wording = '[lecture.error]\r\ntitle = "Poids & <erreur>"\r\n'
    wording += 'prediction-too-low.text = "Erreur : {error}"\r\n[network]\r\ninput = "entrées"\r\n'
    Path("FR.TOML").write_bytes(wording.encode("utf-8-sig"))
    Path("arcgrad-lecture").mkdir()
    Path("arcgrad-lecture/index.html").write_text("mine")

    assert "Kept your" in run(CHAPTER, "--lang", "FR.TOML").output
    assert read("arcgrad-lecture/index.html") == "mine"
    page = read("arcgrad-lecture/index.new.html")
    assert "Poids &amp; &lt;erreur&gt;" in page and "<p>Erreur : −4</p>" in page
    assert "Which weights are better?" in page  # what the file lacks stays in English
    assert "entrées" in read("arcgrad-lecture/figures/6-prediction-too-low.svg")


def test_a_new_chapter_with_pictures_of_any_size(page):
    def chapter(lang):
        c = Chapter(9, "mine", lang, title=AWKWARD)
        c.topic("whole", viz.plot(abs), title=AWKWARD, text=f"{AWKWARD}\n$\\sqrt{{x}}$")
        c.topic("long", viz.Table({"n": range(12)}), title="Long", text="Twelve rows.")
        c.topic("words", viz.explore(lambda n: f"{n}!", n=[1, 2]), title="Words")
        return c

    publish([chapter], "out")
    page.goto(Path("out/index.html").resolve().as_uri())
    assert page.locator("h3, .points p").all_inner_texts()[:2] == [AWKWARD, AWKWARD]
    assert page.locator(".formula svg").get_attribute("aria-label") == r"$\sqrt{x}$"
    slides = PdfReader("out/slides.pdf").pages
    assert len(slides) == 7  # two openers; the points, then the picture or table; the widget
    assert {round(slide.mediabox.width) for slide in slides} == {960}


def test_a_picture_can_serve_twice_and_is_left_as_it_was():
    picture = viz.plot(abs, size=(8, 6))
    before = picture.render("svg")

    def chapter(lang):
        c = Chapter(9, "mine", lang, title="Mine")
        c.topic("first", picture, title="First")
        c.topic("second", picture, title="Second")
        return c

    publish([chapter], "out")
    assert picture.render("svg") == before
    last = PdfReader("out/slides.pdf").pages[-1].extract_text()
    assert "Second" in last and "First" not in last


def test_without_python_pptx_the_rest_is_written(monkeypatch):
    monkeypatch.setitem(sys.modules, "pptx", None)
    assert "pip install python-pptx" in run(CHAPTER).output
    assert {path.name for path in Path("arcgrad-lecture").glob("slides.*")} == {"slides.pdf"}


def test_a_changed_figure_and_a_dark_picture_keep_their_looks_on_the_slides():
    c = Chapter(9, "mine", title="Mine")
    changed = viz.plot(abs, **c.half)
    changed.figure.axes[0].text(0, 3, "by hand")
    c.topic("changed", changed, title="Changed")
    c.topic("dark", viz.plot(abs, theme="dark", **c.half), title="Dark", text="A point")
    *_, first, second = slides_of([c])
    assert "by hand" in first.render("svg").decode()
    assert second.paper == viz.plot(abs, theme="dark").paper != first.paper


def test_a_wrong_language_is_refused_before_anything_is_made():
    result = run("--lang", "fr")
    assert result.exit_code == 1 and "lang must be one of en, ko" in result.output
    assert list(Path().iterdir()) == []


def test_a_wrong_field_names_its_phrase_and_writes_nothing():
    Path("my.toml").write_text('[lecture.network]\nstudent-data.title = "{nope}"')
    result = run("--lang", "my.toml")
    assert result.exit_code == 1 and "lecture.network.student-data.title" in result.output
    assert list(Path("arcgrad-lecture").iterdir()) == []


def test_a_file_that_is_no_chapter():
    Path("notes.py").write_text("x = 1")
    assert "notes.py is not a chapter" in run("notes.py").output


@pytest.mark.parametrize(
    ("name", "exhibit", "title", "message"),
    [
        ("new", None, "", "has no lecture.error.new.title"),
        ("../up", None, "Up", "file name"),
        ("first", None, "Again", "two topics named 'first'"),
        ("list", [1, 2], "List", "can show a picture"),
    ],
)
def test_a_wrong_topic(name, exhibit, title, message):
    c = Chapter(6, "error")
    c.topic("first", title="First")
    with pytest.raises((ValueError, TypeError), match=message):
        c.topic(name, exhibit, title=title)


RELEASED = Path(__file__).parents[2] / "released" / "0.1.0"


@pytest.mark.parametrize(
    ("name", "claim"),
    [("ch4_one_weight", "1.1 overshoots further"), ("ch7_three_factors", "so the weight grows")],
)
@pytest.mark.slow
def test_a_chapter_copied_from_0_1_0_keeps_its_sentences(name, claim):
    chapter = runpy.run_path(RELEASED / "chapters" / f"{name}.py.txt")["chapter"]("en")
    assert sum(claim in point for topic in chapter.topics for point in topic.points) == 1


def test_a_translation_of_0_1_0_words_every_chapter():
    for path in CHAPTER.parent.glob("ch*.py"):
        with mock.patch.object(viz, "explore", return_value=None):
            chapter = runpy.run_path(path)["chapter"](str(RELEASED / "language.toml"))
        assert (
            chapter.title == viz.words(RELEASED / "language.toml")["lecture"][chapter.name]["title"]
        )

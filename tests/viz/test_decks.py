import io
from functools import partial

import pytest
from PIL import Image
from pypdf import PdfReader

import viz
from tests.viz.counting import counting
from viz.deck import Deck

small = partial(counting, size=(4, 2.25))


def test_a_deck_is_a_sequence_of_pictures():
    deck = small(3)
    assert len(deck) == len(list(deck)) == 3
    assert deck[-1].render("svg") == deck[2].render("svg") != deck[1].render("svg")
    assert deck[1:].captions == ["step 1", "step 2"]
    with pytest.raises(ValueError, match="3 pictures, but 1 captions"):
        Deck(deck, ["one"])
    with pytest.raises(ValueError, match=r"not of Table.*table\.picture\(\)"):
        Deck([deck[0], viz.Table({"a": [1]})])
    with pytest.raises(TypeError, match=r"viz\.Deck\(\[\*deck"):
        _ = deck + deck


def test_pdf_and_gif_have_a_page_for_each_step(tmp_path):
    pages = PdfReader(small(3).save(tmp_path / "a.PDF")).pages
    assert ["step 2" in page.extract_text() for page in pages] == [False, False, True]
    with Image.open(small(3, transparent=True).save(tmp_path / "a.gif")) as gif:
        assert gif.n_frames == 3
        assert gif.convert("RGB").getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize("suffix", ["html", "pdf", "gif", "pptx", "tex"])
def test_same_deck_same_bytes(tmp_path, monkeypatch, suffix):
    if suffix == "pptx":
        pytest.importorskip("pptx")
    first = small(3).save(tmp_path / f"a.{suffix}").read_bytes()
    monkeypatch.setattr("time.time", lambda: 2e9)
    assert small(3).save(tmp_path / f"b.{suffix}").read_bytes() == first


def test_an_unknown_suffix_lists_the_formats(tmp_path):
    with pytest.raises(ValueError, match=r"\.html.*folder of PNGs"):
        small(3).save(tmp_path / "a.png")


def test_a_folder_loses_its_stale_frames_and_nothing_else(tmp_path):
    small(5).save(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "step-009.png").write_text("mine too")
    small(2).save(tmp_path)
    names = sorted(path.name for path in tmp_path.glob("[!.]*"))
    assert names == ["notes.txt", "step-001.png", "step-002.png", "step-009.png"]
    Image.open(io.BytesIO((tmp_path / "step-002.png").read_bytes())).verify()


def test_an_edited_frame_is_never_overwritten(tmp_path):
    small(3).save(tmp_path)
    Image.new("RGB", (5, 5)).save(tmp_path / "step-002.png")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(FileExistsError, match=r"step-002\.png"):
        small(3, theme="dark").save(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before

import io

import numpy as np
import pytest
from PIL import Image, ImageChops
from pypdf import PdfReader

import viz
from viz.drawing import Picture, Scene, Text


@pytest.fixture
def printed(run, tmp_path):
    """The first page, as Poppler shows it."""

    def printed(picture):
        picture.save(tmp_path / "a.pdf")
        run("pdftoppm", "-png", "-r", "144", "-singlefile", "a.pdf", "page")
        return tmp_path / "page.png"

    return printed


@pytest.mark.parametrize("options", [{}, {"theme": "dark", "crop": True}])
def test_it_looks_like_the_png(sampler, printed, difference, options):
    picture = sampler(["가중치 ∂L", r"$\dfrac{a}{\hat{b}^2}$", "two\nlines"], math=True, **options)
    assert b"Matplotlib" not in picture.render("pdf")
    assert difference(printed(picture), picture.render("png")) < 0.08


@pytest.mark.parametrize("look", [{"angle": 30}, {"face": "bold"}, {"align": "right"}])
def test_a_text_has_its_place_and_face(printed, look):
    def ink(file):
        with Image.open(file) as image:
            return ImageChops.invert(image.convert("RGB")).getbbox()

    picture = Picture(Scene(300, 200, [Text("", 150, 100, "hill 42", 30, "black", **look)]))
    assert ink(printed(picture)) == pytest.approx(ink(io.BytesIO(picture.render("png"))), abs=2)


def test_the_file_is_sound_and_its_text_can_be_copied(sampler, awkward):
    labels = [*awkward, "가중치 重み (𝔸)"]
    deck = viz.Deck([sampler(labels), Picture(Scene(72, 72, []))])
    first, empty = PdfReader(io.BytesIO(deck.render("pdf")), strict=True).pages
    assert [label for label in labels if label not in first.extract_text()] == []
    assert (empty.extract_text(), empty.mediabox.width) == ("", 72)


def test_pixels_and_text_that_needs_shaping_are_left_to_matplotlib(sampler):
    with_pixels = viz.plot(np.sin)
    with_pixels.figure.axes[0].imshow(np.eye(2))
    for picture in [with_pixels, Picture(with_pixels.still()), sampler(["L̄"]), sampler(["משקל"])]:
        assert b"Matplotlib" in viz.Deck([sampler(), picture]).render("pdf")

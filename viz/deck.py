"""A deck: a sequence of pictures, each with a caption."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from nn.files import replacing
from viz.picture import Picture, format_of, pdf_of
from viz.render import gif
from viz.render.folder import write_folder
from viz.render.html.deck_page import DeckPage
from viz.render.powerpoint import pptx_of
from viz.render.tikz import beamer_of
from viz.scene.areas import union

FOLDER = ""  # the format of a path without a suffix
FORMATS = ("html", "pdf", "pptx", "tex", "gif", FOLDER)


class Deck(Sequence[Picture]):
    """Pictures in order. `deck[3]` is a Picture, and `deck.captions[3]` says what it shows."""

    def __init__(self, pictures: Iterable[Picture], captions: Iterable[str] | None = None) -> None:
        self._pictures = list(pictures)
        others = [item for item in self._pictures if not isinstance(item, Picture)]
        if others or not self._pictures:
            found = type(others[0]).__name__ if others else "nothing"
            raise ValueError(
                f"a Deck is made of one or more Pictures, not of {found}. "
                "For a table give table.picture(), and for a deck *deck."
            )
        self.style = self._pictures[0].style
        self.captions = [""] * len(self._pictures) if captions is None else list(captions)
        if len(self.captions) != len(self._pictures):
            raise ValueError(f"{len(self._pictures)} pictures, but {len(self.captions)} captions")

    def __len__(self) -> int:
        return len(self.captions)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Deck([self[i] for i in range(len(self))[index]], self.captions[index])
        return self._picture(index)

    def __add__(self, other: object) -> "Deck":
        raise TypeError("to join decks and pictures, write viz.Deck([*deck, picture, *other_deck])")

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write .html, .pdf, .pptx, .tex or .gif; a path without a suffix is a folder of PNGs."""
        is_folder = os.fspath(path).endswith(("/", os.sep)) or Path(path).is_dir()
        format = FOLDER if is_folder else format_of(path, FORMATS)
        if format == FOLDER:
            pngs = (picture.render("png") for picture in self._cut_alike())
            write_folder(pngs, len(self), Path(path).expanduser())
        else:
            with replacing(path) as draft:
                draft.write_bytes(self.render(format))
        return Path(path)

    def render(self, format: str) -> bytes:
        """The bytes of a file: "html", "pdf", "pptx", "tex" or "gif"."""
        if format == "html":
            return self._page().document().encode()
        pictures = self._cut_alike()
        if format == "pdf":
            return pdf_of(pictures)
        if format == "gif":
            images = (picture.render("tiff", gif.DPI) for picture in pictures)  # not compressed
            return gif.gif_of(images, self.style.colors.background)
        if format not in FORMATS:
            raise ValueError(f"a deck's formats are {', '.join(FORMATS[:-1])}, not {format!r}")
        sheets = [picture.sheet(caption) for picture, caption in zip(pictures, self.captions)]
        if format == "tex":
            return beamer_of(sheets, self.style).encode()
        return pptx_of(sheets, self.style)

    def html(self) -> str:
        """The deck's player as a self-contained fragment. A page can hold any number of them."""
        return self._page().html()

    def _repr_html_(self) -> str:
        return self.html()

    def __repr__(self) -> str:
        return f"<Deck of {len(self)} pictures: .save(path) writes it>"

    def _picture(self, index: int) -> Picture:
        return self._pictures[index]

    def _cut_alike(self) -> Sequence[Picture]:
        """With `crop`, all pictures keep the same part of the page, so that nothing moves."""
        if not self.style.crop:
            return self
        area = union(picture.area for picture in self)
        return [picture.within(area) for picture in self]

    def _page(self) -> DeckPage:
        return DeckPage(self.style).add_pictures(self._pictures, self.captions)

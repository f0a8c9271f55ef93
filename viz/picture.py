"""A finished picture: saved to a file, or shown in a notebook."""

import copy
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nn.files import replacing
from viz.render import pdf
from viz.render.html.deck_page import DeckPage
from viz.render.powerpoint import pptx_of
from viz.render.sheets import Sheet
from viz.render.svg import svg_of
from viz.render.tikz import tikz_of
from viz.scene import Frame, Scene, Slide, Style, Text, lines_of, still
from viz.scene.areas import Area, cropped, drawn_area

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("svg", "png", "pdf", "pptx", "tex", "html")
LONGEST_ALT = 300  # characters


class Picture:
    """A diagram or a plot: one frame of a scene that fills the page, or else a matplotlib figure.

    A scene gets a `.figure` too when you ask for it. Changes to that are saved, in every format.
    """

    page: Callable[[], Any] | None = None  # gives an Animation, for a page with doors and details

    def __init__(
        self,
        source: "Scene | Figure | Callable[[], Scene]",
        style: Style | None = None,
        frame: Frame | None = None,
        dot: Callable[[], str] | None = None,
    ) -> None:
        """A function for `source`, or for `dot`, is called when its result is first needed."""
        self.style, self.frame = style or Style(), frame or Frame()
        self._source, self._dot = source, dot
        self._area: Area | None = None
        if not isinstance(source, Scene) and not callable(source):
            from viz.render.figures import settle  # matplotlib is imported only where it is used

            self.figure = settle(source, self.style)

    @cached_property
    def scene(self) -> Scene | None:
        if callable(self._source):
            return self._source()
        return self._source if isinstance(self._source, Scene) else None

    @cached_property
    def figure(self) -> "Figure":
        return self._painted()

    @property
    def has_figure(self) -> bool:
        """Whether `.figure` was handed out, so that it is the picture in place of `.scene`."""
        return "figure" in vars(self)

    @cached_property
    def dot(self) -> str | None:
        """Graphviz source, for a picture that can also be saved as `.dot`."""
        return self._dot() if self._dot else None

    @property
    def area(self) -> Area:
        """The part of the page that is saved: all of it, or with `crop` what is drawn on."""
        if self._area:
            return self._area
        if self.style.crop:
            return drawn_area(self._uncropped())
        if self.scene and not self.has_figure:
            return Area(0, 0, self.scene.width, self.scene.height)
        return Area(0, 0, 72 * self.figure.get_figwidth(), 72 * self.figure.get_figheight())

    @property
    def points(self) -> tuple[float, float]:
        """The width and height that it is saved at."""
        area = self.area
        return area.width, area.height

    @property
    def paper(self) -> str:
        """The colour behind it, or "none"."""
        if not self.has_figure:
            return self.style.paper
        from viz.render.reading_back import paper_of

        return paper_of(self.figure)

    @property
    def alt(self) -> str:
        """What a screen reader says: the title and the caption, or else the first labels."""
        return self._alt(self.still())

    def within(self, area: Area) -> "Picture":
        """The same picture, saving that part of its page."""
        part = copy.copy(self)
        part._area = area
        return part

    def still(self) -> Scene:
        """What is seen, as plain shapes: to write to a file, or to put on a larger page."""
        whole = self._uncropped()
        if self._area or self.style.crop:
            return cropped(whole, self._area or drawn_area(whole))
        return whole

    def sheet(self, notes: str = "") -> Sheet:
        """As the writers take it. Unless it is given `notes`, its caption serves."""
        seen = self.still()
        return Sheet(seen, self.paper, self._alt(seen), notes or self.frame.caption)

    def drawn(self) -> "Figure":
        """A figure to save. Unless `.figure` was handed out, it is a new one that is not kept."""
        if self.has_figure:
            return self.figure
        from viz.render.paint import print_of

        return print_of(self._framed(), self.style)

    def scenes(self) -> list[Scene]:
        """For a picture that can be laid out anew: its scene, and perhaps another for a phone."""
        return []

    def save(self, path: str | os.PathLike[str], dpi: float | None = None) -> Path:
        """Write the picture in the format that the suffix names. `dpi` is for a PNG."""
        content = self.render(format_of(path, self.formats), dpi)
        with replacing(path) as draft:
            draft.write_bytes(content)
        return Path(path)

    @property
    def formats(self) -> list[str]:
        return [*FORMATS, "dot"] if self._dot else [*FORMATS]

    def render(self, format: str, dpi: float | None = None) -> bytes:
        """The bytes of a file in one of `.formats`. The same picture gives the same bytes."""
        if format == "dot" and self.dot is not None:
            return self.dot.encode()
        if format == "html":
            return self._page().document().encode()
        if format == "svg":
            return svg_of(self.sheet()).encode()
        if format == "tex":
            return tikz_of(self.sheet(), self.style).encode()
        if format == "pptx":
            return pptx_of([self.sheet()], self.style)
        if format == "pdf":
            return pdf_of([self])
        from viz.render.figures import saved

        return saved(self.drawn(), self.style, self.area, format, dpi=dpi)

    def _alt(self, seen: Scene) -> str:
        labels = (shape.text for shape in seen.shapes if isinstance(shape, Text))
        said = ". ".join(filter(None, [self.style.title, self.frame.caption]))
        return " ".join(lines_of(said or ", ".join(labels)[:LONGEST_ALT]))

    def _page(self) -> DeckPage:
        if self.page and not self.has_figure:
            return self.page()._page()
        return DeckPage(self.style).add_pictures([self], [""])

    def _framed(self) -> Scene:
        assert self.scene is not None
        return still(self.scene, self.frame, self.style)

    def _painted(self) -> "Figure":
        from viz.render.paint import paint

        return paint(self._framed(), self.style)

    def _uncropped(self) -> Scene:
        if self.scene is not None and not self.has_figure:
            return self._framed()
        from viz.render.reading_back import trace, with_additions

        now = trace(self.figure, self.style)
        if self.scene is None:
            return now
        before = trace(self._painted(), self.style)
        return with_additions(self._framed(), before, now)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        from viz.render.figures import saved

        # Never see-through, since a notebook may have the colour of the ink.
        paper = self.style.colors.background if self.paper == "none" else self.paper
        png = saved(self.drawn(), self.style, area := self.area, "png", facecolor=paper)
        return png, {"width": round(area.width)}

    def __repr__(self) -> str:
        width, height = (side / 72 for side in self.points)
        return f"<Picture, {width:.4g} × {height:.4g} in: .save(path) writes it>"


def pdf_of(pictures: Sequence[Picture]) -> bytes:
    """A page for each. What only matplotlib can draw is left to it, with all other pages."""
    sheets = [picture.sheet() for picture in pictures if not picture.has_figure]
    if len(sheets) == len(pictures) and all(map(pdf.can_write, sheets)):
        return pdf.pdf_of(sheets)
    from viz.render import figures

    return figures.pdf_of((picture.drawn(), picture.style, picture.area) for picture in pictures)


def format_of(path: str | os.PathLike[str], formats: Collection[str]) -> str:
    """The format that a path's suffix names, which must be one of `formats`."""
    format = Path(path).suffix.lower().removeprefix(".")
    if format not in formats:
        suffixes = ", ".join(f".{name}" for name in formats if name)
        folder = ", or have no suffix for a folder of PNGs" if "" in formats else ""
        raise ValueError(f"cannot save {os.fspath(path)!r}: it must end in {suffixes}{folder}")
    return format


@contextmanager
def plotting(style: Style) -> Iterator["Figure"]:
    """Give a titled slide with constrained layout, to be plotted on inside the block.

    `$` is an ordinary character there.
    """
    from viz.render.figures import themed, titled_figure, write_out_powers

    with themed(style):
        yield (figure := titled_figure(style))
        write_out_powers(figure)


def diagram(
    scene: Scene,
    style: Style,
    frame: Frame | None = None,
    note: str = "",
    dot: Callable[[], str] | None = None,
) -> Picture:
    """One picture of a scene, with `note` below it. `dot` gives its Graphviz source."""
    frame = frame or Frame()
    slide = Slide(scene, style, note, [frame.caption])
    return Picture(slide.scene, style, slide.captioned(frame), dot)

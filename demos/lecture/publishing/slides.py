"""The chapters as 16:9 slides. Lengths are in points, from the slide's upper left corner."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

import viz
from demos.lecture.publishing import formulas
from demos.lecture.publishing.chapter import HALF, WIDE, Chapter, Topic
from viz.drawing import LINE_HEIGHT, Style, plotting, text_width, wrap
from viz.drawing.fonts import families

WIDTH, HEIGHT = 960, 540
MARGIN = 30
TOP = 82  # of the points, below the title
TITLE_SIZE, NOTE_SIZE = 28, 13
FORMULA_SCALE = 1.3  # a formula's letters are smaller than the text's at the same size
TABLE_ROW = 37  # the height at which a row can be read from the back


@dataclass(frozen=True)
class Column:
    """Points, one under another."""

    points: Sequence[str]
    width: float
    size: float

    @classmethod
    def fitted(cls, points: Sequence[str], width: float, height: float, largest: int) -> "Column":
        columns = (cls(points, width, size) for size in range(largest, 5, -1))
        return next((c for c in columns if c.height <= height), cls(points, width, 5))

    @property
    def height(self) -> float:
        return sum(map(self.height_of, self.points))

    def height_of(self, point: str) -> float:
        if formulas.is_formula(point):
            return formulas.extent(point)[1] * self.formula_size(point) + 0.75 * self.size
        return (len(self.lines(point)) * LINE_HEIGHT + 0.55) * self.size

    def lines(self, point: str) -> list[str]:
        unbroken = re.sub(r"(?<=\S) = (?=\S{1,9}( |$))", "\u00a0=\u00a0", point)
        return wrap(unbroken, self.size, self.width - self.size).splitlines()

    def formula_size(self, formula: str) -> float:
        room = self.width - self.size
        return min(FORMULA_SCALE * self.size, room / formulas.extent(formula)[0])


class Slide:
    """A slide grows around its picture, if it has one, which stays in the lower left corner."""

    def __init__(self, style: Style, picture: viz.Picture | None = None) -> None:
        self.style, self.colors = style, style.colors
        with plotting(style) as blank:
            self.figure: Figure = blank if picture is None else picture.figure
        self.figure.set_layout_engine(None)
        across, up = self.figure.get_size_inches() / style.size
        for axes in self.figure.axes:
            x, y, width, height = axes.get_position().bounds
            axes.set_position((x * across, y * up, width * across, height * up))
        self.figure.set_size_inches(style.size)

    def write(
        self, text: str, x: float, y: float, size: float, color: str, ha: str = "left"
    ) -> None:
        look = {"size": size, "color": color, "ha": ha, "family": families(), "parse_math": False}
        inches = self.figure.dpi_scale_trans
        self.figure.text(x / 72, (HEIGHT - y) / 72, text, look, transform=inches)

    def rule(self, x: float, y: float, width: float, height: float, color: str) -> None:
        corner = (x / WIDTH, 1 - (y + height) / HEIGHT)
        self.figure.add_artist(Rectangle(corner, width / WIDTH, height / HEIGHT, color=color, lw=0))

    def headline(self, text: str, x: float, y: float, largest: float, color: str) -> None:
        """One line, as large as fits."""
        size = min(largest, (WIDTH - x - MARGIN) / max(text_width(text, 1), 1))
        self.write(text, x, y, size, color)

    def column(self, column: Column, x: float, y: float) -> None:
        size, ink = column.size, self.colors.ink
        for point in column.points:
            below = y + column.height_of(point)
            if formulas.is_formula(point):
                bottom = HEIGHT - below + 0.6 * size
                formulas.typeset(
                    self.figure, point, x + size, bottom, column.formula_size(point), ink
                )
            else:
                self.write("•", x, y + size, size, self.colors.blue)
                for i, line in enumerate(column.lines(point)):
                    self.write(line, x + size, y + (1 + i * LINE_HEIGHT) * size, size, ink)
            y = below

    def picture(self) -> viz.Picture:
        return viz.Picture(self.figure, self.style)


def slides_of(chapters: Sequence[Chapter]) -> viz.Deck:
    """The pictures become part of their slides, so save them by themselves first."""
    style = chapters[0].style
    contents = [f"{chapter.number}  {chapter.title}" for chapter in chapters]
    pages = [_opener(style, style.say("lecture.title"), contents)]
    for chapter in chapters:
        titles = [topic.title for topic in chapter.topics]
        pages.append(_opener(style, f"{chapter.number}  {chapter.title}", titles))
        for topic in chapter.topics:
            for slide in _bodies(topic, style):
                _head(slide, topic.title, chapter, page=len(pages) + 1)
                pages.append(slide.picture())
            pages += _whole_slides(topic)
    return viz.Deck(pages)


def _opener(style: Style, title: str, contents: Sequence[str]) -> viz.Picture:
    slide, colors = Slide(style), style.colors
    slide.rule(0, 0, WIDTH, 130, colors.blue)
    slide.headline(title, 2 * MARGIN, 82, 44, colors.background)
    step = min(44, 370 / max(len(contents), 1))
    for i, line in enumerate(contents):
        slide.headline(line, 2 * MARGIN, 152 + (i + 0.7) * step, min(24, 0.75 * step), colors.ink)
    return slide.picture()


def _head(slide: Slide, title: str, chapter: Chapter, page: int) -> None:
    colors = slide.colors
    slide.write(f"{chapter.number}  {chapter.title}", MARGIN, 22, NOTE_SIZE, colors.muted)
    slide.write(str(page), WIDTH - MARGIN, 22, NOTE_SIZE, colors.muted, ha="right")
    slide.headline(title, MARGIN, 55, TITLE_SIZE, colors.blue)
    slide.rule(MARGIN, 67, WIDTH - 2 * MARGIN, 1.5, colors.faint)


def _bodies(topic: Topic, style: Style) -> Iterator[Slide]:
    """The points with what they are about, or, where both cannot be read, one after the other."""
    exhibit, points = topic.exhibit, topic.points
    if isinstance(exhibit, viz.Explorer):
        points = [*points, style.say("lecture.on_page", link=f"index.html#{topic.name}")]
    if isinstance(exhibit, viz.Table):
        room = HEIGHT - TOP - TABLE_ROW * (len(exhibit.rows) + 2 + bool(exhibit.note))
        above = Column.fitted(points, WIDTH - 2 * MARGIN, room, largest=22)
        if above.size < 18:
            yield from _points_alone(points, style)
            above = Column([], 0, 0)
        slide = Slide(style, _table(exhibit, HEIGHT - TOP - above.height))
        slide.column(above, MARGIN, TOP)
        yield slide
    elif isinstance(exhibit, viz.Picture) and _fits(exhibit, HALF):
        slide, left = Slide(style, exhibit), 72 * HALF[0] + 10
        room = HEIGHT - TOP - 10
        beside = Column.fitted(points, WIDTH - MARGIN + 10 - left, room, largest=22)
        slide.column(beside, left, TOP + (room - beside.height) / 3)
        yield slide
    else:
        yield from _points_alone(points, style)
        if isinstance(exhibit, viz.Picture) and _fits(exhibit, WIDE):
            yield Slide(style, exhibit)


def _whole_slides(topic: Topic) -> list[viz.Picture]:
    """The pictures that leave no room for a title."""
    if isinstance(topic.exhibit, viz.Deck):
        return list(topic.exhibit)
    is_large = isinstance(topic.exhibit, viz.Picture) and not _fits(topic.exhibit, WIDE)
    return [topic.exhibit] if is_large else []  # type: ignore[list-item]


def _points_alone(points: Sequence[str], style: Style) -> Iterator[Slide]:
    if points:
        slide, room = Slide(style), HEIGHT - TOP - 10
        column = Column.fitted(points, WIDTH - 2 * MARGIN, room, largest=26)
        slide.column(column, MARGIN, TOP + (room - column.height) / 4)
        yield slide


def _table(table: viz.Table, height: float) -> viz.Picture:
    style, size = table.style, (WIDTH / 72, height / 72)
    kept = {"note": table.note, "title": style.title, "digits": style.digits, "lang": style.lang}
    return viz.Table(table.headers, table.rows, size=size, **kept).picture()  # type: ignore[arg-type]


def _fits(picture: viz.Picture, size: tuple[float, float]) -> bool:
    return bool(all(picture.figure.get_size_inches() <= size))

"""The chapters as slides: which of a topic's points and pictures go where."""

from collections.abc import Sequence

import viz
from demos.lecture.publishing.chapter import HALF, WIDE, Chapter, Exhibit, Topic
from demos.lecture.publishing.slide import HEIGHT, MARGIN, WIDTH, Column, Slide
from viz.drawing import Style

TOP = 82  # of the points, below the title
ROOM = HEIGHT - TOP - 10
TITLE_SIZE, NOTE_SIZE = 28, 13
SMALLEST = 18  # the size of text, and the height of a table's row, that the back row can read
TABLE_ROW = 37


def slides_of(chapters: Sequence[Chapter]) -> viz.Deck:
    style = chapters[0].style
    contents = [f"{chapter.number}  {chapter.title}" for chapter in chapters]
    pages = [_opener(style, style.say("lecture.title"), contents)]
    for chapter in chapters:
        titles = [t.title for t in chapter.topics if not isinstance(t.exhibit, viz.Explorer)]
        pages.append(_opener(style, f"{chapter.number}  {chapter.title}", titles))
        for topic in chapter.topics:
            for slide in _bodies(topic, style):
                _head(slide, topic.title, chapter, page=len(pages) + 1)
                pages.append(slide.picture())
            pages += _whole_slides(topic.exhibit)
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


def _bodies(topic: Topic, style: Style) -> list[Slide]:
    """The points with what they are about, or, where both cannot be read, one after the other."""
    exhibit, points = topic.exhibit, topic.points
    if isinstance(exhibit, viz.Explorer):
        points = [*points, style.say("lecture.on_page", link=f"index.html#{topic.name}")]
        stills = (item for item in exhibit.first if isinstance(item, viz.Picture))
        exhibit = next((still for still in stills if _fits(still, WIDE)), None)

    if isinstance(exhibit, viz.Picture) and _fits(exhibit, HALF):
        slide, left = Slide(style, exhibit), 72 * HALF[0] + 6
        beside = Column.fitted(points, WIDTH - MARGIN / 2 - left, ROOM, largest=22)
        slide.column(beside, left, TOP + (ROOM - beside.height) / 3)
        return [slide]
    if isinstance(exhibit, viz.Table):
        taken = TABLE_ROW * (len(exhibit.rows) + 2 + bool(exhibit.note))
        return _above(points, exhibit, taken, style)
    if isinstance(exhibit, viz.Picture) and _fits(exhibit, WIDE):
        return _above(points, exhibit, exhibit.style.points[1], style)
    return _points_alone(points, style)


def _whole_slides(exhibit: Exhibit | None) -> list[viz.Picture]:
    """The pictures that leave no room for a title."""
    if isinstance(exhibit, viz.Picture) and not _fits(exhibit, WIDE):
        return [exhibit]
    return list(exhibit) if isinstance(exhibit, viz.Deck) else []


def _above(
    points: Sequence[str], below: viz.Picture | viz.Table, taken: float, style: Style
) -> list[Slide]:
    """The points above something that takes this height. If they do not fit, they get a slide."""
    column = Column.fitted(points, WIDTH - 2 * MARGIN, HEIGHT - TOP - taken, largest=22)
    before = []
    if column.size < SMALLEST:
        before, column = _points_alone(points, style), Column([], 0, 0)
    if isinstance(below, viz.Table):
        below = below.picture((WIDTH / 72, (HEIGHT - TOP - column.height) / 72))
    slide = Slide(style, below)
    slide.column(column, MARGIN, TOP)
    return [*before, slide]


def _points_alone(points: Sequence[str], style: Style) -> list[Slide]:
    if not points:
        return []
    slide, column = Slide(style), Column.fitted(points, WIDTH - 2 * MARGIN, ROOM, largest=26)
    slide.column(column, MARGIN, TOP + (ROOM - column.height) / 4)
    return [slide]


def _fits(picture: viz.Picture, size: tuple[float, float]) -> bool:
    return all(own <= most for own, most in zip(picture.style.size, size))

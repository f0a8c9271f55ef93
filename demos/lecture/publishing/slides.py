"""The chapters as slides: which of a topic's points and pictures go where. Lengths are points."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import viz
from demos.lecture.publishing.chapter import HALF, WIDE, Chapter, Topic, is_formula
from viz.drawing import Box, Column, Scene, Shape, Style, Text, text_width

WIDTH, HEIGHT, MARGIN = 960, 540, 30
TOP = 82  # of the points, below the title
ROOM = HEIGHT - TOP - 10
TITLE_SIZE, NOTE_SIZE = 28, 13
FORMULA_SCALE = 1.15  # so that the back row can read a subscript
SMALLEST = 18  # the size of text, and the height of a table's row, that the back row can read
TABLE_ROW = 37

Shown = viz.Picture | viz.Table | None


def slides_of(chapters: Sequence[Chapter]) -> viz.Deck:
    style = chapters[0].style
    headings = [f"{chapter.number}  {chapter.title}" for chapter in chapters]
    pages = [_opener(style, style.say("lecture.title"), headings)]
    for chapter, heading in zip(chapters, headings):
        titles = [t.title for t in chapter.topics if not isinstance(t.exhibit, viz.Explorer)]
        pages.append(_opener(style, heading, titles))
        for topic in chapter.topics:
            points, shown, after = _parts(topic, style)
            # A dark picture needs a dark slide.
            own = replace(style, theme=shown.style.theme) if shown is not None else style
            for body in _bodies(points, shown, own):
                head = _head(topic.title, heading, len(pages) + 1, own)
                pages.append(viz.Picture(Scene(WIDTH, HEIGHT, [*head, *body]), own))
            pages += after
    return viz.Deck(pages)


def _opener(style: Style, title: str, contents: Sequence[str]) -> viz.Picture:
    colors, left = style.colors, 2 * MARGIN
    step = min(44, 370 / max(len(contents), 1))
    shapes: list[Shape] = [
        Box("banner", WIDTH / 2, 65, WIDTH, 130, colors.blue, line=0, radius=0),
        _headline("title", title, left, 67, 44, colors.background),
    ]
    for i, line in enumerate(contents):
        size = min(24, 0.75 * step)
        shapes.append(_headline("contents", line, left, 152 + (i + 0.5) * step, size, colors.ink))
    return viz.Picture(Scene(WIDTH, HEIGHT, shapes), style)


def _head(title: str, running: str, page: int, style: Style) -> list[Shape]:
    colors = style.colors
    return [
        _headline("chapter", running, MARGIN, 17, NOTE_SIZE, colors.muted),
        Text("page", WIDTH - MARGIN, 17, str(page), NOTE_SIZE, colors.muted, "right"),
        _headline("title", title, MARGIN, 45, TITLE_SIZE, colors.blue),
        Box("rule", WIDTH / 2, 68, WIDTH - 2 * MARGIN, 1.5, colors.faint, line=0, radius=0),
    ]


def _headline(key: str, text: str, x: float, y: float, largest: float, color: str) -> Text:
    """One line, as large as fits."""
    size = min(largest, (WIDTH - x - MARGIN) / max(text_width(text, 1), 1))
    return Text(key, x, y, text, size, color, "left")


def _parts(topic: Topic, style: Style) -> tuple[list[str], Shown, Sequence[viz.Picture]]:
    """Its points, what stands with them under its title, and the pictures that fill a slide."""
    exhibit, points = topic.exhibit, topic.points
    if isinstance(exhibit, viz.Explorer):
        link = style.say("lecture.on_page", link=f"index.html#{topic.name}")
        stills = (item for item in exhibit.first if isinstance(item, viz.Picture))
        return [*points, link], next((still for still in stills if _fits(still, WIDE)), None), []
    if isinstance(exhibit, viz.Deck):
        return points, None, exhibit
    if isinstance(exhibit, viz.Picture) and not _fits(exhibit, WIDE):
        return points, None, [exhibit]
    return points, exhibit, []


def _bodies(points: list[str], shown: Shown, style: Style) -> Iterator[list[Shape]]:
    """The points beside or above what they are about. If both cannot be read, one comes first."""
    if isinstance(shown, viz.Picture) and _fits(shown, HALF):
        left = 72 * HALF[0] + 6
        text, _ = _fitted(points, WIDTH - MARGIN - left, ROOM, 22, style)
        beside = text.placed(1, left, TOP + (ROOM - text.height) / 3)
        yield [*_centred(shown, 72 * HALF[0], HEIGHT - 72 * HALF[1]), *beside]
    elif shown is not None:
        if isinstance(shown, viz.Table):
            taken: float = TABLE_ROW * (len(shown.rows) + 2 + bool(shown.note))
        else:
            taken = shown.points[1]
        text, size = _fitted(points, WIDTH - 2 * MARGIN, HEIGHT - TOP - taken, 22, style)
        if size < SMALLEST:
            yield from _bodies(points, None, style)
            text = Scene(0, 0, [])
        if isinstance(shown, viz.Table):
            shown = shown.picture((WIDTH / 72, (HEIGHT - TOP - text.height) / 72))
        yield [*text.placed(1, MARGIN, TOP), *_centred(shown, WIDTH, TOP + text.height)]
    elif points:
        text, _ = _fitted(points, WIDTH - 2 * MARGIN, ROOM, 26, style)
        yield text.placed(1, MARGIN, TOP + (ROOM - text.height) / 4)


def _fitted(
    points: Sequence[str], width: float, height: float, largest: int, style: Style
) -> tuple[Scene, int]:
    """Points, one under another, at the largest size that fits; and that size."""
    ink = style.colors.ink
    words = [word for point in points if not is_formula(point) for word in point.split(" ")]
    unbroken = int(width / (1 + max((text_width(word, 1) for word in words), default=0)))
    for size in range(min(largest, max(unbroken, SMALLEST)), 4, -1):
        column = Column(width)
        for number, point in enumerate(points, 1):
            key = f"point{number}"
            if is_formula(point):
                own = min(FORMULA_SCALE * size, (width - size) / text_width(point, 1, math=True))
                column.write(point, own, ink, indent=size, key=key, math=True)
            else:
                column.write(point, size, ink, indent=size, key=key, margin="•")
            column.skip(0.55 * size)
        if column.height <= height:
            break
    return column.scene, size


def _centred(picture: viz.Picture, right: float, top: float) -> list[Shape]:
    """In the slide's lower left part. A title of its own is not the slide's."""
    still = picture.still()
    spare = HEIGHT - top - still.height
    shapes = still.placed(1, (right - still.width) / 2, top + min(spare, spare / 2))
    return [replace(s, key="subtitle") if s.key == "title" else s for s in shapes]


def _fits(picture: viz.Picture, size: tuple[float, float]) -> bool:
    return all(own <= 72 * most + 1e-6 for own, most in zip(picture.points, size))

"""The chapters as one page that needs no network."""

import string
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

import viz
from demos.lecture.publishing import formulas
from demos.lecture.publishing.chapter import HALF, Chapter, Exhibit
from viz.drawing import Style, font_css, template, web_page


def page_of(chapters: Sequence[Chapter]) -> str:
    style = chapters[0].style
    faces, family = font_css(_letters(chapters))
    body = template(Path(__file__).with_name("page.html")).render(
        chapters=chapters,
        words=style.words["lecture"],
        colors=style.colors,
        faces=faces,
        family=family,
        kind_of=_kind,
        source_of=_source,
        is_formula=formulas.is_formula,
        typeset=lambda formula: _typeset(formula, style),
    )
    return web_page(body, style.say("lecture.title"), style)


def _typeset(formula: str, style: Style) -> tuple[str, float]:
    """A formula as an image's source, and its width in ems."""
    picture = formulas.picture_of(formula, style)
    return _source(picture), round(72 * picture.figure.get_figwidth() / formulas.SIZE, 2)


def _kind(exhibit: Exhibit | None) -> str:
    """The topic's class in page.css."""
    if isinstance(exhibit, viz.Picture):
        return "half" if exhibit.style.size[0] <= HALF[0] else "wide"
    if isinstance(exhibit, viz.Table):
        return "table"
    if isinstance(exhibit, viz.Explorer):
        return "widget"
    return "plain" if exhibit is None else "deck"


def _source(picture: viz.Picture) -> str:
    return "data:image/svg+xml;base64," + b64encode(picture.render("svg")).decode()


def _letters(chapters: Sequence[Chapter]) -> str:
    """All that the page may write, so that it reads on a machine without a Korean font too."""
    texts = [string.digits, str(chapters[0].style.words["lecture"])]
    for chapter in chapters:
        texts.append(chapter.title)
        for topic in chapter.topics:
            table = topic.exhibit.text() if isinstance(topic.exhibit, viz.Table) else ""
            texts += [topic.title, *topic.points, table]
    return "".join(texts)

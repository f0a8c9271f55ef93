"""The chapters as one page that needs no network."""

import string
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

import jinja2

import viz
from demos.lecture.publishing import formulas
from demos.lecture.publishing.chapter import HALF, Chapter, Exhibit
from viz.drawing import font_css


def page_of(chapters: Sequence[Chapter]) -> str:
    style = chapters[0].style
    faces, family = font_css(_letters(chapters))
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.tests["formula"] = formulas.is_formula
    environment.filters |= {"kind": _kind, "source": _source}
    environment.filters["typeset"] = lambda formula: formulas.picture_of(formula, style)
    return environment.get_template("page.html").render(
        chapters=chapters,
        words=style.words["lecture"],
        code=style.words["language"]["code"],
        colors=style.colors,
        faces=faces,
        family=family,
        ems_per_inch=72 / formulas.SIZE,
    )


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

"""The chapters as one page that needs no network."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import viz
from demos.lecture.publishing.chapter import HALF, Chapter, Exhibit, Topic, is_formula
from viz.drawing import Text, font_css, template, web_page, written

PHONE = (5.6, 8.5)  # inches


def page_of(chapters: Sequence[Chapter]) -> str:
    style = chapters[0].style
    body = template(Path(__file__).with_name("index.html")).render(
        chapters=chapters,
        words=style.words["lecture"],
        colors=style.colors,
        kind_of=_kind,
        source_of=_source,
        for_phones=_for_phones,
        is_formula=is_formula,
        written=written,
    )
    faces, family = font_css(body)  # so that it reads on a machine without a Korean font too
    font = f"<style>{faces} :root {{ --letters: {family}; }}</style>"
    return web_page(font + body, style.say("lecture.title"), style)


def _for_phones(topic: Topic) -> viz.Picture | None:
    """A wide picture laid out afresh, where that can be done. Any other is scaled down."""
    picture = topic.exhibit
    if not isinstance(picture, viz.Picture):
        return None
    if topic.draw:
        look = {"lang": picture.style.lang, "size": PHONE, "crop": True}
        return max((topic.draw(**look, direction=way) for way in ("TB", "LR")), key=_legibility)
    scenes = picture.scenes()  # a plot has a phone's too
    is_wide = _kind(picture) == "wide" and len(scenes) > 1
    return viz.Picture(scenes[1], picture.style) if is_wide else None


def _legibility(picture: viz.Picture) -> float:
    """Its usual text's size on a phone, in pixels, up to one that is large enough."""
    still = picture.still()
    usual = median([s.size for s in still.shapes if isinstance(s, Text)] or [0])
    return min(usual * 72 * PHONE[0] / still.width, 13)


def _kind(exhibit: Exhibit | None) -> str:
    """The topic's class in index.css."""
    if isinstance(exhibit, viz.Picture):
        return "half" if exhibit.points[0] <= 72 * HALF[0] + 1 else "wide"
    if isinstance(exhibit, viz.Table):
        return "table"
    if isinstance(exhibit, viz.Explorer):
        return "widget"
    return "plain" if exhibit is None else "deck"


def _source(picture: viz.Picture) -> str:
    return "data:image/svg+xml;base64," + b64encode(picture.render("svg")).decode()

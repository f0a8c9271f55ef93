"""A deck's player, as HTML that needs no network."""

from collections.abc import Sequence
from pathlib import Path

from viz.decks.stage import Stage
from viz.drawing import Style, font_css, template, web_page
from viz.drawing.scene import DIMMED


def fragment(stage: Stage, captions: Sequence[str], style: Style, alone: bool = False) -> str:
    """The player. If it is `alone` on its page, it fills the window and takes all the keys."""
    words = style.words["deck"]
    details = [f"{detail['title']}{detail['text']}" for detail in stage.details]
    shown = [*stage.parts, *captions, *details, *words.values(), stage.title, stage.note]
    faces, family = font_css("".join(shown) + "0123456789 /+−×")
    return template(Path(__file__).with_name("player.html")).render(
        stage=stage,
        captions=captions,
        words=words,
        colors=style.colors,
        transparent=style.transparent,
        dimmed=DIMMED,
        faces=faces,
        family=family,
        alone=alone,
    )


def document(stage: Stage, captions: Sequence[str], style: Style) -> str:
    title = style.title or style.words["deck"]["name"]
    return web_page(fragment(stage, captions, style, alone=True), title, style)

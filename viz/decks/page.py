"""A deck's player, as HTML that needs no network."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from viz.decks.stage import Stage
from viz.drawing import Style, font_css
from viz.drawing.scene import DIMMED

if TYPE_CHECKING:
    import jinja2


def fragment(stage: Stage, captions: Sequence[str], style: Style, alone: bool = False) -> str:
    """The player. If it is `alone` on its page, it fills the window and takes all the keys."""
    words = style.words["deck"]
    details = [f"{detail['title']}{detail['text']}" for detail in stage.details]
    shown = [*stage.parts, *captions, *details, *words.values(), stage.title, stage.note]
    faces, family = font_css("".join(shown) + "0123456789 /+−×")
    return _template("player.html").render(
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
    return _template("document.html").render(
        title=style.title or style.words["deck"]["name"],
        code=style.words["language"]["code"],
        player=fragment(stage, captions, style, alone=True),
    )


@cache
def _template(name: str) -> "jinja2.Template":
    import jinja2  # slow to import

    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    return jinja2.Environment(loader=loader, autoescape=True).get_template(name)

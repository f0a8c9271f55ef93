"""A deck's page: the player with captions, panels, and doors to other layouts."""

from collections.abc import Mapping, Sequence
from typing import Any

from viz.render.html.player import attribute, player
from viz.render.html.stage import Drawn, Stage, Track, View
from viz.render.html.webpages import web_page
from viz.render.html.writing import written
from viz.scene import Detail, Frame, Scene, Style, Text, lines_of
from viz.scene.shapes import lineage

PLAY_MILLISECONDS = 2000


class DeckPage:
    """It opens with the layout that was added first."""

    def __init__(self, style: Style) -> None:
        self._style, self._stage = style, Stage()
        self._layouts: list[dict[str, Any]] = []
        self._title = ""  # a picture has its own

    def add_pictures(self, pictures: Sequence[Drawn], captions: Sequence[str]) -> "DeckPage":
        views: list[View] = []
        for picture in pictures:
            self._stage.add_frame(views, [picture])
        self._add(views, captions, "", details=[], doors={})
        return self

    def add_scene(
        self,
        scene: Scene,
        frames: Sequence[Frame],
        captions: Sequence[str],
        details: Mapping[str, Detail],
        note: str,
        doors: Mapping[str, int],
    ) -> None:
        """A door leads to the layout with that number."""
        self._title = written(self._style.title or "", self._style.math)
        names = _names(scene, doors)
        self._add(
            [self._stage.animate(scene, frames, self._style)],
            captions,
            note,
            details=self._panels(details, frames),
            doors={key: {"layout": doors[key], "name": names[key]} for key in doors},
            moments=[frame.moment for frame in frames],
        )

    def html(self, alone: bool = False) -> str:
        """A fragment. If it is `alone` on its page, it fills the window and takes all the keys."""
        return player(
            "deck",
            self._stage,
            self._layouts,
            self._style,
            pace=PLAY_MILLISECONDS,
            texts=[self._title],
            title=self._title,
            steps=max(layout["length"] for layout in self._layouts),
            has_details=any(any(layout["details"]) for layout in self._layouts),
            has_doors=len(self._layouts) > 1,
            alone=alone,
        )

    def document(self) -> str:
        words = self._style.words["deck"]
        name = words["name"] if self._layouts[0]["length"] > 1 else words["picture"]
        return web_page(self.html(alone=True), self._style.title or name, self._style)

    def _add(self, views: list[View], captions: Sequence[str], note: str, **more: object) -> None:
        math = self._style.math
        lines = "".join(f"<div>{written(str(caption), math)}</div>" for caption in captions)
        words = f'<div class="deck-note">{written(note, math)}</div>'
        words += f'<div class="deck-captions" aria-live="polite">{lines}</div>'
        number = self._stage.shells[f"<div>{words}</div>"]
        self._layouts.append({"views": views, "length": len(captions), "words": number, **more})

    def _panels(self, details: Mapping[str, Detail], frames: Sequence[Frame]) -> Track:
        """For each key, the number of its panel, frame by frame."""
        track = Track()
        before: Mapping[str, Detail] = {}
        for frame in frames:
            keys = [*before, *frame.details] if track else [*details, *frame.details]
            track.change(
                {
                    key: self._panel(frame.details.get(key) or details.get(key))
                    for key in keys
                    if not track or before.get(key) != frame.details.get(key)
                }
            )
            before = frame.details
        return track

    def _panel(self, detail: Detail | None) -> int | None:
        if detail is None:
            return None
        adds_up = self._style.say("paths.sum")
        lines = ""
        for line in lines_of(detail.text):
            mark = " data-sum" if line.startswith(adds_up) else ""
            lines += f"<div{mark}>{written(line, self._style.math)}</div>"
        title = f'<div class="deck-detail-title">{written(detail.title, self._style.math)}</div>'
        text = f'<div class="deck-detail-text">{lines}</div>'
        lit = attribute(sorted(detail.lit))
        return self._stage.shells[f"<div data-lit={lit}>{title}{text}</div>"]


def _names(scene: Scene, doors: Mapping[str, int]) -> dict[str, str]:
    """What a screen reader calls each door: the first text on it, or else its key."""
    names = {key: key for key in doors}
    for shape in reversed(scene.shapes):
        if isinstance(shape, Text) and shape.text:
            names |= {key: shape.text for key in lineage(shape.key) if key in doors}
    return names

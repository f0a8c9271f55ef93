"""From a request to a reply. The state travels in the address, so nothing is kept in between.

A request has the `address`, and perhaps a `control` with its `value`, `ticks` to add to that, and
whether it is still `dragging`. The reply has the new `address` and `html`, or else a `problem`.
"""

import json
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from viz.playground.address import address_of, state_at
from viz.playground.refusals import Refusal, one_line
from viz.playground.screen import NAMES, screen, svg_file
from viz.playground.typed import as_typed, nudged, number_in
from viz.playground.view import Host, Setting, Shown, View
from viz.scene import Style

Message = dict[str, Any]


@dataclass
class Page:
    view: str = ""
    lang: str = "en"
    theme: str = "light"
    predict: bool = False


class Playground:
    def __init__(self, views: dict[str, View], host: Host, **page: Any) -> None:
        """It opens with these views, on the first."""
        self.views, self.host, self.page = views, host, page
        self.kinds = {"page": Page} | {name: type(view) for name, view in views.items()}

    def answer_json(self, request: str) -> str:
        return json.dumps(self.answer(json.loads(request)))

    def answer(self, request: Message) -> Message:
        with np.errstate(all="ignore"):  # a nan is shown where it is
            if not request.get("control"):
                return self._opened(request)
            state = state_at(request["address"], self.kinds)
            try:
                return self._changed(state, request)
            except Exception as error:  # a user's op may raise anything
                return {"problem": one_line(error, _style(state["page"]))}

    def _opened(self, request: Message) -> Message:
        """An address as it is; or the start, in the language and theme that the browser prefers."""
        lang = "ko" if str(request.get("lang")).startswith("ko") else "en"
        theme = "dark" if request.get("dark") else "light"
        page = replace(Page(next(iter(self.views)), lang, theme), **self.page)
        problem = {}
        if request.get("address"):
            try:
                return self._reopened(state_at(request["address"], self.kinds), request)
            except Exception:
                problem = {"problem": one_line(Refusal("link"), _style(page))}
        return self._reply({"page": page, **deepcopy(self.views)}, request) | problem

    def _reopened(self, state: dict[str, Any], request: Message) -> Message:
        """If there is no picture for want of some code, that code is shown."""
        shown = _shown(self._view(state, request))
        for name in self.views:
            if not shown.scene and self._view(state, request, name).is_waiting:
                state["page"].view = name
                return self._reply(state, request)
        return self._reply(state, request, shown)

    def _changed(self, state: dict[str, Any], request: Message) -> Message:
        page, control, value = state["page"], request["control"], request.get("value", "")
        view = self._view(state, request)
        if control in ("view", "lang", "theme", "predict"):
            setattr(page, control, not page.predict if control == "predict" else value)
            if control == "predict":
                for each in self.views:
                    vars(state[each]).update(guesses={})
            return self._reply(state, request)
        if control == "undo":  # to an earlier address, in this view alone
            state[page.view] = state_at(value, self.kinds)[page.view]
            return self._reply(state, request)
        if control == "download":
            text = svg_file(view.shown(), view.setting.style) if value == "svg" else view.script()
            return {"file": {"name": f"arcgrad_{page.view}.{value}", "text": text}}
        if ticks := request.get("ticks"):
            value = as_typed(nudged(number_in(value), ticks))
        view.do(control, value)
        is_edit = control.partition(" ")[0] not in view.LOOKING
        shown = _shown(view) if control in view.PREPARING else view.shown()
        return self._reply(state, request, shown) | {"edit": is_edit}

    def _view(self, state: dict[str, Any], request: Message, name: str = "") -> View:
        page, view = state["page"], state[name or state["page"].view]
        how = bool(request.get("narrow")), bool(request.get("dragging"))
        view.setting = Setting(self.host, _style(page), page.predict, *how)
        return view

    def _reply(
        self, state: dict[str, Any], request: Message, shown: Shown | None = None
    ) -> Message:
        view, name = self._view(state, request), state["page"].view
        html = screen(view, name, self.views, shown or _shown(view))
        return {"html": html, "address": address_of(state), "view": name}


def _shown(view: View) -> Shown:
    try:
        return view.shown()
    except Exception as error:  # it may need an op that has not run; its controls remain
        return Shown(None, one_line(error, view.setting.style))


def _style(page: Page) -> Style:
    if page.lang not in NAMES:  # and so is no path of a file
        raise Refusal("link")
    return Style(lang=page.lang, theme=page.theme)

"""The op view: the user's own op, with `check_op`'s verdict and its rule beside its slope."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

import viz
from autodiff import Op
from demos.exercises import catalog
from demos.playground.workshop import Workshop
from viz.playground import Controls, Refusal, Shown, View, button, lines, menu

LONGEST = 20_000  # characters
FIRST = """\
import numpy as np

from autodiff import op


@op
def squash(x):
    return x / np.sqrt(1 + x**2)


@squash.wrt("x")
def squash_dx(grad, out, x):
    return grad / (1 + x**2) ** 1.5
"""
CHECKS = """

if __name__ == "__main__":
    import autodiff

    for each in list(globals().values()):
        if isinstance(each, autodiff.Op) and each.forward.__module__ == __name__:
            print(autodiff.check_op(each))
"""


@dataclass
class OpView(View):
    LOOKING = ("pick", "run")
    exercise: str = ""
    drafts: dict[str, str] = field(default_factory=dict)  # the code typed for each exercise

    @property
    def workshop(self) -> Workshop:
        assert isinstance(self.setting.host, Workshop)
        return self.setting.host

    @property
    def code(self) -> str:
        if not self.workshop.runs_page:
            return self.workshop.source
        stub = exercises()[self.exercise].path.read_text("utf-8") if self.exercise else FIRST
        return self.drafts.get(self.exercise, stub)

    @property
    def is_waiting(self) -> bool:
        return self.workshop.runs_page and self.workshop.tried is None

    def shown(self) -> Shown:
        workshop, style = self.workshop, self.setting.style
        if not workshop.runs_page and not workshop.file:
            return Shown(None, self.say("no_file"), detail=self.say("file_hint"))
        if workshop.tried is None:
            return Shown(None, self.say("not_run"))
        verdict = "passed" if workshop.passed else "failed" if workshop.verdict else "no_op"
        caption = self.say(verdict if workshop.tried == self.code else "edited")
        shown = Shown(None, caption, detail="\n\n".join(workshop.verdict))
        for op in [op for op in workshop.ops.values() if len(op.rules) == 1][-1:]:
            with suppress(Exception):  # the verdict says why, or else it takes only arrays
                shown.scene = _plotted(op, str(style.lang), style.theme).still()
        return shown

    def script(self) -> str:
        return self.code + CHECKS

    def controls(self, shown: Shown) -> Controls:
        say, workshop = self.say, self.workshop
        if not workshop.runs_page:
            label = say("watching", file=workshop.file) if workshop.file else say("unrun_code")
            code = self.code or self.drafts.get(self.exercise, FIRST)
            return Controls(aside=[lines("code", label, code, "code", readonly=True)])
        choices = {"": say("choices.own_op")} | {name: name for name in exercises()}
        above = [
            menu("exercise", say("exercise"), self.exercise, choices),
            button("run", f"▶ {say('run')}", class_="main", title="Ctrl+Enter"),
        ]
        return Controls(above, aside=[lines("code", say("code"), self.code, "code")])

    def on_exercise(self, name: str) -> None:
        self.exercise = name

    def on_code(self, code: str) -> None:
        if len(code) > LONGEST:
            raise Refusal("long", most=LONGEST)
        self.drafts[self.exercise] = code

    def on_run(self, _: str) -> None:
        self.workshop.run(self.code)

    def on_pick(self, _: str) -> None:
        """There is nothing to pick."""


def exercises() -> dict[str, catalog.Exercise]:
    """Those that are ops."""
    return {name: exercise for name, exercise in catalog.course().items() if exercise.examples}


@lru_cache(maxsize=1)
def _plotted(op: Op, lang: str, theme: str) -> viz.Picture:
    return viz.function(op, lang=lang, theme=theme, size=(9, 5.6))

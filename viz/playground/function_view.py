"""The view of a function: its graph, its variables, and descent along one or two of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autodiff import Value
from viz.playground import scripts
from viz.playground.controls import (
    Html,
    button,
    entry,
    group,
    labelled,
    menu,
    rate,
    repeater,
    slider,
    tag,
)
from viz.playground.graphs import drawn
from viz.playground.refusals import Refusal, one_line
from viz.playground.slices import Slice
from viz.playground.training import OPTIMIZERS
from viz.playground.typed import MOST_ENTRIES, as_typed, numbers_in, rate_in
from viz.playground.view import Controls, Shown, Stepped
from viz.plots import Descent, descent
from viz.plots.limits import around
from viz.plots.runs import Run, runs_of, weights_in_view

MOST_VARIABLES = 12
PREVIEW, MOST_UPDATES = 20, 200  # of descent


@dataclass
class FunctionView(Stepped):
    values: dict[str, Any] = field(default_factory=dict)  # where descent starts
    tangent: str = ""  # the variable of forward mode
    along: list[str] = field(default_factory=list)  # the variables that descend
    optimizer: str = "sgd"
    rate: float = 0.1
    updates: int = 0
    window: list[list[float]] = field(default_factory=list)  # the axes, which stay during a drag

    def function(self) -> Callable[..., Any]:
        return self.setting.host.own

    def definition(self) -> str:
        """Python that defines `f`."""
        return scripts.unpickling("f", self.function())

    def shown(self) -> Shown:
        if len(self.values) > MOST_VARIABLES:
            raise Refusal("variables", most=MOST_VARIABLES)
        if any(np.size(x) > MOST_ENTRIES for x in self.values.values()):
            raise Refusal("entries", most=MOST_ENTRIES)
        self._drawn_at = self.now()  # kept for the controls, since it takes a whole descent
        leaves = {name: Value(x, name) for name, x in self._drawn_at.items()}
        root = self.function()(**leaves)
        if not isinstance(root, Value) or root.size != 1:
            raise Refusal("result")
        if root.op and not root.label:
            root.label = "f"
        shown = drawn(self, root, leaves, leaves.get(self.tangent))
        if self.descending:
            try:
                shown.plots = [plot := self._plot(root.label)]
                if plot.caption and not self.step and not self.picked:
                    shown.caption = self.say("descended", count=self.updates, working=plot.caption)
                plot.caption = ""
            except Exception as error:  # the graph shows where the trouble begins
                shown.detail = one_line(error, self.setting.style)
        return shown

    def script(self) -> str:
        return scripts.of_function(self.definition(), self.now(), self.tangent, self.setting.style)

    @property
    def scalars(self) -> list[str]:
        return [name for name, x in self.values.items() if not np.ndim(x)]

    @property
    def descending(self) -> list[str]:
        chosen = [name for name in dict.fromkeys(self.along) if name in self.scalars]
        return (chosen or self.scalars)[:2]

    def now(self) -> dict[str, Any]:
        """The variables, as far as they have descended."""
        if not self.updates or not self.descending:
            return self.values
        point = self._run(self.updates).weights[-1].tolist()
        return self.values | dict(zip(self.descending, point))

    def _settings(self, steps: int) -> dict[str, Any]:
        """Those of `viz.descent`."""
        return {
            "f": Slice.of(self.function(), self.descending, self.values),
            "start": [self.values[name] for name in self.descending],
            "lr": self.rate,
            "optimizer": OPTIMIZERS[self.optimizer],
            "steps": min(steps, MOST_UPDATES + 1),
        }

    def _run(self, steps: int) -> Run:
        return runs_of(**self._settings(steps), style=self.setting.style)[0]

    def _plot(self, result: str) -> Descent:
        """The whole path, until descent begins: then as far as it has come, and the next update."""
        options: dict[str, Any] = self.setting.plot(6, 6) | {"labels": [*self.descending, result]}
        if not self.window and len(self.descending) == 2:  # a square, to fill its place
            path = weights_in_view([self._run(PREVIEW)])
            limits = np.array([around(column, 0.35) for column in path.T])
            half = np.ptp(limits, axis=1).max() / 2
            self.window = np.add.outer(limits.mean(axis=1), [-half, half]).tolist()
        if self.updates and not self.setting.predict:
            options["step"] = self.updates
        options |= dict(zip(["xlim", "ylim"], self.window))
        plot = descent(**self._settings(max(self.updates + 1, PREVIEW)), **options)
        self.window = [list(plot.panels[0].xlim), list(plot.panels[0].ylim)]
        return plot

    def controls(self, shown: Shown) -> Controls:
        say, names = self.say, {name: name for name in self.scalars}
        ways = {"": say("backwards")} | {name: say("forwards", x=name) for name in names}
        above = [menu("tangent", say("direction"), self.tangent, ways)]
        values = self._drawn_at if shown.scene else self.values
        above += [_variable(name, x) for name, x in values.items()]
        below, aside = [button("undo", say("undo"))], []
        if self.descending:
            descend = repeater("update", say("descend"), say("pause"), 500)
            below = [button("update", say("update")), descend, *below]
            below.append(button("restart", say("restart")))
            optimizers = {key: say(f"choices.{key}") for key in OPTIMIZERS}
            aside = [rate(say("rate"), as_typed(self.rate))]
            aside.append(menu("optimizer", say("optimizer"), self.optimizer, optimizers))
        if len(names) > 1:
            first, second, *_ = [*self.descending, ""]
            axes = [menu("along 0", say("along"), first, names)]
            axes.append(menu("along 1", say("and"), second, {"": "—"} | names))
            aside.append(group(axes, "together"))
        return Controls(above, below, aside)

    def do(self, control: str, value: str) -> None:
        is_new = control.partition(" ")[0] not in (*self.LOOKING, "update", "restart", "tangent")
        super().do(control, value)
        if is_new and not self.setting.dragging:
            self.window = []

    def on_variable(self, value: str, name: str) -> None:
        self.values, self.updates = self.now() | {name: numbers_in(value)}, 0

    def on_tangent(self, name: str) -> None:
        self.tangent, self.step = name, 0

    def on_along(self, name: str, axis: str) -> None:
        self.along, self.updates = [*self.descending, ""][:2], 0
        self.along[int(axis)] = name

    def on_optimizer(self, name: str) -> None:
        self.optimizer = name

    def on_rate(self, value: str) -> None:
        self.rate, self.updates = rate_in(value), 0

    def on_update(self, _: str) -> None:
        if self.updates >= MOST_UPDATES:
            raise Refusal("updates", most=MOST_UPDATES)
        self.updates, self.step = self.updates + 1, 0
        if not np.isfinite(self._run(self.updates).losses).all():
            raise Refusal("diverges")

    def on_restart(self, _: str) -> None:
        self.updates = 0


def _variable(name: str, x: Any) -> Html:
    control = f"variable {name}"
    inputs = [entry(control, as_typed(x))]
    if not np.ndim(x) and abs(x) < 1e100:
        reach = 5 * 10 ** math.ceil(math.log10(max(abs(x) / 5, 1)))
        inputs.append(slider(control, name, x, -reach, reach, reach / 100))
    return labelled(control, name, tag("span", *inputs), kind="array" if np.ndim(x) else "number")

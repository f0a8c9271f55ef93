"""The formula view: a function that is typed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from autodiff import Op, Value
from demos.formula import evaluate, variables_in, variables_of
from viz.playground import Controls, FunctionView, Refusal, Shown, line

LONGEST = 500  # characters
DEFINITION = """\
from demos.formula import evaluate

{source}
def f(**variables):
    return evaluate({text!r}, variables{ops})
"""


@dataclass
class FormulaView(FunctionView):
    PREPARING = ("values",)  # which may be meant for the next formula

    text: str = "(w*x + b - y)^2"
    values: dict[str, Any] = field(default_factory=lambda: {"w": 2, "x": 3, "b": 0, "y": 10})
    along: list[str] = field(default_factory=lambda: ["w", "b"])
    rate: float = 0.02
    spare: dict[str, Any] = field(default_factory=dict)  # values that the text does not name now

    def function(self) -> Callable[..., Any]:
        return _function(_checked(self.text), *self.setting.host.ops.values())

    def definition(self) -> str:
        host = self.setting.host
        source, ops = (f"{host.source}\n", f", [{', '.join(host.ops)}]") if host.ops else ("", "")
        return DEFINITION.format(source=source, text=self.text, ops=ops)

    def controls(self, shown: Shown) -> Controls:
        rest = super().controls(shown)
        formula = line("formula", self.say("formula"), self.text, "long")
        arrays = line("values", self.say("values"), "", hint="v=[1, 2] W=[[1, 2], [3, 4]]")
        return rest._replace(above=[formula, arrays, *rest.above])

    def on_formula(self, text: str) -> None:
        known = self.spare | self.values
        leaves = {name: Value(x, name) for name, x in known.items()}
        used = variables_of(_checked(text), leaves, self.setting.host.ops.values())
        self.values = {name: _plain(leaf) for name, leaf in used.items()}
        self.spare = dict([item for item in known.items() if item[0] not in used][-20:])
        self.text, self.updates, self.step = text, 0, 0

    def on_values(self, text: str) -> None:
        """Any values at once, as `arcgrad draw` takes them: also for a formula yet to be typed."""
        for name, leaf in variables_in(_checked(text)).items():
            (self.values if name in self.values else self.spare)[name] = _plain(leaf)
        self.updates = 0


@lru_cache(maxsize=1)  # the same function each time, so that its contours can be kept
def _function(text: str, *ops: Op) -> Callable[..., Any]:
    return lambda **variables: evaluate(text, variables, ops)


def _plain(leaf: Value) -> Any:
    return leaf.data.tolist() if leaf.shape else leaf.item()


def _checked(text: str) -> str:
    if len(text) > LONGEST:
        raise Refusal("long", most=LONGEST)
    return text

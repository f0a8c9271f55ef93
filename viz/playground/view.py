"""What the views have in common.

A view is a dataclass, whose fields are its part of the address. A control named "pick 2" calls
`on_pick(value, "2")`, which changes them, or raises an error that is shown beside the control.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from autodiff import Op
from viz.picture import Picture
from viz.playground.controls import RATES, Html
from viz.playground.typed import as_typed, numbers_in
from viz.scene import Scene, Style
from viz.scene.areas import Area


@dataclass
class Host:
    """What a host has that no link may bring: code."""

    ops: Mapping[str, Op] = field(default_factory=dict)  # the user's own
    source: str = ""  # which made them
    own: Any = None  # in a notebook, the user's model or function


@dataclass(frozen=True)
class Setting:
    """What a view is shown in."""

    host: Host
    style: Style
    predict: bool = False  # whether gradients wait for a guess
    narrow: bool = False
    dragging: bool = False

    def plot(self, width: float, height: float) -> dict[str, Any]:
        """The options of a plot beside the main picture."""
        return {"lang": self.style.lang, "theme": self.style.theme, "size": (width, height)}


class Spot(NamedTuple):
    """A number on the picture that can be typed or dragged, or a gradient that awaits a guess."""

    control: str
    name: str
    area: Area
    value: float | None = None
    key: str = ""  # what a click picks


@dataclass
class Shown:
    scene: Scene | None  # a still
    caption: str = ""
    spots: Sequence[Spot] = ()
    detail: str = ""  # more lines, under the caption
    plots: Sequence[Picture] = ()
    steps: int = 0  # how many there are to step through


class Controls(NamedTuple):
    above: Sequence[Html] = ()
    below: Sequence[Html] = ()  # beside the buttons that step
    aside: Sequence[Html] = ()


class View:
    # The controls that change no number.
    LOOKING: ClassVar[tuple[str, ...]] = ("step", "turn", "pick", "guess")
    # Those that may leave it without a picture, until another control has been changed too.
    PREPARING: ClassVar[tuple[str, ...]] = ()
    setting: Setting

    def say(self, phrase: str, **fields: object) -> str:
        return self.setting.style.say(f"play.{phrase}", **fields)

    @property
    def is_waiting(self) -> bool:
        """Whether it has code that the other views may need, and that has not run."""
        return False

    def controls(self, shown: Shown) -> Controls:
        raise NotImplementedError

    def shown(self) -> Shown:
        raise NotImplementedError

    def script(self) -> str:
        """A Python program that prints the numbers of this view."""
        raise NotImplementedError

    def do(self, control: str, value: str) -> None:
        name, _, which = control.partition(" ")
        handler = getattr(self, f"on_{name}")
        if which:
            handler(value, which)
        else:
            handler(value)


@dataclass
class Stepped(View):
    """A view of gradients, which can be stepped through, picked and guessed."""

    step: int = 0  # 0 shows everything
    picked: str = ""  # whose paths are shown
    guesses: dict[str, Any] = field(default_factory=dict)  # in the order of typing

    def do(self, control: str, value: str) -> None:
        if control.partition(" ")[0] not in self.LOOKING:
            self.guesses = {}
        super().do(control, value)

    def on_step(self, value: str) -> None:
        self.step, self.picked = max(int(value), 0), ""

    def on_turn(self, by: str) -> None:
        """The whole picture comes after the last step, and before the first."""
        self.on_step(str((self.step + int(by)) % (self.shown().steps + 1)))

    def on_stop(self, value: str) -> None:
        """A stop of the slider is a learning rate like one that is typed."""
        self.do("rate", as_typed(RATES[int(value)]))

    def on_pick(self, key: str) -> None:
        self.picked = key

    def on_guess(self, value: str, key: str) -> None:
        self.guesses.pop(key, None)
        self.guesses[key] = numbers_in(value)

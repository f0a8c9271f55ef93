"""A function of a few arguments, as an offline page with a control for each."""

import inspect
import math
import os
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from nn.files import replacing
from viz.drawing import Style, font_css
from viz.drawing.picture import format_of
from viz.plots.explorer.controls import MOST_COMBINATIONS, Control, Stepper, as_control, too_many
from viz.plots.explorer.views import Frames

QUIET_SECONDS = 3  # a page that is drawn sooner shows no progress bar


class Explorer:
    """What `explore` returns. Its language and colours are those of its first picture or table.

    `.first` lists what it shows before a control is touched.
    """

    def __init__(
        self, controls: dict[str, Control], starts: list[int], frames: Frames, first: list[Any]
    ) -> None:
        self._controls, self._starts, self._frames = controls, starts, frames
        self.first = first
        self.style = frames.style or Style()

    def __len__(self) -> int:
        return len(self._frames.frames)

    def html(self) -> str:
        """A self-contained fragment. A page can hold any number of them."""
        return self._render("explorer.html")

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write one .html file that needs no network."""
        format_of(path, ["html"])
        with replacing(path) as draft:
            draft.write_bytes(self._render("document.html").encode())
        return Path(path)

    _repr_html_ = html

    def __repr__(self) -> str:
        return f"<Explorer of {len(self)} frames: .save('page.html') writes it>"

    def _render(self, template: str) -> str:
        import jinja2  # slow to import

        frames, style = self._frames, self.style
        sizes = [len(control.values) for control in self._controls.values()]
        shown = [*frames.parts, *frames.shells, *style.words["explore"].values()]
        for name, control in self._controls.items():
            shown += [name, control.label, *control.names]
        faces, family = font_css("".join(shown))
        loader = jinja2.FileSystemLoader(Path(__file__).parent)
        environment = jinja2.Environment(loader=loader, autoescape=True)
        environment.policies["json.dumps_kwargs"] = {"separators": ",:", "ensure_ascii": False}
        return environment.get_template(template).render(
            controls=list(zip(self._controls.items(), self._starts)),
            frames=frames,
            lists={"views": list(frames.views), "frames": frames.frames},
            first=frames.markup(int(np.ravel_multi_index(self._starts, sizes))),
            style=style,
            colors=style.colors,
            words=style.words["explore"],
            faces=faces,
            family=family,
        )


def explore(f: Callable[..., Any], /, **choices: Any) -> Explorer:
    """Make a page with a control for each keyword, that shows `f(**chosen)`.

    `f` returns a Picture, a Table, text, or a list of these. A keyword gives a list of values, or
    a `Slider`, `Buttons` or `Stepper`. Every combination is drawn now, so there may be at most
    2,000. A control starts at `f`'s default for its argument, if that is one of its values.
    """
    from tqdm import tqdm  # slow to import

    if not choices:
        raise TypeError("give the values of at least one argument: explore(f, lr=[0.1, 0.5])")
    controls = {name: as_control(values) for name, values in choices.items()}
    sizes = [len(control.values) for control in controls.values()]
    if (total := math.prod(sizes)) > MOST_COMBINATIONS:
        raise too_many(f"{' × '.join(map(str, sizes))} makes {total:,}")
    if sum(isinstance(control, Stepper) for control in controls.values()) > 1:
        raise ValueError("only one argument can be a Stepper")
    parameters = inspect.signature(f).parameters
    starts = [_start(control, parameters.get(name)) for name, control in controls.items()]

    frames, opening = Frames(), np.ravel_multi_index(starts, sizes)
    combinations = product(*(control.values for control in controls.values()))
    with tqdm(combinations, total=total, delay=QUIET_SECONDS, disable=None, leave=False) as bar:
        for index, values in enumerate(bar):
            chosen = dict(zip(controls, values))
            try:
                result = f(**chosen)
                shown = list(result) if isinstance(result, list | tuple) else [result]
                frames.add(shown)
            except Exception as error:
                error.add_note(f"explore was drawing {chosen!r:.200}")
                raise
            if index == opening:
                first = shown
    return Explorer(controls, starts, frames, first)


def _start(control: Control, parameter: inspect.Parameter | None) -> int:
    if control.start is not None:
        return control.start
    if parameter is None or isinstance(control, Stepper):
        return 0
    return control.position(parameter.default) or 0

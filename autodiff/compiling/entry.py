"""What goes around a program: the check before it, and the `.grad` updates after it.

Those are generated code too: at 2-3-1 size, loops over them would cost more than the arithmetic.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..data import ZERO
from ..value import Value
from .arguments import CONTAINERS, SWITCHES, Part, Path
from .program import Program
from .reach import Reach
from .recording import Recording

SOURCE = """
def suits(args):
    {guards}
    try:
        return {tests} or holds()
    except (AttributeError, LookupError, ValueError):
        return holds()

def run(args):
    loss, {gradients} = function(*args, {parameters})
    if not isfinite(sum((loss, {scalar_gradients}))):
        raise FloatingPointError
    {deposits}
    return float(loss)
"""


class Namespace(dict[str, Any]):
    """Gives each object a name by which code can reach it, so no text of the user's is in it."""

    def __call__(self, x: Any) -> str:
        self[f"k{id(x)}"] = x
        return f"k{id(x)}"


class Entry(Program):
    """`suits(args)` says whether this is the program for these arguments, as all else is now.

    If so, `run(args)` adds to each `.grad` and returns the loss.
    """

    def __init__(self, recording: Recording, reach: Reach) -> None:
        super().__init__(recording, reach.variables)
        self.reach = reach
        name = Namespace(function=self.function, holds=reach.holds)
        name.update(isfinite=math.isfinite, array=np.array, ZERO=ZERO)
        arrays = [p for p in self.parameters if p.shape]
        guards = [
            *_argument_guards(recording.stand_ins.parts, name),
            *(f"if {name(p)}._data.dtype != {name(p.dtype)}: return" for p in arrays),
        ]
        gradients = {p: f"g{i}" for i, p in enumerate(self.learners)}
        source = SOURCE.format(
            guards="\n    ".join(guards),
            tests=" and ".join(watch.test(name) for watch in reach.watches),
            parameters=", ".join(self._data(p, name) for p in self.parameters),
            gradients=", ".join(gradients.values()),
            scalar_gradients=", ".join(g for p, g in gradients.items() if not p.shape),
            deposits="\n    ".join(self._deposit(p, g, name) for p, g in gradients.items()),
        )
        exec(compile(source, "<entry of a compiled function>", "exec"), table := dict(name))
        self.suits, self.run = table.pop("suits"), table.pop("run")

    def _data(self, p: Value, name: Namespace) -> str:
        if p in self.rows:
            return f"array([w._data for w in {name(self.rows[p])}])"
        return f"{name(p)}._data" if p.shape else f"float({name(p)}._data)"

    def _deposit(self, p: Value, g: str, name: Namespace) -> str:
        if p in self.rows:
            return f"for w, g in zip({name(self.rows[p])}, {g}.tolist()): w._grad = w._grad + g"
        if p.op is not None:  # computed before the call: the engine takes it from here
            return f"{name(p)}.backward({g})"
        grad = f"{name(p)}._grad"
        if p.shape and p in self.owners:  # then it can be the gradient itself, with no copy
            return f"{grad} = {g} if {grad} is ZERO else {grad} + {g}"
        return f"{grad} = {grad} + {g}"


def _argument_guards(parts: list[Part], name: Namespace) -> Iterator[str]:
    """Check each part of the arguments, and unpack each container for its items to be checked."""
    variables: dict[Path, str] = {(): "args"}
    for path, example in parts:
        x = variables[path]
        yield f"if {' or '.join(_differences(x, example, name))}: return"
        if isinstance(example, CONTAINERS) and example:
            keys = example if isinstance(example, dict) else range(len(example))
            items = [variables.setdefault((*path, key), f"a{len(variables)}") for key in keys]
            yield f"{', '.join(items)}, = {x}" + (".values()" if isinstance(example, dict) else "")


def _differences(x: str, example: Any, name: Namespace) -> Iterator[str]:
    """The ways in which the variable `x` may need another program than `example` did."""
    yield f"type({x}) is not {name(type(example))}"
    if isinstance(example, dict):
        yield f"list({x}) != {name(list(example))}"
    elif type(example) in CONTAINERS:
        yield f"len({x}) != {len(example)}"
    elif type(example) in SWITCHES:
        yield f"{x} != {name(example)}"
    elif isinstance(example, np.ndarray):
        yield f"{x}.shape != {example.shape}"
        yield f"{x}.dtype != {name(example.dtype)}"

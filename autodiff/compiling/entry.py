"""A written program, ready to run: guards before it, and `.grad` updates after it.

Those are generated code too: at 2-3-1 size, loops over them would cost more than the arithmetic.
"""

import linecache
import math
import weakref
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import numpy as np

from ..value import Value
from .arguments import CONTAINERS, SWITCHES, Part, Path
from .bindings import UNBOUND, Binding
from .recording import Recording
from .writer import Written, write

RUN = """
def run(args):
    {guards}
    try:
        loss, {gradients} = program(*args, {parameters})
        finite = isfinite(sum((loss, {scalar_gradients})))
    except (ArithmeticError, ValueError):
        finite = False
    if not finite:
        return replay(args)
    {deposits}
    return float(loss)
"""
_serial = count(1)


class Program:
    """`run(args)` returns the loss, or None if this program is not the one for these arguments."""

    def __init__(self, recording: Recording) -> None:
        written = write(recording)
        self.source = written.source
        self._bindings = [binding.renewed() for binding in recording.bindings]

        # With its lines in the cache, pdb and tracebacks can show the program.
        file = f"<compiled {recording.name} #{next(_serial)}>"
        linecache.cache[file] = (len(self.source), None, self.source.splitlines(True), file)
        weakref.finalize(self, linecache.cache.pop, file, None)
        program = _define(written.name, self.source, file, written.namespace)

        name = _Namespace(program=program, replay=recording.replay, isfinite=math.isfinite)
        source = _run_source(recording.stand_ins.parts, self._bindings, written, name)
        self.run = _define("run", source, "<guards of a compiled function>", name.objects)

    def is_current(self) -> bool:
        return all(binding.now is binding.was for binding in self._bindings)


def _define(name: str, source: str, file: str, namespace: dict[str, Any]) -> Callable[..., Any]:
    exec(compile(source, file, "exec"), namespace)
    return namespace.pop(name)


class _Namespace:
    """Gives each object a name by which `run` can reach it, so no text of the user's is in it."""

    def __init__(self, **objects: Any) -> None:
        self.objects = objects

    def __call__(self, x: Any) -> str:
        self.objects[f"k{id(x)}"] = x
        return f"k{id(x)}"


def _run_source(
    parts: list[Part], bindings: list[Binding], written: Written, name: _Namespace
) -> str:
    arrays = [p for p in written.parameters if p.shape]
    guards = [
        *_argument_guards(parts, name),
        *(f"if {_variable(b, name)} is not {name(b.was)}: return" for b in bindings),
        *(f"if {name(p)}._data.dtype != {name(p.dtype)}: return" for p in arrays),
    ]
    gradients = {p: f"g{i}" for i, p in enumerate(written.learners)}
    deposits = [_deposit(p, g, p in written.shared, name) for p, g in gradients.items()]
    return RUN.format(
        guards="\n    ".join(guards),
        parameters=", ".join(_data(p, name) for p in written.parameters),
        gradients=", ".join(gradients.values()),
        scalar_gradients=", ".join(g for p, g in gradients.items() if not p.shape),
        deposits="\n    ".join(deposits),
    )


def _argument_guards(parts: list[Part], name: _Namespace) -> Iterator[str]:
    """Check each part of the arguments, and unpack each container for its items to be checked."""
    variables: dict[Path, str] = {(): "args"}
    for path, example in parts:
        x = variables[path]
        yield f"if {' or '.join(_differences(x, example, name))}: return"
        if isinstance(example, CONTAINERS) and example:
            keys = example if isinstance(example, dict) else range(len(example))
            items = [variables.setdefault((*path, key), f"a{len(variables)}") for key in keys]
            yield f"{', '.join(items)}, = {x}" + (".values()" if isinstance(example, dict) else "")


def _differences(x: str, example: Any, name: _Namespace) -> Iterator[str]:
    """The ways in which the variable `x` may need another program than `example` did."""
    yield f"type({x}) is not {name(type(example))}"
    if isinstance(example, dict):
        yield f"list({x}) != {name(list(example))}"
    elif type(example) in CONTAINERS:
        yield f"len({x}) != {len(example)}"
    elif type(example) in SWITCHES:
        yield f"{x} != {name(example)}"
    elif type(example) is np.ndarray:
        yield f"{x}.shape != {example.shape}"
        yield f"{x}.dtype != {name(example.dtype)}"


def _variable(binding: Binding, name: _Namespace) -> str:
    """`binding.now`, without the cost of a call where that can be spared."""
    if isinstance(binding.home, dict):
        return f"{name(binding.home)}.get({binding.name!r}, {name(UNBOUND)})"
    if isinstance(binding.home, list) or binding.was is UNBOUND:
        return f"{name(binding)}.now"
    return f"{name(binding.home)}.cell_contents"


def _data(p: Value, name: _Namespace) -> str:
    return f"{name(p)}._data" if p.shape else f"float({name(p)}._data)"


def _deposit(p: Value, g: str, shared: bool, name: _Namespace) -> str:
    if p.op is not None:  # computed before the call: the engine takes it from here
        return f"{name(p)}.backward({g})" if p.operands else "pass"
    grad, first = f"{name(p)}._grad", f"{g}.copy()" if shared else g
    return f"{grad} = {first} if {grad} is None else {grad} + {g}"

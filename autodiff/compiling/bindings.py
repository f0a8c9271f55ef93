"""The variables that a function names. If one is rebound, its recording has gone stale."""

import dis
import random
import sys
from collections.abc import Iterator
from functools import partial
from types import CodeType, FunctionType, MethodType
from typing import Any, NamedTuple

from ..support.modes import LIBRARY

UNBOUND = object()


class Binding(NamedTuple):
    name: str
    home: Any  # a module's globals, or a closure's cell
    was: Any

    @property
    def now(self) -> Any:
        if isinstance(self.home, dict):
            return self.home.get(self.name, UNBOUND)
        try:
            return self.home.cell_contents
        except ValueError:
            return UNBOUND


def bindings(f: Any) -> list[Binding]:
    """What `f` names, and what the user's functions and models among those name in turn."""
    found: dict[tuple[str, int], Binding] = {}
    seen, unexplored = set(), [f]
    while unexplored:
        function = _function_behind(unexplored.pop())
        if function is None or function in seen:
            continue
        seen.add(function)
        code = function.__code__
        homes: list[tuple[str, Any]] = [*zip(code.co_freevars, function.__closure__ or ())]
        if str(function.__module__).partition(".")[0] not in LIBRARY:
            homes += [(name, function.__globals__) for name in _globals_read(code)]
        for name, home in homes:
            binding = found[name, id(home)] = Binding(name, home, Binding(name, home, None).now)
            unexplored.append(binding.was)
    return list(found.values())


def _function_behind(x: Any) -> FunctionType | None:
    if isinstance(x, partial):
        return _function_behind(x.func)
    if isinstance(x, MethodType):
        x = x.__func__
    elif callable(x) and not isinstance(x, FunctionType):
        x = type(x).__call__
    return x if isinstance(x, FunctionType) else None


def _globals_read(code: CodeType) -> Iterator[str]:
    yield from (i.argval for i in dis.get_instructions(code) if i.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_read(constant)


def random_states(named: list[Binding]) -> str:
    """The state of each random generator in sight. Two draws can agree, but two states cannot."""
    states: list[Any] = [random.getstate()]
    states += [b.was.getstate() for b in named if type(b.was) is random.Random]
    if generators := sys.modules.get("numpy.random"):
        legacy = [generators, *(b.was for b in named if type(b.was) is generators.RandomState)]
        states += [(state[1].tobytes(), state[2:]) for state in (g.get_state() for g in legacy)]
        states += [b.was.bit_generator.state for b in named if type(b.was) is generators.Generator]
    return repr(states)

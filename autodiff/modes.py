"""How ops record just now. Each thread and each async task has its own mode."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np

from .origins import users_line
from .scopes import Scope


class Mode(NamedTuple):
    recording: bool = True  # off under no_grad()
    sources: bool = False  # on under trace_source()
    in_rule: bool = False  # on while rules are given Values
    tracer: Any = None  # set while `compile` or a formula records
    handlers: tuple[Any, ...] = ()  # from around_backward(), innermost last


USUAL = Mode()
MODE = ContextVar("mode", default=USUAL)


def changed(**changes: Any) -> Scope:
    def change(mode: Mode) -> Mode:
        mode = mode._replace(**changes)
        return USUAL if mode == USUAL else mode

    return Scope(MODE, change)


def no_grad() -> Scope:
    """Compute without recording a graph, in this thread. Works as a decorator too."""
    return changed(recording=False)


def enable_grad() -> Scope:
    """Record a graph again, inside `no_grad()`."""
    return changed(recording=True)


def trace_source() -> Scope:
    """Let each new node remember the line of your code that made it, as `.source`."""
    return changed(sources=True)


@contextmanager
def experimenting() -> Iterator[None]:
    """Checks stray outside a function's domain on purpose, so its warnings are of no interest."""
    with changed(recording=True), np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def is_watched() -> bool:
    """Whether a tool, such as the debugger, will look at the graph of each backward pass."""
    return bool(MODE.get().handlers)


class CompileError(TypeError):
    """The function does something that a recorded program could not repeat."""


def refuse_while_tracing(action: str, advice: str = "") -> None:
    """Guard what would freeze today's numbers into a recorded program."""
    if MODE.get().tracer:
        advice = (
            advice or "Keep it a Value: use ops such as np.exp(v), v.detach() or Value(table)[v]."
        )
        raise CompileError(
            f"{action} cannot be recorded, since the answer may differ on the next call.\n"
            f"  {users_line()}\n{advice}"
        )

"""The function that `compile` returns."""

from collections.abc import Callable
from functools import update_wrapper
from typing import Any

from ..support.modes import MODE, refuse_while_tracing
from .arguments import Keywords
from .entry import Program
from .recording import record


def compile(f: Callable[..., Any]) -> "Compiled":
    """Turn a loss function into a straight-line program that also computes its gradients.

    `compile(f)(*args)` returns the loss as a float and adds to each parameter's `.grad`, as
    `f(*args).backward()` does. Parameters and arguments are read on every call. All else is fixed
    when `f` is recorded, which happens once for each shape of arguments, and again when a
    variable that `f` names is rebound.
    """
    if not callable(f):
        raise TypeError(f"compile takes a function that returns the loss, not {f!r:.60}")
    return Compiled(f)


class Compiled:
    """A loss function, with a program for each shape of arguments that it has met."""

    def __init__(self, f: Callable[..., Any]) -> None:
        update_wrapper(self, f, updated=())
        self._f = f
        self._programs: list[Program] = []
        self._latest: Program | None = None

    def __call__(self, *args: Any, **kwargs: Any) -> float:
        if MODE.get().tracer:
            refuse_while_tracing("calling a compiled function", "Call the uncompiled one there.")
        if kwargs:
            args += (Keywords(kwargs),)
        if self._latest and (loss := self._latest.run(args)) is not None:
            return loss
        for program in self._programs:
            if program is not self._latest and (loss := program.run(args)) is not None:
                self._latest = program
                return loss
        program = self._latest = Program(record(self._f, args))
        self._programs = [*(old for old in self._programs if old.is_current()), program]
        return program.run(args)

    @property
    def source(self) -> str:
        """The program that the last call ran."""
        if self._latest is None:
            raise AttributeError("there is no .source yet: call the compiled function once first")
        return self._latest.source

"""The function that `compile` returns."""

from collections.abc import Callable
from functools import update_wrapper
from types import MethodType
from typing import Any

from ..guards import errors
from ..modes import MODE, USUAL, refuse_while_tracing
from .arguments import Keywords, loss_of
from .entry import Entry
from .repeating import NoProgram, NotYet, record

LONGEST_WAIT = 64  # eager calls: they take about as long as compiling does


def compile(f: Callable[..., Any]) -> "Compiled":
    """Turn a loss function into a straight-line program that also computes its gradients.

    `compile(f)(*args)` returns the loss as a float and adds to each parameter's `.grad`, as
    `f(*args).backward()` does. Parameters and arguments are read on every call. `f` is recorded
    once for each shape of arguments, and again when anything else that it can reach has changed.
    """
    if not callable(f):
        raise TypeError(f"compile takes a function that returns the loss, not {f!r:.60}")
    return Compiled(f)


class Compiled:
    """A loss function, with a program for each shape of arguments that it has met."""

    def __init__(self, f: Callable[..., Any]) -> None:
        update_wrapper(self, f, updated=())
        self._f = f
        self._programs: list[Entry] = []
        self._latest: Entry | None = None
        self._no_program = ""  # why there will be none
        self._wait = self._next_wait = 0

    def __call__(self, *args: Any, **kwargs: Any) -> float:
        if kwargs:
            args += (Keywords(kwargs),)
        if (mode := MODE.get()) is not USUAL:
            refuse_while_tracing("calling a compiled function", "Call the uncompiled one there.")
            if not mode.recording:
                raise errors.not_recorded()
            if mode.handlers:  # such as a debugger, which waits for a real backward pass
                return self._eager(args)
        program = self._latest
        if (program and program.suits(args)) or (program := self.program_for(*args)):
            try:
                return program.run(args)
            except (ArithmeticError, ValueError):
                pass  # at inf and nan Python's floats differ from the engine's, so that decides
        return self._eager(args)

    def program_for(self, *args: Any) -> Entry | None:
        """The program that a call would run now. None if it would run the function itself."""
        for program in self._programs:
            if program.suits(args):
                self._latest = program
                return program
        current = [program for program in self._programs if program.reach.holds()]
        if len(current) < len(self._programs):  # what keeps changing is not recorded every time
            self._programs = current
            self._wait_longer()
        if self._wait or self._no_program:
            self._wait = max(self._wait - 1, 0)
            return None
        try:
            self._latest = Entry(*record(self._f, args))
        except NoProgram as reason:
            self._latest, self._programs, self._no_program = None, [], str(reason)
            return None
        except (NotYet, ArithmeticError, ValueError):
            self._wait_longer()
            return None
        self._programs.append(self._latest)
        return self._latest

    def _wait_longer(self) -> None:
        self._wait, self._next_wait = self._next_wait, min(2 * self._next_wait + 1, LONGEST_WAIT)

    def _eager(self, args: tuple[Any, ...]) -> float:
        loss = loss_of(self._f, args)
        loss.backward()
        return loss.item()

    def __get__(self, instance: Any, owner: Any = None) -> "Compiled":
        """As a method, it has programs for each object, since each has its own weights."""
        if instance is None or isinstance(self._f, MethodType):
            return self
        key = f"compiled {self._f.__qualname__}"
        bound = vars(instance).get(key)
        if bound is None or bound._f.__self__ is not instance:
            bound = vars(instance)[key] = Compiled(MethodType(self._f, instance))
        return bound

    def __reduce__(self) -> tuple[Any, ...]:
        return Compiled, (self._f,)  # a copied model must not train the original's weights

    @property
    def source(self) -> str:
        """The program that ran last."""
        if self._no_program:
            raise AttributeError(
                f"there is no .source, as the function runs as it is: {self._no_program}"
            )
        if self._latest is None:
            raise AttributeError("there is no .source yet: call the compiled function once first")
        return self._latest.source

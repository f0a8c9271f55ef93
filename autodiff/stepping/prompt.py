"""A prompt at which the backward pass runs one arc at a time."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..value import Value
from .debugger import Debugger

COMMANDS = "next", "back", "continue", "break", "clear", "print", "list", "why", "draw"
SHORT = {
    "n": "next", "s": "next", "step": "next", "c": "continue", "b": "break", "p": "print",
    "l": "list", "h": "help", "?": "help", "q": "quit", "exit": "quit",
}  # fmt: skip


def debug(root: Value, seed: Any = None) -> None:
    """Step through `root.backward()` at a prompt. Every `.grad` is left alone."""
    debugger = Debugger(root, seed)
    print(debugger.welcome())
    while True:
        try:
            word, _, argument = input("(arcgrad) ").strip().partition(" ")
        except EOFError:
            print()
            return
        command = SHORT.get(word.lower(), word.lower() or "next")
        if command == "quit" or (command == "continue" and debugger.is_finished):
            return
        try:
            print(_answer(debugger, command, argument.strip()))
        except (ValueError, OSError, ImportError) as error:
            print(f"*** {error}")


def _answer(debugger: Debugger, command: str, argument: str) -> str:
    if command in COMMANDS:
        return getattr(debugger, f"do_{command}")(argument)
    if command != "help":
        raise ValueError(f"there is no command {command!r}. Type help.")
    lines = [inspect.getdoc(getattr(debugger, f"do_{name}")) or name for name in COMMANDS]
    pairs = (line.partition(": ") for line in [*lines, "quit: leave the prompt."])
    table = "\n".join(f"{usage:14}{meaning}" for usage, _, meaning in pairs)
    return f"{table}\nFor short: n, c, b, p, l, q. In a name, z1 will do for z₁ and yhat for ŷ."


@contextmanager
def debug_first_backward() -> Iterator[Callable[[], bool]]:
    """Open the prompt at the first `backward()` in this block, then let that call go ahead.

    Yields a function that tells whether there has been such a call.
    """
    backward = Value.backward

    def stop(root: Value, seed: Any = None, **options: Any) -> None:
        Value.backward = backward  # type: ignore[method-assign]
        debug(root, seed)
        backward(root, seed, **options)

    Value.backward = stop  # type: ignore[method-assign, assignment]
    try:
        yield lambda: Value.backward is backward
    finally:
        Value.backward = backward  # type: ignore[method-assign]

"""Telling the user's own code from Python's, ours and other libraries', and finding its lines."""

import linecache
import sys
from functools import cache
from os.path import basename
from types import FrameType, ModuleType
from typing import Any, NamedTuple

LIBRARY = {"autodiff", "nn", "viz", "numpy", "contextlib", "functools"}


def is_library(module: Any) -> bool:
    """Whether the module of this name is ours, or one that only passes our calls on."""
    return str(module).partition(".")[0] in LIBRARY


@cache
def is_users(module: str | None) -> bool:
    """Whether the module of this name is the user's: it is not installed, or it builds on ours."""
    if is_library(module) or str(module).partition(".")[0] in sys.stdlib_module_names:
        return False
    found = getattr(sys.modules.get(str(module)), "__dict__", {})
    # An installed tool that runs the user's script, such as a profiler, may be `__main__` too.
    if module == "__main__" or "-packages" not in str(found.get("__file__")):
        return True
    homes = map(_home, list(found.values()))
    return any(home.partition(".")[0] in ("autodiff", "nn") for home in homes)


def is_ours(f: object) -> bool:
    """Whether it is a function of ours that wraps none of the user's.

    Its `__module__` would not tell, since `functools.wraps` copies that onto any wrapper.
    """
    if not is_library(getattr(f, "__globals__", {}).get("__name__")):
        return False
    return not hasattr(f, "__wrapped__") or is_ours(f.__wrapped__)


def _home(x: Any) -> str:
    """A module's name, or where a class, or an object's class, comes from."""
    if type(x) is ModuleType:
        return x.__name__
    return str((x if issubclass(type(x), type) else type(x)).__module__)


class Source(NamedTuple):
    """A line of the user's code."""

    file: str
    line: int

    @property
    def text(self) -> str:
        return linecache.getline(self.file, self.line).strip()

    def __str__(self) -> str:
        name = basename(self.file)  # noqa: PTH119  (pathlib is slow to import)
        return f"{name}:{self.line}: {self.text}".removesuffix(": ")


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def users_frame() -> FrameType:
    """The innermost frame that is not the library's own."""
    frame = sys._getframe(1)
    while frame.f_back and is_library(module_of(frame)):
        frame = frame.f_back
    return frame


def users_line() -> Source:
    frame = users_frame()
    return Source(frame.f_code.co_filename, frame.f_lineno)


def line_that_raised(error: BaseException) -> Source | None:
    """The user's last line on the way to the error."""
    from traceback import walk_tb  # a script that only trains starts sooner without it

    for frame, line in reversed(list(walk_tb(error.__traceback__))):
        if is_users(module_of(frame)):
            return Source(frame.f_code.co_filename, line)
    return None

"""Marking from inside a test: a pytest function, or an nbgrader cell."""

import os
import sys
from pathlib import Path
from types import ModuleType

from autodiff import Op

from .catalog import find
from .examiner import marked, parts_of
from .marks import messages


def assert_passes(
    exercise: str | os.PathLike[str],
    work: Op | ModuleType | str | os.PathLike[str] | None = None,
    *,
    part: str | None = None,
) -> None:
    """Raise an AssertionError with the marker's messages, unless the work passes.

    `exercise` is a name or a lecturer's file. `work` is an op, a module or a file; without it,
    the calling notebook or module is marked. With `part`, only that one has to pass.
    """
    __tracebackhide__ = True  # pytest then points at the caller
    found, module, file = find(os.fspath(exercise)), ModuleType("marked_work"), None
    if isinstance(work, Op):
        module.__name__ = work.forward.__module__
        setattr(module, found.name, work)
    elif work is None or isinstance(work, ModuleType):
        module = work or sys.modules[sys._getframe(1).f_globals["__name__"]]
    else:
        file = Path(work).expanduser()
    parts = parts_of(found.name, found.path, module)
    if part is not None:
        if part not in (names := [x.name for x in parts]):
            raise LookupError(f"{found.name} has no part {part!r}. Choose from: {names}.")
        parts = [x for x in parts[: names.index(part)] if x.blocks] + [parts[names.index(part)]]
    mark = marked(parts, module, file)
    if mark["problems"]:
        raise AssertionError("\n".join(messages(mark)))

"""The Values that the user's variables hold, under names such as `model.layers[0].weight`."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from types import FrameType
from typing import Any, NamedTuple

from ..origins import module_of, users_frame
from ..value import Value

MOST = 50_000  # things looked at
IN_LOOPS = {"p", "q", "v", "param", "parameter", "node", "leaf", "self"}  # say little as names
WEIGHT = re.compile(r"(w|weights?|theta|param(eter)?s?)_?(\d*|[xhyo]{1,2}|in|out|hidden)", re.I)
BIAS = re.compile(r"(b|bias(es)?)_?(\d*|[hyo]|out|hidden)", re.I)
DATA = re.compile(r"([xyt]s?|inputs?|targets?|labels?|data|batch|lr|eps)(_\w+|\d*)", re.I)


class Variable(NamedTuple):
    path: str
    is_declared: bool  # whether the user's code says that it is a weight


def values_in_reach() -> dict[Value, Variable]:
    """Each Value under its shortest path."""
    paths: dict[Value, list[str]] = {}
    declared = set()
    for path, value, is_in_module in islice(_reachable(users_frame()), MOST):
        if isinstance(value, Value):
            paths.setdefault(value, []).append(path)
            if is_in_module:
                declared.add(value)

    def called(pattern: re.Pattern[str]) -> set[Value]:
        return {x for x in paths if any(pattern.fullmatch(last_word(path)) for path in paths[x])}

    if weights := called(WEIGHT):  # with no w beside it, a b may be that of Ax = b
        declared |= weights | called(BIAS)
    return {x: Variable(min(paths[x], key=_vagueness), x in declared) for x in paths}


def last_word(path: str) -> str:
    return [path, *re.findall(r"[^\W\d]\w*", path)][-1]


def _vagueness(path: str) -> bool:
    return re.split(r"\W", path)[0] in IN_LOOPS or ".params[" in path


def _reachable(frame: FrameType) -> Iterator[tuple[str, Any, bool]]:
    """Breadth first, from the variables of the user's functions that are running."""
    modules = {module_of(frame), "__main__", "types"}
    scopes, caller = [], frame
    while caller:
        if caller.f_globals is frame.f_globals or module_of(caller) == "__main__":
            scopes.append(dict(caller.f_locals))
        caller = caller.f_back  # type: ignore[assignment]
    scopes.append(frame.f_globals)
    queue = deque(
        (name, x, False) for scope in scopes for name, x in scope.items() if name[0] != "_"
    )
    seen = set()
    while queue:
        yield (found := queue.popleft())
        path, holder, is_in_module = found
        if id(holder) not in seen:
            seen.add(id(holder))
            is_in_module = is_in_module or hasattr(type(holder), "named_parameters")
            parts = islice(_parts(holder, modules), MOST)
            queue.extend((path + step, part, is_in_module) for step, part in parts)


def _parts(holder: Any, modules: set[Any]) -> Iterable[tuple[str, Any]]:
    if isinstance(holder, dict):
        return ((f"[{key!r}]", part) for key, part in holder.items())
    if isinstance(holder, list | tuple) and not _is_table(holder):
        return ((f"[{i}]", part) for i, part in enumerate(holder))
    kind = type(holder)
    if kind.__module__ in modules or hasattr(kind, "parameters") or hasattr(kind, "step"):
        return ((f".{name}", part) for name, part in getattr(holder, "__dict__", {}).items())
    return ()


def _is_table(x: Any) -> bool:
    """Rows of plain numbers or words, which may be many."""
    is_long = len(x) > 20
    while isinstance(x, list | tuple) and x and x[0] is not x:
        x = x[0]
    return is_long and (isinstance(x, int | float | str) or type(x).__module__ == "numpy")

"""Refusing a user's rule whose numbers from outside have changed since its forward pass.

Those are globals, variables of an enclosing function, and what lies deep inside a setting.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from ..data import frozen, same_bits
from ..origins import is_users
from .settings import is_record, own_attributes

LONGEST = 100  # a longer list or dict is taken for a log, which no op reads whole on each call


def guard_outside(node: Any) -> None:
    """Note, as the forward function has left them, the numbers that the rules share with it."""
    if then := _numbers(node.op, node.settings):
        node._guards += (partial(_unchanged, node.op, node.settings, frozen(then)),)


def _unchanged(
    op: Any, kept: Any, then: dict[str, Any], rule: Any, /, *given: Any, **settings: Any
) -> Any:
    before = _numbers(op, kept)
    changed = frozen({name: x for name, x in before.items() if not _same(then.get(name, x), x)})
    contribution = rule(*given, **settings)
    after = _numbers(op, kept) if changed else {}
    logs = {name.partition("[")[0] for name in after.keys() - before.keys()}
    for name, x in changed.items():  # what the rule writes to itself is a counter or a log
        if _same(after.get(name), x) and name.partition("[")[0] not in logs:
            raise RuntimeError(
                f"{name} has changed since this node was made, so its gradient would be wrong. "
                "Call backward() first, or make it a setting: a keyword-only parameter of the op."
            )
    return contribution


def _same(a: Any, b: Any) -> bool:
    return a is b or same_bits(np.asarray(a), np.asarray(b))


def _numbers(op: Any, settings: Mapping[str, Any]) -> dict[str, Any]:
    words = {x for x in settings.values() if isinstance(x, str)}
    read = _variables([*filter(None, op.rules)], words)
    shared = {name: read[name] for name in read.keys() & _variables([op.forward], set())}
    roots = shared | {name: x for name, x in settings.items() if not isinstance(x, np.ndarray)}
    found = (pair for name, x in roots.items() for pair in _inside(name, x, words, depth=5))
    return {path: x for path, x in found if path not in settings}


def _variables(functions: list[Any], words: set[str]) -> dict[str, Any]:
    """What these and the user's functions that they call can name. Adds their `words`."""
    found: dict[str, Any] = {}
    for f in functions:
        if not isinstance(f, FunctionType) or not is_users(f.__globals__.get("__name__")):
            continue
        words |= (named := _words(f.__code__))
        own = {name: f.__globals__[name] for name in named if name in f.__globals__}
        for name, cell in zip(f.__code__.co_freevars, f.__closure__ or ()):
            with suppress(ValueError):  # not set yet
                own[name] = cell.cell_contents
        functions += [x for name, x in own.items() if name not in found]
        found |= own
    return found


@lru_cache
def _words(code: CodeType) -> frozenset[str]:
    """The names and the strings in a function: its globals, attributes and keys."""
    inner = [_words(x) for x in code.co_consts if isinstance(x, CodeType)]
    return frozenset(code.co_names).union([x for x in code.co_consts if type(x) is str], *inner)


def _inside(path: str, x: Any, words: set[str], depth: int) -> Iterator[tuple[str, Any]]:
    parts: dict[str, Any] = {}
    if isinstance(x, int | float | np.number | np.ndarray):
        if np.asarray(x).dtype.kind in "biuf":
            yield path, x
    elif isinstance(x, list | tuple | dict) and len(x) <= LONGEST:
        items = x.items() if isinstance(x, dict) else enumerate(x)
        parts = {f"[{key!r}]": item for key, item in items if type(key) is not str or key in words}
    elif is_record(x):
        parts = {f".{name}": item for name, item in own_attributes(x).items() if name in words}
    for step, item in parts.items() if depth else ():
        yield from _inside(path + step, item, words, depth - 1)

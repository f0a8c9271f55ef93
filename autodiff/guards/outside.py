"""Refusing a user's rule whose numbers from outside have changed since its forward pass.

Those are globals, variables of an enclosing function, and what lies deep in `self` or a setting.
"""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, redirect_stdout, suppress
from functools import lru_cache, partial
from io import StringIO
from types import CodeType, FunctionType, MethodType
from typing import Any, NamedTuple

import numpy as np

from ..data import frozen, same_bits
from ..lists import flat
from ..origins import is_users
from ..value import Value, numbers_of
from .settings import is_record, own_attributes

LONGEST = 100  # a longer list or dict is taken for a log, which no op reads whole on each call


class Place(NamedTuple):
    """Where a variable, an item or an attribute is kept."""

    holder: Any
    key: Any
    content: Any

    def put(self, x: Any) -> None:
        if isinstance(self.holder, list | dict):
            self.holder[self.key] = x
        else:
            setattr(self.holder, self.key, x)


def guard_outside(node: Any) -> None:
    """Note, as the forward function has left them, the numbers that the rules share with it."""
    if places := _places(node.op, node.settings):
        node._guards += (partial(_unchanged, node.op, node.settings, frozen(_numbers(places))),)


def _unchanged(
    op: Any, kept: Any, then: dict[str, Any], rule: Any, /, *given: Any, **settings: Any
) -> Any:
    before = _numbers(_places(op, kept))
    changed = frozen({name: x for name, x in before.items() if not _same(then.get(name, x), x)})
    contribution = rule(*given, **settings)
    after = _places(op, kept) if changed else {}
    logs = {name.partition("[")[0] for name in after.keys() - before.keys()}
    stale = [  # what the rule writes to itself is a counter or a log
        name
        for name in sorted(changed.keys() & after.keys())
        if _same(after[name].content, changed[name]) and name.partition("[")[0] not in logs
    ]
    as_it_was = [(after[name], then[name]) for name in stale]
    if stale and not _gives(contribution, partial(rule, *given, **settings), as_it_was):
        raise RuntimeError(
            f"{stale[0]} has changed since this node was made, so its gradient would be wrong. "
            "Call backward() first, or make it a setting: a keyword-only parameter of the op."
        )
    return contribution


def _gives(contribution: Any, rule: Any, as_it_was: list[tuple[Place, Any]]) -> bool:
    """Whether the old numbers give the same, as when a rule only logs them. All is put back."""
    from ..compiling.reach import Reach

    reach = Reach(rule)
    with suppress(Exception), ExitStack() as afterwards, redirect_stdout(StringIO()):
        afterwards.callback(reach.undo)
        for place, number in as_it_was:
            place.put(number)
            afterwards.callback(place.put, place.content)
        pairs = zip(flat((rule(),)), flat((contribution,)), strict=True)
        return all(_same(numbers_of(a), numbers_of(b)) for a, b in pairs)
    return False


def _same(a: Any, b: Any) -> bool:
    return a is b or same_bits(np.asarray(a), np.asarray(b))


def _numbers(places: dict[str, Place]) -> dict[str, Any]:
    return {path: place.content for path, place in places.items()}


def _places(op: Any, settings: Mapping[str, Any]) -> dict[str, Place]:
    words = {x for x in settings.values() if isinstance(x, str)}
    read = _variables([*filter(None, op.rules)], words)
    roots = {name: read[name] for name in read.keys() & _variables([op.forward], set())}
    roots |= {k: Place(None, k, x) for k, x in settings.items() if not isinstance(x, np.ndarray)}
    found = (pair for name, root in roots.items() for pair in _inside(name, root, words, depth=5))
    return {path: place for path, place in found if path not in settings}


def _variables(functions: list[Any], words: set[str]) -> dict[str, Place]:
    """What these and the user's functions that they call can name. Adds their `words`."""
    found: dict[str, Place] = {}
    for f in functions:
        if isinstance(f, MethodType) and is_record(f.__self__):
            found["self"] = Place(None, "self", f.__self__)
            methods = own_attributes(f.__self__).values()
            functions += [method for method in methods if isinstance(method, FunctionType)]
        if not isinstance(f, FunctionType) or not is_users(f.__globals__.get("__name__")):
            continue
        words |= (named := _words(f.__code__))
        scope = f.__globals__
        own = {name: Place(scope, name, scope[name]) for name in named if name in scope}
        for name, cell in zip(f.__code__.co_freevars, f.__closure__ or ()):
            with suppress(ValueError):  # not set yet
                own[name] = Place(cell, "cell_contents", cell.cell_contents)
        functions += [place.content for name, place in own.items() if name not in found]
        found |= own
    return found


@lru_cache
def _words(code: CodeType) -> frozenset[str]:
    """The names and the strings in a function: its globals, attributes and keys."""
    inner = [_words(x) for x in code.co_consts if isinstance(x, CodeType)]
    return frozenset(code.co_names).union([x for x in code.co_consts if type(x) is str], *inner)


def _inside(path: str, place: Place, words: set[str], depth: int) -> Iterator[tuple[str, Place]]:
    x, parts = place.content, dict[str, Place]()
    if isinstance(x, int | float | str | np.number | np.ndarray):
        if type(x) is float or np.asarray(x).dtype.kind in "biufU":
            yield path, place
    elif isinstance(x, Value):
        yield f"{path}.data", Place(x, "_data", x._data)
    elif isinstance(x, list | tuple | dict) and len(x) <= LONGEST:
        items = x.items() if isinstance(x, dict) else enumerate(x)
        parts = {f"[{k!r}]": Place(x, k, y) for k, y in items if type(k) is not str or k in words}
    elif is_record(x) or isinstance(x, FunctionType) or hasattr(type(x), "wrt"):  # or an op
        parts = {f".{k}": Place(x, k, y) for k, y in own_attributes(x).items() if k in words}
    for step, part in parts.items() if depth else ():
        yield from _inside(path + step, part, words, depth - 1)

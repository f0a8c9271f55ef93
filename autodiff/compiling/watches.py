"""A shallow copy of one thing that can change: it can tell whether it did, and put it back."""

from collections import deque
from collections.abc import Callable
from keyword import iskeyword
from operator import is_
from types import FunctionType
from typing import Any

import numpy as np

MISSING: Any = object()
SHORT = 16  # items: a longer list is checked in a loop
Namer = Callable[[Any], str]  # gives an object a name that generated code can use


def same(a: Any, b: Any) -> bool:
    """Stricter than `==`, which finds 1 equal to True, and a Value equal to its number."""
    if a is b or type(a) is not type(b):
        return a is b
    if isinstance(a, bytes | str):
        return a == b
    return isinstance(a, int | float | np.number) and repr(a) == repr(b)


class Watch:
    """On whatever `read` returns, such as the state of a random generator."""

    def __init__(self, name: str, read: Callable[[], Any], write: Any = None) -> None:
        self.name = name  # what the user's code calls the thing
        self.read, self.write, self.was = read, write, read()
        self.size = len(self.was) if type(self.was) is bytes else 0  # what a check compares

    def holds(self) -> bool:
        return same(self.read(), self.was)

    def undo(self) -> None:
        if self.write:
            self.write(self.was)

    def test(self, name: Namer) -> str:
        """Python that is quicker than `holds`. It may be stricter, and it may raise."""
        return f"{name(self)}.holds()"


class Attribute(Watch):
    """One attribute, such as a slot, or the contents of a closure's cell."""

    def __init__(self, name: str, holder: Any, key: str) -> None:
        self.holder, self.key = holder, key
        super().__init__(name, self._now)

    def _now(self) -> Any:
        try:
            return getattr(self.holder, self.key)
        except (AttributeError, ValueError):  # an empty cell raises the second
            return MISSING

    def undo(self) -> None:
        _put(self.holder, self.key, self.was)

    def test(self, name: Namer) -> str:
        if self.was is MISSING or not _is_name(self.key):
            return super().test(name)
        holder = name(self.holder)
        now = f"type({holder})" if self.key == "__class__" else f"{holder}.{self.key}"
        return f"{now} is {name(self.was)}"


class Variables(Watch):
    """The entries that are `watched` in a module's globals, or in an object or a class.

    In those two, any new name counts as well, since it may hide an inherited one.
    """

    size = 0

    def __init__(self, holder: Any) -> None:
        self.holder, self.table = holder, holder if type(holder) is dict else vars(holder)
        self.watched: dict[str, Any] = {}
        self.known = None if self.table is holder else dict(self.table)

    @property
    def name(self) -> str:  # type: ignore[override]
        return ", ".join(map(str, self.changes()))

    def changes(self) -> dict[str, Any]:
        """What each entry that differs was."""
        now, known = self.table, self.known
        found = {
            key: was for key, was in self.watched.items() if not same(now.get(key, MISSING), was)
        }
        if known is not None:
            found |= {key: known.get(key, MISSING) for key in now.keys() ^ known.keys()}
        return found

    def holds(self) -> bool:
        return not self.changes()

    def undo(self) -> None:
        for key, was in self.changes().items():
            _put(self.holder if isinstance(self.holder, type) else self.table, key, was)

    def test(self, name: Namer) -> str:
        table = name(self.table)
        tests = [] if self.known is None else [f"len({table}) == {len(self.known)}"]
        for key, was in self.watched.items():
            is_as_stored = type(was) is FunctionType or not hasattr(type(was), "__get__")
            if was is MISSING:
                tests.append(f"{name(key)} not in {table}")
            elif self.known and is_as_stored and _is_name(key):  # twice as quick
                tests.append(f"{name(self.holder)}.{key} is {name(was)}")
            else:
                tests.append(f"{table}[{name(key)}] is {name(was)}")
        return " and ".join(tests)


def _is_name(key: str) -> bool:
    return key.isascii() and key.isidentifier() and not iskeyword(key)


def _put(holder: Any, key: str, was: Any) -> None:
    """Set or remove an entry or an attribute, past any `__setattr__` of the user's."""
    base: Any = type if isinstance(holder, type) else object
    if was is MISSING:
        (dict.pop if type(holder) is dict else base.__delattr__)(holder, key)
    else:
        (dict.__setitem__ if type(holder) is dict else base.__setattr__)(holder, key, was)


class Items(Watch):
    """What a list, a deque, a set, a dict or an array of objects holds, in order."""

    def __init__(self, name: str, holder: Any) -> None:
        self.holder = holder
        super().__init__(name, self._now)
        self.size = 200 * len(self.was)  # an item takes as long to compare as this many bytes

    def _now(self) -> list[Any]:
        if isinstance(self.holder, dict):
            return [*self.holder, *self.holder.values()]
        return list(self.holder.flat if isinstance(self.holder, np.ndarray) else self.holder)

    def holds(self) -> bool:
        now, was = self._now(), self.was
        return len(now) == len(was) and (all(map(is_, now, was)) or all(map(same, now, was)))

    def undo(self) -> None:
        holder, was = self.holder, self.was
        if isinstance(holder, np.ndarray):
            holder.flat[:] = np.fromiter(was, object)
            return
        holder.clear()
        if isinstance(holder, dict):
            for key, item in zip(was, was[len(was) // 2 :]):
                holder[key] = item
        else:
            (holder.extend if isinstance(holder, list | deque) else holder.update)(was)

    def test(self, name: Namer) -> str:
        if type(self.holder) is not list or len(self.was) > SHORT:
            return super().test(name)
        items = (f"{name(self.holder)}[{i}] is {name(x)}" for i, x in enumerate(self.was))
        return " and ".join([f"len({name(self.holder)}) == {len(self.was)}", *items])


def numbers(name: str, array: np.ndarray) -> list[Watch]:
    """Watches on an array's entries, and on how they are read."""

    def write(was: bytes) -> None:
        array.flat[:] = np.frombuffer(was, array.dtype)

    return [
        Watch(name, lambda: f"{array.shape}{array.dtype.str}"),
        Watch(name, array.tobytes, write),
    ]

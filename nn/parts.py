"""The walk over all that a module holds. Training, saving and pictures all find its parts here."""

from collections import UserDict, UserList, deque
from collections.abc import Callable, Iterable
from functools import lru_cache
from types import MemberDescriptorType
from typing import Any

import numpy as np

from autodiff import Op, Value, is_users

Contents = Iterable[tuple[Any, Any]]
Part = tuple[str, Any, Any, Any]  # a path, the holder, the name or index in that, and the item
MAPPINGS, SEQUENCES = (dict, UserDict), (list, tuple, deque, UserList)
ATOMS = {Value, Op, float, int, bool, str, type(None)}
PLAIN_BASES = {"builtins", "abc", "typing", "types", "argparse"}  # as of a SimpleNamespace


def walk(
    holder: Any,
    inside: Contents,
    enters: Callable[[Any], bool] | None = None,
    prefix: str = "",
    above: tuple[int, ...] = (),
) -> list[Part]:
    """Each part at any depth, under each of its paths. `enters` says which to look into."""
    found, above = [], (*above, id(holder))
    for key, item in inside:
        found.append((f"{prefix}{key}", holder, key, item))
        if type(item) in ATOMS or id(item) in above:  # a part may refer back to its owner
            continue
        if (deeper := contents(item)) is not None and (enters is None or enters(item)):
            found += walk(item, deeper, enters, f"{prefix}{key}.", above)
    return found


def contents(x: Any) -> Contents | None:
    """What a module, a container or an object of the user's holds. None for anything else."""
    if type(x) is list:
        return enumerate(x)
    if hasattr(type(x), "named_parts"):
        return x._parts()
    if isinstance(x, MAPPINGS):
        return x.items()
    if isinstance(x, SEQUENCES):
        return enumerate(x)
    if isinstance(x, set | frozenset):  # its Values, oldest first: a set has no order of its own
        weights = sorted((v for v in x if isinstance(v, Value)), key=lambda v: v._born)
        return enumerate(weights) if weights else None
    if isinstance(x, np.ndarray):
        return np.ndenumerate(x) if x.dtype == object else None
    is_plain = all(k.__module__ in PLAIN_BASES or is_users(k.__module__) for k in type(x).__mro__)
    is_record = hasattr(x, "__dict__") or hasattr(x, "__slots__")
    is_code = isinstance(x, type) or type(x).__module__ == "builtins"  # a function, say
    return attributes(x).items() if is_plain and is_record and not is_code else None


def attributes(x: Any) -> dict[str, Any]:
    """An object's own attributes, then those that it has from the user's classes."""
    found = dict(getattr(x, "__dict__", {}))
    for kind in _users_classes(type(x).__mro__):
        for name, item in vars(kind).items():
            is_data = isinstance(item, MemberDescriptorType) or not hasattr(item, "__get__")
            if is_data and not name.startswith("__") and hasattr(x, name):
                found.setdefault(name, getattr(x, name))
    return found


@lru_cache
def _users_classes(classes: tuple[type, ...]) -> list[type]:
    return [k for k in classes if is_users(k.__module__)]

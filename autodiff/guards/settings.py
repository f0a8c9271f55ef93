"""Settings that are objects of the user's classes, which may be edited before the backward pass."""

from collections import UserDict
from collections.abc import Mapping
from copy import copy
from enum import Enum
from numbers import Number
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..data import frozen, same_bits
from ..origins import is_users


def kept(settings: Mapping[str, Any]) -> Mapping[str, Any]:
    """The settings for a node's rules, as its forward function has just left them."""
    return Remembered(settings) if any(map(is_record, settings.values())) else settings


class Remembered(UserDict[str, Any]):
    """Gives each object itself, which a rule may write to. Once it is edited, an earlier copy."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.copies = {name: _copy(x) for name, x in settings.items() if is_record(x)}

    def __getitem__(self, name: str) -> Any:
        now = self.data[name]
        if name not in self.copies:
            return now
        then = self.copies[name]
        is_same = all(_same(x, getattr(now, k, None)) for k, x in vars(then).items())
        return now if is_same else then


def is_record(x: Any) -> bool:
    if not hasattr(x, "__dict__") or isinstance(x, Enum):
        return False
    return type(x) is SimpleNamespace or is_users(type(x).__module__)


def own_attributes(x: Any) -> Mapping[str, Any]:
    """An object's attributes, and behind them those of its classes. No property is run."""
    found: dict[str, Any] = {}
    for kind in reversed(getattr(x, "__mro__", type(x).__mro__)):
        found |= vars(kind) if is_users(kind.__module__) else {}
    return found | vars(x)


def _copy(x: Any) -> Any:
    """It has its own numbers and arrays, also where `x` has them from its class."""
    then = copy(x)
    for name, item in own_attributes(x).items():
        if isinstance(item, Number | np.ndarray):
            vars(then)[name] = frozen(item) if type(item) is np.ndarray else item
    return then


def _same(a: Any, b: Any) -> bool:
    return a is b or (type(a) is type(b) is np.ndarray and same_bits(a, b))

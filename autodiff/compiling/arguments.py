"""Standing in for a function's arguments while it is recorded."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..data import frozen
from ..guards.results import Result
from ..value import Value
from .plain import as_plain, data_for

Path = tuple[Any, ...]  # where a part of the arguments lies: (0, 2, 1) is args[0][2][1]
CONTAINERS = (list, tuple, dict)
SWITCHES = (bool, str, type(None))  # these choose a program, as shapes do


class Keywords(dict[str, Any]):
    """Keyword arguments, carried as one last positional argument."""


class Part(NamedTuple):
    """A container, a switch, a number or an array among the arguments."""

    path: Path
    example: Any


class StandIns:
    """The arguments, with a Value in place of each number and array."""

    def __init__(self, args: tuple[Any, ...]) -> None:
        self.parts: list[Part] = []
        self.paths: dict[Value, Path] = {}
        self.examples: dict[Value, Any] = {}
        self.args = self._replace(args, ())

    def _replace(self, x: Any, path: Path) -> Any:
        self.parts.append(Part(path, x))
        if type(x) in SWITCHES:
            return x
        if type(x) in (dict, Keywords):
            return type(x)({key: self._replace(item, (*path, key)) for key, item in x.items()})
        if type(x) in CONTAINERS:
            return type(x)(self._replace(item, (*path, i)) for i, item in enumerate(x))
        is_numeric = type(x) in (np.ndarray, Result) or isinstance(x, int | float | np.generic)
        if not is_numeric or np.asarray(x).dtype.kind not in "biuf":
            raise TypeError(
                f"a compiled function takes numbers, arrays and lists of them, but argument "
                f"{path[0] + 1} holds a {type(x).__name__}. Close over models and parameters, "
                "and convert tables with np.asarray."
            )
        stand_in = as_plain(Value(0.0), like=x)
        stand_in._data = frozen(data_for(x))
        self.paths[stand_in], self.examples[stand_in] = path, x
        return stand_in


def loss_of(f: Callable[..., Any], args: tuple[Any, ...]) -> Value:
    loss = f(*args[:-1], **args[-1]) if args and type(args[-1]) is Keywords else f(*args)
    if not isinstance(loss, Value) or loss.size != 1:
        got = f"shape {loss.shape}" if isinstance(loss, Value) else repr(loss)
        raise TypeError(f"{name_of(f)} must return the loss as one scalar Value, not {got:.60}")
    return loss


def name_of(f: Callable[..., Any]) -> str:
    return getattr(f, "__name__", type(f).__name__)


def parameter_names(f: Callable[..., Any], args: tuple[Any, ...]) -> list[str]:
    """What `f` calls each of these arguments."""
    parameters = inspect.signature(f).parameters.values()
    names = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    return [
        "keywords" if type(x) is Keywords else names[i] if i < len(names) else "arg"
        for i, x in enumerate(args)
    ]

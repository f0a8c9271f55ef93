"""A Value that stands for a plain number or array, and so must behave as one.

On floats the ops compute just what NumPy would. But they turn integers and masks into floats, so
on those the user's own operator or function is called, and the program will call it again.
"""

import operator
import sys
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

import numpy as np

from ..counterparts import COUNTERPARTS
from ..data import FLOATS, frozen
from ..lists import each, flat
from ..modes import MODE, refuse_while_tracing
from ..objects import refuse_conversion
from ..op import Function
from ..ops.logic import Flat
from ..origins import is_library, module_of
from ..value import Value, holds_value

BINARY = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%"}
BINARY |= {
    "pow": "**",
    "matmul": "@",
    "and": "&",
    "or": "|",
    "xor": "^",
    "lshift": "<<",
    "rshift": ">>",
}
COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
UNARY = {"neg": "-{}", "invert": "~{}", "abs": "abs({})"}
METHODS = "sum prod mean var std max min clip dot reshape transpose"
CONSTANTS = (np.ndarray, np.generic, int, float, list, tuple, str, type, np.dtype, type(None))


class Plain(Value):
    __slots__ = ()
    is_pythons = False  # whether it stands for a number of Python's, and not of NumPy's

    def __array__(self, dtype: Any = None, copy: Any = None) -> NoReturn:
        refuse_conversion()  # outside a recording, it would be an array of numbers

    def __array_ufunc__(self, ufunc: Any, method: str, *args: Any, **kwargs: Any) -> Any:
        if method == "__call__" and _is_for_numpy(args, kwargs):
            return Replay(ufunc.__name__, ufunc).nodes(args, kwargs)
        return super().__array_ufunc__(ufunc, method, *args, **kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function in COUNTERPARTS and function is not np.astype and _is_for_numpy(args, kwargs):
            return Replay(function.__name__, function).nodes(args, kwargs)
        return super().__array_function__(function, types, args, kwargs)

    def _compare(self, equality: Any, other: Any) -> Any:
        is_node = isinstance(other, Value)  # to which a number is equal if its data is
        return equality(self, other) if is_node else super()._compare(equality, other)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and hasattr(np.ndarray, name):
            refuse_while_tracing(f".{name}, which is not an op,", "Call it outside, or in an @op.")
        raise AttributeError(f"a number or an array has no attribute {name!r}")

    def __hash__(self) -> int:
        if not is_library(module_of(sys._getframe(1))):
            refuse_while_tracing(
                "looking an argument up in a dict or a set",
                "Write Value(table)[i], or look it up outside and pass the result in.",
            )
        return object.__hash__(self)

    @property
    def T(self) -> Value:
        return self.transpose()


class Replay(Flat):
    """A call on plain numbers. If it is an operator, `python` has a {} for each of them."""

    is_users = False

    def __init__(self, name: str, function: Function, python: str = "") -> None:
        self.name, self.forward, self.python, self.rules = name, function, python, []

    def nodes(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Any:
        """The node for the result, or one for each if there are several, as from np.split."""
        if holds_value([*kwargs.values()]):  # only operands can be nodes
            return self._unnamed(len(args), [*kwargs]).nodes((*args, *kwargs.values()), {})
        operands = tuple(map(_operand, args))
        arguments = tuple(each(_real, x) for x in operands)
        out = self.run(arguments, kwargs)
        if isinstance(out, list | tuple):
            return type(out)(self._part(i).nodes(args, kwargs) for i in range(len(out)))
        return as_plain(self.record(data_for(out), operands, arguments, kwargs), like=out)

    def _unnamed(self, n: int, keys: list[str]) -> "Replay":
        return Replay(self.name, lambda *x: self.forward(*x[:n], **dict(zip(keys, x[n:]))))

    def _part(self, i: int) -> "Replay":
        return Replay(self.name, lambda *args, **kwargs: self.forward(*args, **kwargs)[i])


def data_for(x: Any) -> Any:
    """A copy of a plain number or array, as a node holds it. Integers stay integers."""
    array = np.array(x, type(x) if type(x) in (int, float) else None)
    return np.float64(array) if array.dtype in FLOATS and not array.ndim else array[()]


def as_plain(node: Value, like: Any = None) -> Value:
    """Outside a recording, this node would have been a plain number or array."""
    node.__class__ = Plain
    if type(like) in (bool, int, float):
        node.is_pythons = True  # type: ignore[attr-defined]
    return node


def has_other_than_floats(x: Any) -> bool:
    if isinstance(x, Value):
        return type(x._data) is not np.float64 and x.dtype not in FLOATS
    return isinstance(x, list | tuple) and any(map(has_other_than_floats, x))


def _operand(x: Any) -> Any:
    if not holds_value(x):
        return frozen(x)
    return x if isinstance(x, Value) else list(map(_operand, x))


def _real(x: Any) -> Any:
    """What would have been in its place. A rule is only ever given NumPy's numbers."""
    if not isinstance(x, Value):
        return x
    return x._data.item() if getattr(x, "is_pythons", False) and not MODE.get().in_rule else x._data


def _are_plain(args: tuple[Any, ...]) -> bool:
    return all(
        type(x) is Plain or (isinstance(x, CONSTANTS) and not holds_value(x)) for x in flat(args)
    )


def _is_for_numpy(args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> bool:
    given = (*args, *kwargs.values())
    return "out" not in kwargs and has_other_than_floats(given) and _are_plain(given)


# Each operator and method chooses between the two


def _operator(name: str, python: str, side: str = "") -> Function:
    """`side` is "r" for the reflected operator, and "i" for the one in place."""
    function = getattr(operator, f"__{name}__")
    by_op = getattr(Value, f"__{'r' if side == 'r' else ''}{name}__", None)

    def method(self: Plain, *other: Any) -> Any:
        args = (*other, self) if side == "r" else (self, *other)
        _refuse_what_no_node_can_do(self, name, side, other)
        if not _are_plain(args):
            return by_op(self, *other) if by_op else NotImplemented
        if not by_op or has_other_than_floats(args):
            return Replay(name, function, python).nodes(args, {})
        result = by_op(self, *other)
        if result is not NotImplemented and all(type(_real(x)) in (int, float) for x in args):
            result.is_pythons = True
        return result

    return method


def _refuse_what_no_node_can_do(x: Plain, name: str, side: str, other: tuple[Any, ...]) -> None:
    if side == "i" and x.shape:  # on a number, `x += 1` only rebinds the name
        refuse_while_tracing("changing a plain array in place", "Write x = x + 1 for x += 1.")
    if other and isinstance(other[0], list | tuple) and not (x.shape or MODE.get().in_rule):
        if name == "mul":
            refuse_while_tracing("repeating a list by an argument", "Close over the count.")
        if x.is_pythons:
            refuse_while_tracing("combining a number with a list", "Make the list an array.")


def _method(name: str) -> Callable[..., Any]:
    def function(x: Any, *args: Any, **kwargs: Any) -> Any:
        return getattr(x, name)(*args, **kwargs)

    def method(*args: Any, **kwargs: Any) -> Any:
        if _is_for_numpy(args, kwargs):
            return Replay(name, function).nodes(args, kwargs)
        return getattr(Value, name)(*args, **kwargs)

    return method


for _name, _sign in (BINARY | COMPARISONS).items():
    for _side in ("", "r", "i") if _name in BINARY else ("",):
        setattr(Plain, f"__{_side}{_name}__", _operator(_name, f"{{}} {_sign} {{}}", _side))
for _name, _python in UNARY.items():
    setattr(Plain, f"__{_name}__", _operator(_name, _python))
for _name in METHODS.split():
    setattr(Plain, _name, _method(_name))

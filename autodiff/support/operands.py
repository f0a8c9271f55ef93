"""From what an op was called with, to the plain arguments that its forward function takes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy import float32, float64, ndarray

from ..value import Value, holds_value
from . import errors
from .data import FLOAT32, FLOAT64, as_data, frozen

if TYPE_CHECKING:
    from ..define import Op


def read(op: Op, given: tuple[Any, ...]) -> tuple[tuple[Any, ...], tuple[Any, ...], bool]:
    """Return the operands in standard form, their plain numbers, and whether any is a Value.

    An operand stays a `list` only if it holds a Value. When the call will be recorded, arrays
    are frozen, so that its gradient cannot go stale.
    """
    scalars: tuple[float64, ...] = ()
    has_value = False
    for x in given:  # the common case needs none of that
        if type(x) is Value:
            x, has_value = x._data, True
        if type(x) is not float64:
            return _read_any(op, given)
        scalars += (x,)
    return given, scalars, has_value


def _read_any(op: Op, given: tuple[Any, ...]) -> tuple[tuple[Any, ...], tuple[Any, ...], bool]:
    operands = []
    has_value = False
    for i, x in enumerate(given):
        if not isinstance(x, Value) or i in op.signature.lists:
            try:
                x = _standard(op, i, x)
            except (TypeError, ValueError) as error:
                errors.prefix(error, f"{op.name}, input {op.signature.inputs[i]}")
                raise
        has_value = has_value or type(x) is list or isinstance(x, Value)
        operands.append(x)

    arguments = []
    has_float32 = False
    for i, x in enumerate(operands):
        if isinstance(x, Value):
            x = x._frozen()
        elif type(x) is list or (type(x) is tuple and op.signature.is_list(i, given[i])):
            x = [_item(item, op.rules[i]) for item in x]
        elif has_value:
            x = operands[i] = frozen(x)
        if type(x) is ndarray and x.dtype == FLOAT32:
            has_float32 = True
        arguments.append(x)
    if has_float32:
        arguments = [_narrowed(x, original) for x, original in zip(arguments, given)]
    return tuple(operands), tuple(arguments), has_value


def _standard(op: Op, i: int, x: Any) -> Any:
    """A list is either a list input, with an arc for each item, or a way to write an array."""
    if x is None and op.signature.inputs[i] in op.signature.defaults:
        x = op.signature.defaults[op.signature.inputs[i]]
        if x is None:
            return None
    if op.signature.is_list(i, x):
        items = [_stacked(item) if op.rules[i] and type(item) is list else item for item in x]
        return items if holds_value(items) else tuple(items)
    if op.rules[i]:
        return _stacked(x) if isinstance(x, list | tuple) else as_data(x)
    if holds_value(x):
        return list(x)
    return np.array(x) if type(x) is list else x  # a condition or an index keeps its type


def _stacked(x: Any) -> Any:
    if isinstance(x, list | tuple) and holds_value(x):
        return np.stack([_stacked(item) for item in x])
    return x if isinstance(x, Value) else as_data(x)


def _item(x: Any, rule: Any) -> Any:
    if isinstance(x, Value):
        return x._data if type(x._data) is float64 else x._frozen()
    return frozen(as_data(x) if rule else x)


def _narrowed(x: Any, original: Any) -> Any:
    """Beside a float32 array, only what came as a float64 array may widen the result."""
    if type(x) not in (float64, ndarray) or x.dtype != FLOAT64:
        return x
    came_wide = x.ndim and getattr(original, "dtype", None) == FLOAT64
    return x if came_wide else frozen(x.astype(float32))

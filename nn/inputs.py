"""Inputs and targets in whatever form they come. Only shapes are looked at, never numbers."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autodiff import Array, Value, as_data, holds_value, stack


def as_array(x: Any) -> Array:
    """One array: a Value if `x` holds any, and otherwise plain."""
    if isinstance(x, Value):  # only while compiling can it hold integers
        return x if x.dtype.kind == "f" else x.astype(float)
    if isinstance(x, np.ndarray):
        return as_array(x.tolist()) if x.dtype == object else as_data(x)
    return stack([as_array(item) for item in x]) if holds_value(x) else as_data(x)


def as_lists(x: Any) -> list[Any]:
    """A row of scalars as a list, or a table as a list of those. A lone scalar is a row of one."""
    x = _spread(x)
    if type(x) is not list:
        return [x]
    shape = shape_of(x)
    if len(shape) > 2:
        raise ValueError(f"expected a row of numbers or a table of rows, not shape {shape}")
    return x


def _spread(x: Any) -> Any:
    """Nested lists with scalars at the bottom."""
    if type(x) is float or (isinstance(x, Value) and not x.shape):
        return x
    if type(x) is int:
        return float(x)
    if isinstance(x, np.ndarray) and x.dtype == object:
        return _spread(x.tolist())
    if isinstance(x, (list, tuple, Value, Iterator)):
        return [_spread(item) for item in x]
    return as_data(x).tolist()


def shape_of(x: Any) -> tuple[int, ...]:
    if not isinstance(x, (list, tuple)):
        return () if type(x) is float else x.shape if isinstance(x, Value) else np.shape(x)
    shapes = set(map(shape_of, x))
    if len(shapes) > 1:
        raise ValueError(f"the rows must all have one shape, but they have {sorted(shapes)}")
    return (len(x), *(shapes.pop() if shapes else ()))


def scalars(x: Any) -> list[Any]:
    """Every entry, row by row."""
    entries = [_spread(x)]
    while entries and type(entries[0]) is list:
        entries = [item for row in entries for item in row]
    return entries

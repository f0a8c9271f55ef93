"""The tracer that `compile` records with."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .. import ops
from ..data import FLOAT32, Array
from ..modes import MODE, refuse_while_tracing
from ..op import Op
from ..ops.logic import Flat
from ..tracing import Tracer
from ..value import Value, holds_value
from .plain import Plain, as_plain, has_other_than_floats


@Flat
def pick(x: Array, index: list[Any]) -> Array:
    """Indexing that leaves integers and masks as they are."""
    return x[tuple(index)]


@Flat
def cast(x: Array, *, dtype: Any) -> Array:
    return np.asarray(x).astype(dtype)[()]


class Recorder(Tracer):
    """Gives the ops floats, marks plain results, and refuses shapes that depend on data."""

    simplifying = False  # only for the rules: the user's own nodes may yet be given labels

    def trace(self, op: Op, operands: tuple[Any, ...], settings: Mapping[str, Any]) -> Any:
        if self.simplifying and (same := _simplified(op, operands)) is not None:
            return same
        if op is ops.getitem:
            operands = (operands[0], [_checked_index(part) for part in operands[1]])
            op = pick if has_other_than_floats(operands[0]) else op
        elif op is ops.astype and type(operands[0]) is Plain:
            op = cast
        if has_other_than_floats(operands):
            operands = _as_floats(op, operands)
        node = super().trace(op, operands, settings)
        if isinstance(op, Flat) or {*map(type, node.inputs)} == {Plain}:
            return as_plain(node)
        return node if MODE.get().recording else super().trace(ops.stop_gradient, (node,), {})


def _checked_index(part: Any) -> Any:
    if not holds_value(part):
        return int(part) if isinstance(part, np.integer) else part
    part = part if isinstance(part, Value) else np.stack(part)
    if part.dtype == bool:
        refuse_while_tracing(
            "indexing with a mask, whose result has a shape that depends on data,",
            "Write where(mask, x, 0) in place of x[mask], and divide by mask.sum() for a mean.",
        )
    return part


def _as_floats(op: Op, operands: tuple[Any, ...]) -> tuple[Any, ...]:
    """What the op would make of plain integers. A condition or an index has no rule, and stays."""
    numbers = [x for x, rule in zip(operands, op.rules) if rule]
    narrow = any(getattr(x, "dtype", None) == FLOAT32 and x.ndim for x in numbers)
    return tuple(_floats(x, narrow) if rule else x for x, rule in zip(operands, op.rules))


def _floats(x: Any, narrow: bool) -> Any:
    if not has_other_than_floats(x):
        return x
    if isinstance(x, Value):
        return cast(x, dtype=np.float32 if narrow and x.ndim else np.float64)
    return [_floats(item, narrow) for item in x]


def _simplified(op: Op, operands: tuple[Any, ...]) -> Any:
    """The result of 1·x, x·1, x/1 or x¹."""
    first, last = operands[0], operands[-1]
    if op is ops.multiply and _is_one(first):
        first, last = last, first
    is_same = op in (ops.multiply, ops.divide, ops.power) and _is_one(last)
    return first if is_same and not has_other_than_floats(first) else None


def _is_one(x: Any) -> bool:
    return isinstance(x, float | int) and x == 1

"""Which of our ops made a foreign node, and from what.

Its name gives the op. But a set of inputs has lost their order and their repeats, and no axis is
kept at all, so each possibility is run, and held against the node's number.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from .. import ops
from ..data import Array
from ..lists import each, flat
from ..op import Op
from ..value import Value, numbers_of

# Besides its own name and symbol, in lower case.
OTHER_NAMES = {
    ops.add: "plus radd",
    ops.subtract: "- sub minus rsub",
    ops.multiply: "* · mul mult times rmul",
    ops.divide: "/ div truediv rtruediv",
    ops.power: "** pow rpow",
    ops.negative: "negate",
    ops.matmul: "dot mm",
    ops.log: "ln",
    ops.sigmoid: "sig logistic",
    ops.transpose: "t",
    **dict.fromkeys([ops.sum, ops.mean, ops.reshape, ops.softmax, ops.log_softmax], ""),
}
OF_ONE_NUMBER = [
    x
    for x in vars(ops).values()
    if isinstance(x, Op) and x.signature.plain_arity == 1 and x.rules[0]
]
KNOWN = {
    name.lower(): known
    for known in [*OF_ONE_NUMBER, *OTHER_NAMES]
    for name in (known.name, known.symbol, *OTHER_NAMES.get(known, "").split())
}
# `__add__`, `AddBackward0`, `**2` and `pow(-1)`: a name, and perhaps a constant.
NAME = re.compile(r"_*(.+?)_*(?:backward\d?|op)?[ (]*(-?\d+\.?\d*(?:e[-+]?\d+)?)?\)?")
COMMUTING = (ops.add, ops.multiply)
ONE = np.float64(1)


class Reading(NamedTuple):
    """One call that may have made a node."""

    op: Op
    operands: tuple[Any, ...]
    settings: dict[str, Any] = {}  # noqa: RUF012

    def gives(self, out: Array, eps: float) -> bool:
        if len(self.operands) != len(self.op.rules):
            return False
        arguments = tuple(each(numbers_of, x) for x in self.operands)
        with suppress(ValueError):  # shapes that do not go together
            ours = self.op.forward(*arguments, **self.settings)
            # Another formula for the same function rounds otherwise, as tanh from exp does.
            is_exact = self.op in (ops.multiply, ops.divide, ops.power, ops.exp)
            noise = 0 if is_exact else 1 + max(abs(x).max(initial=0) for x in flat(arguments))
            return is_close(out, ours, eps**0.5 * abs(out) + 16 * eps * noise)
        return False


def known_op(name: str) -> tuple[Op | None, Array]:
    """The op of this name, and the constant that the name holds, as `**2` does."""
    found = NAME.fullmatch(name := name.strip().lower())
    known = KNOWN.get(found[1]) if found else None
    if name in KNOWN or not found or not known or (found[2] and len(known.rules) == 1):
        return KNOWN.get(name), None  # relu6 is no relu
    return known, np.float64(found[2]) if found[2] else None


def readings(
    name: str, inputs: list[Any], out: Array, eps: float, is_ordered: bool, hides_constants: bool
) -> list[Reading]:
    """The calls that give `out`. More than one means that the numbers cannot tell."""
    known, constant = known_op(name)
    if known is None:
        return []
    if known in (ops.add, ops.sum) and len(inputs) > len(known.rules):
        calls = [Reading(ops.weighted_sum, ([ONE] * len(inputs), inputs, 0 * ONE))]
    elif len(known.rules) == 1:
        calls = [Reading(known, (*inputs,), how) for how in _settings(known, inputs[0], out)]
    elif len(inputs) == 1 and constant is None:
        calls = list(_from_one(known, inputs[0], out, is_ordered, hides_constants))
    else:
        pair = (*inputs, constant) if len(inputs) == 1 else (*inputs,)
        call = Reading(known, pair)
        # A tuple's order stands if it fits, as does that of `**2`.
        is_kept = (is_ordered or len(inputs) == 1) and call.gives(out, eps)
        calls = [call] if is_kept or known in COMMUTING else [call, Reading(known, pair[::-1])]
    return [call for call in calls if call.gives(out, eps)]


def _from_one(
    known: Op, x: Value, out: Array, is_ordered: bool, hides_constants: bool
) -> Iterator[Reading]:
    """One input, for an op of two: it was used twice, or with a number that was not kept."""
    if known is ops.subtract and not hides_constants and np.any(out):
        yield Reading(ops.negative, (x,))
    elif known is ops.power:
        yield from (Reading(known, (x, n)) for n in _exponents(x._data, out))
    elif not (is_ordered and hides_constants):  # or it would be listed twice
        yield Reading(known, (x, x))
    if hides_constants and known is not ops.power and x.shape == out.shape:
        a = x._data
        solved = {
            ops.add: [(x, out - a)],
            ops.multiply: [(x, out / a)] if np.all(a) else [(x, a + 1), (x, a + 2)],  # or any other
            ops.subtract: [(x, a - out), (out + a, x)],
            ops.divide: [(x, a / out), (out * a, x)],
        }
        yield from (Reading(known, pair) for pair in solved.get(known, []))


def _exponents(x: Array, out: Array) -> list[Array]:
    """The n of xⁿ = out. Powers of 0 and ±1 do not give theirs away, so several are offered."""
    found = np.ravel(np.log(abs(out)) / np.log(abs(x))) if x.shape == out.shape else np.array([])
    found = found[np.isfinite(found)]
    return [np.float64(np.median(found)).round(9)] if found.size else list(np.arange(1.0, 5))


def _settings(known: Op, input: Any, out: Array) -> Iterator[dict[str, Any]]:
    shape = np.shape(numbers_of(input))
    axes = [axis for axis, length in enumerate(shape) if length > 1]
    if known in (ops.sum, ops.mean):
        keepdims = out.ndim == len(shape)
        for count in range(len(shape) + 1):
            for some in combinations(axes if keepdims else range(len(shape)), count):
                is_all = count == len(shape)
                axis = None if is_all else some[0] if count == 1 else some
                yield {"axis": axis, "keepdims": keepdims}
    elif known in (ops.softmax, ops.log_softmax):
        yield from ({"axis": axis} for axis in axes or [-1])
    elif known is ops.reshape:
        yield {"shape": out.shape}
    else:
        yield {name: known.signature.defaults[name] for name in known.signature.settings}


def is_close(a: Array, b: Array, room: Array) -> bool:
    """Whether they have one shape, and differ by `room` at most. Here nan equals nan."""
    if np.shape(a) != np.shape(b):
        return False
    near = (abs(a - b) <= room) & (room < np.inf)
    return bool(near is np.True_ or np.all(near | (a == b) | ((a != a) & (b != b))))

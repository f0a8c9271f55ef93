"""Refusing what looks like an update, but would leave the numbers as they are."""

import dis
import sys
from functools import lru_cache
from itertools import takewhile
from types import CodeType
from typing import Any

import numpy as np

from ..modes import MODE

LOOP_HEAD = ("FOR_ITER", "UNPACK", "STORE", "EXTENDED_ARG")  # the instructions of `for p, g in`


def no_lost_update(p: Any, sign: str, other: Any) -> Any:
    """`p -= step` only rebinds the name p, and the model would keep its old weight.

    Running sums must work all the same, such as `total -= 1` or `act = bias; act += w * x`.
    """
    if p.op is None and not p._is_variable and not MODE.get().tracer:
        is_weight = p._is_weight or p._was_argument or np.any(p._grad)
        is_plain, caller = not hasattr(other, "requires_grad"), sys._getframe(2)
        target = _target(caller.f_code, caller.f_lasti)
        signs = bool(is_weight) + is_plain + (sign == "-")
        if target == "unread" or (signs >= 2 and (is_weight or target == "item")):
            raise TypeError(
                f"`p {sign}= ...` would make a new Value and leave this leaf as it is. "
                f"To update a weight, write `p.data {sign}= ...`. "
                f"To compute a new Value, write `a = a {sign} ...`."
            )
    return p


@lru_cache
def _target(code: CodeType, offset: int) -> str:
    """What is assigned to: a loop's "item", or "unread" if that or an argument is then dropped."""
    every = list(dis.get_instructions(code))
    store, *rest = [i for i in every if i.offset > offset and i.opname != "EXTENDED_ARG"]
    if store.opname not in ("STORE_FAST", "STORE_NAME"):
        return ""
    loops = [i for i in rest if "BACKWARD" in i.opname and i.argval <= offset]
    if loops:
        start = max(i.argval for i in loops)  # of the innermost
        end = max(i.offset for i in loops if i.argval == start)
        head = takewhile(
            lambda i: i.opname.startswith(LOOP_HEAD), (i for i in every if i.offset >= start)
        )
        given, rest = [i.argval for i in head], [i for i in rest if i.offset < end]
    else:
        given = list(code.co_varnames[: code.co_argcount])
    if store.argval not in _names(given):
        return ""
    if store.argval not in _names([i.argval for i in rest]):
        return "unread"
    return "item" if loops else ""


def _names(operands: list[Any]) -> list[str]:
    """From Python 3.13 on, one instruction may name two variables."""
    return [x for item in operands for x in (item if type(item) is tuple else [item])]

"""NumPy's own functions reach the ops: `np.exp(v)`, `np.sum(v, axis=0)`, `array @ v`."""

from typing import Any

import numpy as np

from . import ops
from .support.modes import refuse_while_tracing

# Most NumPy functions reach the op of the same name. These go by another.
ALIASES = {
    "absolute": "abs", "fabs": "abs", "amax": "max", "amin": "min", "positive": "identity",
    "bitwise_and": "logical_and", "bitwise_or": "logical_or", "invert": "logical_not",
}  # fmt: skip
# These look only at shapes, so they lose no gradient.
SHAPE_ONLY = {np.shape, np.ndim, np.size, np.zeros_like, np.ones_like}
SYNONYMS = {"a": "x", "a_min": "min", "a_max": "max"}


def call(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if function in SHAPE_ONLY:
        return function(args[0]._data, *args[1:], **kwargs)
    name = function.__name__
    if isinstance(getattr(function, "__self__", None), np.ufunc):
        name = f"{function.__self__.__name__}.{name}"
    if kwargs.get("out") is not None:
        raise TypeError(
            f"np.{name} cannot write a Value into an array, which would cut the graph. "
            "Write `a = a + v`, not `a += v`, or use v.data for the plain numbers."
        )
    op = vars(ops).get(ALIASES.get(name, name))
    if not callable(op) or function not in (vars(np).get(name), np.linalg.norm):
        refuse_while_tracing(
            f"np.{name}, which is not an op,", "Call it outside, or wrap it in @op."
        )
        raise TypeError(
            f"np.{name} is not an op, so it would cut the graph. Write it with the built-in ops, "
            f"define it with @op, or use np.{name}(v.data) for the plain numbers."
        )
    return op(*args, **{SYNONYMS.get(key, key): x for key, x in kwargs.items()})

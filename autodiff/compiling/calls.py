"""What a program calls for an op that is not written out in it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..data import Array
from ..modes import CompileError
from ..op import Op


def function_for(op: Op, types: tuple[Any, ...], shape: Any) -> Callable[..., Any]:
    """The forward function, given scalars of these `types`, and held to `shape` if there is one."""
    if shape is None and not any(types):
        return op.forward

    def call(*arguments: Any, **settings: Any) -> Any:
        out = op.run(tuple(map(_converted, arguments, types)), settings)
        if shape is not None and np.shape(out) != shape:
            raise CompileError(
                f"{op.name} returned shape {out.shape}, but {shape} when it was recorded. A shape "
                "that depends on data cannot be compiled: mask with where(mask, x, 0) instead."
            )
        return out

    return call


def masked(x: Array, mask: Array) -> Array:
    """where(mask, x, 0). That branches on each entry, and takes ten times as long on a new mask."""
    bits = mask.astype(np.int64 if x.itemsize == 8 else np.int32)
    bits *= x.view(bits.dtype)  # as integers, since 0 × inf would be nan
    return bits.view(x.dtype)


def scalar_types(argument: Any) -> Any:
    """The NumPy type that a forward function expects in place of each Python number."""
    if type(argument) is list:
        types = tuple(map(scalar_types, argument))
        return types if any(types) else None
    return type(argument) if isinstance(argument, np.generic) else None


def _converted(x: Any, kind: Any) -> Any:
    if type(kind) is tuple:
        return list(map(_converted, x, kind))
    return x if kind is None else kind(x)

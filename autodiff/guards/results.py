"""Refusing an edit to the `.data` of an op's result, which would reach nothing."""

from typing import Any

import numpy as np

from .errors import SCALE_INSIDE


class Result(np.ndarray):
    """The `.data` of an op's result: a read-only array that says why it is read-only."""

    def __setitem__(self, index: Any, new: Any) -> None:
        _plain(self, writing=True)[index] = new

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if "out" in options:
            options["out"] = tuple(_plain(x, writing=True) for x in options["out"])
        if "where" in options:
            options["where"] = _plain(options["where"])
        first = _plain(inputs[0], writing=method == "at")
        return getattr(ufunc, method)(first, *map(_plain, inputs[1:]), **options)

    def copy(self, order: Any = "C") -> Any:
        return np.array(self, order=order)

    def __deepcopy__(self, memo: Any) -> Any:
        return self.copy()

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.copy().__reduce_ex__(protocol)

    def __repr__(self) -> str:
        return repr(_plain(self))


def _plain(x: Any, writing: bool = False) -> Any:
    if not isinstance(x, Result):
        return x
    if writing and not x.flags.writeable:
        raise ValueError(
            "this array is the .data of an op's result, so it is read-only: an edit would reach "
            "neither the graph nor the gradient. Edit a leaf and run the forward pass again, use "
            "where(mask, new, v) to replace entries, or take v.data.copy() for numbers of your "
            f"own. {SCALE_INSIDE}"
        )
    return x.view(np.ndarray)

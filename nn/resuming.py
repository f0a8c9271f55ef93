"""An optimiser as data, so that a run can go on where it stopped."""

from typing import Any

from autodiff import Value

from .architecture import Mismatch
from .encoding import Tensors, decode, encode, is_data
from .optimizers import Optimizer


def packed(optimizer: Optimizer, weights: dict[str, Value], tensors: Tensors) -> dict[str, Any]:
    """Its settings and all that it remembers. Arrays go into `tensors`."""
    state = {}
    for name, x in optimizer.__getstate__().items():
        if is_data(x):
            state[name] = encode(x, f"optimizer.{name}", tensors)
        elif name not in ("params", "_compiled") and not callable(x):
            raise TypeError(
                f"a file cannot hold the optimizer's .{name}, so nothing was saved. Keep what it "
                "remembers as numbers and arrays, in lists with an item for each parameter."
            )
    return _described(optimizer, weights) | {"state": state}


def unpacked(
    saved: dict[str, Any] | None, optimizer: Optimizer, weights: dict[str, Value], tensors: Tensors
) -> dict[str, Any]:
    """The attributes that make `optimizer` the saved one."""
    if saved is None:
        raise Mismatch("the file has no optimizer. nn.save keeps one if it is given optimizer=")
    own = _described(optimizer, weights)
    for key, what in [("type", "is"), ("parameters", "holds")]:
        if saved[key] != own[key]:
            raise Mismatch(
                f"the file's optimizer {what} {saved[key]!s:.200}, and this one {own[key]!s:.200}"
            )
    return {name: decode(x, tensors) for name, x in saved["state"].items()}


def check_optimizer(optimizer: Any, weights: dict[str, Value]) -> None:
    if not isinstance(optimizer, Optimizer):
        raise TypeError(f"optimizer must be one such as nn.Adam(model), not {optimizer!r:.60}")
    if not set(optimizer.params) <= set(weights.values()):
        raise ValueError(
            "the optimizer holds a weight that the model does not. Make it from the parameters() "
            "of the model that you save, or load `into`."
        )


def _described(optimizer: Optimizer, weights: dict[str, Value]) -> dict[str, Any]:
    names = {p: name for name, p in reversed(weights.items())}
    return {"type": type(optimizer).__name__, "parameters": [names[p] for p in optimizer.params]}

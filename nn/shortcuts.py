"""When `fit` may take a quicker way than the plain step: only if it would skip nobody's code."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from functools import partial
from operator import is_
from typing import Any

import autodiff
from autodiff import Array, Op, Value

from . import cross_entropies as classes
from . import losses
from .neurons import by_layers, has_array_form
from .optimizers import SGD, Adam, Optimizer, RMSprop

# A scalar network's program has a term for each weight in each row.
MANY_TERMS = 200  # from here on, it is quicker a layer at a time
MOST_TERMS = 100_000
OUR_LOSSES = (
    *(losses.mse_loss, losses.binary_cross_entropy, losses.binary_cross_entropy_with_logits),
    *(classes.cross_entropy, classes.categorical_cross_entropy),
)


def plainly(model: Any, X: Array) -> Any:
    return model(X)


def quickly(model: Any, X: Array) -> Any:
    """Whoever looks at the graph expects the neurons that the model is made of."""
    return model(X) if autodiff.is_watched() or is_debugged() else by_layers(model, X)


def way_to_predict(model: Any, X: Array) -> Callable[[Any, Array], Any] | None:
    """How a program should run a built-in model on such a batch. None if it would be too long."""
    scalars = sum(not p.shape for p in model.parameters())
    is_large = scalars * len(X) >= MANY_TERMS and scalars <= MOST_TERMS and X.ndim == 2
    left_out = [autodiff.weighted_sum, losses.average]  # arrays do without these ops
    if is_large and has_array_form(model) and has_our_rules(left_out):
        return quickly
    return plainly if scalars * len(X) <= MOST_TERMS else None


def compiled(predict: Any, model: Any, loss: Any, optimizer: Optimizer) -> autodiff.Compiled:
    """The optimiser keeps it, or a loop that fits one epoch at a time would compile in each."""
    parts = predict, model, loss
    if not (optimizer._compiled and all(map(is_, parts, optimizer._compiled))):
        optimizer._compiled = *parts, autodiff.compile(partial(_loss_of, *parts))
    return optimizer._compiled[-1]


def _loss_of(predict: Any, model: Any, loss: Any, X: Array, y: Array) -> Value:
    return loss(predict(model, X), y)


def has_our_rules(ops: Iterable[Op]) -> bool:
    return all(_is_ours(f) for op in ops for f in filter(None, [op.forward, *op.rules]))


def has_our_methods(optimizer: Optimizer) -> bool:
    methods = [getattr(optimizer, name) for name in ("zero_grad", "step", "change")]
    is_plain = type(optimizer) in (SGD, RMSprop, Adam)
    return is_plain and all(_is_ours(getattr(method, "__func__", None)) for method in methods)


def _is_ours(f: Any) -> bool:
    """A print or a breakpoint() that was put into it would fall silent, so that counts as well."""
    stops = {"print", "breakpoint", "set_trace"}
    return autodiff.is_ours(f) and stops.isdisjoint(f.__code__.co_names)


def is_debugged() -> bool:
    """Whether a debugger is attached, which may have breakpoints in the rules."""
    if sys.version_info >= (3, 12) and sys.monitoring.get_tool(sys.monitoring.DEBUGGER_ID):
        return True
    return sys.gettrace() is not None

"""Whether a module still computes what its class in `nn` does.

Whatever reads a module's weights in place of calling it must ask this first.
"""

from functools import lru_cache
from types import FunctionType, MethodType
from typing import Any

from autodiff import Op, is_ours

from .module import Module

_is_ours = lru_cache(is_ours)  # a scalar network asks for each neuron and row


def is_overridden(module: Any) -> bool:
    """Whether calling it runs a user's code: a subclass's, or a method put in another's place.

    Only the module itself is looked at, not its parts. A subclass that adds no arithmetic, as with
    an `__init__` alone, is not overridden.
    """
    if not isinstance(module, Module) or type(module).__call__ is not Module.__call__:
        return True
    for method in (module.forward, getattr(module, "outputs", None)):
        if type(method) is MethodType and type(method.__func__) is FunctionType:
            if method.__self__ is not module or not _is_ours(method.__func__):
                return True
        elif callable(method):
            return True
    return False


def is_pure(model: Any) -> bool:
    """Whether a call is sure to change nothing, and to run none of its user's code."""
    if not isinstance(model, Module):
        return False
    parts = [model, *(part for _, part in model.named_parts() if callable(part))]
    return all(not x.is_users if isinstance(x, Op) else _is_pure_alone(x) for x in parts)


def _is_pure_alone(part: Any) -> bool:
    is_built_in = type(part).__module__.startswith("nn.") and not is_overridden(part)
    return is_built_in and not (part.training and part._changes_in_training)

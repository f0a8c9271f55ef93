"""How a Value's arrays are shared with graphs and with the user, so that no edit reaches the past.

An array that a graph holds is locked. A leaf copies a locked array before it hands it to the user.
"""

from sys import getrefcount
from typing import Any

import numpy as np
from numpy import float64, ndarray

from .data import Array, as_data, snapshot
from .guards import errors
from .guards.results import Result


def lean(name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> type:
    """Make a class whose objects keep no room in their `__dict__` until it is needed.

    CPython keeps room for each name that the class's methods set, and for what its first 30
    objects were given. That would make each node a third larger.
    """
    namespace.pop("__static_attributes__", None)
    kind = type(name, bases, namespace)
    for _ in range(30):
        object.__new__(kind)
    return kind


def locked_data(node: Any) -> Array:
    """The node's data as it is now, in a form that no later edit can reach.

    If nobody else holds the array, it is locked and shared with the graph, at no cost.
    """
    if type(node._data) is ndarray and node._data.flags.writeable:
        if getrefcount(node._data) > 2:  # someone else holds this array, or a view of it
            return snapshot(node._data)
        node._data.setflags(False)  # type: ignore[call-arg]  # quicker than write=False
    return node._data


def data_of(node: Any) -> Array:
    """The array that `.data` gives."""
    if node.op is not None:
        return node._data.view(Result)
    if not node._data.flags.writeable:
        node._data = node._data.copy()
    return node._data


def grad_of(node: Any) -> Array:
    """The array that `.grad` gives. Until it is asked for, a gradient may be 0.0 or `Patches`."""
    if type(node._grad) is not ndarray:
        node._grad = np.full_like(node._data, node._grad)
    return node._grad


def new_data(leaf: Any, data: Any) -> Array:
    """The leaf's own copy of what is assigned to its `.data`."""
    new = as_data(data, copy=True)
    if new.shape != leaf.shape:
        raise errors.wrong_shape(".data", new.shape, leaf.shape)
    return new.astype(leaf.dtype) if isinstance(data, list | tuple) else new


def new_grad(node: Any, grad: Any) -> Array:
    """The node's own copy of what is assigned to its `.grad`."""
    grad = as_data(grad)
    if grad.shape not in ((), node.shape):
        raise errors.wrong_shape(".grad", grad.shape, node.shape)
    return grad if type(node._data) is float64 else np.full_like(node._data, grad)

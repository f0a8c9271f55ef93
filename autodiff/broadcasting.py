"""Making what a rule returned fit the input that it is for. Broadcasting is undone here."""

from __future__ import annotations

from operator import length_hint
from typing import Any

import numpy as np
from numpy import float64, ndarray

from .data import Array, Shape, as_data, is_objects
from .guards import errors
from .lists import flat
from .patches import Patches
from .value import Value, holds_value


def as_gradient(contribution: Any, input: Value, node: Value) -> Array:
    """The contribution, fit to become `input.grad`: of its shape, and sharing no memory."""
    data = input._data
    if (
        type(contribution) is ndarray is type(data)
        and contribution.base is None
        and contribution.flags.writeable  # so the rule has just made it
        and not (node.op and node.op.is_users)  # whose rule may have kept it as well
        and contribution.shape == data.shape
        and contribution.dtype == data.dtype
    ):
        return contribution
    return _own(fitted(contribution, input, node))


def item_by_item(contribution: Any, items: list[Any], node: Value) -> list[tuple[Value, Array]]:
    """The arcs into the Values of a list input, from the list that its rule returned."""
    if length_hint(contribution, -1) != len(items):
        raise ValueError(
            f"it returned {contribution!r:.60} for a list of {len(items)} items. The rule for "
            "a list returns a list with one gradient each: `return [grad * ... for x in xs]`."
        )
    return [
        (x, share if type(share) is type(x._data) is float64 else _own(fitted(share, x, node)))
        for share, x in zip(contribution, items)
        if isinstance(x, Value) and x._requires_grad
    ]


def _own(contribution: Any) -> Array:
    return contribution.copy("K") if type(contribution) is ndarray else contribution


def fitted_seed(seed: Any, root: Value) -> Array:
    if seed is None:
        if root.size != 1:
            raise errors.no_seed(root.shape)
        return np.ones_like(root._data)
    seed = as_data(seed, copy=True)
    if seed.shape != root.shape:
        raise errors.wrong_shape("the seed", seed.shape, root.shape)
    return fitted(seed, root, root)


def fitted(contribution: Any, input: Value, node: Value) -> Array:
    """The contribution with the shape and dtype of `input`, or an error that says why not."""
    data = input._data
    is_array = type(contribution) is ndarray and not is_objects(contribution)
    if not is_array and not isinstance(contribution, Value | Patches):
        if contribution is None:
            raise TypeError("it returned None. A rule ends with `return grad * ...`.")
        contribution = Value(contribution) if holds_value(contribution) else as_data(contribution)
    if contribution.shape != data.shape:
        contribution = unbroadcast(contribution, data.shape, node)
    if not data.shape:
        return contribution if isinstance(contribution, Value) else as_data(contribution)
    return contribution if contribution.dtype == data.dtype else contribution.astype(data.dtype)


def unbroadcast(grad: Array, shape: Shape, node: Value) -> Array:
    """An input that was stretched was used many times over, so its gradient is a sum."""
    extra = grad.ndim - len(shape)
    padded = (1,) * extra + shape
    stretched = tuple([axis for axis in range(grad.ndim) if grad.shape[axis] != padded[axis]])
    if extra < 0 or not all(
        padded[axis] == 1 and _has_axis(node, axis - grad.ndim, grad.shape[axis])
        for axis in stretched
    ):
        raise ValueError(
            f"it returned shape {grad.shape} for an input of shape {shape}. A rule returns one "
            "gradient for each entry of its input: use broadcast_to, reshape, sum or .T."
        )
    grad = grad.sum(axis=stretched) if stretched else grad
    return grad if grad.shape == shape else grad.reshape(shape)


def _has_axis(node: Value, axis: int, length: int) -> bool:
    """Whether the op met such an axis. If not, summing over it would hide a faulty rule."""
    for x in (node._data, *flat(node.arguments)):
        if isinstance(x, ndarray | Value) and x.ndim >= -axis and x.shape[axis] == length:
            return True
    return False


def read_only(upstream: Any) -> Array:
    """Other nodes may share this gradient, so a rule must not be able to change it."""
    if isinstance(upstream, Value):
        return upstream
    view: Any = np.asarray(upstream).view()
    view.setflags(False)
    return view

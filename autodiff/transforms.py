"""Derivatives of functions, as in JAX: grad, value_and_grad, jacobian, hessian and jvp.

They nest, because the gradient of a Value is found by giving the rules Values, not numbers.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from . import ops
from .backward import nodes
from .pullback import Pullback
from .support import errors
from .support.data import Array, as_data
from .support.modes import changed
from .value import Value, clock, holds_value

Function = Callable[..., Any]
Argnums = int | tuple[int, ...]


def grad(f: Function, argnums: Argnums = 0) -> Function:
    """The function that gives the gradient of `f`, which returns one number."""
    both = value_and_grad(f, argnums)
    return lambda *args, **kwargs: both(*args, **kwargs)[1]


def value_and_grad(f: Function, argnums: Argnums = 0) -> Function:
    """The function that gives `(f(x), gradient of f at x)`."""

    def both(*args: Any, **kwargs: Any) -> tuple[Any, Any]:
        call = _Call(f, argnums, args, kwargs)
        if call.out.size != 1:
            raise ValueError(
                f"grad needs a function that returns one number, but this one returned shape "
                f"{call.out.shape}. Sum the result, or use jacobian."
            )
        return call.result(call.out), call.shaped(call.pull(np.ones_like(call.out)))

    return both


def jacobian(f: Function, argnums: Argnums = 0) -> Function:
    """The function that gives ∂f[i]/∂x[j] for all i and j, shaped `f(x).shape + x.shape`."""

    def derivatives(*args: Any, **kwargs: Any) -> Any:
        return _Call(f, argnums, args, kwargs, many=True).jacobians()

    return derivatives


def hessian(f: Function, argnums: Argnums = 0) -> Function:
    """The function that gives all second derivatives of `f`."""
    return jacobian(jacobian(f, argnums), argnums)


def jvp(f: Function, primals: Any, tangents: Any) -> tuple[Any, Any]:
    """`f(*primals)`, and how fast it changes as the primals move along the tangents."""
    if not isinstance(primals, tuple | list) or not isinstance(tangents, tuple | list):
        raise TypeError("jvp takes its primals and tangents as tuples: jvp(f, (x,), (dx,))")
    call = _Call(f, tuple(range(len(primals))), tuple(primals), {})
    directions = [x if isinstance(x, Value) else as_data(x) for x in _leaves(tuple(tangents))]
    given, expected = ([x.shape for x in xs] for xs in (directions, call.variables))
    if given != expected:
        raise ValueError(f"jvp: the tangents have shapes {given}, but the primals {expected}")

    # The pullback is linear in its seed u. So the slope in u of (uᵀJ)·v is Jv, wherever u is.
    def along(u: Value) -> Any:
        return sum(ops.sum(g * v) for g, v in zip(call.pull(u), directions))

    slope = grad(along)(np.ones_like(call.out))
    call.nested = call.nested or holds_value(directions)
    return call.result(call.out), call.result(slope)


class _Call:
    """One run of `f` on fresh nodes, so that no other derivative can be mistaken for this one."""

    def __init__(
        self,
        f: Function,
        argnums: Argnums,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        many: bool = False,
    ) -> None:
        chosen = [argnums] if isinstance(argnums, int) else list(argnums)
        if not all(-len(args) <= i < len(args) for i in chosen):
            raise TypeError(f"argnums is {argnums}, but there are {len(args)} positional arguments")
        began = next(clock)
        with changed(recording=True):
            fresh = {i % len(args): _map(Value, args[i]) for i in chosen}
            returned = f(*[fresh.get(i, x) for i, x in enumerate(args)], **kwargs)
            if not many and not isinstance(
                returned, Value | float | int | np.ndarray | np.generic | list
            ):
                raise errors.not_a_value(returned)
            self.returned = _map(_as_value, returned) if many else _as_value(returned)
        self.out = self.returned
        wanted = tuple(fresh[i % len(args)] for i in chosen)
        self.wanted = wanted[0] if isinstance(argnums, int) else wanted
        self.variables = list(_leaves(self.wanted, whole=False))
        outs = list(_leaves(self.returned, whole=False))
        graph = sorted(
            {x for out in outs for x in nodes(out, through=lambda node: node._born > began)},
            key=lambda node: node._born,
        )
        # With a Value from outside in play, someone may want to differentiate the answer.
        self.nested = holds_value([*_leaves((args, kwargs), whole=False)]) or any(
            node._born < began for node in graph
        )
        self.pullback = Pullback(graph, self.variables, as_values=self.nested)

    def pull(self, seed: Array, out: Value | None = None) -> list[Array]:
        found = self.pullback(self.out if out is None else out, seed)
        return [found.get(x, np.zeros_like(x)) for x in self.variables]

    def result(self, x: Array) -> Any:
        """`x` as the caller gets it: a Value if derivatives may nest, and plain if not."""
        if self.nested:
            return _as_value(x)
        x = x._data if isinstance(x, Value) else x
        return np.array(x) if np.ndim(x) else float(x)

    def shaped(self, grads: list[Array]) -> Any:
        """One gradient for each variable, arranged as the arguments were."""
        each = dict(zip(self.variables, grads))
        return _map(lambda x: self.result(each[x]), self.wanted, whole=False)

    def jacobians(self) -> Any:
        return _map(self._jacobian, self.returned, whole=False)

    def _jacobian(self, out: Value) -> Any:
        rows = [self.pull(seed, out) for seed in _one_hots(out)]
        with changed(recording=True):
            blocks = [
                ops.stack([row[i] for row in rows]) if rows else np.zeros(0, x.dtype)
                for i, x in enumerate(self.variables)
            ]
            return self.shaped(
                [block.reshape(out.shape + x.shape) for block, x in zip(blocks, self.variables)]
            )


def _one_hots(out: Value) -> Iterator[Array]:
    for index in np.ndindex(out.shape):
        seed = np.zeros(out.shape, out.dtype)
        seed[index] = 1
        yield seed


def _as_value(x: Any) -> Value:
    return x if isinstance(x, Value) else Value(x)


def _is_array(x: Any) -> bool:
    """A list of numbers, or of scalar Values, is a way to write an array."""
    return type(x) is list and all(
        _is_array(item) or (not isinstance(item, list | tuple | dict) and not np.ndim(item))
        for item in x
    )


def _map(f: Function, tree: Any, whole: bool = True) -> Any:
    """Apply `f` to each number or array in nested tuples, lists and dicts."""
    if isinstance(tree, dict):
        return {key: _map(f, x, whole) for key, x in tree.items()}
    if isinstance(tree, tuple | list) and not (whole and _is_array(tree)):
        return (list if isinstance(tree, list) else tuple)(_map(f, x, whole) for x in tree)
    return f(tree)


def _leaves(tree: Any, whole: bool = True) -> list[Any]:
    found: list[Any] = []
    _map(found.append, tree, whole)
    return found

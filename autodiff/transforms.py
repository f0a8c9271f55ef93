"""Derivatives of functions, as in JAX: grad, value_and_grad, jacobian, hessian and jvp.

They nest, because the gradient of a Value is found by giving the rules Values, not numbers.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from . import ops
from .backward import nodes
from .data import Array, public
from .guards import errors
from .modes import changed
from .op import Function
from .pullback import Pullback
from .trees import leaves, map_leaves
from .value import Value, as_value, clock, holds_value, numbers_of

Argnums = int | tuple[int, ...]
MOST_DERIVATIVES = 250_000_000


def grad(f: Function, argnums: Argnums = 0) -> Function:
    """The function that gives the gradient of `f`, which returns one number."""
    both = value_and_grad(f, argnums)
    return lambda *args, **kwargs: both(*args, **kwargs)[1]


def value_and_grad(f: Function, argnums: Argnums = 0) -> Function:
    """The function that gives `(f(x), gradient of f at x)`."""

    @changed(recording=True)
    def both(*args: Any, **kwargs: Any) -> tuple[Any, Any]:
        call = FreshCall(f, argnums, args, kwargs)
        out = call.output
        if not isinstance(out, Value) or out.size != 1:
            got = f"shape {out.shape}" if isinstance(out, Value) else f"a {type(out).__name__}"
            raise ValueError(
                f"grad needs a function that returns one number, but this one returned {got}. "
                "Sum the result, or use jacobian."
            )
        grads = call.pull(out, np.ones_like(out))
        return call.result(out), map_leaves(lambda x: call.result(grads[x]), call.inputs)

    return both


def jacobian(f: Function, argnums: Argnums = 0) -> Function:
    """The function that gives ∂f[i]/∂x[j] for all i and j, shaped `f(x).shape + x.shape`."""

    @changed(recording=True)
    def derivatives(*args: Any, **kwargs: Any) -> Any:
        call = FreshCall(f, argnums, args, kwargs)
        rows, columns = (sum(x.size for x in leaves(side)) for side in (call.output, call.inputs))
        if rows * columns > MOST_DERIVATIVES:
            raise ValueError(
                f"this asks for {rows:,} × {columns:,} derivatives, and the limit is "
                f"{MOST_DERIVATIVES:,} (2 GB). For their product with a vector v, which takes no "
                "such memory, write jvp(f, (x,), (v,)), or jvp(grad(f), (x,), (v,)) for a Hessian."
            )
        return map_leaves(lambda out: _jacobian(call, out), call.output)

    return derivatives


def hessian(f: Function, argnums: Argnums = 0) -> Function:
    """The function that gives all second derivatives of `f`."""
    return jacobian(jacobian(f, argnums), argnums)


@changed(recording=True)
def jvp(f: Function, primals: Any, tangents: Any) -> tuple[Any, Any]:
    """`f(*primals)`, and how fast it changes as the primals move along the tangents."""
    if not isinstance(primals, tuple | list) or not isinstance(tangents, tuple | list):
        raise TypeError("jvp takes its primals and tangents as tuples: jvp(f, (x,), (dx,))")
    call = FreshCall(f, tuple(range(len(primals))), tuple(primals), {})
    directions: dict[Value, Value] = {}

    def pair(x: Value, tangent: Any) -> None:
        directions[x] = tangent = as_value(tangent)
        if tangent.shape != x.shape:
            raise ValueError(f"jvp: a tangent has shape {tangent.shape}, but its primal {x.shape}")

    map_leaves(pair, call.inputs, tuple(tangents))
    call.nested = call.nested or holds_value(leaves(tuple(tangents)))

    def slope(out: Value) -> Any:
        # Pulling back u gives uᵀJ, which is linear in u. So the gradient of (uᵀJ)·v is Jv.
        u = Value(np.ones_like(out))
        total = as_value(sum(ops.sum(g * directions[x]) for x, g in call.pull(out, u).items()))
        graph = nodes(total, through=lambda node: node._born > u._born)
        grads = Pullback(graph, [u], as_values=call.nested)(total, 1.0)
        return call.result(grads.get(u, np.zeros_like(u)))

    return map_leaves(call.result, call.output), map_leaves(slope, call.output)


class FreshCall:
    """One run of `f` on fresh nodes, so that no other derivative can be mistaken for this one."""

    def __init__(
        self, f: Function, argnums: Argnums, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> None:
        several = isinstance(argnums, tuple | list)
        chosen: Any = argnums if several else [argnums]
        if not all(-len(args) <= i < len(args) for i in chosen):
            raise TypeError(f"argnums is {argnums}, but there are {len(args)} positional arguments")

        began = next(clock)
        fresh = list(args)
        for i in chosen:
            fresh[i] = map_leaves(_variable, args[i])
        self.inputs = tuple(fresh[i] for i in chosen) if several else fresh[chosen[0]]
        self.variables = leaves(self.inputs)
        self.output = map_leaves(_as_output, f(*fresh, **kwargs))

        outs = leaves(self.output)
        graph = nodes(*outs, through=lambda node: node._born > began)
        forgotten = {x for x in graph if x._born > began and x.op and not x.operands}
        if forgotten & {*outs} or (forgotten and {*graph}.isdisjoint(self.variables)):
            raise errors.not_recorded()
        # With a Value from outside in play, someone may want to differentiate the answer.
        self.nested = any(x._born < began for x in graph) or holds_value(leaves((args, kwargs)))
        self.pullback = Pullback(graph, self.variables, as_values=self.nested)

    def pull(self, out: Value, seed: Array) -> dict[Value, Array]:
        """The gradient of each variable, when that of `out` is `seed`."""
        grads = self.pullback(out, seed)
        return {x: grads[x] if x in grads else np.zeros_like(x) for x in self.variables}

    def result(self, x: Array) -> Any:
        """`x` as the caller gets it: a Value if derivatives may nest, and plain if not."""
        return as_value(x) if self.nested else public(numbers_of(x))


def _variable(x: Any) -> Value:
    """A fresh node for one argument. `x -= step` loses no update on it, but would on `x`."""
    if isinstance(x, Value):
        x._was_argument = True
    variable = Value(x)
    variable._is_variable = True
    return variable


def _jacobian(call: FreshCall, out: Value) -> Any:
    """Each entry of `out` takes one backward pass, which gives one row."""
    # Plain rows go straight into the answer, so that it is the only large array.
    blocks: dict[Value, Any] = {
        x: [None] * out.size if call.nested else np.empty((out.size, *x.shape), x.dtype)
        for x in call.variables
    }
    for i, seed in enumerate(one_hots(out)):
        for x, row in call.pull(out, seed).items():
            blocks[x][i] = row

    def shaped(x: Value) -> Any:
        shape = out.shape + x.shape
        if call.nested:
            return as_value(ops.stack(blocks[x]).reshape(shape) if out.size else np.zeros(shape))
        return blocks[x].reshape(shape) if shape else float(blocks[x][0])

    return map_leaves(shaped, call.inputs)


def one_hots(out: Value) -> Iterator[Array]:
    for index in np.ndindex(out.shape):
        seed = np.zeros(out.shape, out.dtype)
        seed[index] = 1
        yield seed


def _as_output(x: Any) -> Value:
    if x is None:
        raise TypeError("the function to differentiate returned None. Is `return` missing?")
    return as_value(x)

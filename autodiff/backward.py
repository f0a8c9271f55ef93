"""The backward walk: the one place where the chain rule is applied. In short:

    for each node, youngest first:
        for each input of the node:
            input.grad += rule(node.grad, ...)

The `+=` is why gradients add up at a fork. The order is why each is complete before it is used.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from threading import RLock
from typing import Any

from numpy import float64

from .broadcasting import as_gradient, fitted_seed, item_by_item, read_only
from .data import ZERO, Array, public
from .guards import errors, guarded_rules
from .guards.passes import LATEST, check_pass
from .value import Value

Gradients = dict[Value, Array]
Arcs = Callable[[Value, Array], Iterable[tuple[Value, Array]]]
ONE_AT_A_TIME = RLock()  # passes in two threads may add to the same weight


def arcs(node: Any, upstream: Array, stop_at: Any = None) -> Iterator[tuple[Value, Array]]:
    """Each input of `node`, with its contribution: what its rule makes of the node's gradient."""
    if not node.operands:
        return
    if type(upstream) is not float64:
        upstream = read_only(upstream)  # all of the rules get this one array
    given = (upstream, node._data) + node.arguments  # (grad, out, x, y)  # noqa: RUF005
    rules = guarded_rules(node) if node._guards else node.op.rules
    for position in node.op.positions:
        input, rule = node.operands[position], rules[position]
        if not (input._requires_grad if isinstance(input, Value) else type(input) is list):
            continue  # a constant or a frozen weight needs no gradient
        try:
            if stop_at and stop_at(node, input):
                contribution = None  # or the debugger would show the last arc's
                breakpoint()  # Look at `node`, `upstream` and `input`, then step into the rule.
            contribution = rule(*given, **node.settings) if node.settings else rule(*given)
            if type(input) is list:
                yield from item_by_item(contribution, input, node)
            elif type(contribution) is type(input._data) is float64:
                yield input, contribution
            else:  # broadcasting is undone here, once for all ops
                yield input, as_gradient(contribution, input, node)
        except Exception as error:
            errors.blame_rule(error, node, position)
            raise


def backward(root: Value, seed: Any = None, arcs: Arcs = arcs) -> None:
    """Carry the gradient from `root` back along every arc, into each node's `.grad`."""
    seed, graph = start(root, seed), nodes(root)
    with ONE_AT_A_TIME:
        before = clear(graph)
        try:
            root._grad = root._grad + seed
            for node in reversed(graph):
                for input, contribution in arcs(node, node._grad):
                    so_far = input._grad
                    input._grad = contribution if so_far is ZERO else so_far + contribution
        except BaseException:  # a pass that fails, or is interrupted, leaves each .grad as it was
            for node, grad in zip(graph, before):
                node._grad = grad
            raise


def clear(graph: list[Value]) -> list[Array]:
    """Get each `.grad` ready for a pass, and return what they were."""
    ends = [node for node in graph if not node.operands]
    leaves = [end for end in ends if end.op is None and end._requires_grad]
    if len(leaves) < len(ends):  # some are frozen, or come from no_grad()
        check_pass(graph, leaves)
    root = graph[-1]
    LATEST.root = root._born
    weights = {leaf._born: leaf.group for leaf in leaves if leaf._is_weight}
    if weights or root._data.ndim or root._data:  # a loss of 0, as of a met hinge, needs none
        LATEST.weights = weights
    before = [node._grad for node in graph]
    for node in graph:
        if node.op is not None:
            node._grad = ZERO  # only a leaf adds up its gradient over passes
    return before


def nodes(*roots: Value, through: Callable[[Value], bool] | None = None) -> list[Value]:
    """The roots and all behind them, oldest first. `through` says which nodes to look behind."""
    for root in roots:
        if not isinstance(root, Value):
            raise errors.not_a_value(root)
    found: dict[Value, None] = {}
    unexplored: list[Any] = [*roots]
    for x in unexplored:  # which grows as we go, where recursion would limit a graph's depth
        if isinstance(x, Value):
            if x not in found:
                found[x] = None
                if through is None or through(x):
                    unexplored += x.operands
        elif type(x) is list:
            unexplored += x
    return sorted(found, key=attrgetter("_born"))


def start(root: Value, seed: Any = None) -> Array:
    """The gradient that a walk starts from: ∂root/∂root = 1, unless a seed is given."""
    if not isinstance(root, Value):
        raise errors.not_a_value(root)
    if root.op is not None and not root.operands:
        raise errors.not_recorded()
    if seed is None and type(root._data) is float64:
        return float64(1)
    return fitted_seed(seed, root)


# For those who only look: stepping, pictures and the transforms


def chain_rule(graph: list[Value], grads: Gradients, arcs: Arcs = arcs) -> Gradients:
    """The same walk, adding to `grads`, which starts as {root: seed}, in place of each `.grad`."""
    for node in reversed(graph):
        if node.op is not None and node in grads:
            for input, contribution in arcs(node, grads[node]):
                grads[input] = grads[input] + contribution if input in grads else contribution
    return grads


def gradients(root: Value, seed: Any = None) -> dict[Value, Any]:
    """What `backward()` would find for each node, with every `.grad` left alone."""
    grads = chain_rule(nodes(root), {root: start(root, seed)})
    return {node: public(grad) for node, grad in grads.items()}

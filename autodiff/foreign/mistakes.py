"""Why a foreign gradient is wrong: each usual mistake is made on purpose, to see if it gives that.

A gradient is the sum of what its arcs carry, so a mistake is a list of what else an arc may carry.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice, permutations, product
from typing import Any

import numpy as np

from ..backward import arcs, chain_rule
from ..data import Array
from ..numerals import number
from ..value import Value
from .rebuilding import Rebuilt, Share, op_name

MOST_SUMS = 512  # that are tried for one mistake
ASSIGNED, ORDER = "= for +=", "wrong order"
UPSTREAM, RULE, STALE, SHAPE = "forgotten upstream", "wrong rule", "not zeroed", "broadcasting"
Slip = tuple[str, str]  # a mistake and, for a rule, what it does


@np.errstate(all="ignore")
def likely_mistakes(graph: Rebuilt, wrong: list[Value], names: Any) -> dict[str, str]:
    """Those that fit the first of the `wrong` nodes, each with its advice."""
    node, shares = wrong[0], graph.shares[wrong[0]]
    if graph.grads[node].shape != node.shape:
        return {SHAPE: "A gradient has its value's shape. Sum it over each stretched axis."}
    root = next(reversed(graph.theirs))
    suspects = {x.node.op for y in wrong for x in graph.shares[y] if x.node is not root}
    walk = _faulty_walk(graph, node)  # but the rule of a single op could do the same
    found = [] if walk and len(suspects) > 1 else _fitting(graph, node)
    if len(found) > 1:  # prefer what explains the other nodes too
        others = [_fitting(graph, x) for x in wrong[1:20] if graph.grads[x].shape == x.shape]
        if everywhere := [slip for slip in found if all(slip in other for other in others)]:
            found = [slip for slip in found if slip in everywhere or slip[0] == ORDER]
    found += [(walk, "")] * bool(walk)
    forks = [x.node for x in shares if len(graph.shares[x.node]) > 1]
    if not found:  # no number fits, so go by what is special about this place
        is_stale = len(wrong) > 1 and all(x.op is None for x in wrong)
        special = {
            STALE: is_stale,
            RULE: not is_stale or len(suspects) < 2,
            ORDER: bool(forks),
            ASSIGNED: len(shares) > 8,  # too many to have tried every sum
        }
        found = [(mistake, _slope(graph, node, names)) for mistake in special if special[mistake]]

    ops = " or ".join(dict.fromkeys(op_name(graph.theirs[x.node]) for x in shares))
    amounts = ", ".join(number(x.amount) for x in shares[:6]) + ", …" * (len(shares) > 6)
    advice = {
        ASSIGNED: f"{names[node]} is used {len(shares)} times, and its gradient is the sum of all "
        f"that comes back: {amounts}.",
        ORDER: f"{names[(forks or [shares[0].node])[0]]} must send its gradient back once, and "
        "only when all of it has arrived.",
        UPSTREAM: f"The rule of {ops} must multiply its local derivative by out.grad.",
        STALE: "Gradients add up, and these may still hold those of an earlier pass.",
        RULE: f"Look at the rule of {ops}. {dict(found[::-1]).get(RULE)}".rstrip(),
    }
    return {mistake: advice[mistake] for mistake, _ in found}


def _fitting(graph: Rebuilt, node: Value) -> list[Slip]:
    """The slips that, made on some of the arcs into `node`, add up to their gradient there."""
    shares = graph.shares[node]
    slips = [_slips(graph, node, share) for share in shares]
    if not np.any(graph.grads[node]) and all(np.any(x.amount) for x in shares):
        is_early = all(graph.shares[x.node] for x in shares)  # the root is never too early
        return [(RULE, "It sends nothing back here."), *[(ORDER, "")] * is_early]

    def fits(slip: Slip) -> bool:
        sums = _sums([share.amount, *its[slip]] for share, its in zip(shares, slips))
        singly = (x.amount for x in shares if slip[0] == ASSIGNED)  # only the last `=` is left
        return any(graph.agrees(node, x) for x in (*singly, *sums))

    return list(filter(fits, slips[0]))


def _slips(graph: Rebuilt, node: Value, share: Share) -> dict[Slip, list[Array]]:
    """What this arc into `node` may carry in place of its amount."""
    user, amount, upstream = share.node, share.amount, graph.upstream[share.node]
    is_scalar = not (node.shape or user.shape)
    return {
        (ASSIGNED, ""): [0 * amount],
        (ORDER, ""): [_sent(share, grad) for grad in _unfinished(graph.shares[user])],
        (UPSTREAM, ""): [_sent(share, np.ones_like(upstream)[()])],
        (RULE, "The sign is wrong."): [-amount],
        (RULE, "Shares are added up, not averaged."): [amount * node.size / user.size],
        (RULE, "It passes out.grad on, with no local derivative."): [upstream] * is_scalar,
        (RULE, "It uses the input's own value."): [upstream * node._data] if is_scalar else [],
    }


def _unfinished(shares: list[Share]) -> list[Array]:
    """What a fork sends on if it goes back too early, or once for each of its uses."""
    if len(shares) < 2:
        return []
    parts, by_user = [x.amount for x in shares], dict.fromkeys((x.node for x in shares), 0)
    for x in shares:
        by_user[x.node] += x.amount
    orders = (x for each in (parts, by_user.values()) for x in islice(permutations(each), 24))
    early, again = _sums([x, 0 * x] for x in parts[:6]), (sum(accumulate(x)) for x in orders)
    return [*filter(np.any, early), *again, len(parts) * sum(parts)]


def _faulty_walk(graph: Rebuilt, node: Value) -> str:
    """The mistake in the walk itself, if there is one, that gives every gradient of theirs."""
    order, theirs = list(graph.theirs), graph.upstream
    seed = {order[-1]: theirs[order[-1]]}
    once = chain_rule(order, dict(seed))
    walks = [
        (STALE, chain_rule(order, once | seed)),
        (STALE, {x: grad if x.op else 2 * grad for x, grad in once.items()}),
        (ORDER, chain_rule(order[-1:], {x: 0 * grad for x, grad in once.items()} | seed)),
    ]
    for mistake, grads in walks:  # rounding has had a whole pass to grow in, so allow for it
        are_close = (np.allclose(theirs[x], grad, 1e-3, 1e-9) for x, grad in grads.items())
        if all(are_close) and graph.agrees(node, grads[node]):
            return mistake
    return ""


def _slope(graph: Rebuilt, node: Value, names: Any) -> str:
    """What their rule must have done, where one arc tells."""
    share, *others = graph.shares[node]
    user, upstream = share.node, graph.upstream[share.node]
    if user.op and user.op.is_arithmetic and user.shape != node.shape:
        return f"Which axes does it sum, to get from {user.shape} to {node.shape}?"
    if others or node.shape or user.shape or not upstream:
        return ""
    used, local = number(graph.grads[node] / upstream), number(share.amount / upstream)
    return f"It takes ∂{names[user]}/∂{names[node]} to be {used}, and that is {local}."


def _sent(share: Share, upstream: Array) -> Array:
    return next(islice(arcs(share.node, upstream), share.arc, None))[1]


def _sums(choices: Iterable[list[Array]]) -> Iterator[Array]:
    """Each way to take one from every list and add them up. Of too many, those that take alike."""
    lists = list(choices)
    is_few = math.prod(map(len, lists[:64])) <= MOST_SUMS and len(lists) <= 64
    return map(sum, product(*lists) if is_few else zip(*lists))

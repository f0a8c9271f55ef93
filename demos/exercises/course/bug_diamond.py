"""bug_diamond: find the bug in a backward walk, on two paths of unequal length

This walk is right for a chain of ops, and wrong for L = h + tanh(h), with h = x/4:

    x ── h ─────────── L
          ╲           ╱
           ─── tanh ──

Run this file to see it go wrong, fix it, and mark it with `arcgrad exercise check bug_diamond.py`.

Hints, to read one at a time:
1. Print each node as its turn comes, with its gradient at that moment and at the end.
2. When may a node pass its gradient on?
3. `from autodiff import nodes`: nodes(root) lists every node in the order in which it was made.
"""

import sys
from collections.abc import Iterator
from typing import Any

from autodiff import Value


def walk_order(root: Value) -> list[Value]:
    """Every node behind `root`, each once."""
    order = [root]
    for node in order:
        for input in node.inputs:
            if input not in order:
                order.append(input)
    return order


def backward(root: Value) -> dict[Value, float]:
    """Return ∂root/∂node for every node behind `root`."""
    grads = {root: 1.0}
    for node in walk_order(root):
        if node.op is None:
            continue  # a leaf has no inputs to pass anything to
        for rule, input in zip(node.op.rules, node.operands):
            if isinstance(input, Value):
                contribution = rule(grads[node], node.data, *node.arguments)
                grads[input] = grads.get(input, 0.0) + contribution
    return grads


# For the marker, which uses its own copy of what follows.
NUMBER = 13


def check(work: Any) -> Iterator[str]:
    from demos.exercises.random_graphs import first_wrong

    x = Value(2.0)
    h = x / 4
    graphs = {
        "h + tanh(h), with h = x/4": h + h.tanh(),
        "tanh(h) + h, with h = x/4": h.tanh() + h,
        "sin(exp(h))*h + exp(sin(h)), with h = x/4": h.exp().sin() * h + h.sin().exp(),
    }
    return first_wrong(work.backward, x, graphs)


if __name__ == "__main__":
    print(next(check(sys.modules[__name__]), "All is well."))

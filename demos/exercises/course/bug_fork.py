"""bug_fork: find the bug in a backward walk, on a value that is used twice

This walk is right for L = 3x + 1, and wrong for L = x·x:

       ╭───╮
    x ─┤   ├─ L
       ╰───╯

Run this file to see it go wrong, fix it, and mark it with `arcgrad exercise check bug_fork.py`.

Hints, to read one at a time:
1. Print each contribution. Are they right?
2. How many arcs lead back to x, and what does the chain rule do with them?
3. `grads` has no entry for a node until its first arc arrives: see what `dict.get` does.
"""

import sys
from collections.abc import Iterator
from typing import Any

from autodiff import Value, nodes


def backward(root: Value) -> dict[Value, float]:
    """Return ∂root/∂node for every node behind `root`."""
    grads = {root: 1.0}
    for node in reversed(nodes(root)):
        if node.op is None:
            continue  # a leaf has no inputs to pass anything to
        for rule, input in zip(node.op.rules, node.operands):
            if isinstance(input, Value):
                contribution = rule(grads[node], node.data, *node.arguments)
                grads[input] = contribution
    return grads


# For the marker, which uses its own copy of what follows.
NUMBER = 14


def check(work: Any) -> Iterator[str]:
    from demos.exercises.random_graphs import first_wrong

    x = Value(2.0)
    h = 3 * x
    graphs = {"x*x": x * x, "x + sin(x)": x + x.sin(), "h*h + h, with h = 3x": h * h + h}
    return first_wrong(work.backward, x, graphs)


if __name__ == "__main__":
    print(next(check(sys.modules[__name__]), "All is well."))

"""The backward pass as a list of steps, one for each arc, to be read, printed or drawn."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ..backward import arcs, chain_rule, nodes, start
from ..data import Array, public
from ..formulas import RuleAtNode
from ..lists import Place, places
from ..naming import names
from ..patches import Patches
from ..value import Value
from .step import Step


def steps(root: Value, seed: Any = None) -> list[Step]:
    """What `root.backward()` does, arc by arc, with every `.grad` left alone."""
    return walk(root, seed)[0]


def walk(root: Value, seed: Any = None) -> tuple[list[Step], dict[Value, str]]:
    """The steps, and the names that they use."""
    grads, named = {root: start(root, seed)}, names(root)
    found: list[Step] = []
    totals: dict[Value, list[Any]] = {}  # each node's gradient, after each arc into it

    def noted_arcs(node: Value, upstream: Array) -> Iterator[tuple[Value, Array]]:
        kept = public(upstream)
        rules = [RuleAtNode(node, i, kept, root, named) for i in range(len(node.operands))]
        for (input, contribution), (arc, place) in zip(arcs(node, upstream), _learning(node)):
            yield input, contribution  # and the walk adds it to grads[input]
            totals.setdefault(input, []).append(_kept(grads[input]))
            position = place[0]
            found.append(Step(rules[position], place, arc, _kept(contribution), totals[input]))

    chain_rule(nodes(root), grads, noted_arcs)
    return found, named


def _learning(node: Value) -> Iterator[tuple[int, Place]]:
    """The number and the place of each arc that gets a gradient, in the order of `arcs`."""
    arc = 0
    for place in places(node):
        _, _, input, _ = place
        if isinstance(input, Value):
            if input.requires_grad:
                yield arc, place
            arc += 1


def _kept(x: Array) -> Any:
    """Patches are written out only on demand, or x[i] in a loop would cost an array for each i."""
    if not isinstance(x, Patches):
        return public(x)
    return partial(np.asarray, x)

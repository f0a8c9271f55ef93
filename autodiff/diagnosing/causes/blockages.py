"""Layers that stop the gradient: dead, saturated, or too many in a row."""

import math
from itertools import takewhile
from typing import Any

import numpy as np

from ...backward import gradients, nodes
from ...numerals import number
from ...origins import Source
from ..findings import Finding, course, listed
from ..layers import depths
from ..runs import FEW, Run


def flat_layer(run: Run) -> list[Finding]:
    """Some dead or saturated units are normal, and so are many in a net that has learnt."""
    if len(run.losses) < FEW or not any(x.read_at for x in run.weights) or not run.is_loss:
        return []
    for key, layer in sorted(run.looks[-1].items(), key=lambda item: item[1].depth):
        is_dead = layer.kind == "relu"
        seen = [look[key] for look in run.looks if key in look]
        from_start = all(x.share >= (0.97 if is_dead else 0.8) for x in seen)
        lately = list(takewhile(lambda x: x.is_shut, reversed(seen)))
        if not from_start and (len(lately) < 2 or sum(x.entries for x in lately) < 24):
            continue
        if run.fell_to(0.01 if is_dead or layer.share > 0.99 else 0.1):
            continue
        state = "0" if is_dead else "at the limit of their range"
        evidence = (
            f"{layer.share:.0%} of the {layer.kind} outputs of layer {layer.depth} are {state}"
            f"{', and were from the start' * from_start}, so next to no gradient gets through. "
            f"The loss went {course(run.losses)}."
        )
        start = "small random weights and biases of 0" if is_dead else "weights of about 1/√inputs"
        fix = f"Scale the inputs to about ±1, and start with {start}."
        if not from_start:
            fix = f"Lower the learning rate. {fix}"
        if not is_dead and layer.depth == max(x.depth for x in run.looks[-1].values()):
            fix += f" If this {layer.kind} is the output, the targets must lie within its range."
        kind = "dead units" if is_dead else "saturated units"
        return [Finding(kind, _line(run, key), evidence, fix)]
    return []


def vanishing_gradient(run: Run) -> list[Finding]:
    """Adam can make up for it, so the first layer must also have stood nearly still."""
    deepest = max((layer.depth for layer in run.looks[0].values()), default=0)
    if len(run.losses) < 4 * FEW or deepest < 3 or not run.is_loss or run.fell_to(0.01):
        return []
    graph = nodes(run.first)
    depth, grads = depths(graph), gradients(run.first)
    last_used_at = {x: depth[node] for node in graph for x in node.inputs if x.op is None}
    by_depth: dict[int, list[Any]] = {}
    for weight in run.weights:
        if weight.read_at and weight.first_leaf in grads:
            by_depth.setdefault(last_used_at[weight.first_leaf], []).append(weight)
    if len(by_depth) < 3:
        return []
    first, last = by_depth[min(by_depth)], by_depth[max(by_depth)]
    small, large = (_norm([grads[x.first_leaf] for x in layer]) for layer in (first, last))
    moved = _norm([x.leaf._data - x.start for x in first]) / (_norm([x.start for x in first]) or 1)
    if small >= (1e-3 if run.fell_to(0.5) else 1e-2) * large or moved >= 0.01:
        return []
    evidence = (
        f"Back through {deepest} layers, the gradient shrinks from {number(large, 2)} to "
        f"{number(small, 2)}. So {listed(first)} moved by only "
        f"{number(100 * moved, 2)}%, and the loss went {course(run.losses)}."
    )
    fix = (
        "Use relu or tanh rather than sigmoid, with weights of about √(2/inputs). "
        "Or use fewer layers, or add skip connections."
    )
    return [Finding("vanishing gradient", _line(run, next(iter(run.looks[0]))), evidence, fix)]


def _line(run: Run, layer: tuple[str, int]) -> Source:
    lines = (look[layer].source for look in run.looks if layer in look)
    return next(filter(None, lines), run.source)


def _norm(arrays: list[Any]) -> float:
    return math.sqrt(sum(np.vdot(x, x) for x in arrays))

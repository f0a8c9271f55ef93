"""Causes in what is computed: a wrong rule, a stray broadcast, a nan."""

from typing import Any

import numpy as np

from ...checking import check_op
from ...checking.calls import upstream_for
from ...checking.comparing import check_arc
from ...lists import places
from ...numerals import number
from ...origins import Source
from ...stepping.steps import shares
from ...value import Value
from ..findings import Finding
from ..objectives import mispairing
from ..runs import Run
from ..watcher import Watcher

NAN_FIXES = {
    "log": "Keep its input above 0: add 1e-12, or use log_softmax, nn.cross_entropy or "
    "nn.binary_cross_entropy_with_logits on the raw scores.",
    "exp": "Keep its input small: subtract the maximum, or use softmax, sigmoid or logsumexp.",
    "sqrt": "Keep its input above 0, where it has a slope: add 1e-12.",
    "power": "Keep the base above 0, and of a size that its power does not overflow.",
    "divide": "Keep the divisor away from 0: add 1e-12.",
}


def wrong_rule(run: Run) -> list[Finding]:
    return [
        x
        for op, uses in run.own_nodes.items()
        for x in _wrong_rule(op, uses[:: len(uses) // 6 + 1])
    ]


def _wrong_rule(op: Any, uses: list[Any]) -> list[Finding]:
    """The rule of a staircase or of the identity is made up on purpose, as in straight-through."""
    arcs = [(node, *arc) for node in uses for arc in _checked_arcs(node)]
    has_slope = any(np.nan_to_num(found.expected).any() for *_, found in arcs)
    if not has_slope or all(np.array_equal(node._data, node.arguments[0]) for node in uses):
        return []
    for node, position, found in arcs:
        if found.wrong.any() and np.isfinite(found.got).all():
            i, rule = found.wrong.argmax(), op.rules[position]
            evidence = (
                f"At {op.signature.inputs[position]} = {number(found.call.entries(0)[i])} "
                f"and grad = {number(found.upstream)}, "
                f"{rule.__name__} gives {number(found.got[i])}, but nudging the input of "
                f"{op.name} measures {number(found.expected[i])}."
            )
            report = check_op(op, *node.arguments, **node.settings)
            advice = [how for finding in report.findings for how in finding.mistakes.values()]
            fix = " ".join([*advice[:1], f"Mend the rule until check_op({op.name}) passes."])
            code = getattr(rule, "__code__", None)
            return [
                Finding("wrong rule", _definition(code) if code else node.source, evidence, fix)
            ]
    return []


def _checked_arcs(node: Any) -> list[tuple[int, Any]]:
    upstream = upstream_for(node._data)
    inputs = [(position, item, x) for position, item, x, _ in places(node) if isinstance(x, Value)]
    try:
        arcs = list(zip(inputs, shares(node, upstream)))[:12]
    except Exception:  # the script's own pass has met this error, or never needed the rule
        return []
    return [
        (position, check_arc(node, position, item, upstream, share))
        for (position, item, input), share in arcs
        if input.requires_grad
    ]


def _definition(code: Any) -> Source:
    """A function's last line, which is where a rule returns its formula."""
    return Source(code.co_filename, max(line or 0 for *_, line in code.co_lines()))


def broadcast(run: Run) -> list[Finding]:
    if run.first.size != 1 or (node := mispairing(run.traced)) is None:
        return []
    left, right = (np.shape(x) for x in node.arguments)
    evidence = (
        f"Shapes {left} and {right} are broadcast to {node.shape}, "
        f"so {node.size} pairs are compared, not {len(node)}."
    )
    fix = "Give both the same shape: y.reshape(-1, 1) makes a column. nn.mse_loss takes either."
    return [Finding("broadcast", node.source or run.source, evidence, fix)]


def nan(watcher: Watcher) -> list[Finding]:
    """Only the first, since it spreads. One in the gradient of an input does no harm."""
    harmed = [(run.began, run.nan) for run in watcher.runs if run.nan and _is_harmed(run)]
    if harmed:
        _, (count, culprit, line) = min(harmed, key=lambda x: x[0] + x[1].when)
        when = f"In pass {count}"
    elif watcher.stray_nan:
        when, (_, culprit, line) = "In the loss", watcher.stray_nan
    else:
        return []
    name = culprit.op.name if culprit.op else ""
    fix = NAN_FIXES.get(name, f"Keep the inputs of {name} where it and its slope are finite.")
    weight = watcher.weights.get(culprit.node)
    if weight and weight.updated_at and np.isfinite(weight.start).all():
        line, fix = (
            weight.updated_at,
            "This update made it. If it divides, add 1e-8 to the divisor.",
        )
    elif culprit.kind in ("leaf", "constant"):
        fix = "Look for missing numbers in the data, with np.isnan, and for a division by 0."
    return [Finding("nan", line, f"{when}: {culprit.message}", fix)]


def _is_harmed(run: Run) -> bool:
    weights = [x for x in run.weights if x.is_declared or x.read_at]
    numbers = [run.losses, *(x.leaf._data for x in weights), *(x.leaf._grad for x in weights)]
    return bool(run.trained or run.is_loss) and not all(np.isfinite(x).all() for x in numbers)

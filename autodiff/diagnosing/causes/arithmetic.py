"""Causes in what is computed: a wrong rule, a stray broadcast, a nan."""

import numpy as np

from ...backward import nodes
from ...checking.calls import Call, as_float64
from ...checking.comparing import compare
from ...checking.mistakes import likely_mistakes
from ...numerals import number
from ...op import Op
from ...origins import Source, is_ours
from ...value import Value, holds_value
from ..findings import Finding
from ..objectives import mispairing
from ..runs import Run, first_nan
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
    """Each op of the user's is checked at a few of its uses, in the first pass and the last."""
    uses: dict[Op, list[Value]] = {}
    for node in nodes(run.first, run.last):
        if node.op and node.operands and not is_ours(node.op.forward):
            uses.setdefault(node.op, []).append(node)
    return [x for op, its in uses.items() for x in _wrong_rule(op, its[:: len(its) // 6 + 1])]


def _wrong_rule(op: Op, uses: list[Value]) -> list[Finding]:
    """The rule of a staircase or of the identity is made up on purpose, as in straight-through."""
    checked = []
    for node in uses:
        inputs = [i for i, x in enumerate(node.operands) if holds_value(x) and op.rules[i]]
        numbers = (as_float64(x) if i in inputs else x for i, x in enumerate(node.arguments))
        call = Call(op, tuple(numbers), node.settings)
        if call.is_defined() and call.is_repeatable(8):
            checked += [compare(call, i, 1e-9, most=12) for i in inputs if not call.raises(i)]
    has_slope = any(np.nan_to_num(found.expected).any() for found in checked)
    wrong = [found for found in checked if found.wrong.any() and np.isfinite(found.got).all()]
    if not (has_slope and wrong) or all(np.array_equal(x._data, x.arguments[0]) for x in uses):
        return []
    first = wrong[0]
    position, i = first.position, first.wrong.argmax()
    rule, x = op.rules[position], first.call.entries(position)[i]
    evidence = (
        f"At {op.signature.inputs[position]} = {number(x)} and grad = {number(first.upstream)}, "
        f"{rule.__name__} gives {number(first.got[i])}, but nudging the input of "
        f"{op.name} measures {number(first.expected[i])}."
    )
    alike = [found for found in wrong if found.position == position]
    advice = list(likely_mistakes([found.call for found in alike], position, alike).values())
    fix = " ".join([*advice[:1], f"Mend the rule until check_op({op.name}) passes."])
    code = getattr(rule, "__code__", op.forward.__code__)
    last_line = max(line or 0 for *_, line in code.co_lines())  # where it returns its formula
    return [Finding("wrong rule", Source(code.co_filename, last_line), evidence, fix)]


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
    elif watcher.stray_nan and (found := first_nan(watcher.stray_nan[0])):
        when, culprit, line = "In the loss", found, found.source or watcher.stray_nan[1]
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

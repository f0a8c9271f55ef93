"""`check_engine`: the gradients that someone else's `backward()` left, held against ours."""

from collections import defaultdict
from typing import Any

import numpy as np

from ..checking import Report
from ..formulas import working
from ..naming import Names
from ..numerals import FEW, digits_apart, number
from ..value import Value
from .mistakes import likely_mistakes
from .rebuilding import SHAPE, Rebuilt, is_foreign, op_name

DOUBTS = {
    "unknown": "arcgrad does not know the op {op!r}, so its rule is unchecked, at {nodes}.",
    "ambiguous": (
        "The op {op!r} is ambiguous at {nodes}, so its rule is unchecked there.\n"
        "  Its operands can be read in more than one way with these numbers. Try others."
    ),
    "misfit": (
        "The op {op!r} does not give the value of {nodes}: {first}.\n"
        "  Its forward is wrong, or an input was edited after it, as an update does. Check first."
    ),
    "orphan": "The op {op!r} made {nodes}, whose _prev is empty, so all behind that is unchecked.",
}


class EngineReport(Report):
    """`node` is their first node whose gradient is wrong, with `expected` and `got`, or None."""

    node: Any = None
    expected: Any = None
    got: Any = None


def check_engine(root: Any) -> EngineReport:
    """Check each `.grad` behind `root`, a value of a micrograd-shaped engine, after `backward()`.

    The report names the first node, in backward order, whose gradient is wrong, and the likely
    mistake. It is true only if every gradient could be checked, and is right.
    """
    if isinstance(root, Value):
        raise TypeError("this Value is arcgrad's own. Check an op with check_op, or use gradcheck.")
    if not isinstance(root, Rebuilt) and not is_foreign(root):
        lacking = ", ".join(f".{name}" for name in SHAPE if not hasattr(root, name))
        raise TypeError(f"expected a value like micrograd's, but {root!r:.60} has no {lacking}")
    graph = root if isinstance(root, Rebuilt) else Rebuilt(root)
    report, names = EngineReport("check_engine"), Names(list(graph.theirs), {})
    # If weights have moved since the forward pass, no gradient can be held against them.
    misfits = (node for node, doubt in graph.doubts.items() if doubt == "misfit")
    if not any(input.op is None for node in misfits for input in node.inputs):
        _compare(graph, names, report)
    _tell_doubts(graph, names, report)
    if report and not report.compared:
        report.fail_to_check("No gradient came from an op here, so there is nothing to check.")
    if report and all(len(shares) < 2 for shares in graph.shares.values()):
        report.notes.append("no value is used twice here, so `=` in place of `+=` would not show.")
    return report


def _compare(graph: Rebuilt, names: Names, report: EngineReport) -> None:
    root, *others = reversed(graph.theirs)
    seed = graph.grads[root]
    if root.op and (not graph.has_run or not (root.shape or graph.agrees(root, 1.0))):
        advice = f"backward() starts by setting the gradient of {names[root]} to 1. " + (
            "Was it called on a later node, or twice?" if np.any(seed) else "Has it run?"
        )
        ones = np.ones_like(root._data)[()]
        return _fail(report, graph, root, names, ones, {"missing seed": advice})
    wrong, infinite = [], []
    for node in others:
        shares, expected = graph.shares[node], graph.expected(node)
        if graph.grads[node] is None or any(x.node in graph.doubts for x in shares):
            continue
        if not np.isfinite(expected).all():
            infinite.append(node)
        elif graph.agrees(node, expected):
            report.compared += len(shares)
        else:
            wrong.append(node)
    if wrong:
        mistakes = likely_mistakes(graph, wrong, names)
        _fail(report, graph, wrong[0], names, graph.expected(wrong[0]), mistakes)
    elif infinite:
        report.fail_to_check(
            f"The gradient of {names[infinite[0]]} is not finite, so is unchecked."
        )
    return None


def _fail(
    report: EngineReport,
    graph: Rebuilt,
    node: Value,
    names: Names,
    expected: Any,
    mistakes: dict[str, str],
) -> None:
    got = graph.grads[node]
    got = np.zeros_like(expected)[()] if got is None else got
    report.node, report.expected, report.got = graph.theirs[node], expected, got
    users = list(dict.fromkeys(share.node for share in graph.shares[node]))
    uses = [f"{names[user]} = {working(user, names).text}" for user in users[:3]]
    lines = [f"The gradient of {names[node]} is the first that is wrong, going backwards"]
    lines += [f"  where {_made(node, names)}" + "".join(f", {use}" for use in uses)]
    lines[-1] += f", and {len(users) - 3} more use it" * (len(users) > 3)
    if got.shape == expected.shape and got.size > FEW:  # too many to write out
        worst = np.unravel_index(np.argmax(abs(got - expected)), got.shape)
        lines.append(f"  at its entry {[*map(int, worst)]}")
        expected, got = expected[worst], got[worst]
    digits = digits_apart(expected, got, 5)
    for word, x in {"expected": expected, "got     ": got}.items():
        shape = f", of shape {x.shape}" * (got.shape != expected.shape)
        lines.append(f"  {word} {number(x, digits)}{shape}")
    if len(mistakes) > 1:
        lines.append("  These numbers fit more than one mistake.")
    report.fail("\n".join(lines), mistakes)


def _made(node: Value, names: Names) -> str:
    return f"{names[node]} = {working(node, names).text if node.op else number(node._data)}"


def _tell_doubts(graph: Rebuilt, names: Names, report: Report) -> None:
    alike: dict[tuple[str, str], list[Value]] = defaultdict(list)
    for node, doubt in graph.doubts.items():
        alike[doubt, op_name(graph.theirs[node])].append(node)
    for (doubt, op), (first, *others) in alike.items():
        nodes = names[first] + f" and {len(others):,} more" * bool(others)
        inputs = " and ".join(number(x) for x in first.arguments[:4])
        facts = f"it is {number(first._data)}, from {inputs}"
        report.fail_to_check(DOUBTS[doubt].format(op=op, nodes=nodes, first=facts))

"""Causes in the order of the loop: a line is missing from it, or stands in the wrong place."""

from ...backward import nodes
from ..findings import ORDER, Finding, course, listed
from ..runs import FEW, Run
from ..watcher import Watcher


def never_zeroed(run: Run) -> list[Finding]:
    """Adding up over several passes is fine. Using the same gradient for a second update is not."""
    stale = [x for x in run.trained if x.stale_moves >= max(2, len(x.moves) / 3)]
    if not stale:
        return []
    evidence = (
        f"backward() adds to .grad, and that of {listed(stale)} still held what the last update "
        f"had used, in {stale[0].stale_moves} of the first {len(stale[0].moves)} updates."
    )
    fix = (
        "After each update, and before the next backward(), call optimizer.zero_grad() or "
        "model.zero_grad(), or set `p.grad = 0` for each such weight p."
    )
    return [Finding("never zeroed", run.source, evidence, fix)]


def zeroed_early(watcher: Watcher) -> list[Finding]:
    weights = [x for x in watcher.weights.values() if x.empty_updates >= max(2, x.gaps / 2)]
    if not weights:
        return []
    first = weights[0]
    evidence = (
        f"backward() gave {listed(weights)} a gradient, but this line set it to 0 before the "
        f"update on line {first.update.line} could use it."
    )
    return [
        Finding(
            "zeroed too early",
            first.cleared_at or first.update,
            evidence,
            f"Move this line. {ORDER}",
        )
    ]


def rebuilt(run: Run, watcher: Watcher) -> list[Finding]:
    again = [x for x in run.weights if x.restarts >= 2 * FEW and x.first_leaf in run.model]
    unused = (x for x in watcher.weights.values() if not x.passes)  # an older model's, perhaps
    if not again or not any(x.updated_at or x.is_kept for x in (*run.weights, *unused)):
        return []
    evidence = f"Each pass starts from a new {listed(again)}, so all that was learnt is lost."
    fix = "Make the model, each of its layers and its optimizer once, before the loop."
    return [Finding("rebuilt", again[0].first_leaf.source or run.source, evidence, fix)]


def running_total(run: Run) -> list[Finding]:
    if len(run.moves) < FEW or run.last is run.first or run.first not in set(nodes(run.last)):
        return []
    evidence = f"The last loss still has the first in it. It went {course(run.losses)}."
    fix = "Start the sum from 0 in each pass, inside the loop."
    return [Finding("stale loss", run.first.source or run.source, evidence, fix)]


def stale_loss(run: Run) -> list[Finding]:
    if len(run.moves) < FEW or any(x.passes > 1 or x.is_replaced for x in run.trained):
        return []
    evidence = (
        f"All {len(run.losses)} passes went back through one graph, which holds the weights as "
        "they were when this line ran."
    )
    fix = f"Compute the prediction and the loss inside the loop. {ORDER}"
    old = [x for x in nodes(run.last) if x.op and x._born <= run.first._born] or [run.first]
    return [Finding("stale loss", old[-1].source or run.source, evidence, fix)]

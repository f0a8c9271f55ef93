"""Weights that take no part: they get no gradient, or no update."""

import re
from typing import Any

import numpy as np

from ...backward import gradients, nodes
from ...numerals import number
from ...ops import ceil, floor, sign
from ..findings import ORDER, Finding, listed
from ..objectives import is_error, terms
from ..runs import FEW, Run
from ..variables import DATA, last_word
from ..watcher import Watcher
from ..weights import Weight

UPDATE = "After backward(), call optimizer.step(), or `p.data -= lr * p.grad`."

STAIRS = {sign, floor, ceil}


def no_gradient(watcher: Watcher) -> list[Finding]:
    unfed = [x for x in watcher.weights.values() if x.read_at and x.writes >= FEW]
    if unfed and not watcher.passes and not any(x.is_fed for x in unfed):
        evidence = "This line updates with .grad, which is 0, since backward() never ran."
        fix = f"Call loss.backward(), with its brackets. {ORDER}"
        return [Finding("no gradient", unfed[0].update, evidence, fix)]
    hidden = (x for run in watcher.runs for x in _unrecorded(run) or _behind_steps(run))
    found = _cut_off(watcher) or list(hidden)
    return found + [x for run in watcher.runs for x in _all_zero(run)]


def _unrecorded(run: Run) -> list[Finding]:
    """A penalty gives every weight a gradient, and so hides that the error gives none."""
    errors = [term for term in terms(run.first) if is_error(term)]
    ends = [x for x in nodes(*errors) if not x.operands]
    trained = {weight.first_leaf for weight in run.trained}
    if len(run.losses) < FEW or not trained or not trained.isdisjoint(ends):
        return []
    if not (cut := [x for x in ends if x.op]):
        return []
    evidence = "The prediction was made under no_grad(), so only the loss's other terms train."
    fix = "Make the prediction outside the `with no_grad():` block."
    return [Finding("no gradient", cut[-1].source or run.source, evidence, fix)]


def _behind_steps(run: Run) -> list[Finding]:
    """An error teaches nothing if each way from it to a weight crosses a staircase.

    The sign of a bare weight, as in an L1 penalty, is another matter.
    """
    trained = {weight.first_leaf for weight in run.trained}
    for term in terms(run.traced) if len(run.losses) >= FEW else ():
        reached = nodes(term, through=lambda node: node.op not in STAIRS)
        stairs = [x for x in reached if x.op in STAIRS and any(y.op for y in x.inputs)]
        stairs = [x for x in stairs if not trained.isdisjoint(nodes(x))]
        if stairs and trained.isdisjoint(reached):
            return [_wall(stairs[0], run, "Only the loss's other terms train.")]
    return []


def _wall(node: Any, run: Run, evidence: str) -> Finding:
    evidence += f" The gradient gets as far as {node.op.name}, whose slope is 0."
    fix = (
        "Train on what comes before it. Steps, as of sign or floor, have no slope, "
        "and the softmax of one number is always 1."
    )
    return Finding("no gradient", node.source or run.source, evidence, fix)


def _cut_off(watcher: Watcher) -> list[Finding]:
    """Weights that the update goes over, but no loss is computed from."""
    weights = [x for x in watcher.weights.values() if x.name and x.leaf.requires_grad]
    used = {_table(x) for x in weights if x.passes or x.is_fed or np.any(x.leaf._grad)}
    cut = [x for x in weights if x.gaps >= FEW and x.read_at and _table(x) not in used]
    if not (cut := [x for x in cut if x.updated_at or x.is_declared]):
        return []
    for run in watcher.runs:
        if not run.trained and (still := _neglected(run)):
            evidence = (
                f"This line updates {listed(cut)}, but the loss is computed from {listed(still)}."
            )
            fix = "Make the optimizer, or the list of weights, after the model that it is to train."
            return [Finding("never updated", cut[0].update, evidence, fix)]
    evidence = (
        f"The loss is not computed from {listed(cut)}, "
        f"so line {cut[0].update.line} has nothing to update with."
    )
    leaves = {x.leaf for x in cut}
    for node, line in reversed(watcher.exits):
        if not leaves.isdisjoint(nodes(node)):
            evidence += " This line takes the numbers out of the graph."
            fix = "Go on with the Value itself, not with its .data, .item() or .detach()."
            return [Finding("no gradient", line, evidence, fix)]
    fix = (
        "Use it in the forward pass, outside no_grad(). If it is not meant to learn, "
        "set its requires_grad = False."
    )
    return [Finding("no gradient", cut[0].leaf.source or cut[0].update, evidence, fix)]


def _table(weight: Weight) -> str:
    """In a table of scalars, as of embeddings, some rows may never come up."""
    return weight.name if weight.leaf.shape else re.sub(r"(\[[^]]*\])+$", "", weight.name)


def _all_zero(run: Run) -> list[Finding]:
    """Weights that start at 0 and stay there, since each one's gradient has another as a factor."""
    updated = [x for x in run.weights if x.read_at and x.leaf.requires_grad and x.gaps >= FEW]
    stuck = [x for x in updated if not x.is_fed and not np.any(x.leaf._data)]
    if 2 * sum(x.leaf.size for x in stuck) <= sum(x.leaf.size for x in updated) or not run.late:
        return []
    evidence = (
        f"{listed(stuck)} started at 0, and the gradient was 0 too in every pass. "
        "A weight of 0 passes nothing forward, and nothing back."
    )
    fix = "Start the weights at small random numbers. Only biases may start at 0."
    return [Finding("no gradient", stuck[0].leaf.source or run.source, evidence, fix)]


def never_updated(run: Run, is_blocked: bool) -> list[Finding]:
    if not run.is_loss or run.is_attack:
        return []
    still = _neglected(run)
    is_training = len(run.moves) > 1
    if is_training or is_blocked:  # an update that was lost in rounding is another matter
        still = [x for x in still if not x.updated_at]
    if not still:
        return []
    first = still[0]
    evidence = f"{listed(still)} got a gradient, but did not change in {len(run.losses)} passes."
    line, fix = run.source, UPDATE
    if first.has_moved:
        fix = f"The update comes after the loop. Indent it, so that each pass has one. {ORDER}"
        line = first.update or line
    elif first.updated_at:
        line, fix = first.updated_at, "This line's step is 0, or lost in rounding. Raise the rate."
    elif is_training:
        line = run.trained[0].update or line
        fix = (
            "Add it to the weights that are updated here. If it is not meant to learn, "
            "set its requires_grad = False."
        )
    elif first.read_at:
        line = first.read_at
        fix = "Change the weight itself: `p.data -= lr * p.grad`. `p = p - ...` makes a new Value."
    return [Finding("never updated", line, evidence, fix)]


def stands_still(run: Run) -> list[Finding]:
    """The last resort, for a loss that does not move though no cause has shown."""
    is_level = max(run.losses) - min(run.losses) < 1e-5 * run.losses[0]
    updated = [x for x in run.weights if x.read_at and x.first_leaf.requires_grad]
    if not (is_level and run.is_loss) or run.experienced or len(run.losses) < 4 * FEW:
        return []
    evidence = f"The loss stayed at {number(run.late)} for {len(run.losses)} passes."
    if not updated:
        return [Finding("never updated", run.source, evidence, UPDATE)]
    if any(x.is_fed for x in updated):
        fix = "The steps are too small to matter. Raise the learning rate."
        return [Finding("never updated", updated[0].update, evidence, fix)]
    grads = gradients(run.first)
    wall: Any = next(x for x in nodes(run.first) if np.any(grads.get(x, 0)) and x.op)
    is_optimum = wall.op.name in ("add", "subtract") or is_error(wall)
    return [] if is_optimum else [_wall(wall, run, evidence)]


def _neglected(run: Run) -> list[Weight]:
    """Constants stand still too. A weight helps to predict, and the script treats it as one."""
    holders = {x.holder for x in run.trained} - {""}

    def is_weight(x: Weight) -> bool:
        is_minded = x.read_at or x.cleared_at or (x.leaf.shape and x.holder in holders)
        is_data = not x.name or DATA.fullmatch(last_word(x.name))
        # By itself, "weights" may as well be what people weigh.
        is_declared = x.is_declared and x.name.lower() not in ("weight", "weights")
        return x.first_leaf in run.model and (is_declared or bool(is_minded and not is_data))

    def is_still(x: Weight) -> bool:
        is_too_late = x.wasted >= 2 * FEW and len(run.moves) <= 1  # one update, after the loop
        return is_too_late or not (x.has_moved or x.leaf in run.experienced)

    still = [x for x in run.weights if x.passes >= FEW and x.leaf.requires_grad and is_still(x)]
    return [x for x in still if is_weight(x) and (x.is_fed or np.any(x.leaf._grad))]

"""A second opinion on one step: nudge its input, run the op again, and see how far it moves."""

from pathlib import Path

import numpy as np

from .. import ops
from ..checking.comparing import MOST_ON_AN_ARC, check_arc
from ..numerals import number
from .steps import Step


def warning(step: Step) -> list[str]:
    """What looks wrong about a step, if anything does."""
    if step.node.op is ops.getitem:
        return []  # it only routes the gradient, and a check would cost a whole array for each x[i]
    if not np.isfinite(step.contribution).all():
        is_first = np.isfinite(step.upstream).all()
        return [f"✗ a finite gradient became nan or inf in {rule_place(step)}"] if is_first else []
    wrong = _mismatch(step)
    return [f"✗ {wrong}", f"  Look at {rule_place(step)}"] if wrong else []


def rule_place(step: Step) -> str:
    """As in `cube_dx (lesson.py:7)`."""
    code = getattr(step.rule, "__code__", None)
    place = f" ({Path(code.co_filename).name}:{code.co_firstlineno})" if code else ""
    return step.rule.__name__ + place


def _mismatch(step: Step) -> str:
    """Where the rule is wrong beyond doubt. Kinks, nan and rounding all count as doubt."""
    if (step.item or 0) >= MOST_ON_AN_ARC:
        return ""
    found = check_arc(step.node, step.position, step.item, step.upstream, step.contribution)
    if not found.wrong.any():
        return ""
    i = int(found.wrong.argmax())
    entry = list(map(int, np.unravel_index(i, step.input.shape)))
    name = f"{step.names[step.input]}{entry or ''}"
    gives = f"the rule gives {number(found.got[i])}"
    return f"{gives}, but nudging {name} measures {number(found.expected[i])}"

"""One cause: where it is, how we know, and what to do."""

from textwrap import indent
from typing import NamedTuple

from ..numerals import number
from ..origins import Source
from .weights import Weight

ORDER = "The order is: zero the gradients, forward, backward(), update."
TITLES = {  # causes come before their effects
    "wrong rule": "A gradient rule is wrong",
    "broadcast": "The loss pairs every prediction with every target",
    "rebuilt": "The weights are made anew inside the loop",
    "stale loss": "The loss is not computed afresh in each pass",
    "zeroed too early": "The gradients are zeroed between backward() and the update",
    "never zeroed": "The gradients are not zeroed after an update",
    "wrong update": "The update is not gradient descent",
    "wrong sign": "The updates go the wrong way",
    "diverges": "The learning rate is too high",
    "nan": "A nan or inf appears",
    "no gradient": "A weight gets no gradient",
    "never updated": "A weight is never updated",
    "dead units": "The ReLUs of a layer are dead",
    "saturated units": "The units of a layer are saturated",
    "vanishing gradient": "The gradient vanishes on its way back",
    "crash": "The script stops with an error",
}


class Finding(NamedTuple):
    kind: str  # a key of TITLES
    source: Source
    evidence: str
    fix: str

    def __str__(self) -> str:
        parts = f"at {self.source}\nEvidence: {self.evidence}\nFix: {self.fix}"
        return f"{TITLES[self.kind]}\n{indent(parts, '   ')}"


def listed(weights: list[Weight]) -> str:
    """As in `w, b and 7 more`."""
    *others, last = every = [weight.name or "an unnamed Value" for weight in weights]
    if len(every) > 3:
        others, last = every[:2], f"{len(every) - 2} more"
    return f"{', '.join(others)} and {last}" if others else last


def course(losses: list[float]) -> str:
    """As in `4 → 9 → 20 → … → 1e30`."""
    if len(losses) <= 4:
        return " → ".join(map(number, losses))
    return " → ".join([*map(number, losses[:3]), "…", number(losses[-1])])

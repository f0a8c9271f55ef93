"""A second opinion on one step: nudge its input, run the op again, and see how far it moves."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..checking.slopes import measure
from ..steps import Step

MOST_ENTRIES = 12  # of an array, spread evenly, or of a list input


class Mismatch(NamedTuple):
    entry: tuple[int, ...]
    claimed: float
    measured: float


def mismatch(step: Step) -> Mismatch | None:
    """Where the rule is wrong beyond doubt. Kinks, nan and rounding all count as doubt."""
    if (step.item or 0) >= MOST_ENTRIES:
        return None
    claims = np.asarray(step.contribution)
    last, picked = claims.size - 1, min(claims.size, MOST_ENTRIES)
    with np.errstate(all="ignore"):
        nudger = _Nudger(step)
        for i in range(picked):
            position = i * last // max(picked - 1, 1)
            entry = tuple(map(int, np.unravel_index(position, claims.shape)))
            claimed = float(claims[entry])
            measured = nudger.measure(entry, claimed)
            if measured != claimed and not math.isnan(measured):
                return Mismatch(entry, claimed, measured)
    return None


class _Nudger:
    """Runs a step's op again, in float64, with its input moved."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.input = np.array(step.value, np.float64)
        self.arguments = [_widened(x) for x in step.node.arguments]
        self.out = self.run(self.input)

    def run(self, input: np.ndarray) -> Any:
        step: Any = self.step
        if step.item is None:
            self.arguments[step.position] = input[()]
        else:
            self.arguments[step.position][step.item] = input[()]
        return step.node.op.run(tuple(self.arguments), step.node.settings)

    def measure(self, entry: tuple[int, ...], claimed: float) -> float:
        upstream = np.asarray(self.step.upstream)
        rounding = 2 * np.finfo(self.out.dtype).eps * float(abs(upstream * self.out).sum())

        def rise(x: float) -> tuple[float, float]:
            moved = self.input.copy()
            moved[entry] = x
            try:
                return float((upstream * (self.run(moved) - self.out)).sum()), float(rounding)
            except (ValueError, ArithmeticError):  # the nudge left the op's domain
                return math.nan, math.nan

        # The rule did its own rounding, perhaps in float32.
        eps = max(np.finfo(x.dtype).eps for x in (self.step.node, self.step.input))
        negligible = 100 * float(eps) * (abs(claimed) + float(abs(upstream).sum()))
        return measure(rise, float(self.input[entry]), claimed, negligible)


def _widened(x: Any) -> Any:
    if type(x) is list:
        return [_widened(item) for item in x]
    return x.astype(np.float64) if getattr(x, "dtype", None) == np.float32 else x

"""A second opinion on one step: nudge its input, run the op again, and see how far it moves."""

from typing import Any, NamedTuple

import numpy as np

from ..steps import Step
from ..value import flat

NUDGES = 1e-5, 3e-7  # relative to the input; two, so that each shows how far to trust the other
MOST_ENTRIES = 12  # of an array, spread evenly
TOLERANCE = 1e-3


class Mismatch(NamedTuple):
    index: tuple[int, ...]  # of the entry, in an array
    claimed: float
    measured: float


def mismatch(step: Step) -> Mismatch | None:
    """Where the rule is wrong beyond doubt. Kinks, nan and rounding all count as doubt."""
    claims = np.asarray(step.contribution)
    picked = np.linspace(0, claims.size - 1, min(claims.size, MOST_ENTRIES)).astype(int)
    for position in picked:
        index = tuple(map(int, np.unravel_index(position, claims.shape)))
        try:
            with np.errstate(all="ignore"):
                measured, doubt = _measure(step, index)
                claimed = float(claims[index])
                if abs(claimed - measured) > 10 * doubt + TOLERANCE * abs(measured):
                    return Mismatch(index, claimed, measured)
        except (ValueError, ArithmeticError):  # the nudge left the op's domain
            continue
    return None


def _measure(step: Step, index: tuple[int, ...]) -> tuple[float, float]:
    """The contribution by finite differences, and how far off that may be."""
    here = _moved(step, index, 0)
    size = abs(float(np.asarray(step.value)[index])) or 1
    sides = [sign * nudge * size for nudge in NUDGES for sign in (1, -1)]
    changes = [(_moved(step, index, h) - here) / h for h in sides]
    slopes = [float(np.sum(step.upstream * change)) for change in changes]

    numbers = [x for x in (here, *flat(step.node.arguments)) if _is_float(x)]
    largest = max(np.max(np.abs(x), initial=0, where=np.isfinite(x)) for x in numbers)
    moved = np.any(changes, axis=0)
    weight = np.sum(np.abs(step.upstream), where=moved if moved.any() else True)
    rounding = np.finfo(here.dtype).eps * largest / min(map(abs, sides))
    rounding += np.finfo(np.result_type(step.node.dtype, step.input.dtype)).eps * max(largest, 1)
    return (slopes[0] + slopes[1]) / 2, float(np.ptp(slopes) + weight * rounding)


def _moved(step: Step, index: tuple[int, ...], h: float) -> Any:
    """The op's output, in float64, with one entry of this arc's input moved by `h`."""
    node: Any = step.node
    nudged = np.array(step.value, np.float64)
    nudged[index] += h
    arguments = [_widened(x) for x in node.arguments]
    if step.item is None:
        arguments[step.position] = nudged[()]
    else:
        arguments[step.position][step.item] = nudged[()]
    return node.op.run(tuple(arguments), node.settings)


def _widened(x: Any) -> Any:
    if type(x) is list:
        return [_widened(item) for item in x]
    return x.astype(np.float64, copy=False) if _is_float(x) else x


def _is_float(x: Any) -> bool:
    return isinstance(x, np.ndarray | np.floating) and x.dtype.kind == "f"

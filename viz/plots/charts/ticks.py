"""Round numbers along an axis, each with its text."""

import math
from functools import lru_cache

from autodiff import number
from viz.plots.limits import Limits


@lru_cache(maxsize=64)  # under a slider, the axes stay as they are
def ticks_of(limits: Limits, most: float, whole: bool = False) -> dict[float, str]:
    return {x: exact(x, limits) for x in _round_values(limits, most, whole)}


def log_ticks_of(limits: Limits, most: float) -> dict[float, str]:
    """Powers of ten, and 2 and 5 times each if the axis spans too few of them."""
    low, high = map(math.log10, limits)
    if high - low >= 2:
        return {10**n: number(10**n) for n in _round_values((low, high), most + 2, whole=True)}
    values = _ones_twos_and_fives(math.floor(low), decades=3)
    within = {x: number(x) for x in values if limits[0] <= x <= limits[1]}
    return within if len(within) >= 2 else ticks_of(limits, 4)


def exact(x: float, limits: Limits) -> str:
    """A round value on an axis, written with the fewest digits that are exact."""
    slack = 1e-4 * (limits[1] - limits[0])
    enough = (n for n in range(1, 17) if abs(float(f"{x:.{n}g}") - x) <= slack)
    return number(x, next(enough, 17))


def _round_values(limits: Limits, most: float, whole: bool = False) -> list[float]:
    """Evenly spaced round numbers within the limits: two at least, and up to about `most`."""
    low, high = limits
    finest = max((high - low) / min(max(int(most), 1), 10), 1 if whole else 0)
    steps = _ones_twos_and_fives(math.floor(math.log10(finest)) - 1, decades=3)
    coarsest = next(step for step in steps if step >= finest * (1 - 1e-9))
    for step in reversed([s for s in steps if s <= coarsest and (s >= 1 or not whole)]):
        counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        if len(counts) >= 2:
            break
    if len(counts) > max(1.5 * most, 2):  # as on a tiny panel, where they would touch
        counts = counts[:: len(counts) - 1]
    return [count * step for count in counts]


def _ones_twos_and_fives(first: int, decades: int) -> list[float]:
    return [m * 10.0**n for n in range(first, first + decades) for m in (1, 2, 5)]

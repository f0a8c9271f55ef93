"""A gradient, held against the measured slopes."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from ..data import Array
from ..lists import each
from ..modes import experimenting
from ..numerals import number
from .calls import Call, as_float64, in_a_row, largest, shaped_like, shown, upstream_for
from .slopes import measure

NEGLIGIBLE = 1e-10  # beside a function's largest slope, an error this small is only rounding
MOST_ON_AN_ARC = 12  # entries that are measured


class Comparison(NamedTuple):
    """One argument's gradient from the rules, and from measuring. Both are rows."""

    call: Call
    position: int
    upstream: Array
    got: Array
    expected: Array  # equal to `got` where they agree, and nan where no slope was measured

    @property
    def measured(self) -> Array:
        return np.isfinite(self.expected)

    @property
    def wrong(self) -> Array:
        return self.measured & (self.expected != self.got)

    def written(self, names: Iterable[str]) -> str:
        argument = self.call.args[self.position]
        expected, got = (shown(shaped_like(argument, x)) for x in (self.expected, self.got))
        if self.got.size > 9 or not self.measured.all():
            i = int(self.wrong.argmax())
            index = np.unravel_index(i, getattr(argument, "shape", self.got.shape))
            expected = f"{number(self.expected[i], 6)} in entry {list(map(int, index))}"
            got = number(self.got[i], 6)
        return (
            f"  at {self.call.written(names)}, with upstream grad = {shown(self.upstream)}\n"
            f"  expected {expected}\n"
            f"  got      {got}"
        )


def compare(call: Call, position: int, negligible: float, most: int | None = None) -> Comparison:
    """Hold the gradient of one argument against its slopes: all of them, or at `most` so many."""
    here = _compare(call, position, negligible, most)
    if here.wrong.any() or not here.measured.any():
        # Exactly on a kink any answer will do, so see whether the trouble is gone just beside it.
        beside = call.nudged([position], 1e-4)
        if beside.is_defined():
            there = _compare(beside, position, negligible, most)
            if not here.wrong.any() or (there.measured & ~there.wrong)[here.wrong].all():
                return there
    return here


def _compare(call: Call, position: int, negligible: float, most: int | None) -> Comparison:
    upstream = upstream_for(call.output())
    got = call.gradient(position, upstream)
    return hold_against_slopes(call, position, upstream, got, negligible, most)


def hold_against_slopes(
    call: Call, position: int, upstream: Array, got: Array, negligible: float, most: int | None
) -> Comparison:
    """Measure, entry by entry, how fast upstream · f moves with one argument, where `got` says."""
    out, x = call.output(), call.entries(position)
    negligible += NEGLIGIBLE * largest(got)
    precision = 2 * np.finfo(out.dtype).eps * np.abs(upstream)

    def slope(i: int, blur: float) -> float:
        def rise(to: float) -> tuple[float, float]:
            moved = x.copy()
            moved[i] = to
            new = call.at(position, moved).output_or_nan()
            if new.shape != out.shape:
                return np.nan, np.nan
            return float(np.vdot(upstream, new - out)), float(np.vdot(precision, abs(new))) + blur

        return measure(rise, float(x[i]), float(got[i]), negligible)

    chosen: Any = range(x.size)
    if most and x.size > most:  # mistakes gather at the ends
        inner = 1 + np.random.default_rng(0).choice(x.size - 2, most - 2, replace=False)
        chosen = [0, x.size - 1, *inner]
    found = Comparison(call, position, upstream, got, np.full(x.size, np.nan))
    for i in chosen:
        found.expected[i] = slope(i, 0)
    if found.wrong.any() and (blur := _blur(call, upstream)):
        is_noise = blur > 1e-4 * np.vdot(abs(upstream), abs(out) + 1e-4)  # few digits are left
        for i in np.flatnonzero(found.wrong).tolist():
            found.expected[i] = np.nan if is_noise else slope(i, blur)
    return found


def _blur(call: Call, upstream: Array) -> float:
    """Rounding inside the function, which shows when an argument changes in its last digit.

    In sin(x − exp(y)) at y = 40, x is lost in the sum, and one digit of y turns the sine round.
    """
    out, rises = call.output(), [0.0]
    for i, argument in enumerate(call.args):
        if isinstance(argument, float) or getattr(argument, "dtype", None) == np.dtype(float):
            beside = [call.shifted(i, by).output_or_nan() for by in (2**-52, -(2**-52))]
            if all(new.shape == out.shape and np.isfinite(new).all() for new in beside):
                # The lesser side, since a jump is on one side only.
                rises.append(min(float(np.vdot(abs(upstream), abs(new - out))) for new in beside))
    return max(rises)


def check_arc(
    node: Any, position: int, item: int | None, upstream: Array, sent: Array
) -> Comparison:
    """One arc of a real pass: nudge an input, or one item of it, and run the op again."""
    arguments = [each(_widened, x) for x in node.arguments]
    holder, key = (arguments, position) if item is None else (arguments[position], item)

    def forward(x: Array) -> Array:
        holder[key] = x
        return node.op.run(tuple(arguments), node.settings)

    call, got = Call(forward, (holder[key],), {}), in_a_row(sent)
    # The rule did its own rounding, perhaps in float32.
    eps = max(np.finfo(x.dtype).eps for x in (node, *node.inputs[:MOST_ON_AN_ARC]))
    negligible = 100 * float(eps) * float(np.abs(got).max(initial=0) + np.abs(upstream).sum())
    with experimenting():
        found = hold_against_slopes(call, 0, upstream, got, negligible, MOST_ON_AN_ARC)
        if found.wrong.any() and not call.is_repeatable(8):
            found.expected[:] = np.nan
    return found


def _widened(x: Any) -> Any:
    return as_float64(x) if getattr(x, "dtype", None) == np.float32 else x


def numeric_slope(f: Callable[[Any], Any], x: float, claimed: float = np.nan) -> float:
    """The slope of `f` at `x` by finite differences, or nan at a kink, a jump or off the domain.

    A `claimed` slope that the measurement bears out is returned as it is, so `==` tests it.
    """
    with experimenting():
        call, got = Call(f, (np.float64(x),), {}), np.array([claimed], float)
        if not call.is_defined():
            return np.nan
        return float(hold_against_slopes(call, 0, np.float64(1), got, 0, None).expected[0])

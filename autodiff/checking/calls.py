"""A function at one point, which can be moved about, run and differentiated there."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..backward import gradients
from ..data import Array, as_data
from ..lists import each
from ..numerals import number
from ..value import Value


class Call(NamedTuple):
    """`f(*args, **settings)`. An argument is a number, an array, or a list of those."""

    f: Any
    args: tuple[Any, ...]
    settings: Mapping[str, Any]

    def entries(self, position: int) -> Array:
        """All the numbers of one argument, in a row."""
        return in_a_row(self.args[position])

    def given(self, position: int, argument: Any) -> "Call":
        return self._replace(args=(*self.args[:position], argument, *self.args[position + 1 :]))

    def at(self, position: int, entries: Array) -> "Call":
        """The same call with other numbers in one argument."""
        return self.given(position, shaped_like(self.args[position], entries))

    def shifted(self, position: int, fractions: Array) -> "Call":
        """Each number moves by a fraction of itself or, if it is 0, by the fraction."""
        x = self.entries(position)
        return self.at(position, x + fractions * np.where(x == 0, 1, x))

    def filled(self, positions: Iterable[int], numbers: Any) -> "Call":
        """The same call with these numbers, over and over, in each of these arguments."""
        call = self
        for position in positions:
            call = call.at(position, np.resize(numbers, self.entries(position).size))
        return call

    def nudged(self, positions: Iterable[int], by: float, decimals: int = 20) -> "Call":
        """A call nearby, off any kink or tie that this one is on."""
        call, random = self, np.random.default_rng(0)
        for position in positions:
            fractions = by * random.uniform(-1, 1, self.entries(position).size)
            call = call.shifted(position, fractions.round(decimals))
        return call

    def run(self) -> Any:
        return self.f(*self.args, **self.settings)

    def output(self) -> Array:
        return plain(self.run())

    def output_or_nan(self) -> Array:
        """Outside its domain a function may raise, or give nan. Here both are nan."""
        try:
            return self.output()
        except Exception:
            return np.float64("nan")

    def is_defined(self) -> bool:
        return bool(np.isfinite(self.output_or_nan()).all())

    def is_repeatable(self, times: int) -> bool:
        """Whether it gives the same each time. Slopes measured on a random function are noise."""
        return repeats(self.output_or_nan, times)

    def gradient(self, position: int, upstream: Array = None) -> Array:
        """What the backward walk gives one argument, in a row."""
        variables = each(Value, self.args[position])
        out = self.given(position, variables).run()
        upstream = upstream_for(plain(out)) if upstream is None else upstream
        found = gradients(out, upstream) if isinstance(out, Value) else {}
        return in_a_row(each(lambda x: found.get(x, np.zeros(x.shape)), variables))

    def raises(self, position: int) -> Exception | None:
        """The error, if there is one, in place of that gradient."""
        try:
            self.gradient(position)
        except Exception as error:
            return error
        return None

    def written(self, names: Iterable[str]) -> str:
        """As in `x = 1.5, y = [1, 2], axis = 0`."""
        parts = [f"{name} = {shown(x)}" for name, x in zip(names, self.args)]
        return ", ".join([*parts, *(f"{name} = {x!r}" for name, x in self.settings.items())])


def repeats(compute: Callable[[], Array], times: int) -> bool:
    first = compute()
    others = (compute() for _ in range(times))
    rounding = 1e-13 * largest(first)  # threads may add up in another order
    return all(
        x.shape == first.shape
        and (np.array_equal(x, first) or np.allclose(x, first, 0, rounding, equal_nan=True))
        for x in others
    )


def upstream_for(out: Array) -> Array:
    """Random, and never 1: a rule that forgets `grad`, or mixes its entries up, must show."""
    upstream = np.random.default_rng(out.size).integers(11, 30, out.size) / 10
    upstream[1::3] *= -1
    return as_data(upstream.reshape(out.shape))


def plain(x: Any) -> Array:
    return x._data if isinstance(x, Value) else as_data(x)


def as_float64(argument: Any) -> Array:
    """A private copy in full precision: float32 is too coarse to measure slopes in."""
    numbers = each(plain, argument)
    return shaped_like(numbers, in_a_row(numbers))


def in_a_row(argument: Any) -> Array:
    items = argument if type(argument) is list else [argument]
    return np.concatenate([np.zeros(0), *items], axis=None)


def shaped_like(argument: Any, entries: Array) -> Any:
    """Undo `in_a_row`. Arrays are read-only, as they are in a graph."""
    if type(argument) is list:
        ends = np.cumsum([np.size(item) for item in argument])
        return list(map(shaped_like, argument, np.split(entries, ends[:-1])))
    if not np.ndim(argument):
        return entries[0]
    array = entries.reshape(np.shape(argument))
    array.setflags(write=False)
    return array


def largest(x: Array) -> float:
    return float(np.max(np.abs(x), initial=0, where=np.isfinite(x)))


def shown(x: Any) -> str:
    if type(x) is list or (isinstance(x, np.ndarray) and x.ndim and x.size <= 16):
        return f"[{', '.join(map(shown, x))}]"
    return number(x, 6) if isinstance(x, float | np.floating | np.ndarray) else str(x)

"""Calls with their results, on which to try an op: many seeded ones, grown from a few examples."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from autodiff import Array

SCALES = (1, 3, 0.3, 10, 0.01, 100, 1000)
CUTS = (5.5, -5.5, 10.5, -10.5)  # just past where a curve is often cut short
REACHES = (8, 64, 512)  # how far from 0 kinks are looked for, on ever coarser grids
BESIDE = (0, 0.3, -0.3, 0.03, -0.03, 1e-3, -1e-3, 1e-5, -1e-5)  # how far from a kink


class Case(NamedTuple):
    inputs: dict[str, Any]
    settings: dict[str, Any]
    out: Any = None

    def through(self, f: Callable[..., Any]) -> Any:
        return f(*self.inputs.values(), **self.settings)

    def given(self, name: str, x: Any) -> "Case":
        return Case({**self.inputs, name: x}, self.settings)

    def with_first(self, name: str, entry: float) -> "Case":
        x = np.array(self.inputs[name], float)
        x.flat[0] = entry
        return self.given(name, x[()])

    def agrees(self, got: Any) -> bool:
        """Where the result itself is not finite, anything will do."""
        if np.shape(got) != np.shape(self.out):
            return False
        return bool((np.isclose(got, self.out, 1e-6, 1e-8) | ~np.isfinite(self.out)).all())

    def as_example(self) -> dict[str, Any]:
        return {k: _plain(x) for k, x in (self.inputs | self.settings | {"out": self.out}).items()}

    def __str__(self) -> str:
        """As the arguments of a call, to paste into Python."""
        return ", ".join(f"{k}={_plain(x)!r}" for k, x in (self.inputs | self.settings).items())


def _plain(x: Any) -> Any:
    """With lists for arrays."""
    if isinstance(x, list):
        return list(map(_plain, x))
    return x.tolist() if isinstance(x, np.ndarray | np.generic) else x


def grown(
    examples: list[Case],
    free: list[str],
    defaults: dict[str, Any],
    truth: Callable[[Case], Array],
) -> Iterator[Case]:
    """Other numbers in the `free` inputs, other settings and other lengths, then each kink.

    `truth` is nan where the reference refuses, and such calls are left out.
    """
    random = np.random.default_rng(0)
    # Lengths vary only if the examples show that they may, and there are no labels to match.
    shapes = {tuple(np.shape(example.inputs[name]) for name in free) for example in examples}
    stretches = len(shapes) > 1 and len(free) == len(examples[0].inputs)

    def drawn(example: Case, settings: dict[str, Any], scale: float, times: int = 1) -> Case:
        """A scale of 0 gives halves, which tie with each other and land right on kinks."""
        case = Case(example.inputs, settings)
        for key, x in settings.items():  # a length stays a multiple of a window's size
            times *= x if type(x) is int and 0 < x < 9 and x != example.settings.get(key) else 1
        for name in free:
            usual = example.inputs[name]
            shape = [n * times if n > 1 and stretches else n for n in np.shape(usual)]
            halves = random.integers(-4, 5, shape) / 2
            x = scale * random.normal(size=shape).round(3) if scale else halves
            case = case.given(name, np.round(x, 6))
        if not np.isfinite(truth(case)).all():  # off the domain, as for a logarithm
            for name in (name for name in free if np.min(example.inputs[name]) >= 0):
                case = case.given(name, abs(case.inputs[name]))
        return case

    variations = list(_other_settings(examples, defaults))
    cases = [drawn(x, x.settings, *how) for x, *how in product(examples, (*SCALES, 0, 0), (1, 2))]
    for example in examples:
        zeros = {name: np.zeros(np.shape(example.inputs[name]))[()] for name in free}
        cases.append(Case(example.inputs | zeros, example.settings))
    cases += [drawn(*how) for how in product(examples, variations, (*SCALES[:4], 0))]
    smallest = min(examples, key=lambda x: sum(np.size(x.inputs[name]) for name in free))
    start = drawn(smallest, smallest.settings, 0)
    cases += [start.with_first(name, x) for name in free for x in CUTS]
    for settings, name in product([smallest.settings, *variations], free):
        moved = partial(drawn(smallest, settings, 0).with_first, name)
        for reach in REACHES:
            kinks = _kinks(lambda x: truth(moved(x)), reach)  # noqa: B023
            cases += [moved(round(kink + by, 9)) for kink in kinks for by in BESIDE]
    return (case._replace(out=out) for case in cases if np.isfinite(out := truth(case)).any())


def _other_settings(examples: list[Case], defaults: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Each setting in turn takes its other values."""
    usual = {**defaults, **examples[0].settings}
    for name, x in usual.items():
        others = [example.settings[name] for example in examples if name in example.settings]
        if isinstance(x, bool):
            others += [not x]
        elif isinstance(x, int):
            others += [x + 1, x + 2, x + 3, *([x - 1] if x > 1 else [])]
        elif isinstance(x, float):
            larger = (1 + x) / 2 if 0.2 < x < 1 else 3.5 * (x or 1)  # a probability stays one
            fresh = [float(f"{y:.3g}") for y in ((x or 1) / 4, larger)]
            # No setting passes another, as `low` must not pass `high`.
            rest = [y for key, y in usual.items() if key != name and isinstance(y, float)]
            others += [y for y in fresh if all((y - z) * (x - z) > 0 or x == z for z in rest)]
        for other in {repr(other): other for other in others}.values():
            yield {**examples[0].settings, name: other}


def _kinks(f: Callable[[float], Array], reach: int) -> Iterator[float]:
    """Where `f`, its slope or its bend jumps. Zoom in: only a kink stays rough."""

    def roughness(xs: Array) -> Array:
        ys = np.array([np.sum(np.cos(np.arange(np.size(y))) * np.ravel(y)) for y in map(f, xs)])
        rough = np.nan_to_num(abs(np.diff(ys, 4)), posinf=0)
        return np.where(rough > 1e-14 * np.nanmax(abs(ys), initial=1), rough, 0)  # over rounding

    grid = np.linspace(-reach, reach, 65)
    coarse = roughness(grid) * (abs(grid[2:-2]) >= reach // 64 * 8)  # a finer grid had the middle
    for _ in range(4):
        peak = int(coarse.argmax())
        at, step, height = grid[peak + 2], reach / 32, coarse[peak]
        coarse[max(peak - 3, 0) : peak + 4] = 0
        while height and step > 1e-5:
            step /= 4
            xs = at + step * np.arange(-8, 9)
            fine = roughness(xs)
            # A smooth function gets 4⁴ times smoother, and a jump in the bend only 4² times.
            at, height = xs[fine.argmax() + 2], fine.max() * (fine.max() > height / 100)
        if height:
            yield round(at, 4)

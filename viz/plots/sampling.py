"""A user's function at many points, and its gradient, from the engine, at one."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from autodiff import Value, number, value_and_grad
from viz.inputs import floats, plain
from viz.plots.limits import Limits, around, drawable

Function = Callable[..., Any]
SAMPLES = 401
FINER = 16  # times as many, for a curve that wiggles between them


def arity(f: Function) -> int | None:
    """How many arguments `f` must be given, if it says."""
    if not callable(f):
        raise TypeError(f"expected a function, such as lambda w: (w - 2) ** 2, not {f!r:.80}")
    return f.nin if isinstance(f, np.ufunc) else len(argument_names(f)) or None


def argument_names(f: Function) -> list[str]:
    """Of those that `f` must be given."""
    parameters = () if isinstance(f, np.ufunc) else inspect.signature(f).parameters.values()
    positional = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    return [p.name for p in positional if p.default is p.empty]


def value_at(f: Function, *point: float) -> float:
    result = _call(f, *map(np.float64, point))
    if result.size != 1:
        raise ValueError(f"the function must return one number, not shape {result.shape}")
    return result.item()


def value_and_slopes(f: Function, *point: float) -> tuple[float, list[float]]:
    """f and its partial derivatives. No `.grad` changes, not even of a Value that f closes over."""
    with np.errstate(all="ignore"):
        value, slopes = value_and_grad(f, tuple(range(len(point))))(*point)
    return np.asarray(plain(value)).item(), [float(slope) for slope in plain(slopes)]


def check_defined(height: float, *point: float) -> None:
    if not np.isfinite(height):
        where = ", ".join(map(number, point))
        raise ValueError(f"the function has no finite value at {where}: it gives {height}")


def sample(f: Function, *grids: np.ndarray) -> np.ndarray:
    """f at each point of some equally shaped arrays, with nan where it has no value."""
    points = np.column_stack([grid.ravel() for grid in grids])
    values = _all_at_once(f, points)
    if values is None:
        values = _one_by_one(f, points)
    if not drawable(values).any():
        spans = " and ".join(f"{number(grid.min())} to {number(grid.max())}" for grid in grids)
        value_at(f, *points[0])  # if it has an error of its own, that says more
        raise ValueError(f"the function is nowhere finite from {spans}")
    return values.reshape(grids[0].shape)


def _all_at_once(f: Function, points: np.ndarray) -> np.ndarray | None:
    try:
        values = _call(f, *points.T.copy())
    except Exception:  # it is written for one number; an error of its own comes up again
        return None
    if values.shape != (len(points),):
        return None
    # A function that sums or normalises over its argument gives other numbers for an array.
    probes = np.linspace(0, len(points) - 1, 5).astype(int)
    expected = _one_by_one(f, points[probes])
    same = np.allclose(values[probes], expected, rtol=1e-9, atol=0, equal_nan=True)
    return values if same else None


def _one_by_one(f: Function, points: np.ndarray) -> np.ndarray:
    values = np.full(len(points), np.nan)
    for i, point in enumerate(points):
        with suppress(ArithmeticError, ValueError):  # as from math.exp(1000) or math.log(-1)
            values[i] = value_at(f, *point)
    return values


def curve(f: Function, xlim: Limits) -> np.ndarray:
    return traced(lambda x: sample(f, x), xlim, SAMPLES)


def traced(of_array: Function, xlim: Limits, count: int) -> np.ndarray:
    """Rows of (x, y) for a function that takes an array, with a gap where it jumps."""
    for points in (count, FINER * count):
        x = np.linspace(*xlim, points)
        x[1:-1:2] += (x[1] - x[0]) / 7.3  # so that no wave has the same phase at all of them
        y = of_array(x)
        with np.errstate(all="ignore"):
            misses = np.abs(y - np.interp(x, x[::2], y[::2])) > 0.05 * np.ptp(around(y, 0))
        if misses.mean() < 0.02:  # half of the points foretell the others, but for a few jumps
            break
    return _with_gaps(x, y)


def _with_gaps(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Rows of (x, y), broken where one step in y dwarfs its neighbours or crosses a pole."""
    with np.errstate(all="ignore"):
        steps = np.diff(y)
        before, after = np.append(0, steps[:-1]), np.append(steps[1:], 0)
        large = np.abs(steps) > 0.05 * np.ptp(around(y, 0))
        nearby = np.convolve(np.abs(steps), [1, 1, 0, 1, 1], mode="same")
        jump = np.abs(steps) > 50 * nearby
        pole = (steps * before < 0) & (steps * after < 0) & (y[1:] * y[:-1] < 0)
    breaks = np.flatnonzero(large & (jump | pole)) + 1
    return np.insert(np.column_stack([x, y]), breaks, np.nan, axis=0)


def heights(curves: Sequence[np.ndarray], also: Any = ()) -> Limits:
    """Limits for y that hold the curves and `also`, less any pole that would flatten the rest."""
    y = np.concatenate([points[:, 1] for points in curves])
    y = y[drawable(y)]
    if len(y) > 2:
        bulk = np.percentile(y, [3, 97])
        *_, third, _, highest = np.sort(np.abs(y - np.median(y)))
        # A narrow peak is no pole: it has a round top, or nothing but level ground around it.
        is_peak = third > 0.55 * highest or third > 1000 * np.ptp(bulk)
        if 0 < 10 * np.ptp(bulk) < np.ptp(y) and not is_peak:
            y = np.clip(y, *around(bulk, 1))
    return around(np.append(y, also))


def _call(f: Function, *arguments: Any) -> np.ndarray:
    with np.errstate(all="ignore"):
        try:
            result = f(*arguments)
        except (AttributeError, TypeError):  # it is written for Values: w.exp()
            result = f(*map(Value, arguments))
    return floats(result, "the function's result")

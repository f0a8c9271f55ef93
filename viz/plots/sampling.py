"""A user's function at many points, and its gradient, from the engine, at one."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from autodiff import Value, value_and_grad
from viz.plots.charts import Limits
from viz.plots.inputs import around, floats, plain

Function = Callable[..., Any]
SAMPLES = 401


def arity(f: Function) -> int | None:
    """How many arguments `f` must be given, if it says."""
    if not callable(f):
        raise TypeError(f"expected a function, such as lambda w: (w - 2) ** 2, not {f!r:.80}")
    if isinstance(f, np.ufunc):
        return f.nin
    parameters = inspect.signature(f).parameters.values()
    positional = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    return sum(p.default is p.empty for p in positional) or None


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


def sample(f: Function, *grids: np.ndarray) -> np.ndarray:
    """f at each point of some equally shaped arrays: all at once if it can, else one by one."""
    points = np.column_stack([grid.ravel() for grid in grids])
    probes = np.linspace(0, len(points) - 1, 5).astype(int)
    expected = [value_at(f, *point) for point in points[probes]]
    try:
        whole = _call(f, *points.T.copy())
        # A function that sums or normalises over its argument gives other numbers for an array.
        if whole.shape == (len(points),) and np.allclose(whole[probes], expected, 1e-9, 0, True):
            return whole.reshape(grids[0].shape)
    except Exception:  # it is written for one number; an error of its own comes up again below
        pass
    return np.reshape([value_at(f, *point) for point in points], grids[0].shape)


def curve(f: Function, xlim: Limits) -> np.ndarray:
    """Rows of (x, f(x)), with a gap where f jumps."""
    x = np.linspace(*xlim, SAMPLES)
    return with_gaps(x, sample(f, x))


def with_gaps(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Rows of (x, y), broken where one step in y dwarfs its neighbours or crosses a pole."""
    with np.errstate(all="ignore"):
        steps = np.diff(y)
        before, after = np.append(np.nan, steps[:-1]), np.append(steps[1:], np.nan)
        large = np.abs(steps) > 0.05 * np.ptp(around(y, 0))
        jump = np.abs(steps) > 50 * (np.abs(before) + np.abs(after))
        pole = (steps * before < 0) & (steps * after < 0) & (y[1:] * y[:-1] < 0)
    breaks = np.flatnonzero(large & (jump | pole)) + 1
    return np.insert(np.column_stack([x, y]), breaks, np.nan, axis=0)


def heights(curves: Sequence[np.ndarray], also: Any = ()) -> Limits:
    """Limits for y that hold the curves and `also`, less any spike that would flatten the rest."""
    y = np.concatenate([points[:, 1] for points in curves])
    y = y[np.abs(y) < 1e300]
    if len(y):
        bulk = np.percentile(y, [3, 97])
        if 0 < 10 * np.ptp(bulk) < np.ptp(y):
            y = np.clip(y, *around(bulk, 1))
    return around(np.append(y, also))


def _call(f: Function, *arguments: Any) -> np.ndarray:
    with np.errstate(all="ignore"):
        try:
            result = f(*arguments)
        except (AttributeError, TypeError):  # it is written for Values: w.exp()
            result = f(*map(Value, arguments))
    return floats(result, "the function's result")

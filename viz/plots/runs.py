"""Gradient descent on a function of one or two weights, kept as numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from numbers import Integral
from typing import Any

import numpy as np

import nn
from autodiff import Value, number
from viz.inputs import finite, floats
from viz.plots.digits import as_given, coordinates
from viz.plots.sampling import Function, arity, value_and_slopes, value_at
from viz.scene import Style

MOST_STEPS = 100_000
MOST_RUNS = 12
RUNAWAY = 100  # times the first step


@dataclass(frozen=True)
class Run:
    """One path. Row n of each array belongs to the point after n updates."""

    name: str
    lr: float
    weights: np.ndarray  # a column for each weight
    gradients: np.ndarray
    losses: np.ndarray

    @property
    def strides(self) -> np.ndarray:
        """The length of each step, along the weight that moves most."""
        with np.errstate(all="ignore"):
            return np.abs(np.diff(self.weights, axis=0)).max(axis=1)

    @cached_property
    def diverged(self) -> bool:
        """Whether it ends in inf or nan, or in its longest step: to a new high, or far away."""
        if not (np.isfinite(self.losses).all() and np.isfinite(self.weights).all()):
            return True
        strides = self.strides
        if not _ends_in_a_record(strides):
            return False
        return _ends_in_a_record(self.losses) or bool(strides[-1] > RUNAWAY * max(strides[0], 1))


def _ends_in_a_record(values: np.ndarray) -> bool:
    if len(values) < 2:
        return False
    last, best = values[-1], values[:-1].max()
    return bool(last > best) and not math.isclose(last, best)


def weights_in_view(runs: list[Run]) -> np.ndarray:
    """The weights that the axes must hold. A diverging run leaves once its steps grow long."""
    seen = [run.weights for run in runs if not run.diverged]
    width = np.ptp(np.concatenate(seen), axis=0).max() if seen else 0
    for run in runs:
        if run.diverged:
            longest = min(1.5 * run.strides[0], 3 * width or 1e100)
            short_steps = np.cumprod(run.strides <= longest).sum()
            seen.append(run.weights[: short_steps + 1])
    return np.concatenate(seen)


def runs_of(
    f: Function, start: Any, lr: Any, optimizer: Any, steps: int, style: Style
) -> list[Run]:
    """One run, or one for each item of whichever of `start`, `lr` and `optimizer` are several."""
    if not isinstance(steps, Integral) or not 0 <= steps <= MOST_STEPS:
        raise ValueError(f"steps must be a whole number from 0 to {MOST_STEPS:,}, not {steps!r}")
    count = arity(f) or (2 if np.ndim(floats(_items(start), "start")) == 2 else 1)
    if count > 2:
        raise TypeError(f"descent draws a function of one or two weights, but this takes {count}")
    if count == 2 and floats(start, "start").ndim < 2:
        start = [start]
    if count == 1 and isinstance(start, tuple | np.ndarray) and np.size(start) > 1:
        _refuse_a_vector(f, start)

    starts = [finite(point, "start", count) for point in _items(start)]
    rates = [finite(rate, "lr", 1)[0] for rate in _items(lr)]
    settings: list[list[Any]] = [starts, rates, _items(optimizer or nn.SGD)]
    total = max(map(len, settings))
    if not 0 < total <= MOST_RUNS or any(len(each) not in (1, total) for each in settings):
        raise ValueError(
            f"start, lr and optimizer each give one value, or one for each of up to {MOST_RUNS} "
            f"runs, but they give {', '.join(str(len(each)) for each in settings)}"
        )
    runs = []
    for i in range(total):
        point, rate, make = (each[i % len(each)] for each in settings)
        rate = getattr(make, "keywords", {}).get("lr", rate)  # as in partial(nn.Adam, lr=0.5)
        origin = style.say("plots.from", start=coordinates(point, as_given(style)))
        names = [origin, f"η = {number(rate, as_given(style))}", _optimizer_name(make)]
        name = ", ".join(name for name, each in zip(names, settings) if len(each) > 1)
        runs.append(_run(name, f, point, rate, make, steps))
    return runs


def _refuse_a_vector(f: Function, start: Any) -> None:
    """For f(w), (4, 0) is two starts. But if f makes one number of both, it was meant as one."""
    try:
        value_at(lambda: f(Value(start)))
    except Exception:
        return
    raise TypeError(
        f"start={start!r} looks like one point, but descent gives the function one scalar Value "
        "for each weight: write lambda w1, w2: ... (For several starts, give a list.)"
    )


def _run(name: str, f: Function, start: list[float], lr: float, make: Any, steps: int) -> Run:
    if not callable(make):
        raise TypeError(f"optimizer is a class such as nn.Adam, or a list of them, not {make!r}")
    weights = [Value(w) for w in start]
    try:
        optimizer = make(weights, lr=lr)
    except TypeError as error:
        error.add_note("It is called as optimizer(weights, lr=lr): partial(nn.SGD, momentum=0.9)")
        raise
    rows = []
    for step in range(steps + 1):
        point = [w.data for w in weights]
        try:
            loss, gradient = value_and_slopes(f, *point)
        except (TypeError, IndexError) as error:
            error.add_note("The function gets one scalar Value for each weight: lambda w1, w2: ...")
            raise
        rows.append((point, gradient, loss))
        if step == steps or not np.isfinite([loss, *gradient, *point]).all():
            break
        for w, slope in zip(weights, gradient):
            w.grad = slope
        with np.errstate(all="ignore"):
            optimizer.step()
    if not np.isfinite(rows[0][2]):
        raise ValueError(f"descent cannot start at {start}: the loss there is {rows[0][2]}")
    points, gradients, losses = map(np.array, zip(*rows))
    return Run(name, lr, points, gradients, losses)


def _optimizer_name(make: Any) -> str:
    if isinstance(make, partial):
        settings = (f"{name}={value}" for name, value in make.keywords.items())
        return " ".join([_optimizer_name(make.func), *settings])
    return getattr(make, "__name__", repr(make))


def _items(given: Any) -> list[Any]:
    several = isinstance(given, Sequence) or bool(getattr(given, "shape", ()))
    return list(given) if several and not isinstance(given, str) else [given]

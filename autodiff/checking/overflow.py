"""Very large inputs, where a formula that is right on paper can overflow."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import Any

import numpy as np

from .calls import Call, largest

HUGE = 1e100  # past this, the true answer is itself on its way out of range
GROWING = {np.exp, np.exp2, np.expm1, np.sinh, np.cosh, np.power, np.square, np.multiply, np.divide}


def far_from(near: Call, roaming: list[int]) -> Iterator[Call]:
    """Each input in turn made large, then all of them, with one sign and with both."""
    groups = dict.fromkeys([*((i,) for i in roaming), tuple(roaming)])
    for size, group in product((1000, -1000, 40, -40), groups):
        has_array = any(near.entries(i).size > 1 for i in group)
        for sizes in ([size], [size, -size])[: 1 + has_array]:
            call = near
            for k, i in enumerate(group):
                apart = (np.arange(14) + k / 2) % 7  # so that neighbours do not tie
                call = call.filled([i], np.resize(sizes, 14) + apart)
            yield call


def is_moderate(call: Call) -> bool:
    return call.is_defined() and largest(call.output()) < HUGE


def overflows_needlessly(near: Call, far: Call, roaming: list[int]) -> bool:
    """Whether the forward overflows at `far`, on its way to an ordinary number.

    exp(1000) is rightly inf, and log(−1000) rightly nan, but log(1 + exp(1000)) is just 1000.
    To tell them apart, look at the edge, where the output stops being finite.
    """

    def towards(steps: float) -> Call:
        call = near
        for i in roaming:
            call = call.at(i, near.entries(i) + steps / 4096 * (far.entries(i) - near.entries(i)))
        return call

    if far.is_defined() or not overflows(far.f.forward, far.args, far.settings):
        return False
    edge = bisect_left(range(4096), True, key=lambda steps: not towards(steps).is_defined())
    before, past = towards(0.9 * edge), towards(edge)
    if edge < 41 or not overflows(far.f.forward, past.args, far.settings):
        return False  # the edge of the domain
    # As with sin(exp(x)), a moderate value may have a slope that no float can hold.
    steep = (largest(before.gradient(i)) >= HUGE for i in roaming if not before.raises(i))
    return is_moderate(before) and not any(steep)


def overflows(f: Callable[..., Any], args: tuple[Any, ...], settings: Mapping[str, Any]) -> bool:
    """Whether, inside a forward or a rule, ordinary numbers make an inf or a 0."""
    try:
        f(*_gauged(args), **settings)
    except Exception as error:
        return isinstance(error, OverflowError)
    return False


class Gauge(np.ndarray):
    """An array that looks at each result computed from it. Not every platform has flags."""

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        inputs = tuple(map(np.asarray, inputs))
        if "out" in options:
            options["out"] = tuple(map(np.asarray, options["out"]))
        was_ordinary = [np.isfinite(x) & (x != 0) for x in inputs]
        result = getattr(ufunc, method)(*inputs, **options)
        if ufunc in GROWING and method == "__call__":
            is_lost = np.isinf(result) | (result == 0)
            if np.all(np.broadcast_arrays(is_lost, *was_ordinary), axis=0).any():
                raise OverflowError
        return _gauged(result)

    def __array_function__(self, *call: Any) -> Any:
        return _gauged(super().__array_function__(*call))

    def __getitem__(self, index: Any) -> Any:
        return _gauged(super().__getitem__(index))


def _gauged(x: Any) -> Any:
    if type(x) in (list, tuple):
        return type(x)(map(_gauged, x))
    is_float = isinstance(x, np.ndarray | np.floating) and x.dtype.kind == "f"
    return np.asarray(x).view(Gauge) if is_float else x

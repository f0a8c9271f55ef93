"""The paths from a root back to one node, and each path's share of that node's gradient.

There may be 2⁵⁰ of them, so each node keeps only the largest that reach it and one sum for the
rest. A rule is linear in its upstream gradient, so that sum travels on like any single path.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..backward import arcs
from ..data import Array, public
from ..value import Value
from .steps import Step

Slopes = dict[Value, Array]


class Path(NamedTuple):
    """One way back from the root, and the product of the local derivatives along it."""

    steps: tuple[Step, ...]
    product: Any


def on_paths(steps: Iterable[Step], leaf: Value) -> list[Step]:
    """Those of `steps(root)` that lie on a path from the root to `leaf`, in the same order."""
    leads_there, found = {leaf}, []
    for step in reversed(list(steps)):
        if step.input in leads_there:
            leads_there.add(step.node)
            found.append(step)
    return found[::-1]


def find_paths(
    root: Value, seed: Any, leaf: Value, steps: list[Step], most: int, slopes: Slopes
) -> tuple[list[Path], Any, int]:
    """The `most` largest paths along `steps`, the sum of the others, and the count of all.

    Where only some entries of `leaf` matter, `slopes` says how each node moves with those.
    """
    leaving: dict[Value, list[Step]] = {}
    for step in steps:
        leaving.setdefault(step.node, []).append(step)
    arrived = {root: _Arrivals([_Trail(seed)], count=1)}
    with np.errstate(all="ignore"):  # the walk itself has given any warning that is due
        for node, its_steps in leaving.items():
            here = arrived.pop(node)
            here.keep_largest(most, slopes.get(node))
            carried = [_shares(node, trail.share) for trail in here.trails]
            rest = None if here.rest is None else _shares(node, here.rest)
            for step in its_steps:
                there = arrived.setdefault(step.input, _Arrivals())
                there.count += here.count
                for trail, sent in zip(here.trails, carried):
                    there.trails.append(_Trail(sent[step.arc], step, trail))
                if len(there.trails) > 2 * most:
                    there.keep_largest(most, slopes.get(step.input))
                if rest is not None:
                    there.add_to_rest(rest[step.arc])
        end = arrived.get(leaf, _Arrivals())
        end.keep_largest(most, slopes.get(leaf))
    others = np.zeros_like(leaf) if end.rest is None else end.rest
    return [trail.path() for trail in end.trails], public(others), end.count


def _shares(node: Value, upstream: Array) -> list[Array]:
    """What each arc of this one node would carry back, were its gradient `upstream`."""
    sent = (x if isinstance(x, float) else np.array(x) for _, x in arcs(node, upstream))
    return [next(sent) if input.requires_grad else 0.0 for input in node.inputs]


@dataclass(slots=True, eq=False, repr=False)
class _Trail:
    """A path so far. It points at its own beginning, so that growing it copies nothing."""

    share: Any
    step: Step | None = None
    earlier: "_Trail | None" = None

    def size(self, slope: Array) -> float:
        """A nan counts as the largest, since it is what the reader is looking for."""
        share = self.share if slope is None else self.share * slope
        size = abs(share) if isinstance(share, float) else np.abs(share).sum()
        return size if size == size else np.inf

    def path(self) -> Path:
        steps, trail = [], self
        while trail.step and trail.earlier:
            steps.append(trail.step)
            trail = trail.earlier
        return Path(tuple(reversed(steps)), public(self.share))


@dataclass(slots=True)
class _Arrivals:
    """All the paths that have reached one node."""

    trails: list[_Trail] = field(default_factory=list)
    rest: Any = None
    count: int = 0

    def keep_largest(self, most: int, slope: Array) -> None:
        self.trails.sort(key=lambda trail: trail.size(slope), reverse=True)
        for trail in self.trails[most:]:
            self.add_to_rest(trail.share)  # added up, since total − largest could lose every digit
        del self.trails[most:]

    def add_to_rest(self, share: Any) -> None:
        self.rest = share if self.rest is None else self.rest + share

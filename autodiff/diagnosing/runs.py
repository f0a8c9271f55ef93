"""The story of one loss: the passes that one line of the user's makes over one model."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..backward import gradients, nodes
from ..data import Array
from ..lists import each
from ..modes import experimenting
from ..origins import Source
from ..stepping.nans import Culprit, find_nan
from ..value import Value
from . import objectives
from .layers import Layer, layers
from .weights import Move, Weight, together

FEW = 5  # passes: fewer are a demonstration, not training
ROUTINE = 16  # passes: by then a loop has shown its habits
Leaves = dict[Value, None]


class Nan(NamedTuple):
    when: int  # the pass, from 1
    culprit: Culprit
    source: Source


class Run:
    def __init__(
        self, source: Source, root: Value, name: str, began: int, weights: list[Weight]
    ) -> None:
        self.source, self.name = source, name  # the line, and what it calls the root
        self.first = self.traced = self.last = root  # `traced` is the first whose nodes have lines
        self.began = self.ended = began  # counted in passes of all runs
        self.weights = weights  # each leaf of the first graph, in the order of `leaves_of`
        self.experienced: set[Value] = set()  # the leaves that had been trained before it began
        self.witness: Value | None = None  # a weight that is trained, once the run is routine
        self.losses: list[float] = []
        self.looks: list[dict[tuple[str, int], Layer]] = []
        self.nan: Nan | None = None  # the first
        self._latest: Callable[[], Value] = lambda: root

    def takes(self, leaves: Leaves) -> bool:
        """Whether a pass over these leaves is one of this run. If not, there is a new model."""
        kept = [x.leaf for x in self.weights if x.is_kept]
        return not kept or not leaves.keys().isdisjoint(kept)

    def follow(self, leaves: Leaves) -> dict[Value, Weight]:
        """Each pass builds the same graph, so a new leaf in a weight's place is that weight."""
        new = {}
        for weight, leaf in zip(self.weights, leaves):
            is_new = leaf._born > self.last._born and leaf.shape == weight.leaf.shape
            if is_new and weight.leaf not in leaves and weight.may_be_replaced:
                weight.replace(leaf)
                new[leaf] = weight
        for weight in self.weights:
            weight.passes += weight.leaf in leaves
        return new

    def add(
        self, loss: float, root: Callable[[], Value], seed: Any = None, is_costly: bool = False
    ) -> None:
        """Note a pass. A compiled one has no graph, so `root` makes it only if it is wanted."""
        self.losses.append(loss)
        count = len(self.losses)
        if count.bit_count() == 1 and (not is_costly or count.bit_length() % 4 == 1):
            self._look(root())  # at 1, 2, 4, 8, ..., or at 1, 16, 256, ...
        if not self.nan and not math.isfinite(loss):
            self._note_nan(root(), seed)
        self._latest = root
        if count >= ROUTINE and self.witness is None:
            self.witness = next((x.leaf for x in self.weights if x.is_kept), None)
        if is_costly and 1 < count <= ROUTINE:
            self.follow(dict.fromkeys(x.leaf for x in self.weights))
        elif not is_costly:
            self.last = root()

    def _look(self, root: Value) -> None:
        if root.source and not self.traced.source:
            self.traced = root
        with np.errstate(all="ignore"):
            self.looks.append(layers(nodes(root)))

    def _note_nan(self, root: Value, seed: Any) -> None:
        """One that is in a weight already may have come from the gradient of the pass before."""
        count, culprit = len(self.losses), first_nan(root, seed)
        if culprit and culprit.kind == "leaf" and count > 1:
            earlier = first_nan(self._latest(), seed)
            if earlier and not _has_finite_gradients(self._latest(), seed):
                count, culprit, root = count - 1, earlier, self._latest()
        if culprit:
            # Late passes keep no lines, but the same node of an early pass has one.
            node = culprit.node
            now, then = ([x for x in nodes(end) if x.op is node.op] for end in (root, self.traced))
            place = sum(x._born < node._born for x in now)
            source = node.source or (then and then[place % len(then)].source)
            self.nan = Nan(count, culprit, source or self.source)

    def finish(self) -> None:
        with suppress(Exception):  # a compiled function may have lost what it needs
            self.last = self._latest()
        if len(self.losses) > 1:
            self._look(self.last)
        if not self.nan and not all(np.isfinite(x.leaf._grad).all() for x in self.weights):
            self._note_nan(self.last, None)

    # Once it is over

    @cached_property
    def trained(self) -> list[Weight]:
        """Numbers that are made anew for each pass are weights only if they follow the gradient."""
        # One with more updates than this run has passes was trained by another, after a trial.
        found = [x for x in self.weights if x.is_trained and len(x.moves) <= len(self.losses)]
        moves = together(found)[:2]
        if any(weight.is_replaced for weight in found) and not _is_descent(moves):
            return [weight for weight in found if not weight.is_replaced]
        return found

    @cached_property
    def is_sequel(self) -> bool:
        """Whether it trains a model further, so that its loss may have little left to fall."""
        return bool(self.trained) and all(x.leaf in self.experienced for x in self.trained)

    @cached_property
    def is_attack(self) -> bool:
        """Whether the model stands still, and something else is trained: its input, say."""
        has_model = bool(self.trained) and any(x.is_declared for x in self.weights)
        return has_model and not any(x.is_declared or x.model for x in self.trained)

    @cached_property
    def moves(self) -> list[Move]:
        return together(self.trained)

    @cached_property
    def shape(self) -> int:
        """1 if it is built like a loss, −1 if like the negative of one, and 0 otherwise."""
        return objectives.by_shape(self.first) if self.first.size == 1 else 0

    @cached_property
    def is_loss(self) -> bool:
        """Whether it is meant to fall."""
        named = objectives.by_name(self.name or self.source.text)
        return self.first.size == 1 and named >= 0 and (self.shape or named) > 0

    @cached_property
    def model(self) -> set[Value]:
        """The nodes of the first graph that make the prediction."""
        return objectives.predicting(self.first, {x.first_leaf for x in self.trained})

    @cached_property
    def early(self) -> float:
        """One batch may be lucky, so this is the mean of a few."""
        first = self.losses[: min(4, len(self.losses) // 4 + 1)]
        return sum(first) / len(first)

    @cached_property
    def late(self) -> float:
        last = self.losses[-(len(self.losses) // 10 + 1) :]
        return mean if math.isfinite(mean := sum(last) / len(last)) else math.inf

    def fell_to(self, share: float) -> bool:
        return abs(self.late) <= share * abs(self.early)

    def after_first_update(self) -> float:
        """The first loss again, on the very same data, with the weights one update later."""
        new: dict[Value, Array] = {x.first_leaf: x.after_first for x in self.trained}

        def renewed(operand: Any, argument: Any) -> Any:
            return new.get(operand, argument) if isinstance(operand, Value) else argument

        for node in nodes(self.first):
            if node.op and node.operands:
                arguments = tuple(
                    each(renewed, *pair) for pair in zip(node.operands, node.arguments)
                )
                try:
                    new[node] = node.op.run(arguments, node.settings)
                except (ValueError, ArithmeticError):
                    return math.nan
        return float(np.sum(new[self.first] if self.first.op else self.first._data))


def first_nan(root: Value, seed: Any = None) -> Culprit | None:
    with experimenting():
        return find_nan(root, seed)


def _has_finite_gradients(root: Value, seed: Any) -> bool:
    with experimenting():
        grads = gradients(root, np.ones_like(root) if seed is None else seed)
    return all(np.isfinite(grad).all() for node, grad in grads.items() if node.op is None)


def leaves_of(root: Value, last_run: Run | None) -> Leaves:
    """Those that were used since the last pass, in that order, which a new leaf does not change."""
    since = last_run.last._born if last_run else -1
    made = nodes(root, through=lambda node: node._born > since)
    return {x: None for node in made if node._born > since for x in node.inputs if x.op is None}


def _is_descent(moves: list[Move]) -> bool:
    """A scan over x also moves along the gradient, but not in proportion to it."""
    if len(moves) < 2 or not all(move.grad for move in moves):
        return False
    first, second = moves
    is_along = first.rise * first.rise > 0.99 * first.step * first.grad
    return is_along and (first.entries > 2 or math.isclose(first.rate, second.rate, rel_tol=1e-6))

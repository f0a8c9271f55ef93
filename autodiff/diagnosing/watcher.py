"""Watching a block of code: each backward pass, and what happens to the weights in between.

All is watched closely at first. Once a loop has shown its habits, a pass costs little more than
noting its loss.
"""

import math
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from ..compiling import Compiled
from ..modes import MODE, USUAL, changed, trace_source
from ..origins import Source, is_library, module_of, users_line
from ..stepping.intercepting import around_backward
from ..transforms import FreshCall
from ..value import Value, numbers_of
from . import objectives
from .runs import Run, leaves_of
from .variables import values_in_reach
from .weights import Weight

MOST_RUNS = 50
TRACED = 3  # passes after the start of a run whose nodes remember their lines
Method = Callable[..., Any]
Tap = Callable[[Method], Method]  # from a method to the one that takes its place


class Watcher:
    def __init__(self) -> None:
        self.passes = 0
        self.runs: list[Run] = []
        self.weights: dict[Value, Weight] = {}  # the latest story of each leaf
        self.exits: deque[tuple[Value, Source]] = deque(maxlen=100)  # where numbers left a graph
        self.stray_nan: tuple[Value, Source] | None = None  # a loss that left it, and is not finite
        self._touched: dict[Weight, None] = {}  # since the last pass
        self._latest: dict[Source, Run] = {}  # at each line
        self._to_trace = [True] * TRACED  # the mode's `sources`, which is on until this is empty

    @contextmanager
    def watching(self) -> Iterator[None]:
        read_grad, write_grad = self._tap(Weight.read_grad), self._tap(Weight.write_grad)
        with (
            changed(sources=MODE.get().sources or self._to_trace),
            around_backward(self._backward),
            _tapped(Compiled, "__call__", self._tap_compiled),
            _tapped(FreshCall, "pull", self._tap_grad),
            _tapped(Value, "grad", read_grad, write_grad),
            _tapped(Value, "zero_grad", write_grad),
            _tapped(Value, "data", self._tap_exit, self._tap(Weight.write_data)),
            _tapped(Value, "item", self._tap_exit),
            _tapped(Value, "detach", self._tap_exit),
        ):
            yield

    def finish(self) -> None:
        self._settle()
        self.runs = [run for run in self.runs if run.losses]  # a first pass may have raised
        for run in self.runs:
            run.finish()

    # Between passes

    def _tap(self, event: Callable[[Weight], None]) -> Tap:
        weights = self.weights

        def tap(method: Method) -> Method:
            def told(node: Value, *new: Any) -> Any:
                if not self.passes and node.op is None and node not in weights:
                    weights[node] = Weight(node)  # in case backward() is never called
                if (weight := weights.get(node)) and weight.is_followed:
                    self._touched[weight] = None
                    event(weight)
                return method(node, *new)

            return told

        return tap

    def _tap_exit(self, method: Method) -> Method:
        def told(node: Value) -> Any:
            if node.operands:
                if self._to_trace and self.passes:
                    self.exits.append((node, users_line()))
                is_nan = isinstance(node._data, float) and not math.isfinite(node._data)
                if is_nan and not self.stray_nan and objectives.by_shape(node) > 0:
                    self.stray_nan = node, users_line()
            return method(node)

        return told

    def _settle(self) -> None:
        if self._touched:
            with np.errstate(all="ignore"):
                for weight in self._touched:
                    weight.settle()
            self._touched.clear()

    # The three kinds of pass

    def _backward(self, root: Value, seed: Any, proceed: Callable[[], None]) -> None:
        if (source := _users_call()) is None:
            return proceed()
        run = self._latest.get(source)
        # A pass gives each of its weights a new `_grad`, which tells without a walk whose it is.
        witness: Any = run.witness if run else None
        before = None if witness is None else witness._grad
        if witness is None:
            run = self._run_of(source, root)
        self._settle()
        proceed()
        if witness is not None and witness._grad is before:
            run = self._run_of(source, root)
        loss = root._data if isinstance(root._data, float) else root._data.sum()
        return self._count(run, float(loss), lambda: root, seed)

    def _tap_compiled(self, call: Method) -> Method:
        """The program still runs. Now and then its function runs too, to show the graph."""
        watched = MODE.get()
        runs: dict[Compiled, Run | None] = {}
        eager: set[Compiled] = set()  # these come to `backward()` like any other

        def told(compiled: Any, *args: Any, **kwargs: Any) -> float:
            if MODE.get() != watched or compiled in eager:
                return call(compiled, *args, **kwargs)
            self._settle()
            token = MODE.set(USUAL)
            try:
                loss = call(compiled, *args, **kwargs)
            finally:
                MODE.reset(token)
            root = partial(_traced, compiled.__wrapped__, args, kwargs)
            if compiled not in runs:
                if not hasattr(compiled, "source"):  # with no program, f may not be safe to repeat
                    eager.add(compiled)
                    return loss
                source = _users_call()
                runs[compiled] = source and self._run_of(source, root())
            self._count(runs[compiled], loss, root, is_costly=True)
            return loss

        return told

    def _tap_grad(self, pull: Method) -> Method:
        """Each call of `grad` has new leaves, which take the places of the last call's."""

        def told(call: Any, root: Value, seed: Any) -> Any:
            grads = pull(call, root, seed)
            is_nested = MODE.get().tracer or MODE.get().in_rule
            if root.size == 1 and not is_nested and (source := _users_call()):
                if source not in self._latest and len(self.runs) < MOST_RUNS:
                    weights = [Weight(x, f"argument {i}") for i, x in enumerate(call.variables)]
                    self._begin(Run(source, root, root.label, self.passes, weights))
                run = self._latest.get(source)
                for weight, leaf in zip(run.weights if run else (), call.variables):
                    if weight.is_followed and leaf.shape == weight.leaf.shape:
                        weight.pass_on(leaf, numbers_of(grads[leaf]))
                self._count(run, float(np.sum(root._data)), lambda: root)
            return grads

        return told

    # Each pass

    def _run_of(self, source: Source, root: Value) -> Run | None:
        """The run that this pass continues or, if its line or its model is new, begins."""
        leaves = leaves_of(root, self._latest.get(source))
        here = (x for x in reversed(self.runs) if x.source == source)
        if run := next((x for x in here if x.takes(leaves)), None):
            self.weights |= run.follow(leaves)
            self._latest[source] = run
            return run
        if len(self.runs) == MOST_RUNS:
            return None
        self._settle()
        named = values_in_reach()
        experienced = {x for x in leaves if x in self.weights and self.weights[x].has_moved}
        for leaf in (*named, *leaves):
            old = self.weights.get(leaf) if self.passes else None
            # A later loop may have other habits, so a weight's story starts again with it.
            if leaf.op is None and (not old or (leaf in leaves and old.is_old)):
                self.weights[leaf] = Weight(leaf, *named.get(leaf, ()))
        name = named[root].path if root in named else root.label
        run = Run(source, root, name, self.passes, [self.weights[leaf] for leaf in leaves])
        run.experienced = experienced if self.passes else set()
        run.follow(leaves)
        return self._begin(run)

    def _begin(self, run: Run) -> Run:
        self.runs.append(run)
        self._latest[run.source] = run
        self._to_trace[:] = [True] * TRACED
        return run

    def _count(self, run: Run | None, *noted: Any, **how: Any) -> None:
        self.passes += 1
        del self._to_trace[-1:]
        if run:
            run.ended = self.passes
            run.add(*noted, **how)


@contextmanager
def _tapped(owner: type, name: str, tap: Tap, setter_tap: Tap | None = None) -> Iterator[None]:
    """In this block, a method of `owner`, or each half of a property, goes through its tap."""
    holder = next(base for base in owner.__mro__ if name in vars(base))
    old = vars(holder)[name]
    setattr(holder, name, property(tap(old.fget), setter_tap(old.fset)) if setter_tap else tap(old))
    try:
        yield
    finally:
        setattr(holder, name, old)


def _users_call() -> Source | None:
    """The user's line behind this pass, unless it is a picture's or a check's own experiment."""
    frame = sys._getframe(2)
    while frame.f_back and is_library(module := module_of(frame)):
        if module.startswith(("viz.", "autodiff.checking.")):
            return None
        frame = frame.f_back
    return Source(frame.f_code.co_filename, frame.f_lineno)


def _traced(f: Callable[..., Value], args: Any, kwargs: Any) -> Value:
    with np.errstate(all="ignore"), trace_source():
        return f(*args, **kwargs)

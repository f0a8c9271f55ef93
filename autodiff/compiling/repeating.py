"""Making sure that a recording does what its function does, and that it would do so again."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from ..backward import Gradients, nodes, start
from ..data import FLOAT32, Array
from ..modes import CompileError
from ..pullback import Pullback
from ..value import Value, numbers_of
from .arguments import CONTAINERS, loss_of, name_of
from .plain import Replay
from .reach import Reach
from .recording import Recording
from .watches import Attribute

TYPE_TESTS = {"isinstance", "type", "hasattr", "isscalar", "__class__", "except"}
NODE_BYTES = 20_000  # comparing as many takes about as long as one node of an eager pass


class NoProgram(Exception):
    """A program would be unsafe or no quicker, so the function itself is to run."""


class NotYet(Exception):
    """This call cannot be recorded, though a later one may be."""


def record(f: Callable[..., Any], args: tuple[Any, ...]) -> tuple[Recording, Reach]:
    """A recording, and all that must stay as it is for the recording to hold."""
    recording, reach = Recording(f, args), _watchable(f)
    if _try(recording, reach, args):
        _check_it_settles(recording, reach, args)
        raise NotYet
    old = nodes(*filter(recording.is_parameter, recording.graph))
    reach.watches += [Attribute(p.label, p, "_requires_grad") for p in old if p.op is None]
    graph_bytes = sum(NODE_BYTES + 10 * node._data.nbytes for node in {*recording.graph, *old})
    if sum(watch.size for watch in reach.watches) > graph_bytes + 100 * NODE_BYTES:
        raise NoProgram("watching all the data that it can reach takes longer than running it")
    return recording, reach


def _check_it_settles(first: Recording, reach: Reach, args: tuple[Any, ...]) -> None:
    """A function may set itself up, as by filling a cache, if its next call changes nothing."""
    given = Reach(args)
    try:
        with np.errstate(all="ignore"):
            _eager(first, args)
        edits = given.undo()
        changes = edits or _try(Recording(first.f, args), _watchable(first.f), args)
    finally:
        reach.undo()
    reason = f"it changes {', '.join(dict.fromkeys(changes))}"
    if edits or any(generator.name in changes for generator in reach.generators):
        raise _not_repeatable(first.f, reason)
    if changes:  # it counts, logs or keeps its output
        raise NoProgram(f"{reason} on every call")


def _watchable(f: Callable[..., Any]) -> Reach:
    reach = Reach(f)
    if reach.iterator and "next" in reach.users_names:
        raise _not_repeatable(f, f"it takes items from {reach.iterator}")
    if reach.outside or reach.iterator:
        raise NoProgram(f"it can reach {reach.outside or reach.iterator}, which cannot be watched")
    return reach


def _try(recording: Recording, reach: Reach, args: tuple[Any, ...]) -> list[str]:
    """Record, and compare with an eager run. Whatever they change is undone, and named."""
    given = Reach(args, recording.stand_ins.args)
    try:
        recording.run()
        if changes := reach.undo() + given.undo():
            return changes
        # No code names the op of `a * b`.
        reach.add(*dict.fromkeys(x.op for x in recording.graph if type(x.op) is not Replay))
        is_faithful = _agrees(recording, args)
        if is_faithful and not TYPE_TESTS.isdisjoint(reach.users_names):
            is_faithful = _agrees_elsewhere(recording, args)
    finally:
        changes = reach.undo() + given.undo()
    if not is_faithful and not changes:
        raise CompileError(
            f"{recording.name} gives other numbers when it is recorded than when it is run. While "
            "it is recorded, its arguments are Values: does it, or a rule, ask for a type, as with "
            "isinstance, or catch a TypeError? Decide that outside, and pass the result in."
        )
    return changes


def _not_repeatable(f: Callable[..., Any], reason: str) -> CompileError:
    return CompileError(
        f"{name_of(f)} would run differently twice in a row: {reason}. A program would do that "
        "once and never again. Do that outside the function, and pass what it needs in as an "
        "argument."
    )


def _eager(recording: Recording, args: tuple[Any, ...]) -> dict[Any, Array]:
    """The results of running the function as it is. Every `.grad` is left alone."""
    loss = loss_of(recording.f, args)
    graph = recording.graph_of(loss)
    learners = recording.learners(graph)
    grads = Pullback(graph, learners, as_values=False)(loss, start(loss))
    return _results(recording, loss, grads)


def _results(recording: Recording, loss: Value, grads: Gradients) -> dict[Any, Array]:
    """The gradient of each parameter, and under None the loss."""
    results: dict[Any, Array] = {None: loss._data}
    for p in filter(recording.is_parameter, grads):
        grad = np.asarray(numbers_of(grads[p]))[()]
        for leaf, share in zip(p.inputs, grad) if recording.is_row(p) else [(p, grad)]:
            results[leaf] = results.get(leaf, 0) + share
    return results


def _agrees(recording: Recording, args: tuple[Any, ...]) -> bool:
    with np.errstate(all="ignore"):
        eager = _eager(recording, args)
        recorded = _results(recording, recording.loss, recording.grads)
        if not all(math.isfinite(_largest(x)) for x in eager.values()):
            raise NotYet  # nothing can be compared

        # Gradients may be added up in another order, and large ones may cancel.
        examples = [*recording.graph, *recording.stand_ins.examples.values()]
        rounding = 1e-4 if any(getattr(x, "dtype", None) == FLOAT32 for x in examples) else 1e-9
        terms = [numbers_of(g) for node, g in recording.grads.items() if node is not recording.loss]
        noise = rounding * 1e-3 * max(map(_largest, terms), default=0)
        pairs = ((recorded.get(p, 0.0), eager.get(p, 0.0)) for p in eager | recorded)
        return all(_largest(a - b) <= rounding * _largest(b) + noise for a, b in pairs)


def _largest(x: Array) -> float:
    return abs(x) if isinstance(x, float) else np.abs(x).max(initial=0)


def _agrees_elsewhere(recording: Recording, args: tuple[Any, ...]) -> bool:
    """A zero among the arguments or the weights can hide a difference, so try other numbers."""
    other = _shifted(args)
    with _shifted_weights(recording), suppress(ArithmeticError, LookupError, ValueError, NotYet):
        again = Recording(recording.f, other)
        again.run()
        return _agrees(again, other)
    return True  # the function does not take those numbers


def _shifted(x: Any) -> Any:
    if isinstance(x, dict):
        return type(x)({key: _shifted(item) for key, item in x.items()})
    if isinstance(x, CONTAINERS):
        return type(x)(map(_shifted, x))
    kind = np.asarray(x).dtype.kind
    shifted = x * 0.75 + 0.11 if kind == "f" else x + (x == 0) if kind in "iu" else x
    return np.asarray(shifted) if isinstance(x, np.ndarray) else shifted


@contextmanager
def _shifted_weights(recording: Recording) -> Iterator[None]:
    before = {p: p._data for p in nodes(*recording.learners(recording.graph)) if p.op is None}
    try:
        for p, data in before.items():
            p._data = _shifted(data)
        yield
    finally:
        for p, data in before.items():
            p._data = data

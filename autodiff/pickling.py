"""Pickling and deep-copying graphs of any depth.

Both would follow references by recursion. So a Value first has its ancestors stored, oldest first:
by the time that any node is reached, its inputs are done, and the recursion stays shallow.
"""

import threading
import weakref
from copy import copy, deepcopy
from typing import Any

import numpy as np

from .backward import nodes
from .guards.untaken import guard_branches
from .lists import flat
from .memory import grad_of
from .ops.choice import Choice
from .patches import Patches
from .value import Value, clock

_thread = threading.local()
FIELDS = ("label", "op", "operands", "arguments", "settings", "source", "_data", "_grad", "group")


def _no_job() -> None:
    """Stands in for a weak reference to a job that has ended."""


class _Job:
    """The nodes that one pickler has stored or queued. The pickler's memo keeps it alive."""

    def __init__(self) -> None:
        self.queued: set[float] = set()
        self.claimed = False

    def __reduce__(self) -> tuple[Any, ...]:
        if self.claimed:  # a pickler asks only once, so this is another, which has met nothing
            self.queued.clear()
            _thread.job = _no_job
        self.claimed = True
        return tuple, ()


class _Ancestors:
    """Turns into the list of those ancestors that the job has not met yet."""

    def __init__(self, node: Value, job: _Job) -> None:
        self.node, self.queued = node, job.queued

    def __reduce__(self) -> tuple[Any, ...]:
        behind = nodes(self.node, through=lambda node: node._born not in self.queued)
        new = [node for node in behind[:-1] if node._born not in self.queued]
        self.queued.update(node._born for node in behind)
        return list, (new,)


def take_apart(node: Value) -> tuple[Any, ...]:
    job = getattr(_thread, "job", _no_job)() or _Job()
    _thread.job = weakref.ref(job)
    before = (job, _Ancestors(node, job)) if node.op else ()
    return rebuild, (type(node), before, _fields(node)), _attributes(node) or None


def deep_copy(root: Value, memo: dict[int, Any]) -> Value:
    """The user's own attributes come last, since they may lead to later nodes."""
    behind = nodes(root, through=lambda node: id(node) not in memo)
    new = [node for node in behind if id(node) not in memo]
    for node in new:
        memo[id(node)] = rebuild(type(node), (), deepcopy(_fields(node), memo))
    for node in new:
        vars(memo[id(node)]).update(deepcopy(_attributes(node), memo))
    return memo[id(root)]


def _attributes(node: Value) -> dict[str, Any]:
    return {name: x for name, x in vars(node).items() if name not in ("_guards", "_in_branch")}


def _fields(node: Value) -> tuple[Any, ...]:
    if isinstance(node._grad, Patches):
        grad_of(node)  # so that no pickle depends on that class
    return tuple(getattr(node, name) for name in FIELDS)


def rebuild(kind: type[Value], before: Any, fields: tuple[Any, ...]) -> Value:
    """Saved pickles name this function and rely on the order of FIELDS: keep both."""
    node = object.__new__(kind)
    node.group = None  # 0.1.0 stored none
    for name, field in zip(FIELDS, fields):
        if name not in ("settings", "source") or field:  # most nodes have neither
            setattr(node, name, field)
    node._born = next(clock)
    node._grad = 0.0 if node._grad is None else copy(node._grad)  # 0.1.0 stored None for 0
    if node.op is None:
        node._data = copy(node._data)
    else:
        for array in (node._data, *flat(node.arguments)):
            if type(array) is np.ndarray:
                array.setflags(write=False)
    if isinstance(node.op, Choice):
        guard_branches(node)
    return node

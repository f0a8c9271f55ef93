"""Where `backward(break_at=...)` stops, and what it takes for each debugger to stop there."""

import atexit
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from ..backward import Arcs, arcs, backward, nodes
from ..counterparts import COUNTERPARTS
from ..lists import flat
from ..naming import called, names
from ..op import Op
from ..value import Value
from ..views import viewed


@contextmanager
def stopping(root: Value, target: Any) -> Iterator[Arcs]:
    """The walk's own `arcs`, set to stop at `target`. Meanwhile each node shows its name."""
    stop_at, named = matcher(root, target), names(root)
    if "pydevd" in sys.modules:  # the debugger of VS Code, JupyterLab and PyCharm
        rules = {rule for node in named if node.op for rule in node.op.rules}
        for function in (backward, arcs, *rules, *(x for rule in rules for x in _helpers(rule))):
            _move_out_of_library(function)
    unlabelled = [node for node in named if not node.label]
    try:
        for node in unlabelled:
            node.label = named[node]
        with_stops = FunctionType(arcs.__code__, arcs.__globals__ | {"breakpoint": _breakpoint()})
        yield partial(with_stops, stop_at=stop_at)
    finally:
        for node in unlabelled:
            node.label = ""


def _matching(root: Value, target: Any) -> list[Value]:
    """The nodes behind `root` that a Value, a name, an op or a predicate picks out."""
    if isinstance(target, str):
        return called(target, names(root))
    if not isinstance(target, Value) and not callable(target):
        raise TypeError(f"expected a Value, a label, an op or a predicate, got {target!r}")
    target = next((x for f, x in COUNTERPARTS.items() if f is target and isinstance(x, Op)), target)
    if not isinstance(target, Value | Op):
        return [node for node in nodes(root) if node.op and target(node)]  # leaves have no rules
    found = [node for node in nodes(root) if node is target or node.op is target]
    if not found and isinstance(target, Value):  # E[0] is a new node each time that it is written
        wanted = _entries(target)
        found = [node for node in nodes(root) if node.op and _entries(node) == wanted]
    if not found:
        raise ValueError(f"{target!r} is not part of this graph")
    return found


def _entries(node: Value) -> tuple[int, Any]:
    """Which array it is a part of, and which places in that."""
    whole, pick = viewed(node)
    if whole is node:
        return id(node), None
    return id(whole), pick(np.arange(whole.size).reshape(whole.shape)).tolist()


def matcher(root: Value, target: Any) -> Callable[[Value, Any], bool]:
    """Stop once at each matching node. A leaf has no rules, so stop at each rule that feeds it."""
    chosen = set(_matching(root, target))
    if chosen and not any(x.requires_grad for node in chosen for x in node.inputs or [node]):
        raise ValueError(f"no rule runs at {target!r}, since the weights there are frozen")
    last = None

    def stop_at(node: Value, input: Any) -> bool:
        nonlocal last
        first_rule, last = node is not last, node
        leaves = (x for x in flat((input,)) if isinstance(x, Value) and x.op is None)
        return (first_rule and node in chosen) or not chosen.isdisjoint(leaves)

    return stop_at


def _breakpoint() -> Callable[[], Any]:
    """A Jupyter kernel hands `breakpoint()` to debugpy, which drops it unless one is debugging."""
    if sys.breakpointhook.__name__.startswith("debugpy") and "ipykernel" in sys.modules:
        import debugpy
        from IPython.core.debugger import set_trace

        if not debugpy.is_client_connected():
            return set_trace
    return breakpoint


def _helpers(rule: Any) -> list[FunctionType]:
    """The functions that a rule calls, where its arithmetic may be."""
    names = rule.__code__.co_names if type(rule) is FunctionType else ()
    return [x for name in names if type(x := rule.__globals__.get(name)) is FunctionType]


def _move_out_of_library(function: Any) -> None:
    """With "Just My Code", VS Code skips what is in site-packages. So name a copy of the file."""
    code = getattr(function, "__code__", None)
    if code and {"site-packages", "dist-packages"} & set(Path(code.co_filename).parts):
        copy = _copy_of(code.co_filename)
        # The debugger remembers which code to skip, and would take this for the same.
        function.__code__ = code.replace(co_filename=copy, co_consts=(*code.co_consts, copy))


@cache
def _copy_of(file: str) -> str:
    folder = tempfile.mkdtemp(prefix="arcgrad-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return shutil.copy(file, folder)

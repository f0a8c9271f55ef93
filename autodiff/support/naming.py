"""What to call each node: its label, or else the caller's variable, or else v₁, v₂, ..."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

from ..backward import nodes
from ..value import Value
from .modes import users_frame
from .text import subscript

LONGEST_LIST = 100  # longer lists are not searched for Values to name


def names(root: Value) -> dict[Value, str]:
    """A name for each node behind `root`, oldest first."""
    frame = users_frame()
    variables: dict[Value, str] = {}
    for scope in (frame.f_locals, frame.f_globals):
        for name, value in _values_in(dict(scope)):
            variables.setdefault(value, name)
    found = {node: node.label or variables.get(node, "") for node in nodes(root)}
    taken = set(found.values())
    spare = (name for n in count(1) if (name := f"v{subscript(n)}") not in taken)
    return {node: name or next(spare) for node, name in found.items()}


def _values_in(scope: Mapping[str, Any]) -> Iterator[tuple[str, Value]]:
    public = {name: x for name, x in scope.items() if name.isidentifier() and name[0] != "_"}
    yield from ((name, x) for name, x in public.items() if isinstance(x, Value))
    for name, items in public.items():
        if isinstance(items, list | tuple) and len(items) <= LONGEST_LIST:
            yield from ((f"{name}[{i}]", x) for i, x in enumerate(items) if isinstance(x, Value))

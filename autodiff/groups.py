"""Named boxes around parts of a graph. They are for pictures, and change no number."""

from __future__ import annotations

from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

from .scopes import Scope

GROUP: ContextVar[Group | None] = ContextVar("group", default=None)  # where new nodes go


class Group:
    """One box: the nodes made inside one `with Group(owner):` block.

    `owner` is the box's name, or the module that is being called. A module is named only when it
    is drawn, from the `named_parts()` of the modules around it.
    """

    __slots__ = ("_token", "owner", "parent")

    def __init__(self, owner: Any, parent: Group | None = None) -> None:
        self.owner, self.parent = owner, parent

    def __enter__(self) -> None:
        self.parent = GROUP.get()
        self._token = GROUP.set(self)

    def __exit__(self, *error: object) -> None:
        GROUP.reset(self._token)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of a graph keeps its boxes, but does not take the whole model along."""
        return Group, (self._name(), self.parent)

    def __repr__(self) -> str:
        return f"Group({self._name()})"

    def _name(self) -> str:
        return self.owner if isinstance(self.owner, str) else type(self.owner).__name__


def owners(group: Group | None) -> Iterator[Any]:
    """The module or the name of a group, and then of each that is around it."""
    while group is not None:
        yield group.owner
        group = group.parent


def group(name: str) -> Any:
    """Put a named box around the nodes that are made in a `with` block, or a decorated function.

    Groups nest. `viz.graph(loss, collapse=True)` draws each as one node.
    """
    if not isinstance(name, str) or not name.strip():
        raise TypeError(f'a group needs a name, as in group("step 2"), not {name!r}')
    return Scope(GROUP, lambda outer: Group(name, outer))

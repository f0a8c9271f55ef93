"""What to call each node: its label, its path in a model, the caller's variable, or v₁, v₂, ..."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from .backward import nodes
from .groups import Group, owners
from .numerals import subscript, superscript
from .origins import users_frame
from .value import Value

LONGEST_LIST = 100  # longer lists are not searched for Values to name, nor arrays for rows


class Names(dict[Value, str]):
    """A name for each node, oldest first, and no two alike. Groups and arrays have names too."""

    def __init__(self, graph: list[Value], variables: Mapping[str, Any]) -> None:
        self._arrays = {name: x for name, x in variables.items() if _is_array(x)}
        self._models = {name: x for name, x in variables.items() if _is_module(x)}
        self._graph = graph
        held: dict[Value, str] = {}
        for name, value in held_in(variables, Value):
            held.setdefault(value, name)

        for node in graph:
            # A weight's path comes before a variable, which may be just the `p` of a loop.
            path = self._paths.get(id(node)) if not node.label and node.op is None else None
            self[node] = node.label or path or held.get(node, "")
        self.invented = {node for node, name in self.items() if not name}
        self._tell_apart()

    def _tell_apart(self) -> None:
        """Namesakes go by their paths, or else are numbered, as the rows of a table are."""
        uses = Counter(self.values())
        taken, numbers = set(uses), {name: count(1) for name in uses if uses[name] > 1 or not name}
        for node, name in self.items():
            if name in numbers:
                new = self._paths.get(id(node)) if name and node.op is None else None
                while not new or new in taken:
                    n = next(numbers[name])
                    new = name + superscript(f"({n})") if name else f"v{subscript(n)}"
                self[node] = new
                taken.add(new)

    def of_group(self, group: Group) -> str:
        """The name that it was given, or its module's path, variable or class."""
        if isinstance(group.owner, str):
            return group.owner
        return self._paths.get(id(group.owner)) or self._own_name(group.owner)

    def of_array(self, array: Any) -> str:
        """The one variable that holds these numbers, or a row of one; otherwise nothing.

        A node keeps a copy of a plain array, so it can be known only by its numbers.
        """
        shape = np.shape(array)
        near = ((name, x) for name, x in self._all_arrays if shape in (x.shape, x.shape[1:]))
        arrays = [(name, x) for name, held in near if (x := np.asarray(held)).dtype.kind in "biuf"]
        found = [name for name, x in arrays if np.array_equal(x, array)]
        if not found and len(np.unique(array)) > 1:  # or a row would match by chance
            short = ((name, x) for name, x in arrays if len(x) <= LONGEST_LIST)
            rows = ((f"{name}[{i}]", row) for name, x in short for i, row in enumerate(x))
            found = [name for name, row in rows if np.array_equal(row, array)]
        return found[0] if len(found) == 1 else ""

    @cached_property
    def _all_arrays(self) -> list[tuple[str, Any]]:
        """Each once, by its first name."""
        held = [*self._arrays.items(), *(pair for pair in self._parts if _is_array(pair[1]))]
        return list({id(pair[1]): pair for pair in reversed(held)}.values())

    @cached_property
    def _paths(self) -> dict[int, str]:
        return {id(part): path for path, part in reversed(self._parts)}

    @cached_property
    def _parts(self) -> list[tuple[str, Any]]:
        """What the models in this graph hold. With several, each path starts with its model."""
        groups = dict.fromkeys(node.group for node in self._graph)
        called = {id(owner): owner for group in groups for owner in owners(group)}
        used = {*called, *map(id, self._graph)}
        models: dict[int, tuple[Any, list[tuple[str, Any]]]] = {}
        inner: set[int] = set()
        for model in [*self._models.values(), *reversed(called.values())]:
            if _is_module(model) and id(model) not in inner and id(model) not in models:
                parts = list(model.named_parts())
                if id(model) in used or any(id(part) in used for _, part in parts):
                    models[id(model)] = model, parts
                    inner.update(id(part) for _, part in parts if part is not model)
        outer = [found for key, found in models.items() if key not in inner]
        if len(outer) == 1:
            return outer[0][1]
        return [(f"{self._own_name(m)}.{path}", x) for m, parts in outer for path, x in parts]

    def _own_name(self, model: Any) -> str:
        return next((name for name, x in self._models.items() if x is model), type(model).__name__)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (list(self.items()),)  # without the caller's variables


def names(root: Value) -> Names:
    """A name for each node behind `root`, oldest first."""
    return Names(nodes(root), variables())


def variables() -> dict[str, Any]:
    """The public variables of the user's code that called us."""
    frame = users_frame()
    scope = dict(frame.f_locals)
    scope |= {name: x for name, x in frame.f_globals.items() if name not in scope}
    return {name: x for name, x in scope.items() if name.isidentifier() and name[0] != "_"}


def held_in(variables: Mapping[str, Any], kind: type) -> Iterator[tuple[str, Any]]:
    yield from ((name, x) for name, x in variables.items() if isinstance(x, kind))
    for name, items in variables.items():
        if isinstance(items, list | tuple) and len(items) <= LONGEST_LIST:
            yield from ((f"{name}[{i}]", x) for i, x in enumerate(items) if isinstance(x, kind))


def _is_array(x: Any) -> bool:
    """An array, or a DataFrame. A tensor or a data set on disk might refuse to be read."""
    return (isinstance(x, np.ndarray) or hasattr(type(x), "iloc")) and x.ndim > 0


def _is_module(x: Any) -> bool:
    return hasattr(type(x), "named_parts")


def named(name: str, known: Mapping[Any, str]) -> list[Any]:
    """Those of `known` that have this name: exactly, as a keyboard has it, or but for a number."""
    typed = as_typed(name)
    found = (
        [x for x, its in known.items() if its == name]
        or [x for x, its in known.items() if as_typed(its) == typed]
        or [x for x, its in known.items() if re.sub(r"(\(\d+\))+$", "", as_typed(its)) == typed]
    )
    if not found:
        nearest = get_close_matches(name, dict.fromkeys(known.values()), n=8, cutoff=0)
        raise ValueError(f"nothing is called {name!r}. Nearest: {', '.join(nearest)}")
    return found


def called(target: str, known: Mapping[Value, str]) -> list[Value]:
    """The nodes that have this name or, failing that, that an op of this name made."""
    try:
        return named(target, known)
    except ValueError as error:
        found = [node for node in known if node.op and target in (node.op.name, node.op.symbol)]
        if found:
            return found
        ops = sorted({node.op.name for node in known if node.op})
        raise ValueError(f"{error}. Ops: {', '.join(ops)}") from None


def as_typed(name: str) -> str:
    """Keyboards have no z₁ or ŷ, so z1 and yhat will do."""
    plain = unicodedata.normalize("NFKD", name).replace("\N{COMBINING CIRCUMFLEX ACCENT}", "hat")
    return plain.replace(" ", "")


def one_node(root: Value, target: Value | str, known: Mapping[Value, str] | None = None) -> Value:
    """A Value as it is, or the one node behind `root` that has this name."""
    if isinstance(target, Value):
        return target
    if not isinstance(target, str):
        raise TypeError(
            f"expected a Value or its name, got {type(target).__name__}: {target!r:.60}"
        )
    found = called(target, known or names(root))
    if len(found) > 1:
        raise ValueError(f"{len(found)} nodes are called {target!r}. Pass the Value itself.")
    return found[0]

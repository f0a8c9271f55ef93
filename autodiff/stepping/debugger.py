"""What each command of the prompt does. Their docstrings are its help."""

import builtins
import re
import sys
from itertools import count
from pathlib import Path
from textwrap import indent
from typing import Any

import numpy as np

from ..backward import start
from ..formulas import TEXT, equation, working
from ..naming import as_typed, called, one_node
from ..numerals import FEW, number
from ..value import Value
from .breakpoints import matcher
from .explanation import Explanation
from .measuring import rule_place, warning
from .steps import Step, walk

DRAWER = "viz:graph"  # found by name when first needed: the engine does not depend on pictures
MOST_LINES = 20
MOST_ENTRIES = 200


class Debugger:
    """A backward pass, and how many of its steps have been taken."""

    def __init__(self, root: Value, seed: Any = None) -> None:
        self.root, self.seed = root, start(root, seed)
        with np.errstate(all="ignore"):  # a nan shows in its step
            self.steps, self.names = walk(root, seed)
        self.taken = 0
        self.breaks: dict[str, set[int]] = {}  # the steps at which each one stops

    @property
    def is_finished(self) -> bool:
        return self.taken == len(self.steps)

    def welcome(self) -> str:
        arcs = f"{len(self.steps):,} step{'' if len(self.steps) == 1 else 's'}"
        return (
            f"{self._forward(self.root)}\nThe backward pass starts from "
            f"{self._slope(self.root)} = {number(self.seed)} and takes {arcs}. "
            "Press Enter for the next, or type help."
        )

    def do_next(self, argument: str) -> str:
        """next [N]: take one step, or N. Enter does the same."""
        first = self.taken
        self.taken = min(first + _how_many(argument), len(self.steps))
        shown = [self._step(i) for i in range(max(first, self.taken - MOST_LINES), self.taken)]
        return "\n".join([*shown, self._result()] if self.is_finished else shown)

    def do_back(self, argument: str) -> str:
        """back [N]: undo one step, or N."""
        self.taken = max(self.taken - _how_many(argument), 0)
        return self._step(self.taken - 1) if self.taken else "At the start."

    def do_continue(self, argument: str) -> str:
        """continue: run to a breakpoint, a wrong rule, a first nan or the end."""
        stops = set().union(*self.breaks.values())
        while not self.is_finished:
            index, step = self.taken, self.steps[self.taken]
            self.taken += 1
            if index in stops or warning(step):
                return self._step(index)
        return self._result()

    def do_break(self, argument: str) -> str:
        """break [NAME]: stop at a node, an op or a step's number. Alone, list the breakpoints."""
        if argument:
            self.breaks[argument] = self._stops(argument)
        lines = [
            f"{name}: step {_some([str(i + 1) for i in sorted(stops)])}"
            for name, stops in self.breaks.items()
        ]
        return "\n".join(lines) or "No breakpoints."

    def do_clear(self, argument: str) -> str:
        """clear [NAME]: remove one breakpoint, or all."""
        if argument and argument not in self.breaks:
            raise ValueError(f"there is no breakpoint {argument!r}")
        self.breaks = {name: x for name, x in self.breaks.items() if argument not in (name, "")}
        return self.do_break("")

    def do_print(self, argument: str) -> str:
        """print [NAME]: a node's value and its gradient so far, or W[0, 2:5]. Alone, this step."""
        if argument:
            name, index = self._indexed(argument)
            return _some([self._node(node, index) for node in called(name, self.names)], "\n")
        step = self._current()
        local = "no single factor" if step.local is None else _entries(step.local, 8)
        rows = {
            "node": self._forward(step.node),
            "input": f"{self.names[step.input]} = {_entries(step.value, 8)}",
            "rule": rule_place(step),
            "upstream": _entries(step.upstream, 8),
            "local": local,
            "contribution": _entries(step.contribution, 8),
            "total": _entries(step.total, 8),
        }
        return "\n".join(f"{name:14}{text}" for name, text in rows.items())

    def do_list(self, argument: str) -> str:
        """list [N]: the steps around this one, or around step N."""
        middle = _how_many(argument) if argument else self.taken
        first = max(min(middle - MOST_LINES // 2, len(self.steps) - MOST_LINES), 0)
        lines = []
        for i, step in enumerate(self.steps[first : first + MOST_LINES], first + 1):
            here, wrong = "→" if i == self.taken else " ", "✗" if warning(step) else " "
            lines.append(f"{here}{wrong}{i:3}  {step.arithmetic()}")
        return "\n".join(lines) or "There are no steps."

    def do_why(self, argument: str) -> str:
        """why [NAME]: a node's whole gradient as a sum over paths. Alone, this step's input."""
        name = self._name(argument)
        node = one_node(self.root, name, self.names) if name else self._current().input
        if not node.requires_grad:
            raise ValueError(f"{name} is frozen, so it gets no gradient")
        explanation = Explanation(self.root, node, self.steps, self.names)
        listed = {step for path in explanation.paths for step in path.steps}
        doubts = [
            f"✗ this rests on step {i}, where {rule_place(step)} went wrong"
            for i, step in enumerate(self.steps, 1)
            if step in listed and warning(step)
        ]
        return "\n".join([explanation.text(), *doubts[:MOST_LINES]])

    def do_draw(self, argument: str) -> str:
        """draw [FILE]: the graph, with the paths to this step's input lit."""
        from pkgutil import resolve_name

        lit = self._current().input if self.taken else None
        picture = resolve_name(DRAWER)(self.root, highlight=lit, seed=self.seed)
        if not argument and "ipykernel" in sys.modules and hasattr(builtins, "display"):
            builtins.display(picture)
            return ""
        file = Path(argument.strip("\"'")).expanduser() if argument else _unused_file()
        if file.exists():
            raise ValueError(f"{file} exists already. Choose another name.")
        picture.save(file)
        return f"Saved {file.resolve()}"

    def _name(self, typed: str) -> str:
        """As in pdb, `w.grad` and `w.data` mean w, and `net.fc1.weight` means fc1.weight."""
        bare = typed.removesuffix(".grad").removesuffix(".data")
        known = (x for x in (typed, bare, bare.partition(".")[2]) if x in self.names.values())
        return next(known, bare)

    def _indexed(self, typed: str) -> tuple[str, str]:
        """`W.grad[0, 1]` as W and [0, 1]. A name such as w[0] comes first."""
        found = re.fullmatch(r"(.+)(\[ *[-\d:]+( *, *[-\d:]+)* *\])", typed)
        if not found or as_typed(typed) in map(as_typed, self.names.values()):
            return self._name(typed), ""
        return self._name(found[1]), found[2]

    def _stops(self, target: str) -> set[int]:
        """At a step's number, or wherever `break_at` would."""
        if target.isdecimal() and 0 < int(target) <= len(self.steps):
            return {int(target) - 1}
        stop_at = matcher(self.root, target)
        return {i for i, step in enumerate(self.steps) if stop_at(step.node, step.input)}

    def _current(self) -> Step:
        if not self.taken:
            raise ValueError("no step has been taken yet. Type next, or name a node.")
        return self.steps[self.taken - 1]

    def _step(self, index: int) -> str:
        step = self.steps[index]
        lines = [f"[{index + 1}/{len(self.steps)}] {self._forward(step.node)}"]
        lines += [f"at {step.source}"] if step.source else []
        return "\n    ".join([*lines, step.arithmetic(), *warning(step)])

    def _result(self) -> str:
        last = {step.input: step for step in self.steps if step.input.op is None}
        leaves = [node for node in self.names if node in last]
        lines = [f"    {self._slope(leaf)} = {number(last[leaf].total)}" for leaf in leaves]
        return "The backward pass is complete. Type continue to leave.\n" + _some(lines, "\n")

    def _node(self, node: Value, index: str) -> str:
        arcs = [i for i, step in enumerate(self.steps) if step.input is node]
        done = [self.steps[i] for i in arcs if i < self.taken]
        at_first = self.seed if node is self.root else np.zeros(node.shape)
        so_far = done[-1].total if done else at_first
        lines = [] if index or (node.op is None and node.size > FEW) else [self._forward(node)]
        if index or node.size > FEW:
            lines.append(f"{self.names[node]}{index} = {_entries(_part(self._value(node), index))}")
        lines.append(f"{self._slope(node)}{index} = {_entries(_part(so_far, index))}")
        if len(done) < len(arcs):
            lines[-1] += f" so far, with {len(done)} of {len(arcs)} arcs in"
        if not node.requires_grad:
            lines[-1] = "It is frozen, so it gets no gradient."
        return "\n    ".join(lines)

    def _forward(self, node: Value) -> str:
        if node.op is None:
            return f"{self.names[node]} = {number(self._value(node))}"
        return equation(self.names[node], working(node, self.names))

    def _value(self, node: Value) -> Any:
        """As the forward pass saw it: a leaf may have been edited since."""
        return next((step.value for step in self.steps if step.input is node), node._data)

    def _slope(self, node: Value) -> str:
        return TEXT.derivative(self.names[self.root], self.names[node])


def _entries(x: Any, digits: int = 4) -> str:
    """A number or a few; a larger array in rows on lines of its own, and a huge one in part."""
    if np.size(x) <= FEW:
        return number(x, digits)
    rows = np.array2string(np.asarray(x), 92, min(digits, 6), threshold=MOST_ENTRIES)
    return f"{number(x)}\n{indent(rows, ' ' * 8)}"


def _part(x: Any, index: str) -> Any:
    """The entries of `x` that a typed index, such as [0, 2:5], picks out."""
    if not index:
        return x
    try:
        parts = [
            [int(n) if n.strip() else None for n in i.split(":")] for i in index[1:-1].split(",")
        ]
        return np.asarray(x)[tuple(slice(*part) if len(part) > 1 else part[0] for part in parts)]
    except (IndexError, TypeError) as error:
        raise ValueError(f"{index} does not fit shape {np.shape(x)}: {error}") from None


def _unused_file() -> Path:
    candidates = (Path(f"graph-{n}.png") for n in count(1))
    return next(file for file in candidates if not file.exists())


def _how_many(argument: str) -> int:
    if argument and not (argument.isdecimal() and int(argument)):
        raise ValueError(f"expected a whole number of steps, got {argument!r}")
    return int(argument or 1)


def _some(items: list[str], separator: str = ", ") -> str:
    more = [f"… and {len(items) - MOST_LINES:,} more"] if len(items) > MOST_LINES else []
    return separator.join([*items[:MOST_LINES], *more])

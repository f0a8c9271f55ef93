"""The computation graph as nodes and arcs, with the numbers of the passes that ran."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from numbers import Real
from typing import Any

import numpy as np

import autodiff
from autodiff import Step, Value

Choice = Value | str  # a node, or its name


@dataclass(eq=False, slots=True)
class Arc:
    """Carries `value` forwards into `head`. A constant's arc has no `tail` and no `step`."""

    head: Value
    value: Any
    tail: Value | None = None
    step: Step | None = None


class Graph:
    """Everything behind `root`. The arcs `out_of` a node are in the order of the backward pass."""

    def __init__(self, root: Value, seed: Any = None) -> None:
        self.steps = steps = autodiff.steps(root, seed)
        self.root = root
        self.seed = steps[0].upstream if steps else autodiff.gradients(root, seed)[root]
        self.names = steps[0].names if steps else autodiff.names(root)
        self.out_of: dict[Value, list[Arc]] = defaultdict(list)
        self._into: dict[Value, list[Arc]] = defaultdict(list)
        self._with_constants: dict[Value, list[Arc]] = {}
        for step in steps:
            arc = Arc(step.node, step.value, step.input, step)
            self.out_of[step.input].append(arc)
            self._into[step.node].append(arc)

    def into(self, node: Value) -> list[Arc]:
        """The arcs that feed a node, constants too. A weight stands next to its input."""
        if node not in self._with_constants:
            placed = sorted(self._operand_arcs(node), key=lambda pair: pair[0])
            self._with_constants[node] = [arc for _, arc in placed]
        return self._with_constants[node]

    def _operand_arcs(self, node: Any) -> Iterator[tuple[float, Arc]]:
        """Each arc, with its place in its list. An operand that is no list comes last."""
        if node.op is None:
            return
        arcs, signature = iter(self._into[node]), node.op.signature
        for at, (operand, argument) in enumerate(zip(node.operands, node.arguments)):
            if type(argument) is list:
                for place, (item, value) in enumerate(zip(operand, argument)):
                    if isinstance(item, Value):
                        yield place, next(arcs)
                    elif node.op.rules[at]:  # an index is no operand of the arithmetic
                        yield place, Arc(node, value)
            elif isinstance(operand, Value):
                yield np.inf, next(arcs)
            elif _is_given_number(argument, signature.defaults.get(signature.inputs[at])):
                yield np.inf, Arc(node, argument)

    def value(self, node: Value) -> Any:
        """As the forward pass saw it: a leaf may have been edited since."""
        return self.out_of[node][0].value if self.out_of[node] else node.data

    def gradient(self, node: Value) -> Any:
        steps = [arc.step for arc in self.out_of[node] if arc.step]
        return steps[-1].total if steps else self.seed

    def find(self, choices: Any, option: str) -> list[Value]:
        """The nodes that an option means: a Value, a name, or several of either."""
        if isinstance(choices, list | tuple | set | frozenset):
            return [node for choice in choices for node in self.find(choice, option)]
        if isinstance(choices, str):
            return [self._named(choices, option)]
        if not isinstance(choices, Value):
            raise TypeError(f"{option} takes a Value or its name, not {choices!r}")
        if choices not in self.names:
            raise ValueError(f"{option}: {self.names[self.root]} does not depend on {choices!r}")
        return [choices]

    def _named(self, name: str, option: str) -> Value:
        found = [node for node, its_name in self.names.items() if its_name == name]
        if len(found) > 1:
            raise ValueError(f"{option}: {len(found)} nodes are called {name!r}. Pass the Value.")
        if not found:
            close = get_close_matches(name, set(self.names.values()), cutoff=0)
            raise ValueError(f"{option}: no node is called {name!r}. Nearest: {', '.join(close)}")
        return found[0]


def _is_given_number(argument: Any, default: Any) -> bool:
    """False for what the caller left out, such as a bias of 0 or a bound of infinity."""
    if isinstance(argument, np.ndarray) and argument.ndim:
        return argument.dtype.kind in "biuf"
    return isinstance(argument, Real | np.bool | np.ndarray) and bool(argument != default)

"""The computation graph, with the numbers of the passes that ran. No `.grad` changes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

import autodiff
import nn
from autodiff import Rebuilt, Step, Value, is_foreign
from viz.graph.foreign import Differences
from viz.graph.groups import Parts

Choice = Value | str  # a node, or its name
Outputs = Any  # a Value, a node of another engine, or a list of either


class Operand(NamedTuple):
    """One thing that an op was given. A constant has no `node`, and a frozen weight no `step`."""

    parameter: str
    item: int | None  # its place, if the parameter is a list
    value: Any
    node: Value | None = None
    step: Step | None = None


class Graph:
    """Everything behind some outputs. Several are added up, by nodes that are not drawn."""

    def __init__(
        self, outputs: Outputs, seed: Any = None, needs_seed: bool = True, tangent: Any = None
    ) -> None:
        """With a `tangent` x, `.tangents` has each ∂node/∂x, and `seed` is the way that x moves."""
        seed, way, needs_seed = (seed, None, needs_seed) if tangent is None else (None, seed, False)
        outputs = _listed(outputs)
        given = _flat(outputs)
        self.rebuilt = rebuilt = Rebuilt(*given) if any(map(is_foreign, given)) else None
        given = [self._ours(out) for out in given]
        if rebuilt and seed is None and is_foreign(outputs) and given[0].shape and rebuilt.has_run:
            seed = rebuilt.upstream[given[0]]  # the one that their backward() started from
        self.outputs = dict.fromkeys(given).keys()  # `in` a list would compare arrays by entry
        seeds = seed if isinstance(outputs, list | tuple) else [seed]
        if seed is None:  # None stands for the 1 that a scalar starts from
            seeds = [None if needs_seed else np.ones(out.shape) for out in given]
        elif not isinstance(seeds, Sequence | np.ndarray) or len(seeds) != len(given):
            raise ValueError(f"seed must list a gradient for each of the {len(given)} outputs")
        self.root: Value
        self.root, start = (given[0], seeds[0]) if len(given) == 1 else (_total(given, seeds), None)
        self.steps = steps = autodiff.steps(self.root, start)
        self.seed = steps[0].upstream if steps else 1.0 if start is None else np.array(start)[()]
        names: Any = steps[0].names if steps else autodiff.names(self.root)
        self.names: autodiff.Names = names
        self.nodes = list(self.names) if len(given) == 1 else autodiff.nodes(*given)
        self.order = {node: n for n, node in enumerate(self.nodes)}
        if len(given) > 1:
            terms = [self.names[out] for out in given]
            terms = terms if len(terms) <= 3 else [terms[0], "…", terms[-1]]
            self.names[self.root] = f"({' + '.join(terms)})" if seed is None else "(seed · outputs)"

        self.uses: dict[Value, list[Step]] = defaultdict(list)  # in the order of the backward pass
        self._steps_at: dict[Value, list[Step]] = defaultdict(list)
        for step in steps:
            self.uses[step.input].append(step)
            self._steps_at[step.node].append(step)
        self.arithmetic = cache(Step.arithmetic)  # which each view that is tried asks for
        self.differences = Differences(rebuilt, self.root, self.gradient) if rebuilt else None
        self.fault = self.differences.fault if self.differences else None
        self.tangent = x = None if tangent is None else self.one(tangent, "tangent")
        self.tangents = {} if x is None else autodiff.tangents(self.root, x, way)

    @cached_property
    def parts(self) -> Parts:
        return Parts(self.nodes, self.names)

    def _ours(self, x: Any) -> Any:
        return self.rebuilt[x] if self.rebuilt else x

    def operands(self, node: Any) -> list[Operand]:
        """What feeds a node. A weight stands next to its input, and what is in no list last."""
        found = list(self._operands(node)) if node.op else []
        return sorted(found, key=lambda x: np.inf if x.item is None else x.item)

    def _operands(self, node: Any) -> Iterator[Operand]:
        steps = {(step.position, step.item): step for step in self._steps_at[node]}
        signature = node.op.signature
        for at, (operand, argument) in enumerate(zip(node.operands, node.arguments)):
            name, is_list = signature.inputs[at], type(argument) is list
            pairs = enumerate(zip(operand, argument)) if is_list else [(None, (operand, argument))]
            for item, (x, value) in pairs:
                if isinstance(x, Value):
                    yield Operand(name, item, value, x, steps.get((at, item)))
                elif node.op.rules[at] if is_list else _is_given(x, signature.defaults.get(name)):
                    yield Operand(name, item, value)  # but an index is no part of the arithmetic

    def value(self, node: Value) -> Any:
        """As the forward pass saw it: a leaf may have been edited since."""
        return self.uses[node][0].value if self.uses[node] else node.data

    def gradient(self, node: Value) -> Any:
        if node is self.root:
            return self.seed
        return self.uses[node][-1].total if self.uses[node] else np.zeros(node.shape)[()]

    def derivative(self, node: Value) -> str:
        return f"∂{self.names[self.root]}/∂{self.names[node]}"

    def paths_from(self, sources: list[Value]) -> set[Value]:
        """The nodes on any path from one of `sources` to an output."""
        steps = (step for source in sources for step in autodiff.on_paths(self.steps, source))
        return {*sources, *(step.node for step in steps)}

    def one(self, choice: Any, option: str) -> Value:
        if not isinstance(self._ours(choice), Value | str):
            raise TypeError(f"{option} takes a Value or its name, not {choice!r}")
        return self.find(choice, option)[0]

    def find(self, choices: Any, option: str) -> list[Value]:
        """The nodes that an option means: a Value, a name, a module's weights, or several."""
        if isinstance(choices, nn.Module):
            choices = [p for p in choices.parameters() if p in self.names] or choices.parameters()
        choices = self._ours(_listed(choices))
        if isinstance(choices, list | tuple | set | frozenset):
            return [node for choice in choices for node in self.find(choice, option)]
        if isinstance(choices, str):
            try:
                found = autodiff.named(choices, {node: self.names[node] for node in self.nodes})
            except ValueError as error:
                raise ValueError(f"{option}: {error}") from None
            if len(found) > 1:
                names = ", ".join(self.names[node] for node in found[:5])
                raise ValueError(f"{option}: {len(found)} nodes are called {choices!r}: {names}")
            return found
        if not isinstance(choices, Value):
            raise TypeError(f"{option} takes a Value or its name, not {choices!r}")
        node, _ = autodiff.viewed(choices, lambda x: x not in self.names)  # an array is one node
        if node not in self.names:
            raise ValueError(f"{option}: {self.names[self.root]} does not depend on {choices!r}")
        return [node]


def _listed(x: Any) -> Any:
    """A NumPy array of Values stands for their list."""
    return list(x.flat) if isinstance(x, np.ndarray) and x.dtype == object else x


def _flat(outputs: Any) -> list[Any]:
    if isinstance(outputs, Value) or is_foreign(outputs):
        return [outputs]
    if not isinstance(outputs, list | tuple) or not outputs:
        hint = ". Call it, and pass the result or the loss." if callable(outputs) else ""
        raise TypeError(f"expected a Value, or a list of Values, not {outputs!r:.60}{hint}")
    return [out for item in outputs for out in _flat(item)]


def _total(outputs: list[Value], seeds: Any) -> Value:
    """The one number whose gradient gives each output its seed."""
    terms = []
    with autodiff.enable_grad():
        for out, seed in zip(outputs, seeds):
            if np.shape(seed) != out.shape and (seed is not None or out.size != 1):
                raise ValueError(
                    f"an output of shape {out.shape} needs a gradient of that shape to start "
                    "from: pass seed=[...], with one for each output"
                )
            terms.append((out * (1 if seed is None else seed)).sum())
        return autodiff.stack(terms).sum()


def _is_given(argument: Any, default: Any) -> bool:
    """False for what the caller left out, such as a bias of 0 or a bound of infinity."""
    if isinstance(argument, np.ndarray) and argument.ndim:
        return argument.dtype.kind in "biuf"
    return isinstance(argument, Real | np.bool | np.ndarray) and bool(argument != default)

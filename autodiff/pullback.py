"""The backward walk for a few chosen variables, with gradients that may be Values themselves."""

from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

from numpy import float64

from . import ops
from .backward import Gradients, arcs, chain_rule
from .broadcasting import fitted
from .data import Array, same_bits
from .lists import each
from .modes import changed
from .ops.logic import Flat
from .value import Value


class Pullback:
    """Carries a gradient back to `variables`, along only those arcs of `graph` that lead there.

    With `as_values` the rules are given Values, so what comes back can be differentiated again.
    """

    def __init__(self, graph: list[Value], variables: Iterable[Value], as_values: bool) -> None:
        self.as_values = as_values
        self.variables = set(variables)
        self.needed = set(self.variables)
        for node in graph:  # oldest first
            if not isinstance(node.op, Flat) and not self.needed.isdisjoint(node.inputs):
                self.needed.add(node)
        self.graph = [node for node in graph if node in self.needed and node not in self.variables]

    def __call__(self, out: Value, seed: Array) -> Gradients:
        with changed(recording=True, in_rule=self.as_values or isinstance(seed, Value)):
            return chain_rule(self.graph, {out: fitted(seed, out, out)}, self._arcs)

    def _arcs(self, node: Value, upstream: Array) -> Iterable[tuple[Value, Array]]:
        """The arcs of a stand-in for the node, in which the inputs not needed are constants."""
        seen = SimpleNamespace(op=node.op, settings=node.settings, source=node.source)
        seen._guards = node._guards
        seen.operands = tuple(map(self._if_needed, node.operands))
        seen._data, seen.arguments = node._data, node.arguments
        if self.as_values:
            pairs = zip(node.operands, node.arguments)
            seen._data, seen.arguments = node, tuple(each(_as_recorded, *pair) for pair in pairs)
        return arcs(seen, upstream)

    def _if_needed(self, operand: Any) -> Any:
        if type(operand) is list:
            items = [self._if_needed(item) for item in operand]
            return items if any(item is not None for item in items) else None
        return operand if isinstance(operand, Value) and operand in self.needed else None


def _as_recorded(operand: Any, argument: Any) -> Any:
    """The operand as the forward pass saw it, even if it is a leaf that was edited since."""
    if not isinstance(operand, Value):
        return argument
    if operand.op is not None or operand._data is argument or same_bits(operand._data, argument):
        return operand
    argument = argument if argument.ndim else float64(argument)
    return ops.identity.record(argument, (operand,), (argument,), {})

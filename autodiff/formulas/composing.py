"""The formula of a small graph, whose leaves stand for other formulas."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from .. import ops
from ..backward import nodes
from ..lists import flat
from ..modes import changed
from ..numerals import FEW, rounded
from ..tracing import Tracer
from ..value import Value
from .formula import Formula, Quantity
from .notation import Notation
from .printer import Printer, digits_of_constant
from .simplify import folded, is_idle_guard, is_silent, outer_factors
from .terms import ONE, Term


def traced(function: Callable[..., Any], *parts: Any) -> Formula:
    """A function written with ops, as a Formula: `traced(sigmoid, Quantity(2, "z"))` is σ(z)."""
    formulas = [part if isinstance(part, Formula) else Quantity(part) for part in parts]
    with tracing():
        atoms = {Value(part.value): part for part in formulas}
        result = function(*atoms)
    return Traced(result, atoms).to(formulas[0].digits)


class One(Formula):
    """The gradient that a local derivative starts from, which a product leaves out."""

    value = 1.0

    def term(self, notation: Notation, digits: int, numbers: bool) -> Term:
        return ONE

    def calculate(self, digits: int) -> Any:
        return self.value


class Traced(Formula):
    """`result`, written in terms of the `atoms`. Any other leaf is a constant.

    If it `is_call`, its op is written by name, even one such as `squeeze` that formulas pass over.
    """

    def __init__(self, result: Any, atoms: Mapping[Value, Formula], is_call: bool = False) -> None:
        self.result, self.value, self.is_call = result, result._data, is_call
        self.nodes = nodes(result, through=lambda node: node not in atoms)
        self.atoms = {node: atoms[node] for node in self.nodes if node in atoms}
        self.parts = list(self.atoms.values())

    def term(self, notation: Notation, digits: int, numbers: bool) -> Term:
        atoms = {node: part.term(notation, digits, numbers) for node, part in self.atoms.items()}
        printer, node = Printer(notation, atoms, digits, numbers), self.result
        if self.is_call:
            return printer.call(node.op, node.operands, node.settings)
        return printer.term(node)

    @property
    def is_writable(self) -> bool:
        inner = (node for node in self.nodes if node not in self.atoms)
        parts = (x for node in inner for x in (flat(node.operands) if node.op else [node._data]))
        are_few = (x.size <= FEW for x in parts if isinstance(x, np.ndarray))
        return super().is_writable and all(are_few)

    def calculate(self, digits: int) -> Any:
        known = {node: part.calculate(digits) for node, part in self.atoms.items()}

        def read(x: Any) -> Any:
            if isinstance(x, Value):
                return known[x]
            if isinstance(x, list):
                return [read(item) for item in x]
            is_float = (
                isinstance(x, float | np.ndarray | np.floating) and np.result_type(x).kind == "f"
            )
            return rounded(x, digits_of_constant(x, digits)) if is_float else x

        try:
            for node in self.nodes:
                if node not in known:
                    known[node] = self.redone(node, read)
        except Exception:  # an op may refuse rounded numbers, as a probability of 1.001
            return np.empty(0)  # which equals no result
        return known[self.result]

    def redone(self, node: Any, read: Callable[[Any], Any]) -> Any:
        """One op as the reader does it, who sees nothing of what the Printer passes over."""
        if node.op is None:
            return read(node._data)
        if is_silent(node):
            return read(node.operands[0])
        if factors := outer_factors(node):
            return np.multiply.outer(*map(read, factors))
        if node.op is ops.where and is_idle_guard(node.operands[0]):
            return read(node.operands[2])
        if node.op is ops.power:
            return ops.power(read(node.operands[0]), read(folded(node.operands[1], self.atoms)))
        settings = {name: read(x) for name, x in node.settings.items() if name != "keepdims"}
        return node.op(*map(read, node.operands), **settings)


@contextmanager
def tracing() -> Iterator[None]:
    with np.errstate(all="ignore"), changed(recording=True, in_rule=True, tracer=Tracer()):
        yield

"""A node's inputs as named Values, on which its forward or a rule is run to give a formula."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from .. import naming, ops
from ..backward import nodes
from ..data import Array, as_result
from ..lists import flat
from ..modes import changed
from ..numerals import precision
from ..value import Value
from .composing import Traced, tracing
from .formula import Formula, Quantity
from .printer import SPECIAL, TooLong
from .simplify import is_silent, is_zero
from .terms import LONGEST_LIST

DEEPEST = 3  # of nameless inputs that are written as what they were made from
LONGEST_FORMULA = 80  # characters; a longer formula explains nothing, so it shows as its number


def working(
    node: Value,
    names: Mapping[Value, str] | None = None,
    digits: int | None = None,
    *,
    decimals: int | None = None,
) -> Formula:
    """How the forward pass computed `node` from its inputs: `w·x + b`, worked as `2 × 3 + 1`.

    Give `names(root)` to speak of v₁, v₂, ... as the rest of that graph does. Without, an input
    that has no name of its own is written as what it was made from.
    """
    digits = precision(digits, decimals)
    if not node.operands:
        return Quantity(node._data).to(digits)
    if names:
        return Symbols(node, names).forward().to(digits)
    known = naming.names(node)
    for depth in range(DEEPEST, -1, -1):
        formula = Symbols(node, known, depth=depth).forward()
        if len(formula.text) <= LONGEST_FORMULA:
            break
    return formula.to(digits)


class Symbols:
    """A node's inputs and output, as fresh Values, and the formula that each stands for.

    They go by their `names`, but for those that are `renamed`. With a `depth`, none is called v₁,
    which in the reader's larger graph may be another node: it is written out, so many ops deep.
    """

    def __init__(self, node: Any, names: Any, renamed: Any = None, depth: int = -1) -> None:
        self.node, self.names, self.renamed, self.depth = node, names, renamed or {}, depth
        self.atoms: dict[Value, Formula] = {}
        self.constants: set[Value] = set()
        parts = zip(node.operands, node.arguments, node.op.signature.inputs, node.op.rules)
        self.inputs = tuple(self._stand_in(*part) for part in parts)
        with changed(recording=True):
            self.out = node.op.record(node._data, self.inputs, node.arguments, node.settings)

    def name(self, x: Value) -> str:
        return self.renamed.get(x) or self.names.get(x) or x.label

    def symbol(self, numbers: Array, formula: Formula | None) -> Value:
        symbol = Value(0.0)
        symbol._data = as_result(numbers)  # not a copy, or x[i] in a loop would cost one for each i
        if formula:
            self.atoms[symbol] = formula
        return symbol

    def formula(
        self, result: Any, longest: float = LONGEST_FORMULA, is_call: bool = False
    ) -> Formula | None:
        if isinstance(result, Value):
            with suppress(TooLong):
                formula = Traced(result, self.atoms, is_call)
                return formula if len(formula.text) <= longest else None
        return None

    def forward(self) -> Formula:
        is_call = is_silent(self.node) and self.node.op is not ops.identity  # it is all there is
        found = None if is_call else self.formula(self._inside())
        found = found or self.formula(self.out, np.inf, is_call)
        formula = found or Quantity(self.node._data)
        formula.value = self.node._data
        return formula

    def _inside(self) -> Value | None:
        """An op without a notation shows what it is made of, if that is short and all scalars."""
        op, arguments = self.node.op, flat(self.node.arguments)
        if op in SPECIAL or op.python or op.latex or self.node.shape:
            return None
        if len(arguments) > LONGEST_LIST or any(map(np.ndim, arguments)):
            return None
        with suppress(Exception), tracing():  # the forward may not take Values
            inside = op.forward(*self.inputs, **self.node.settings)
            if isinstance(inside, Value) and len(nodes(inside)) < LONGEST_FORMULA // 2:
                return inside
        return None

    def _stand_in(self, operand: Any, argument: Any, parameter: str, rule: Any) -> Any:
        if type(argument) is list:
            return [self._stand_in(*pair, "", rule) for pair in zip(operand, argument)]
        if isinstance(operand, Value):
            return self.symbol(argument, Quantity(argument, self._called(operand, parameter)))
        if not rule or argument is None or (parameter == "bias" and is_zero(argument)):
            return argument  # an index, say; and a sum without a bias needs no "+ 0"
        name = self._array_name(argument, parameter) if np.ndim(argument) else ""
        symbol = self.symbol(argument, Quantity(argument, name) if name else None)
        self.constants.add(symbol)
        return symbol

    def _called(self, x: Value, parameter: str) -> str | Formula:
        if self.depth < 0 or x not in self.names.invented:
            return self.name(x) or parameter
        if not (self.depth and 0 < len(x.inputs) <= LONGEST_LIST):
            return ""
        made = Symbols(x, self.names, depth=self.depth - 1).forward()
        return made if made.has_names else ""

    def _array_name(self, array: Array, parameter: str) -> str:
        """Its variable, or a parameter such as a loss's `target`. The `y` of x·y says nothing."""
        node = self.node
        if isinstance(self.names, naming.Names) and (variable := self.names.of_array(array)):
            return variable
        is_taken = parameter in map(self.name, (node, *node.inputs))
        return "" if is_taken or node.op in vars(ops).values() else parameter

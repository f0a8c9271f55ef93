"""Writing a small graph as a textbook would, with no more brackets than it needs."""

from collections.abc import Mapping
from string import Template
from typing import Any, NamedTuple

import numpy as np

from .. import ops
from ..define import Op
from ..value import Value
from .notation import LATEX, Text

CASES, LOGIC, COMPARISON, SUM, NEGATIVE, PRODUCT, POWER, ATOM = range(8)  # how tightly each binds
INFIX = {
    **dict.fromkeys([ops.logical_and, ops.logical_or], LOGIC),
    **dict.fromkeys([ops.less, ops.less_equal, ops.greater, ops.greater_equal], COMPARISON),
    **dict.fromkeys([ops.equal, ops.not_equal], COMPARISON),
    **dict.fromkeys([ops.add, ops.subtract], SUM),
    ops.matmul: PRODUCT,
}
# These change no number, so a formula leaves them out.
SILENT = {ops.identity, ops.astype, ops.reshape, ops.broadcast_to, ops.squeeze, ops.expand_dims}
MOST_TERMS = 400


class Term(NamedTuple):
    text: str
    binding: int = ATOM


class TooLong(Exception):
    """Written out in full, the graph would be no use to a reader."""


class Printer:
    """Writes a node in terms of the `atoms`: other nodes, whose text is given."""

    def __init__(
        self, notation: Text, atoms: Mapping[Value, Term], digits: int, numbers: bool = False
    ) -> None:
        self.notation, self.atoms, self.digits, self.numbers = notation, atoms, digits, numbers
        self.written = 0

    def term(self, x: Any) -> Term:
        self.written += 1
        if self.written > MOST_TERMS:
            raise TooLong
        if not isinstance(x, Value):
            return self.constant(x)
        if x in self.atoms:
            return self.atoms[x]
        if x.op is None:
            return self.constant(x._data)
        if x.op in SILENT:
            return self.term(x.operands[0])
        if x.op in INFIX:
            return self.infix(x)
        if x.op in SPECIAL:
            return SPECIAL[x.op](self, *x.operands, **x.settings)
        if x.op.latex and self.notation is LATEX:
            inputs = [self.within(operand, PRODUCT) for operand in x.operands]
            return Term(
                Template(x.op.latex).safe_substitute(dict(zip(x.op.signature.inputs, inputs)))
            )
        return self.call(x.op.symbol if x.op.symbol.isalpha() else x.op.name, *x.operands)

    def within(self, x: Any, binding: int) -> str:
        """`x`, in brackets unless it binds at least this tightly."""
        return bracketed(self.term(x), binding, self.notation)

    def constant(self, x: Any) -> Term:
        if isinstance(x, list | tuple):
            return Term(f"[{', '.join(self.term(item).text for item in x)}]")
        if isinstance(x, slice):
            return Term(":".join("" if i is None else str(i) for i in (x.start, x.stop)))
        if isinstance(x, bool | np.bool) or not isinstance(
            x, int | float | np.generic | np.ndarray
        ):
            return Term(self.notation.name("..." if x is ... else str(x)))
        if np.size(x) and np.all(x == np.ravel(x)[0]):
            x = np.ravel(x)[0]
        return number_term(x, self.notation, self.digits)

    def call(self, name: str, *inputs: Any) -> Term:
        inside = ", ".join(self.term(x).text for x in inputs)
        return Term(self.notation.name(name) + self.notation.group(inside))

    def infix(self, node: Any) -> Term:
        binding = INFIX[node.op]
        left, right = map(self.term, node.operands)
        if binding == SUM and left.text == "0" and node.op is ops.add:
            return right
        tighter = PRODUCT if binding == SUM else binding + 1
        sign = self.notation.sign(f" {node.op.symbol} ")
        sides = bracketed(left, binding, self.notation), bracketed(right, tighter, self.notation)
        return Term(sign.join(sides), binding)

    def multiply(self, x: Any, y: Any) -> Term:
        left, right = self.term(x), self.term(y)
        minus = self.notation.sign("−")
        if self.is_one(x) or self.is_one(y):
            return right if self.is_one(x) else left
        if isinstance(x, Value) and x.op is ops.negative and self.is_one(x.operands[0]):
            return Term(minus + bracketed(right, PRODUCT, self.notation), NEGATIVE)
        looks_like_call = left.text.rstrip("}")[-2:].isalpha() and left.text != r"\sigma"
        side_by_side = right.binding == SUM and not self.numbers and not looks_like_call
        times = "" if side_by_side else self.notation.sign(" × " if self.numbers else "·")
        sides = bracketed(left, NEGATIVE, self.notation), bracketed(right, PRODUCT, self.notation)
        return Term(times.join(sides), NEGATIVE if left.binding == NEGATIVE else PRODUCT)

    def is_one(self, x: Any) -> bool:
        """The 1 that a local derivative starts from, not a number that happens to be 1."""
        while isinstance(x, Value) and x not in self.atoms and x.op in SILENT:
            x = x.operands[0]
        return isinstance(x, Value) and self.atoms.get(x) is ONE

    def divide(self, x: Any, y: Any) -> Term:
        if (
            isinstance(x, Value)
            and x not in self.atoms
            and x.op is ops.divide
            and x.operands[1] is y
        ):
            x, below = x.operands[0], self.square(y)
        else:
            below = self.term(y)
        if self.notation is LATEX:
            return Term(rf"\frac{{{self.term(x).text}}}{{{below.text}}}", PRODUCT)
        above = self.term(x)
        sides = bracketed(above, NEGATIVE, self.notation), bracketed(below, POWER, self.notation)
        return Term("/".join(sides), NEGATIVE if above.binding == NEGATIVE else PRODUCT)

    def negative(self, x: Any) -> Term:
        return Term(self.notation.sign("−") + self.within(x, PRODUCT), NEGATIVE)

    def power(self, x: Any, n: Any) -> Term:
        return Term(self.notation.power(self.within(x, ATOM), self.term(n).text), POWER)

    def square(self, x: Any) -> Term:
        return self.power(x, 2)

    def exp(self, x: Any) -> Term:
        return Term(self.notation.power("e", self.term(x).text), POWER)

    def sqrt(self, x: Any) -> Term:
        if self.notation is LATEX:
            return Term(rf"\sqrt{{{self.term(x).text}}}", POWER)
        return Term(f"√{self.within(x, ATOM)}", POWER)

    def abs(self, x: Any) -> Term:
        return Term(f"|{self.term(x).text}|")

    def transpose(self, x: Any, axes: Any) -> Term:
        return Term(self.notation.transposed(self.within(x, ATOM)), POWER)

    def getitem(self, x: Any, index: Any) -> Term:
        return Term(self.within(x, ATOM) + self.constant(index).text)

    def where(self, condition: Any, x: Any, y: Any) -> Term:
        if _is_idle_guard(condition):
            return self.term(y)
        parts = self.within(x, SUM), self.term(condition).text, self.within(y, SUM)
        return Term(self.notation.cases(*parts), CASES)


# The ops that have a notation of their own: the Printer method of the same name writes each.
SPECIAL = {
    op: vars(Printer)[name]
    for name, op in vars(ops).items()
    if name in vars(Printer) and isinstance(op, Op)
}
ONE = Term("1")


def bracketed(term: Term, binding: int, notation: Text) -> str:
    return term.text if term.binding >= binding else notation.group(term.text)


def number_term(x: Any, notation: Text, digits: int) -> Term:
    text = notation.number(x, digits)
    if np.ndim(x):
        return Term(text)
    return Term(text, NEGATIVE if x < 0 else PRODUCT if "e" in Text().number(x, digits) else ATOM)


def signed(x: Any, notation: Text, digits: int) -> str:
    """A number that is to follow + or ×, in brackets if it is negative."""
    return bracketed(number_term(x, notation, digits), PRODUCT, notation)


def _is_idle_guard(condition: Any) -> bool:
    """A test for one exact point, such as x = 0, that fails here. Textbooks leave those out."""
    if not isinstance(condition, Value) or np.any(condition._data):
        return False
    tests = condition.inputs if condition.op is ops.logical_and else (condition,)
    return any(test.op is ops.equal for test in tests)

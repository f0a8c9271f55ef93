"""Writing a small graph as a textbook would, with no more brackets than it needs."""

from collections.abc import Mapping
from string import Template
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .. import ops
from ..numerals import FEW, Decimals
from ..op import Op
from ..value import Value, numbers_of
from .notation import Latex, Notation
from .simplify import (
    first_factor,
    folded,
    is_idle_guard,
    is_made_by,
    is_zero,
    outer_factors,
    stripped,
)
from .terms import (
    ATOM,
    CASES,
    COMPARISON,
    DERIVATIVE,
    LOGIC,
    LOOSE,
    NEGATIVE,
    ONE,
    POWER,
    PRODUCT,
    SUM,
    Term,
    bracketed,
    number_term,
    shortened,
    spaced,
    stand_side_by_side,
)

INFIX: dict[Op, int] = {
    **dict.fromkeys([ops.logical_and, ops.logical_or], LOGIC),
    **dict.fromkeys([ops.less, ops.less_equal, ops.greater, ops.greater_equal], COMPARISON),
    **dict.fromkeys([ops.equal, ops.not_equal], COMPARISON),
    **dict.fromkeys([ops.add, ops.subtract], SUM),
}
UNSAID = ("keepdims", "classes")  # settings that only give the result its shape
MOST_TERMS = 150  # also keeps the recursion shallow


class TooLong(Exception):
    """Written out in full, the graph would be no use to a reader."""


def digits_of_constant(x: Any, digits: int) -> int:
    """An index or a count is not rounded, and neither x² nor 0.001x is written to two places."""
    if np.size(x) > FEW or np.all((np.abs(x) < 1e6) & (x == np.round(x))):
        return 17
    if np.asarray(x).dtype.kind in "iu":
        return 17
    return max(digits + 2, 4) if isinstance(digits, Decimals) else digits


class Printer:
    """Writes a node in terms of the `atoms`: other nodes, whose text is given."""

    def __init__(
        self, notation: Notation, atoms: Mapping[Value, Term], digits: int, numbers: bool = False
    ) -> None:
        self.notation, self.atoms, self.digits, self.numbers = notation, atoms, digits, numbers
        self.written = 0
        # A local derivative is read one entry at a time, so it needs no ⊙.
        self.is_local = any(term is ONE for term in atoms.values())

    def term(self, x: Any) -> Term:
        self.written += 1
        if self.written > MOST_TERMS:
            raise TooLong
        x = stripped(x)
        if not isinstance(x, Value):
            return self.constant(x)
        if x in self.atoms:
            return self.atoms[x]
        if x.op is None:
            return self.constant(x._data)
        if factors := outer_factors(x):
            return self.outer(*factors)
        if x.op in INFIX:
            return self.infix(x)
        if x.op in SPECIAL:
            return SPECIAL[x.op](self, *x.operands, **x.settings)
        if x.op.latex and isinstance(self.notation, Latex):
            return self.template(x)
        return self.call(x.op, x.operands, x.settings)

    def within(self, x: Any, binding: int) -> str:
        return bracketed(self.term(x), binding, self.notation)

    def beside(self, x: Any, binding: int) -> str:
        return spaced(self.term(x), binding, self.notation)

    def shortened(self, items: Any, write: Any) -> list[str]:
        return shortened(items, write, self.notation.sign("…"))

    def constant(self, x: Any) -> Term:
        if type(x) in (list, tuple):
            return Term(f"[{', '.join(self.shortened(x, lambda item: self.term(item).text))}]")
        if isinstance(x, slice):
            parts = ["" if i is None else str(i) for i in (x.start, x.stop, x.step)]
            return Term(self.notation.sign(":".join(parts).removesuffix(":").replace("-", "−")))
        if isinstance(x, bool | np.bool) or not isinstance(x, int | float | np.number | np.ndarray):
            return Term(self.notation.name("..." if x is ... else getattr(x, "__name__", str(x))))
        if isinstance(x, np.ndarray) and x.size > FEW:  # no name, and too many numbers to show
            is_mask = bool(np.all((x == 0) | (x == np.max(x)))) and not np.all(x)
            kind = "mask" if is_mask else "indices" if x.dtype.kind in "iu" else "constant"
            return Term(self.notation.name(kind))
        return number_term(x, self.notation, digits_of_constant(x, self.digits))

    def call(self, op: Op, operands: tuple[Any, ...], settings: Mapping[str, Any]) -> Term:
        inside = [self.term(x).text for x in operands]
        for name, setting in settings.items():
            is_default = repr(setting) == repr(op.signature.defaults.get(name, ...))
            if not is_default and name not in UNSAID:
                inside.append(f"{self.notation.name(name)}={self.term(setting).text}")
        name = self.notation.called.get(op.name, op.symbol if op.symbol.isalpha() else op.name)
        if name == "ln" and self.term(operands[0]).binding == ATOM:
            return Term(f"{self.notation.name('ln ')}{inside[0]}", PRODUCT)
        return Term(self.notation.name(name) + self.notation.group(", ".join(inside)))

    def template(self, node: Any) -> Term:
        """An op that says itself how it is written in LaTeX."""
        parts = {**dict(zip(node.op.signature.inputs, node.operands)), **node.settings}
        written = {name: self.within(x, ATOM) for name, x in parts.items()}
        binding = SUM if {"+", "-"} & set(node.op.latex) else PRODUCT
        return Term(Template(node.op.latex).safe_substitute(written), binding)

    def infix(self, node: Any) -> Term:
        (x, y), binding = node.operands, INFIX[node.op]
        if node.op is ops.logical_or and is_idle_guard(y):
            return self.term(x)
        if node.op is ops.add and is_zero(x):
            return self.term(y)  # the 0 that Python's `sum` starts from
        chains = binding == SUM or is_made_by(x, node.op)  # a − b + c needs no brackets
        left = self.within(x, binding if chains else binding + 1)
        right = self.beside(y, PRODUCT if binding == SUM else binding + 1)
        return Term(left + self.notation.sign(f" {node.op.symbol} ") + right, binding)

    def is_one(self, x: Any) -> bool:
        return isinstance(x := stripped(x), Value) and self.atoms.get(x) is ONE

    def is_reciprocal(self, x: Any) -> bool:
        return is_made_by(x, ops.divide) and x not in self.atoms and self.is_one(x.operands[0])

    def outer(self, x: Any, y: Any) -> Term:
        if max(np.ndim(x), np.ndim(y)) > 1:  # between matrices, ⊗ means something else
            return self.call(ops.outer, (x, y), {})
        return self.between(x, " ⊗ ", y) if np.ndim(x) and np.ndim(y) else self.multiply(x, y)

    def between(self, x: Any, sign: str, y: Any) -> Term:
        return Term(self.beside(x, POWER) + self.notation.sign(sign) + self.beside(y, POWER), LOOSE)

    def flipped(self, x: Any, y: Any) -> Term:
        """xᵀ @ y"""
        left = self.notation.transposed(self.within(x, ATOM))
        return Term(left + self.notation.sign(" @ ") + self.beside(y, POWER), LOOSE)

    def fraction(self, above: Term, below: Term) -> Term:
        if isinstance(self.notation, Latex):
            return Term(rf"\frac{{{above.text}}}{{{below.text}}}", PRODUCT)
        slash = " / " if "∂" in above.text else "/"
        sides = spaced(above, NEGATIVE, self.notation), bracketed(below, POWER, self.notation)
        return Term(slash.join(sides), NEGATIVE if above.binding == NEGATIVE else PRODUCT)

    # Each method from here on writes the op of the same name.

    def multiply(self, x: Any, y: Any) -> Term:
        if self.is_one(x) or self.is_one(y):
            return self.term(y if self.is_one(x) else x)
        if is_made_by(x, ops.negative) and self.is_one(x.operands[0]):
            return self.negative(y)
        share = first_factor(x)
        if self.is_reciprocal(share):  # 2x/3, not (1/3)·2x
            rest = Printer(self.notation, {**self.atoms, share: ONE}, self.digits, self.numbers)
            return self.fraction(rest.multiply(x, y), self.term(share.operands[1]))
        left, right = self.term(x), self.term(y)
        if right is ONE:
            return left
        if is_made_by(stripped(x), ops.divide) and not isinstance(self.notation, Latex):
            left = Term(self.notation.group(left.text))  # 1/2·x could be read as 1/(2·x)
        if np.ndim(stripped(x)) and np.ndim(stripped(y)) and not self.is_local:
            times = " ⊙ "
        elif self.numbers or DERIVATIVE in (left.binding, right.binding):
            times = " × "
        else:
            times = "" if stand_side_by_side(left, right) else "·"
        sides = spaced(left, NEGATIVE, self.notation), spaced(right, PRODUCT, self.notation)
        binding = NEGATIVE if left.binding == NEGATIVE else PRODUCT
        return Term(self.notation.sign(times).join(sides), binding)

    def divide(self, x: Any, y: Any) -> Term:
        if not isinstance(y, Value) and np.ndim(y) == 0 and y == 1:
            return self.term(x)  # a mean of one case
        is_fraction = is_made_by(x, ops.divide) and x not in self.atoms
        if is_fraction and x.operands[1] is y:
            x, below = x.operands[0], self.square(y)
        elif is_fraction:
            x, below = x.operands[0], self.multiply(y, x.operands[1])
        else:
            below = self.term(y)
        return self.fraction(self.term(x), below)

    def weighted_sum(self, weights: Any, inputs: Any, bias: Any) -> Term:
        terms: list[str] = []
        for term in self.shortened([*zip(weights, inputs)], lambda pair: self.multiply(*pair).text):
            terms.append(self.notation.group(term) if terms and term[0] in "−-" else term)
        if isinstance(bias, Value) or np.any(bias) or not terms:
            terms.append(self.within(bias, PRODUCT))
        return Term(" + ".join(terms), SUM)

    def matmul(self, x: Any, y: Any) -> Term:
        if is_made_by(x, ops.transpose) and np.ndim(stripped(x)) == 1 and np.ndim(y) == 2:
            return self.flipped(y, x)  # a vector that a rule laid on its side
        return self.between(x, " @ ", y)

    def einsum(self, arrays: Any, subscripts: str, optimize: Any) -> Term:
        is_typeset = isinstance(self.notation, Latex)
        spec = subscripts.replace("->", "→") if is_typeset else f'"{subscripts}"'
        inside = [self.notation.name(spec), *(self.term(x).text for x in arrays)]
        return Term(self.notation.name("einsum") + self.notation.group(", ".join(inside)))

    def negative(self, x: Any) -> Term:
        return Term(self.notation.sign("−") + self.beside(x, PRODUCT), NEGATIVE)

    def power(self, x: Any, n: Any) -> Term:
        n = folded(n, self.atoms)
        if isinstance(n, float) and n in (0, 1):
            return self.term(x) if n else ONE
        return Term(self.notation.power(self.within(x, ATOM), self.term(n).text), POWER)

    def square(self, x: Any) -> Term:
        return self.power(x, 2)

    def exp(self, x: Any) -> Term:
        return Term(self.notation.power("e", self.term(x).text), POWER)

    def sqrt(self, x: Any) -> Term:
        if isinstance(self.notation, Latex):
            return Term(rf"\sqrt{{{self.term(x).text}}}", POWER)
        return Term(f"√{self.within(x, ATOM)}", POWER)

    def abs(self, x: Any) -> Term:
        return Term(f"|{self.term(x).text}|")

    def transpose(self, x: Any, axes: Any) -> Term:
        *batch, rows, columns = range(x.ndim)
        if list(axes or range(x.ndim)[::-1]) != [*batch, columns, rows]:
            return self.call(ops.transpose, (x,), {"axes": axes})
        x = stripped(x)
        if is_made_by(x, ops.matmul) and is_made_by(x.operands[0], ops.transpose) and not batch:
            return self.flipped(x.operands[1], x.operands[0].operands[0])  # (AᵀB)ᵀ = BᵀA
        return Term(self.notation.transposed(self.within(x, ATOM)), POWER)

    def reshape(self, x: Any, shape: Any) -> Term:
        return self.call(ops.reshape, (x, shape), {})

    def sum(self, x: Any, axis: Any, keepdims: bool) -> Term:
        """Σ(x) adds up all entries, and Σ₀(x) those along axis 0."""
        sigma, inside = self.notation.name("Σ"), self.term(x)
        axes = () if axis is None or not np.ndim(x) else normalize_axis_tuple(axis, np.ndim(x))
        if 0 < len(axes) < np.ndim(x):
            sigma = self.notation.lowered(sigma, axes)
        if inside.binding == DERIVATIVE:
            return Term(f"{sigma} {inside.text}", DERIVATIVE)
        return Term(sigma + self.notation.group(inside.text))

    def scatter(self, x: Any, index: Any, shape: Any) -> Term:
        place = self.constant(index).text
        word = "at" if _is_once(index, shape) else "added up at"
        return Term(self.notation.cases(self.within(x, SUM), place, "0", word), CASES)

    def getitem(self, x: Any, index: Any) -> Term:
        return Term(self.within(x, ATOM) + self.constant(index).text)

    def where(self, condition: Any, x: Any, y: Any) -> Term:
        if is_idle_guard(condition):
            return self.term(y)
        is_mask = np.ndim(condition) and np.ndim(stripped(x)) and is_zero(y) and not self.is_local
        if is_mask and np.isfinite(numbers_of(x)).all():  # inf × 0 would be nan
            return self.multiply(x, condition)
        parts = self.within(x, SUM), self.term(condition).text, self.within(y, SUM)
        return Term(self.notation.cases(*parts), CASES)


# The ops that have a notation of their own.
SPECIAL = {
    op: vars(Printer)[name]
    for name, op in vars(ops).items()
    if name in vars(Printer) and isinstance(op, Op)
}


def _is_once(index: Any, shape: Any) -> bool:
    """Whether no entry is picked twice, as one is by windows that overlap."""
    if all(isinstance(part, int | slice) for part in index):
        return True
    picked = np.arange(np.prod(shape, dtype=int)).reshape(shape)[tuple(map(numbers_of, index))]
    return np.unique(picked).size == np.size(picked)

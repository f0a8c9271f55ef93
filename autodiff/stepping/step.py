"""One arc of the backward pass, and its arithmetic written out."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from .. import ops
from ..broadcasting import unbroadcast
from ..data import public
from ..formulas import TEXT, Formula, Product, Quantity, RuleAtNode, entry_of, equation, traced
from ..lists import Place
from ..numerals import FEW, precision
from ..origins import Source
from ..value import Value


class Step:
    """One arc, from `node` back to `input`: contribution = upstream × local."""

    input: Value

    def __init__(
        self, rule: RuleAtNode, place: Place, arc: int, contribution: Any, totals: list[Any]
    ) -> None:
        self.node: Value = rule.node
        self.upstream = rule.upstream  # the gradient of `node`
        # Which input of the op this arc belongs to, and which of its items if that is a list.
        self.position, self.item, self.input, self._argument = place
        self.arc = arc  # which of the node's arcs this is: `input` is `node.inputs[arc]`
        self._rule = rule
        self._contribution = contribution  # this and the totals are as `_kept` leaves them
        self._totals = totals  # the running sums of `input`, one for each arc into it
        self._turn = len(totals) - 1  # this arc's is the latest so far

    @cached_property
    def value(self) -> Any:
        """The input's number, as the forward pass saw it."""
        return public(self._argument)

    @property
    def contribution(self) -> Any:
        """What this arc adds to the gradient of `input`."""
        return _now(self._contribution)

    @property
    def before(self) -> Any:
        """The gradient of `input` before this arc; None if this arc is its first."""
        return _now(self._totals[self._turn - 1]) if self._turn else None

    @property
    def total(self) -> Any:
        """The gradient of `input` after this arc."""
        return _now(self._totals[self._turn])

    @property
    def rule(self) -> Callable[..., Any]:
        """The function that computed the contribution."""
        return self._rule.function

    @property
    def names(self) -> Mapping[Value, str]:
        """What each node of the graph is called."""
        return self._rule.names

    @property
    def is_fork(self) -> bool:
        """Whether `input` was used more than once, so that its gradient is a sum."""
        return len(self._totals) > 1

    @property
    def source(self) -> Source | None:
        """The user's line that made `node`, under `trace_source()`."""
        return self.node.source

    @cached_property
    def local(self) -> Any:
        """∂node/∂input, or None where no single factor exists, as for matmul."""
        local = self._rule.local(self.item)
        return None if local is None else public(local)

    def written(
        self,
        digits: int | None = None,
        *,
        decimals: int | None = None,
        names: Mapping[Value, str] | None = None,
        entry: int | tuple[int, ...] | None = None,
    ) -> Formula:
        """The local derivative, or where there is none, the whole contribution.

        `names` calls some of the nodes something else, and `entry` picks one entry of an array.
        """
        is_whole = bool(self.node.shape) and self.local is None
        formula = self._rule.formula(self.item, is_whole, names)
        if formula is None and is_whole and self.input.size > FEW:
            formula = self.whole()
        formula = formula or Quantity(self.contribution if is_whole else self.local)
        if entry is not None:
            formula = entry_of(formula, (self.input if is_whole else self.local).shape, entry)
        return formula.to(precision(digits, decimals))

    def whole(self, digits: int | None = None, *, decimals: int | None = None) -> Formula:
        """The whole contribution: `∂L/∂z × x`, `Hᵀ @ ∂L/∂O` or `Σ₀ ∂L/∂O`."""
        digits, name = precision(digits, decimals), self.names[self.node]
        upstream = Quantity(self.upstream, (self.names[self._rule.root], name))
        is_factor = not self.node.shape and self.node.op is not ops.getitem
        formula = self._rule.formula(self.item, not is_factor)
        if formula is None and (self.local is None or self.input.size > FEW):
            jacobian = Quantity(np.nan, (name, self.names[self.input]))  # never written in numbers
            return Quantity(self.contribution, upstream * jacobian).to(digits)
        if is_factor or formula is None:
            local = (formula or Quantity(self.local)).to(digits)
            local = local if local.put_in(local.value, digits) else local.as_number()
            formula = Product([upstream, local], bare=True)
        if self.node.shape and np.shape(formula.value) != self.input.shape:  # broadcasting, undone
            formula = traced(partial(unbroadcast, shape=self.input.shape, node=self.node), formula)
        return formula.to(digits)

    @property
    def formula(self) -> str:
        return self.written().text

    @property
    def worked(self) -> str:
        """The formula with the numbers put in."""
        return self.written().worked

    def arithmetic(
        self,
        digits: int | None = None,
        *,
        decimals: int | None = None,
        running_sum: str = "running sum",
    ) -> str:
        """As in `∂L/∂w += ∂L/∂z × x = 4 × 3 = 12; running sum 1 + 12 = 13`."""
        digits = precision(digits, decimals)
        gradient = TEXT.derivative(self.names[self._rule.root], self.names[self.input])
        sign = "+=" if self.is_fork else "="
        contribution, total = self._shown(self._contribution), self._shown(self._totals[self._turn])
        line = f"{gradient} {sign} {equation(self.whole(digits), contribution)}"
        if not self._turn:
            return line
        terms = Quantity(self._shown(self._totals[self._turn - 1])) + Quantity(contribution)
        return f"{line}; {running_sum} {equation(terms, total, digits=digits)}"

    def _shown(self, kept: Any) -> Any:
        """A large array shows only its shape, so its numbers need not be written out."""
        return _now(kept) if self.input.size <= FEW else np.broadcast_to(np.nan, self.input.shape)

    def __str__(self) -> str:
        return self.arithmetic() + (f"    [{self.source}]" if self.source else "")

    def __repr__(self) -> str:
        return f"Step({self.arithmetic()})"


def _now(kept: Any) -> Any:
    return kept() if callable(kept) else kept

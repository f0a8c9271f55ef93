"""The local derivative on an arc, and its formula, found by running the arc's rule again."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from .. import ops
from ..backward import nodes
from ..data import Array
from ..value import Value
from .composing import One, tracing
from .formula import Formula, Quantity
from .printer import SPECIAL
from .symbols import Symbols


class RuleAtNode:
    """One rule at one node. The arcs of a list input share it, so that it runs once for all."""

    def __init__(
        self, node: Any, position: int, upstream: Any, root: Value, names: Mapping[Value, str]
    ) -> None:
        self.node, self.position, self.upstream = node, position, upstream
        self.root, self.names = root, names
        self.function = node.op.rules[position]
        self.shared: dict[bool, tuple[Symbols, Any]] = {}

    def local(self, item: int | None) -> Any:
        """What the rule gives for an upstream gradient of 1, if that is all there is to it."""
        local = np.asarray(self.at_one if item is None else self.at_one[item])
        if self.node.shape:
            # A single factor exists if each entry depends on its own upstream alone.
            for probe, result in self.probes:
                got = np.asarray(result if item is None else result[item])
                if not _is_product(got, probe, local):
                    return None
        return local

    def apply(self, grad: Array) -> Any:
        node = self.node
        with np.errstate(all="ignore"):  # the walk itself has given any warning that is due
            return self.function(grad, node._data, *node.arguments, **node.settings)

    @cached_property
    def probes(self) -> list[tuple[Array, Any]]:
        """Two upstream gradients, each with what the rule gives for it.

        In the first, all entries differ. The second has a nan, which shows wherever it spreads to.
        """
        ramp = np.linspace(1, 2, self.node.size, dtype=self.node.dtype).reshape(self.node.shape)
        with_nan = ramp.copy()
        with_nan.flat[:1] = np.nan
        return [(probe, self.apply(probe.copy())) for probe in (ramp, with_nan)]

    @cached_property
    def at_one(self) -> Any:
        return self.apply(np.ones_like(self.node)[()])

    def formula(self, item: int | None, whole: bool, renamed: Any = None) -> Formula | None:
        """The local derivative or the `whole` contribution, if the rule makes a formula."""
        if item is None or renamed:
            symbols, result = self.on_symbols(whole, renamed)
        else:
            symbols, result = self.shared[whole] = self.shared.get(whole) or self.on_symbols(whole)
        result = result if item is None or result is None else result[item]
        if not isinstance(result, Value):
            return None
        out, (x, *others) = symbols.out, symbols.inputs
        mentioned = nodes(result, through=lambda node: node is not out)
        for node in mentioned:
            if node.op is ops.concatenate and node is not out:
                return None  # such a rule is an algorithm, not a formula
            is_total = node.op is ops.sum and node.operands[0] in symbols.constants
            if is_total and np.allclose(node._data, 1, 0):
                symbols.atoms[node] = One()  # that probabilities add up to 1 is not worth saying
        # Write σ(1 − σ), not σ(x)(1 − σ(x)), when x is mentioned nowhere else.
        letter = out.op.symbol if out.op not in SPECIAL and out.op.symbol.isalpha() else ""
        name = (whole and symbols.name(self.node)) or letter
        if name and not others and isinstance(x, Value) and x not in set(mentioned):
            symbols.atoms[out] = Quantity(out._data, name)
        return symbols.formula(result)

    def on_symbols(self, whole: bool, renamed: Any = None) -> tuple[Symbols, Any]:
        """What the rule makes of named Values: None if it cannot take them."""
        symbols = Symbols(self.node, self.names, renamed)
        if whole:
            slope = symbols.name(self.root), symbols.name(self.node)
            grad = symbols.symbol(self.upstream, Quantity(self.upstream, slope))
        else:
            grad = symbols.symbol(np.ones_like(self.node), One())
        with suppress(Exception), tracing():
            return symbols, self.function(grad, symbols.out, *symbols.inputs, **self.node.settings)
        return symbols, None


def _is_product(got: Array, probe: Array, local: Array) -> bool:
    if not got.shape == probe.shape == local.shape:
        return False
    with np.errstate(all="ignore"):
        agrees = np.isclose(got, probe * local, rtol=1e-4, atol=0, equal_nan=True)
    return bool(agrees[~np.isnan(probe)].all())

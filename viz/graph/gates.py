"""The sign in a gate: its op, with whatever else is needed to know what it did."""

from typing import Any

import numpy as np

import autodiff
from viz.graph.outline import is_number
from viz.graph.reading import Graph, Operand
from viz.scene import Style

COMMUTING, INFIX = {"+", "×"}, {"+", "×", "−", "÷", "^", "@"}
SHOWN_BY_SHAPE = {"shape", "keepdims"}
SELF_EVIDENT = {"subscripts", "pad_width"}
SIGNS = {"square": "( )²", "negative": "×−1", "transpose": "( )ᵀ"}


def keeps_order(node: Any) -> bool:
    """Whether only their order tells a node's inputs apart."""
    return node.op.symbol not in COMMUTING and node.op.name != "linear"


def constant(x: Any, style: Style) -> str:
    """It is part of the formula, so no option rounds `( )²` to `^2.00`, or `+1e−5` to `+0.00`."""
    return autodiff.number(x, autodiff.digits_of_constant(x, style.digits))


def sign(node: Any, graph: Graph, style: Style, spelt: bool) -> str:
    """`+1`, `1÷( )`, `( )²` or `Σ axis=0`. If `spelt`, named operands are named: `b − a`."""
    op, operands = node.op, graph.operands(node)
    if op.name == "getitem" and node.inputs:
        names = {x: graph.names[x] for x in node.inputs} | {node.inputs[0]: "x"}
        text = autodiff.working(node, names, style.digits).text
        return text[1:] if text.startswith("x[") and "array(" not in text else "[…]"
    if op.symbol in INFIX and len(operands) == 2:
        return _infix(op.symbol, operands[0], operands[1], graph, style, spelt)
    settings = [
        str(setting) if name in SELF_EVIDENT else f"{name}={getattr(setting, '__name__', setting)}"
        for name, setting in node.settings.items()
        if isinstance(setting, tuple | list) or np.ndim(setting) == 0
        if setting != op.signature.defaults.get(name) and name not in SHOWN_BY_SHAPE
    ]
    numbers = [x for x in operands if is_number(x) and x.item is None]
    if numbers and op.name in ("maximum", "minimum"):
        inside = (constant(x.value, style) if is_number(x) else "·" for x in operands)
        return f"{op.symbol}({', '.join(inside)})"
    settings += [f"{x.parameter}={constant(x.value, style)}" for x in numbers]
    symbol = op.symbol if settings else SIGNS.get(op.name, op.symbol)
    return "\n".join([style.words["ops"].get(op.symbol, symbol), *settings])


def _infix(
    symbol: str, left: Operand, right: Operand, graph: Graph, style: Style, spelt: bool
) -> str:
    if symbol in COMMUTING and is_number(left):
        left, right = right, left
    if is_number(left):
        return f"{constant(left.value, style)}{symbol}( )"
    if is_number(right):
        number = constant(right.value, style)
        if symbol == "^" and (raised := autodiff.superscript(number.replace("−", "-"))):
            return f"( ){raised}"
        return symbol + (f"({number})" if symbol in "+−" and right.value < 0 else number)
    ends = left.node, right.node
    if spelt and symbol not in COMMUTING and graph.names.invented.isdisjoint(ends):
        names = ["" if end is None else graph.names[end] for end in ends]
        if all(0 < len(name) <= 12 for name in names):
            return f" {symbol} ".join(names)
    return symbol

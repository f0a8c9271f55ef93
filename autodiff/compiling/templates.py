"""A built-in op's `python=` template, taken apart so that operands can be put in safely."""

import ast
import math
from functools import cache
from typing import Any, NamedTuple

LOOSEST, COMPARISON, SUM, PRODUCT, UNARY, POWER, ATOM = range(7)  # Python's own precedence
OPERATORS = {
    **{ast.Add: SUM, ast.Sub: SUM, ast.Pow: POWER},
    **{ast.Mult: PRODUCT, ast.Div: PRODUCT, ast.MatMult: PRODUCT},
}
# What a template may call. On floats, math's functions are several times quicker than NumPy's.
NAMES: dict[str, Any] = {
    **{name: x for name, x in vars(math).items() if not name.startswith("_")},
    **{"abs": abs, "bool": bool, "float": float, "slice": slice},
}


class Template(NamedTuple):
    text: str  # with {} for each operand
    binding: int = ATOM  # how tightly the whole expression binds
    needs: tuple[int, ...] = ()  # how tightly each operand must bind to go without brackets
    positions: tuple[int, ...] = ()  # which of the op's inputs each operand is
    suits_arrays: bool = False


@cache
def parse(python: str, inputs: tuple[str, ...], safe_power: bool) -> Template | None:
    """None if the template is empty.

    A negative float to a fractional power is complex in Python. With `safe_power`, such a power
    goes through math.pow, which raises instead.
    """
    if not python:
        return None
    tree = ast.parse(python, mode="eval")
    if safe_power:
        tree = _SafePower().visit(tree)
    tree = ast.parse(text := ast.unparse(tree), mode="eval")
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    slots = [node for node in parents if isinstance(node, ast.Name) and node.id in inputs]
    slots.sort(key=lambda slot: slot.col_offset)
    for slot in reversed(slots):
        text = text[: slot.col_offset] + "{}" + text[slot.end_col_offset :]
    unsuited = (ast.Call, ast.IfExp, ast.BoolOp, ast.Not)
    return Template(
        text,
        _binding(tree.body),
        tuple(_needed(slot, parents[slot]) for slot in slots),
        tuple(inputs.index(slot.id) for slot in slots),
        suits_arrays=not any(isinstance(node, unsuited) for node in ast.walk(tree)),
    )


class _SafePower(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        whole = isinstance(node.right, ast.Constant) and isinstance(node.right.value, int)
        if isinstance(node.op, ast.Pow) and not whole:
            return ast.Call(ast.Name("pow"), [node.left, node.right], [])
        return node


def _binding(node: ast.AST) -> int:
    match node:
        case ast.BinOp(op=operator):
            return OPERATORS.get(type(operator), LOOSEST)
        case ast.UnaryOp(op=ast.USub()):
            return UNARY
        case ast.Compare():
            return COMPARISON
        case ast.Call() | ast.Name():
            return ATOM
    return LOOSEST


def _needed(slot: ast.Name, parent: ast.AST) -> int:
    match parent:
        case ast.BinOp(left=left) if _binding(parent) in (SUM, PRODUCT):
            return _binding(parent) + (slot is not left)  # a + (b + c) rounds differently
        case ast.Call():
            return LOOSEST
        case ast.IfExp() | ast.BoolOp():
            return COMPARISON
        case ast.Compare():
            return SUM
    return ATOM

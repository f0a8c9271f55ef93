"""What the signs and the names in a formula stand for."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

import autodiff

Function = Callable[..., Any]

COMPARISONS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
SUMS = {"+": autodiff.add, "-": autodiff.subtract}
PRODUCTS = {"*": autodiff.multiply, "/": autodiff.divide, "@": autodiff.matmul}
CONSTANTS = {"e": math.e, "pi": math.pi, "π": math.pi, "inf": math.inf}
WORDS = {"True": True, "False": False, "None": None}
MODULES = {"np", "numpy", "linalg", "math", "torch", "F", "autodiff"}  # ignored before a dot


def item(x: Any, index: list[Any]) -> Any:
    return (x if isinstance(x, autodiff.Value) else autodiff.identity(x))[tuple(index)]


def differentiable(node: Any) -> Any:
    """The result of a call, unless a variable was given where no gradient can come back."""
    if isinstance(node, autodiff.Value) and node.op:
        for name, rule, operand in zip(node.op.signature.inputs, node.op.rules, node.operands):
            if rule is None and isinstance(operand, autodiff.Value):
                wanted = "a comparison, such as x > 0" if name == "condition" else "plain numbers"
                raise TypeError(f"the {name} has no gradient, so it must be {wanted}")
    return node


def _extreme(of_one: Function, of_two: Function) -> Function:
    """`max(x, 0)` is the larger of the two, as on a blackboard. An axis must be named."""

    def extreme(*inputs: Any, **settings: Any) -> Any:
        return (of_two if len(inputs) == 2 else of_one)(*inputs, **settings)

    return extreme


FUNCTIONS: dict[str, Function] = {
    **{name: op for name, op in vars(autodiff).items() if isinstance(op, autodiff.Op)},
    "max": _extreme(autodiff.max, autodiff.maximum),
    "min": _extreme(autodiff.min, autodiff.minimum),
    "array": autodiff.identity,
    "ln": autodiff.log,
    "pow": autodiff.power,
    "σ": autodiff.sigmoid,
}

"""What the signs and the names in a formula stand for."""

import math
from collections.abc import Callable
from typing import Any

import autodiff
from autodiff import ops

Function = Callable[..., Any]

COMPARISONS = {"<": ops.less, "<=": ops.less_equal, ">": ops.greater, ">=": ops.greater_equal}
SUMS = {"+": ops.add, "-": ops.subtract}
PRODUCTS = {"*": ops.multiply, "/": ops.divide, "@": ops.matmul}
CONSTANTS = {"e": math.e, "pi": math.pi, "π": math.pi, "inf": math.inf}
WORDS = {"True": True, "False": False, "None": None}
MODULES = {"np", "numpy", "linalg", "math", "torch", "F", "autodiff"}  # ignored before a dot


def _extreme(of_one: Function, of_two: Function) -> Function:
    """`max(x, 0)` is the larger of the two, as on a blackboard. An axis must be named."""

    def extreme(*inputs: Any, **settings: Any) -> Any:
        return (of_two if len(inputs) == 2 else of_one)(*inputs, **settings)

    return extreme


FUNCTIONS: dict[str, Function] = {
    **{name: op for name, op in vars(autodiff).items() if isinstance(op, autodiff.Op)},
    "max": _extreme(ops.max, ops.maximum),
    "min": _extreme(ops.min, ops.minimum),
    "array": ops.identity,
    "ln": ops.log,
    "pow": ops.power,
    "σ": ops.sigmoid,
}

"""What the signs and the names in a formula stand for."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

import autodiff
from autodiff import Op, Value, as_typed, subscript
from demos.formula.latex import GREEK

Function = Callable[..., Any]


def are_arrays(*operands: Any) -> bool:
    return all(isinstance(x, list | tuple) or np.ndim(x) for x in operands)


def _dot(x: Any, y: Any) -> Any:
    """As on a blackboard, w·x of two vectors is one number, and W·x is a matrix product."""
    return (autodiff.matmul if are_arrays(x, y) else autodiff.multiply)(x, y)


def _matmul(x: Any, y: Any) -> Any:
    if not are_arrays(x, y):
        raise ValueError("@ takes two arrays. Give them their values first, as in a=[1, 2]")
    return autodiff.matmul(x, y)


def _cross(x: Any, y: Any) -> Any:
    if are_arrays(x, y):
        raise ValueError(f"× of two arrays has several meanings. {WHICH_PRODUCT}")
    return autodiff.multiply(x, y)


def side_by_side(x: Any, y: Any) -> Any:
    """2x, Wx and wᵀx. Of two other vectors, a reader has to guess the product."""
    vectors = are_arrays(x, y) and np.ndim(x) == np.ndim(y) == 1
    if vectors and (not _is_row(x) or _is_row(y)):
        raise ValueError(f"two vectors stand side by side. {WHICH_PRODUCT}")
    return _dot(x, y)


def _is_row(x: Any) -> bool:
    """wᵀ, wᵀA, or a multiple of those."""
    op = getattr(x, "op", None)
    if op in (autodiff.multiply, autodiff.divide, autodiff.negative):
        return all(_is_row(factor) for factor in x.operands if np.ndim(factor))
    return op is autodiff.transpose or (op is autodiff.matmul and _is_row(x.operands[0]))


def item(x: Any, index: list[Any]) -> Any:
    return (x if isinstance(x, Value) else autodiff.identity(x))[tuple(index)]


def differentiable(node: Any) -> Any:
    """The result of a call, unless a variable was given where no gradient can come back."""
    if isinstance(node, Value) and node.op:
        for name, rule, operand in zip(node.op.signature.inputs, node.op.rules, node.operands):
            if rule is None and isinstance(operand, Value):
                wanted = "a comparison, such as x > 0" if name == "condition" else "plain numbers"
                raise TypeError(f"the {name} has no gradient, so it must be {wanted}")
    return node


def _extreme(of_one: Function, of_two: Function, axis: type | tuple[()] = ()) -> Function:
    """`max(x, 0)` is the larger of the two, unless its second input is of the type of an `axis`."""

    def extreme(*inputs: Any, **settings: Any) -> Any:
        are_two = len(inputs) == 2 and not isinstance(inputs[1], axis)
        return (of_two if are_two else of_one)(*inputs, **settings)

    return extreme


WHICH_PRODUCT = "Write @ for a dot or matrix product, or * to multiply entry by entry."
COMPARISONS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
SUMS = {"+": autodiff.add, "-": autodiff.subtract}
PRODUCTS: dict[str, Function] = {
    **{"*": autodiff.multiply, "⊙": autodiff.multiply, "·": _dot, "×": _cross},
    **{"/": autodiff.divide, "@": _matmul},
}
CONSTANTS = {"e": math.e, "ⅇ": math.e, "pi": math.pi, "π": math.pi}
CONSTANTS |= {"inf": math.inf, "Inf": math.inf, "∞": math.inf}
WORDS = {"True": True, "False": False, "None": None}
MODULES = {"np", "numpy", "linalg", "math", "torch", "F", "autodiff"}  # ignored before a dot
FUNCTIONS: dict[str, Function] = {
    **{name: op for name, op in vars(autodiff).items() if isinstance(op, Op)},
    "max": _extreme(autodiff.max, autodiff.maximum),
    "min": _extreme(autodiff.min, autodiff.minimum),
    **{"asin": autodiff.arcsin, "acos": autodiff.arccos, "atan": autodiff.arctan},
    **{"atan2": autodiff.arctan2, "sgn": autodiff.sign},
    **{"trace": np.trace, "tr": np.trace},
    "ln": autodiff.log,
    "pow": autodiff.power,
    "sigma": autodiff.sigmoid,
}
# After a dot, as in W.max(1) or np.max(W, 1), a whole number is an axis.
METHODS = FUNCTIONS | {
    "max": _extreme(autodiff.max, autodiff.maximum, axis=int),
    "min": _extreme(autodiff.min, autodiff.minimum, axis=int),
}
CONTAINERS = {"array", "tensor", "float64", "float32"}  # as NumPy and PyTorch print their numbers
BOOKKEEPING = {"dtype", "requires_grad"}  # which they print beside them
SPELT_OUT = str.maketrans({letter: name for name, letter in GREEK.items()} | {"_": ""})
LONGEST_RUN = 40  # letters, of names that are written side by side


def key(name: str) -> str:
    """What all the spellings of a name have in common: x₁, x1 and x_1, or θ and theta."""
    return as_typed(name).translate(SPELT_OUT)


def lowered(name: str) -> str:
    """θ_1 as θ₁, which is what its writer means."""
    return re.sub(r"(?<=[^_])_(0|[1-9][0-9]?)$", lambda found: subscript(int(found[1])), name)


def function_name(name: str) -> str:
    return name.lower() if name.lower() in FUNCTIONS else key(name).lower()


class Names:
    """The variables and functions of one formula. If it `invents`, no variable is ever missing."""

    def __init__(
        self, given: Mapping[str, Value], ops: Collection[Op] = (), invents: bool = False
    ) -> None:
        self.variables: dict[str, Any] = dict(given)  # and then the steps that it defines
        self.functions = FUNCTIONS | {function_name(op.name): op for op in ops}
        self.invents, self.used = invents, dict[Value, None]()

    def find(self, name: str) -> Any:
        if name in self.variables:
            return self.variables[name]
        alike = [x for its, x in self.variables.items() if key(its) == key(name)]
        return alike[0] if len(alike) == 1 else None

    def use(self, name: str) -> Any:
        """A variable is labelled as the formula first spells it, unless that is the plainer."""
        if self.find(name) is None:
            self.variables[name] = Value(1.0, name)
        x = self.find(name)
        if isinstance(x, Value) and not x.op and x not in self.used:
            if self.invents:
                x.label = name  # just as it is spelt, since it gets typed again
            elif not lowered(name).isascii():
                x.label = lowered(name)
            self.used[x] = None
        return x

    def is_function(self, name: str) -> bool:
        return function_name(name) in self.functions

    def pieces(self, name: str) -> list[str]:
        """`wx` as w and x, if only they are known. The longest name comes first."""

        def knows(name: str) -> bool:
            return self.find(name) is not None or name in CONSTANTS or self.is_function(name)

        found, rest = [], name
        while rest and len(name) <= LONGEST_RUN:
            cuts = (n for n in range(len(rest), 0, -1) if "_" not in rest[n - 1 : n + 1])
            if not (length := next((n for n in cuts if knows(rest[:n])), 0)):
                break
            found.append(rest[:length])
            rest = rest[length:]
        return [name] if rest else found

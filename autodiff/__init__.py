"""The engine: a `Value` records a graph, and `backward()` carries the gradient back through it.

Read value.py, op.py and backward.py first, then any file in ops/.
"""

from typing import TYPE_CHECKING

# isort: off
from . import methods  # first: it brings in Value and the ops, which are made of each other
from .value import Value
from .op import Op, op
from .backward import gradients, nodes
from .ops import (
    abs, add, broadcast_to, clip, concatenate, cos, divide, dot, exp, expand_dims, identity, log,
    log1p, log_softmax, logsumexp, matmul, max, maximum, mean, min, minimum, multiply, negative,
    norm, power, prod, relu, reshape, sigmoid, sin, softmax, sqrt, square, squeeze, stack, std,
    subtract, sum, tanh, transpose, var, weighted_sum, where,
    arccos, arcsin, arctan, arctan2, ceil, cosh, exp2, expm1, floor, hypot, log2, log10, logaddexp,
    mod, reciprocal, sign, sinh, tan,
)  # fmt: skip
from .groups import group
from .data import Array
from .modes import CompileError, enable_grad, no_grad, trace_source
from .numerals import number
from .loading import on_demand
from . import moved

# What nn, viz and demos are built with. These stay out of `__all__`.
from .data import as_data
from .groups import Group
from .guards.passes import LATEST
from .makers import maker
from .modes import is_watched
from .numerals import Decimals, digits_apart, finer, precision, rounded, subscript, superscript
from .ops.logic import Flat
from .origins import is_ours, is_users
from .updates import descend, has_gradient, is_usual, zero_grad
from .value import holds_value
from .views import viewed

# These load when they are first used, so that a script that only trains starts quickly.
if TYPE_CHECKING:
    from .transforms import grad, hessian, jacobian, jvp, value_and_grad
    from .forward import tangents
    from .formulas import Formula, working, LATEX, Notation, Product, Quantity, Sum, equation
    from .formulas import digits_of_constant, relation, traced
    from .stepping.steps import Step, steps
    from .checking import Report, check_op, gradcheck, numeric_slope
    from .foreign import check_engine, Rebuilt, is_foreign
    from .stepping import Explanation, debug, debug_first_backward, explain, find_nan, on_paths
    from .compiling import Compiled, compile
    from .diagnosing import Diagnosis, diagnose
    from .naming import names, Names, as_typed, named
else:
    __getattr__, __dir__ = on_demand(globals(), {
        "transforms": "grad hessian jacobian jvp value_and_grad",
        "forward": "tangents",
        "formulas": "Formula working LATEX Notation Product Quantity Sum equation relation traced "
                    "digits_of_constant",
        "stepping.steps": "Step steps",
        "checking": "Report check_op gradcheck numeric_slope",
        "foreign": "check_engine Rebuilt is_foreign",
        "stepping": "Explanation debug debug_first_backward explain find_nan on_paths",
        "compiling": "Compiled compile",
        "diagnosing": "Diagnosis diagnose",
        "naming": "names Names as_typed named",
    })  # fmt: skip

__all__ = [  # noqa: RUF022
    "Value", "Op", "op", "Array", "no_grad", "enable_grad", "trace_source", "group",
    "abs", "add", "broadcast_to", "clip", "concatenate", "cos", "divide", "dot", "exp",
    "expand_dims", "identity", "log", "log1p", "log_softmax", "logsumexp", "matmul", "max",
    "maximum", "mean", "min", "minimum", "multiply", "negative", "norm", "power", "prod", "relu",
    "reshape", "sigmoid", "sin", "softmax", "sqrt", "square", "squeeze", "stack", "std",
    "subtract", "sum", "tanh", "transpose", "var", "weighted_sum", "where",
    "arccos", "arcsin", "arctan", "arctan2", "ceil", "cosh", "exp2", "expm1", "floor", "hypot",
    "log2", "log10", "logaddexp", "mod", "reciprocal", "sign", "sinh", "tan",
    "grad", "value_and_grad", "jacobian", "hessian", "jvp",
    "nodes", "names", "gradients", "tangents", "steps", "Step", "working", "Formula", "number",
    "explain", "Explanation", "on_paths", "find_nan", "debug", "debug_first_backward",
    "check_op", "gradcheck", "numeric_slope", "check_engine", "Report", "diagnose", "Diagnosis",
    "compile", "Compiled", "CompileError",
]  # fmt: skip

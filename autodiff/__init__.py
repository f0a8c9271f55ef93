"""The engine: a `Value` records a graph, and `backward()` carries the gradient back through it.

Read value.py, define.py and backward.py first, then any file in ops/.
"""

from .value import Value, holds_value  # first: it brings in the ops, which are made of Values

# isort: split
from .backward import gradients, nodes
from .compiling import Compiled, compile
from .define import Op, op
from .formulas import LATEX, Formula, working
from .ops import (
    abs,
    add,
    broadcast_to,
    clip,
    concatenate,
    cos,
    divide,
    dot,
    exp,
    expand_dims,
    identity,
    log,
    log1p,
    log_softmax,
    logsumexp,
    matmul,
    max,
    maximum,
    mean,
    min,
    minimum,
    multiply,
    negative,
    norm,
    power,
    prod,
    relu,
    reshape,
    sigmoid,
    sin,
    softmax,
    sqrt,
    square,
    squeeze,
    stack,
    std,
    subtract,
    sum,
    tanh,
    transpose,
    var,
    weighted_sum,
    where,
)  # fmt: skip
from .steps import Step, steps
from .support.data import Array, as_data
from .support.modes import CompileError, no_grad, trace_source
from .support.naming import names
from .support.text import number, subscript
from .transforms import grad, hessian, jacobian, jvp, value_and_grad
from .updates import descend, zero_grad

# isort: split
from .checking import *
from .stepping import *

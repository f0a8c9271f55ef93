"""The built-in ops, one file for each family. Each forward stands right above its rules."""

# fmt: off
# isort: off
from .arithmetic import add, divide, multiply, negative, power, reciprocal, square, subtract
from .choice import clip, maximum, minimum, where
from .contractions import einsum, inner, outer, tensordot, trace
from .elementwise import abs, astype, cos, exp, identity, log, log1p, relu, sigmoid, sin, sqrt, tanh
from .exponentials import exp2, expm1, log2, log10, logaddexp
from .indexing import getitem, scatter
from .joining import append, column_stack, hstack, split, vstack
from .logic import (
    argmax, argmin, argsort, equal, greater, greater_equal, isfinite, isinf, isnan, less,
    less_equal, logical_and, logical_not, logical_or, not_equal, stop_gradient,
)
from .products import dot, matmul, weighted_sum
from .rearranging import (
    diag, diagonal, flip, fliplr, flipud, moveaxis, pad, repeat, roll, sliding_window_view,
    swapaxes, tile, tril, triu,
)
from .reductions import max, mean, min, norm, prod, std, sum, var
from .sequences import cumsum, diff, sort
from .shapes import (
    atleast_1d, atleast_2d, broadcast_to, concatenate, expand_dims, reshape, squeeze, stack,
    transpose,
)
from .softmax import log_softmax, logsumexp, softmax
from .stairs import ceil, floor, floor_divide, mod, sign
from .trigonometry import arccos, arcsin, arctan, arctan2, cosh, hypot, sinh, tan

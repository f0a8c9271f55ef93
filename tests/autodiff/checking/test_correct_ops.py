"""No correct op may fail, however awkward it is to measure."""

import math
import sys

import numpy as np
import pytest
from numpy import cos, exp, log, sin, sqrt, tanh, where

import autodiff
from autodiff import Op, Value, check_op, no_grad, sigmoid
from nn.windows import Window

LIBRARY = {
    x.name: x
    for name, module in list(sys.modules.items())
    if name.partition(".")[0] in ("autodiff", "nn")
    for x in vars(module).values()
    if isinstance(x, Op) and any(x.rules)
}
normal, window = np.random.default_rng(0).normal, Window((2, 2), (1, 2), (1, 0), (1, 1))
EXAMPLES = {  # where the settings or the indices cannot be guessed
    "einsum": ([[np.eye(3) + 1, np.arange(3.0)]], {"subscripts": "ij,j"}),
    "conv2d": ([normal(size=s) for s in [(2, 1, 2, 3), (2, 1, 2, 2), 2]], {"window": window}),
    "max_pool2d": ([normal(size=(2, 3, 4))], {"window": window}),
    "unfold": ([normal(size=(2, 3, 4))], {"window": window}),
    "fold": ([normal(size=(2, 4, 3, 1))], {"window": window, "shape": (2, 2, 3)}),
    "embedding": ([normal(size=(4, 6)), np.array([2, 0, 2])], {}),
}


@pytest.mark.parametrize("name", sorted(LIBRARY))
@pytest.mark.slow
def test_every_op_of_the_library_passes_to_second_order(name):
    inputs, settings = EXAMPLES.get(name, ([], {}))
    report = check_op(LIBRARY[name], *inputs, **settings)
    assert report and not report.first_order_only, report
    assert report.compared >= 20


def test_the_search_for_the_library_finds_the_engine_and_nn():
    assert {"add", "matmul", "getitem", "stack", "linear"} <= LIBRARY.keys()


def scaled(x, *, by):
    return by * x


# fmt: off
CORRECT = {
    "arccosh": (lambda x: np.arccosh(x), lambda g, o, x: g / sqrt(x * x - 1)),
    "logit": (lambda p: log(p / (1 - p)), lambda g, o, p: g / (p * (1 - p))),
    "tan": (lambda x: np.tan(x), lambda g, o, x: g * (1 + o * o)),
    "floor": (lambda x: np.floor(x), lambda g, o, x: 0 * g),
    "wide stairs": (lambda x: np.trunc(x / 4), lambda g, o, x: 0 * g),
    "sawtooth": (lambda x: x % 0.1, lambda g, o, x: g),
    "sigmoid": (lambda x: 1 / (1 + exp(-x)), lambda g, o, x: g * o * (1 - o)),
    "elu": (lambda x: where(x > 0, x, exp(x) - 1), lambda g, o, x: where(x > 0, g, g * (o + 1))),
    "steep": (lambda x: tanh(1e6 * x), lambda g, o, x: g * 1e6 * (1 - o * o)),
    "chirp": (lambda x: sin(exp(x)), lambda g, o, x: g * cos(exp(x)) * exp(x)),
    "offset": (lambda x: (x + 1e6) - 1e6, lambda g, o, x: g),
    "float32": (lambda x: sin(np.float32(x)).astype(float), lambda g, o, x: g * cos(x)),
    "constant": (lambda x: x * x / x**2, lambda g, o, x: g * (2 * x / x**2 - 2 * o / x)),
    "zero": (lambda x: log(x / x), lambda g, o, x: g / x - g * x / x**2),
    "needs a setting": (scaled, lambda g, o, x, *, by: g * by),
    "masked": (lambda x, mask: where(mask, x, 0), lambda g, o, x, mask: g * mask),
    "mse": (
        lambda x, target: ((x - target) ** 2).mean(),
        lambda g, o, x, target: g * 2 * (x - target) / x.size,
    ),
    "scalar parameter": (
        lambda x, a: where(x > 0, x, a * x),
        lambda g, o, x, a: where(x > 0, g, a * g),
        lambda g, o, x, a: np.sum(where(x > 0, 0, g * x)),
    ),
    "x lost in rounding": (
        lambda x, y: sin(y / x - exp(y)),
        lambda g, o, x, y: -g * cos(y / x - exp(y)) * y / x**2,
        lambda g, o, x, y: g * cos(y / x - exp(y)) * (1 / x - exp(y)),
    ),
    "x lost in a sum": (
        lambda x, y: cos(x + y**9),
        lambda g, o, x, y: -g * sin(x + y**9),
        lambda g, o, x, y: -g * sin(x + y**9) * 9 * y**8,
    ),
    "matrices": (lambda x, y: x @ y, lambda g, o, x, y: g @ y.T, lambda g, o, x, y: x.T @ g),
    "quadratic form": (
        lambda x, a: x @ a @ x,
        lambda g, o, x, a: g * ((a + a.T) @ x),
        lambda g, o, x, a: g * np.outer(x, x),
    ),
    "inverse": (lambda x: np.linalg.inv(x), lambda g, o, x: -o.T @ g @ o.T),
}
# fmt: on


@pytest.mark.parametrize("name", CORRECT)
def test_an_awkward_op_passes(made, name):
    report = check_op(made(*CORRECT[name]))
    assert report and report.compared, report


@pytest.mark.parametrize(
    ("name", "examples"),
    [
        ("relu", [0]),
        ("abs", [[0.0, 0.0]]),
        ("max", [[4, 4, 1]]),
        ("norm", [np.zeros(3)]),
        ("sqrt", [0.0]),
        ("maximum", [1.0, 1.0]),
        ("power", [-2.0, 3]),
        ("where", [[True, False], [1, 2], 0]),
        ("getitem", [np.arange(4.0), [[0, 0, 2]]]),
        ("stack", [[Value(1.0), 2.0]]),
        ("concatenate", [[np.ones(2), np.ones(3)]]),
        ("matmul", [np.ones((30, 40), np.float32), np.ones(40)]),
        ("linear", [np.ones(3), np.ones((2, 3))]),
        ("tanh", [400.0]),
        ("log", [1e-200]),
    ],
)
def test_examples_may_sit_on_kinks_and_come_in_any_form(name, examples):
    report = check_op(LIBRARY[name], *examples)
    assert report, report


def test_a_rule_that_needs_plain_numbers_is_first_order_only(made):
    erf = made(lambda x: math.erf(x), lambda g, o, x: g * 2 / math.pi**0.5 * math.exp(-x * x))
    report = check_op(erf)
    assert report and report.first_order_only and report.mistakes == []
    assert "first order only" in str(report) and "scalars only" in str(report)


def test_checking_disturbs_nothing():
    x, state, rules = Value([1.0, 2.0]), np.random.get_state()[1].copy(), list(sigmoid.rules)
    with no_grad():
        assert check_op(sigmoid, x) and check_op(autodiff.sum, x, axis=0)
    assert x.data.tolist() == [1, 2] and not x.grad.any()
    assert (np.random.get_state()[1] == state).all() and sigmoid.rules == rules

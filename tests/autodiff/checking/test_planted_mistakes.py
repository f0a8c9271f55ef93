"""Wrong ops, each with the diagnosis that it must get, with no examples given."""

import math

import numpy as np
import pytest
from numpy import cos, exp, log, sin, sqrt, tanh, where

from autodiff import Value, check_op, op, sigmoid, softmax


def doubling_grad(g, o, x):
    g *= 2
    return g


def squaring_input(g, o, x):
    x *= x
    return 3 * g * x


def editing_output(g, o, x):
    o -= o * o
    return g * o


def zeroing_input(x):
    x *= x > 0
    return x


def adding_at(g, o, x):
    if g.ndim:
        np.add.at(g, 0, 1.0)
    return g


def reversing_list(g, o, xs):
    xs.reverse()
    return [g for _ in xs]


def total(xs: list):
    return sum(xs)


def sum_of_squares(xs: list):
    return sum(x * x for x in xs)


def leaky(x, *, slope=0.01):
    return where(x > 0, x, slope * x)


def softplus(x):
    return np.logaddexp(0, x)


def row_softmax(x):
    return softmax(x)


# fmt: off
PLANTED = {
    "sign": {
        "cos": (lambda x: cos(x), lambda g, o, x: g * sin(x)),
        "reciprocal": (lambda x: 1 / x, lambda g, o, x: g / x**2),
        "decay": (lambda x: exp(-x), lambda g, o, x: g * o),
        "subtract": (lambda x, y: x - y, lambda g, o, x, y: g, lambda g, o, x, y: g),
        "divide": (lambda x, y: x / y, lambda g, o, x, y: g / y, lambda g, o, x, y: g * o / y),
        "abs, on one side": (lambda x: abs(x), lambda g, o, x: g),
        "arccos": (lambda x: np.arccos(x), lambda g, o, x: g / sqrt(1 - x * x)),
        "scalars only": (lambda x: math.cos(x), lambda g, o, x: g * math.sin(x)),
    },
    "upstream": {
        "cube": (lambda x: x**3, lambda g, o, x: 3 * x**2),
        "exp": (lambda x: exp(x), lambda g, o, x: o),
        "relu": (lambda x: np.maximum(x, 0), lambda g, o, x: where(x > 0, 1.0, 0.0)),
        "one of two": (lambda x, y: x * y, lambda g, o, x, y: g * y, lambda g, o, x, y: x),
        "brackets": (lambda x: tanh(x), lambda g, o, x: g * 1 - o**2),
        "added": (lambda x: sin(x), lambda g, o, x: g + cos(x)),
        "twice": (lambda x: sin(x), lambda g, o, x: g * g * cos(x)),
        "sum": (lambda x: x.sum(), lambda g, o, x: np.ones_like(x)),
        "list": (sum_of_squares, lambda g, o, xs: [2 * x for x in xs]),
    },
    "constant factor": {
        "square": (lambda x: x**2, lambda g, o, x: g * x),
        "sqrt": (lambda x: sqrt(x), lambda g, o, x: g / o),
        "inner derivative": (lambda x: sin(3 * x), lambda g, o, x: g * cos(3 * x)),
        "log2": (lambda x: np.log2(x), lambda g, o, x: g / x),
        "1% high": (lambda x: x**3, lambda g, o, x: g * 3.03 * x**2),
        "1% low": (lambda x: tanh(x), lambda g, o, x: g * 0.99 * (1 - o**2)),
        "0.1% high": (lambda x: exp(x), lambda g, o, x: g * 1.001 * o),
        "mean": (lambda x: x.mean(), lambda g, o, x: g * np.ones_like(x)),
        "tiny": (lambda x: 1e-12 * x**2, lambda g, o, x: g * 1e-12 * x),
        "steep": (lambda x: tanh(1e6 * x), lambda g, o, x: g * (1 - o**2)),
        "fast": (lambda x: sin(1e4 * x), lambda g, o, x: g * 1.01e4 * cos(1e4 * x)),
        "setting ignored": (leaky, lambda g, o, x, *, slope: where(x > 0, g, 0.01 * g)),
        "list": (total, lambda g, o, xs: [g / len(xs) for x in xs]),
    },
    "swapped": {
        "multiply": (lambda x, y: x * y, lambda g, o, x, y: g * x, lambda g, o, x, y: g * y),
        "subtract": (lambda x, y: x - y, lambda g, o, x, y: -g, lambda g, o, x, y: g),
        "hypot": (
            lambda x, y: np.hypot(x, y), lambda g, o, x, y: g * y / o, lambda g, o, x, y: g * x / o
        ),
        "power": (
            lambda x, n: x**n, lambda g, o, x, n: g * o * log(x), lambda g, o, x, n: g * n * o / x
        ),
        "outer": (
            lambda x, y: np.outer(x, y), lambda g, o, x, y: g.T @ x, lambda g, o, x, y: g @ y
        ),
    },
    "input instead of output": {
        "sigmoid": (lambda x: sigmoid(x), lambda g, o, x: g * x * (1 - x)),
        "tanh": (lambda x: tanh(x), lambda g, o, x: g * (1 - x**2)),
        "exp": (lambda x: exp(x), lambda g, o, x: g * x),
        "sqrt": (lambda x: sqrt(x), lambda g, o, x: g / (2 * x)),
        "softmax": (row_softmax, lambda g, o, x: x * (g - (g * x).sum(axis=-1, keepdims=True))),
    },
    "output instead of input": {
        "sin": (lambda x: sin(x), lambda g, o, x: g * cos(o)),
        "log": (lambda x: log(x), lambda g, o, x: g / o),
        "cube": (lambda x: x**3, lambda g, o, x: g * 3 * o**2),
        "softplus": (softplus, lambda g, o, x: g * sigmoid(o)),
    },
    "transpose": {
        "left": (lambda x, y: x @ y, lambda g, o, x, y: g @ y, lambda g, o, x, y: x.T @ g),
        "right": (lambda x, y: x @ y, lambda g, o, x, y: g @ y.T, lambda g, o, x, y: x @ g),
        "result": (lambda x, y: x @ y, lambda g, o, x, y: g @ y.T, lambda g, o, x, y: g.T @ x),
        "order": (lambda x, y: x @ y, lambda g, o, x, y: y.T @ g, lambda g, o, x, y: x.T @ g),
        "not undone": (lambda x: x.T, lambda g, o, x: g),
        "inverse": (lambda x: np.linalg.inv(x), lambda g, o, x: -o @ g @ o),
        "det": (lambda x: np.linalg.det(x), lambda g, o, x: g * o * np.linalg.inv(x)),
        "outer": (lambda x, y: np.outer(x, y), lambda g, o, x, y: g @ y, lambda g, o, x, y: g @ x),
        "matvec": (
            lambda a, x: a @ x, lambda g, o, a, x: np.outer(g, x), lambda g, o, a, x: a @ g
        ),
    },
    "overflow": {
        "softplus": (lambda x: log(1 + exp(x)), lambda g, o, x: g * sigmoid(x)),
        "its rule": (softplus, lambda g, o, x: g * exp(x) / (1 + exp(x))),
        "sigmoid's rule": (lambda x: sigmoid(x), lambda g, o, x: g * exp(-x) / (1 + exp(-x)) ** 2),
        "logsumexp": (lambda x: log(exp(x).sum()), lambda g, o, x: g * exp(x - o)),
        "tanh": (lambda x: np.sinh(x) / np.cosh(x), lambda g, o, x: g * (1 - o**2)),
        "math.cosh": (lambda x: math.tanh(x), lambda g, o, x: g / math.cosh(x) ** 2),
        "math": (lambda x: math.log(1 + math.exp(x)), lambda g, o, x: g * sigmoid(x)),
    },
    "mutates": {
        "grad": (lambda x: 2 * x, doubling_grad),
        "input": (lambda x: x**3, squaring_input),
        "output": (lambda x: sigmoid(x), editing_output),
        "forward": (zeroing_input, lambda g, o, x: g * (x > 0)),
        "add.at": (lambda x: x + 1, adding_at),
        "list": (total, reversing_list),
    },
    None: {  # wrong, in no way that has a name
        "exponent": (lambda x: x**3, lambda g, o, x: g * 3 * x**3),
        "product rule": (lambda x: x * sigmoid(x), lambda g, o, x: g * sigmoid(x)),
        "diagonal only": (row_softmax, lambda g, o, x: g * o * (1 - o)),
        "not reversed": (lambda x: np.cumsum(x), lambda g, o, x: np.cumsum(g).reshape(x.shape)),
        "tiled, not repeated": (
            lambda x: x.reshape(-1, 2, x.shape[1] // 2, 2).sum((1, 3)),
            lambda g, o, x: np.tile(g, (2, 2)),
        ),
        "far branch": (lambda x: np.clip(x, 0, 6), lambda g, o, x: where(x > 0, g, 0)),
        "farther": (lambda x: np.minimum(x, 100), lambda g, o, x: g),
        "zero": (lambda x: x**2, lambda g, o, x: 0 * g),
        "nan": (lambda x: abs(x) ** 1.5, lambda g, o, x: g * 1.5 * sqrt(x)),
        "None": (lambda x: x**2, lambda g, o, x: None),
        "shape": (lambda x: x.sum(), lambda g, o, x: g),
        "if": (lambda x: np.maximum(x, 0), lambda g, o, x: g if x > 0 else 0),
        "no broadcasting": (
            lambda x, y: x + y, lambda g, o, x, y: g, lambda g, o, x, y: g.reshape(y.shape)
        ),
        "no rule": (lambda x: x**2,),
        "one rule of two": (lambda x, y: x * y, lambda g, o, x, y: g * y),
    },
}
# fmt: on
CASES = [(mistake, name) for mistake, group in PLANTED.items() for name in group]


@pytest.mark.parametrize(("mistake", "name"), CASES)
def test_the_mistake_is_caught_and_named(made, mistake, name):
    report = check_op(made(*PLANTED[mistake][name]))
    assert not report
    also = ["sign"] if (mistake, name) == ("swapped", "subtract") else []
    assert report.mistakes == [*also, *filter(None, [mistake])], report


@pytest.mark.parametrize("name", PLANTED["overflow"])
def test_an_overflow_is_named_where_numpy_has_no_flags_for_it(made, name, monkeypatch):
    errstate = np.errstate
    monkeypatch.setattr(np, "errstate", lambda **_: errstate(all="ignore"))  # as under Pyodide
    assert check_op(made(*PLANTED["overflow"][name])).mistakes == ["overflow"]


@pytest.mark.parametrize("shapes", [[(2, 3), (3, 4)], [(3, 3), (3, 3)]])
@pytest.mark.parametrize("name", ["left", "right", "result", "order"])
def test_a_transpose_is_named_on_examples_too(made, name, shapes):
    report = check_op(made(*PLANTED["transpose"][name]), *map(np.ones, shapes))
    assert report.mistakes == ["transpose"], report


@pytest.mark.parametrize(
    ("mistake", "name"),
    [("sign", "abs, on one side"), ("overflow", "softplus"), ("mutates", "grad"), (None, "if")],
)
def test_a_harmless_example_does_not_hide_a_mistake(made, mistake, name):
    report = check_op(made(*PLANTED[mistake][name]), 0.5)
    assert not report
    assert report.mistakes == ([mistake] if mistake else [])


def test_a_failure_names_the_rule_the_input_both_numbers_and_the_factor():
    @op
    def cube(x):
        return x**3

    @cube.wrt("x")
    def cube_dx(grad, out, x):
        return grad * 3.03 * x**2

    assert str(check_op(cube, 2)) == (
        "cube: FAILED\n"
        "  The rule cube_dx, for input x, is wrong\n"
        "    at x = 2, with upstream grad = 1.9\n"
        "    expected 22.8\n"
        "    got      23.028\n"
        "    Likely mistake: constant factor. "
        "Where it is wrong, it is 1.01 times what it should be."
    )
    assert str(check_op(cube)) == str(check_op(cube))


def test_a_missing_rule_is_noticed_with_examples_too(made):
    half_done = made(*PLANTED[None]["one rule of two"])
    assert "no rule for the input y" in str(check_op(half_done, [1.0, 2.0], [3.0, 4.0]))
    assert "y has no rule, so it was taken for a constant" in str(check_op(half_done, 1.0, 3))


def test_a_wrong_second_derivative_fails(made):
    def detaching(g, o, x):
        return g * 3 * x * (x.detach() if isinstance(x, Value) else x)

    report = check_op(made(lambda x: x**3, detaching))
    assert not report
    assert "its own derivative with respect to x is wrong" in str(report)


def test_what_cannot_be_measured_does_not_pass(made):
    noise = np.random.default_rng(0)
    assert not check_op(made(lambda x: x + noise.random(), lambda g, o, x: 5 * g), 1.0)
    assert "no finite result" in str(check_op(made(lambda x: x * np.nan, lambda g, o, x: g)))
    assert "ZeroDivisionError" in str(check_op(made(lambda x: 1 / 0, lambda g, o, x: g), 1.0))


def test_misuse_is_explained(made):
    with pytest.raises(TypeError, match="@op"):
        check_op(lambda x: x)
    with pytest.raises(TypeError, match="slop"):
        check_op(made(leaky), slop=0.1)
    with pytest.raises(TypeError, match="2 positional"):
        check_op(sigmoid, 1.0, 2.0)

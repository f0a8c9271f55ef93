"""The branch that was not taken leaves the gradient alone, even where it is nan or inf."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import autodiff as ad
from autodiff import Value

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # as NumPy's forward gives

POINTS = np.array([-1.0, 0.0, 0.25, 4.0])
TARGETS = np.array([np.nan, np.inf, 1.0, 2.0])

# Each function as a user writes it, and with its input guarded by hand.
CASES = {
    "sqrt": (lambda x: np.where(x > 0, np.sqrt(x), 0), np.sqrt),
    "entropy": (lambda x: np.where(x > 0, x * np.log(x), 0), lambda x: x * np.log(x)),
    "power": (lambda x: np.where(x <= 0, 0, x**1.5), lambda x: x**1.5),
    "sinc": (lambda x: np.where(x > 0, np.sin(x) / x, 0), lambda x: np.sin(x) / x),
    "overflow": (
        lambda x: np.where(x > 0, np.log1p(np.exp(-1000 * x + 1000 * x * (x > 0) + x)), 0),
        lambda x: np.log1p(np.exp(x)),
    ),
    "nested": (lambda x: np.where(x > 0, np.where(x < 9, np.log(x), 1 / x), 0), np.log),
    "clip": (lambda x: np.clip(np.log(x * (x > 0)), -100, None), np.log),
    "maximum": (lambda x: np.maximum(np.sqrt(x * (x > 0)), 1e-9), np.sqrt),
}


def slopes(f, order):
    for _ in range(order):
        f = ad.grad(f)
    return [f(x) if x > 0 else 0 for x in POINTS]


@pytest.mark.parametrize("name", CASES)
def test_first_derivatives(name):
    f, plain = CASES[name]
    whole, scalars, compiled = Value(POINTS), [Value(x) for x in POINTS], Value(np.ones(4))
    f(whole).sum().backward()
    sum(map(f, scalars)).backward()
    step = ad.compile(lambda: f(compiled).sum())
    step()
    compiled.data, compiled.grad = POINTS, None
    step()
    pushed = ad.jvp(f, (POINTS,), (np.ones(4),))[1]
    assert step.source
    for got in (whole.grad, [x.grad for x in scalars], compiled.grad, pushed):
        assert_allclose(got, slopes(plain, 1))


@pytest.mark.parametrize("name", CASES)
def test_second_derivatives(name):
    f, plain = CASES[name]
    assert_allclose([ad.grad(ad.grad(f))(x) for x in POINTS], slopes(plain, 2))
    assert_allclose(np.diag(ad.hessian(lambda x: f(x).sum())(POINTS)), slopes(plain, 2))


@pytest.mark.parametrize(
    "again", [lambda x: x, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_missing_targets_leave_a_shared_weight_alone(again):
    w = Value(3.0)
    w, loss = again((w, np.where(np.isfinite(TARGETS), (w * POINTS - TARGETS) ** 2, 0).sum()))
    assert ad.steps(loss)[-1].total == 2 * (0.75 - 1) * 0.25 + 2 * (12 - 2) * 4
    loss.backward()
    assert w.grad == ad.steps(loss)[-1].total


def test_rows_of_length_zero():
    X = Value([[0.0, 0.0], [3.0, 4.0]])
    length = np.sqrt((X * X).sum(axis=1, keepdims=True))
    np.where(length > 0, X / length, 0).sum().backward()
    assert_allclose(X.grad, [[0, 0], [0.032, -0.024]])


def test_an_op_of_the_users_in_a_scalar_branch():
    root = ad.op(lambda x: x**0.5)
    root.wrt("x")(lambda grad, out, x: grad / (2 * out))
    x = Value(-1.0)
    np.where(x > 0, root(x), 2 * x).backward()
    assert x.grad == 2


def test_a_nan_in_the_branch_that_is_taken_stays():
    x = Value([-1.0, 0.0])
    np.where(x < 1, np.sqrt(x), 0).sum().backward()
    assert np.isnan(x.grad[0]) and x.grad[1] == np.inf

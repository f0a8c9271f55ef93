"""Writing an op, from the user's side: each slip is explained, and a new op works everywhere."""

import math

import numpy as np
import pytest

import autodiff as ad
import nn
import viz
from autodiff import Value, check_op, gradcheck, op

CELL = """
@op
def softsign(x):
    return x / (1 + np.abs(x))

@softsign.wrt("x")
def softsign_dx(grad, out, x):
    return grad / (1 + np.abs(x)) ** 2
"""


def run(cell, notebook=None):
    notebook = {"op": op, "np": np} if notebook is None else notebook
    exec(cell, notebook)
    return notebook


@pytest.fixture
def softsign():
    return run(CELL)["softsign"]


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ('@softsign.wrt("x")\n', "", '@softsign.wrt("x")'),
        ('wrt("x")', 'wrt("X")', "Did you mean 'x'"),
        ('wrt("x")', "wrt", '@softsign.wrt("x")'),
        ("(grad, out, x)", "(grad, x)", "def softsign_dx(grad, out, x)"),
        ("(grad, out, x)", "(out, grad, x)", "def softsign_dx(grad, out, x)"),
        ("return grad", "grad", "return grad * ..."),
        ("return x", "x", "Is `return` missing?"),
        ("** 2\n", "** 2 @ x\n", "one gradient for each entry of its input"),
        ("def softsign(x)", "def softsign(*x)", "take a list"),
    ],
)
def test_a_slip_gets_an_error_that_says_how_to_write_it(right, wrong, said):
    with pytest.raises((TypeError, ValueError, NotImplementedError)) as error:
        run(CELL.replace(right, wrong))["softsign"](Value([1.0, 2.0])).sum().backward()
    assert said in str(error.value)


def test_a_cell_can_be_run_again():
    notebook = run(CELL.replace("** 2", "** 3"))
    assert not check_op(notebook["softsign"])
    assert check_op(run(CELL[CELL.index("@softsign") :], notebook)["softsign"])
    assert check_op(run(CELL, notebook)["softsign"])


def test_it_differentiates_to_any_order(softsign):
    assert ad.grad(ad.grad(ad.grad(softsign)))(1.0) == pytest.approx(6 / 2**4)


def test_it_is_an_activation(softsign):
    model = nn.MLP.from_weights([[[1, 2], [-1, 0]], [[2, 4]]], activation=softsign)
    assert model([1, 1]).data == pytest.approx(2 * 3 / 4 - 4 * 1 / 2)
    assert model.vectorized()(np.ones(2)).item() == pytest.approx(-0.5)
    assert gradcheck(lambda a, b: model([a, b]), 1, 1)


def test_it_has_a_step_and_a_formula(softsign):
    x = Value(1.0, "x")
    loss = softsign(x)
    (step,) = ad.steps(loss)
    assert step.local == 0.25 and "|x|" in step.formula
    assert "|x|" in str(ad.explain(loss, x))


def test_a_rule_in_plain_math_still_has_a_step(made):
    sinh = made(lambda x: math.sinh(x), lambda grad, out, x: grad * math.cosh(x))
    assert ad.steps(sinh(Value(1.0)))[0].formula == "1.543"


@pytest.mark.parametrize("picture", ["graph", "network"])
def test_it_is_in_both_pictures(softsign, picture, tmp_path):
    pypdf = pytest.importorskip("pypdf")
    model = nn.MLP.from_weights([[[1, 2]], [[2]]], activation=softsign)
    arguments = {"graph": [model([1, 1])], "network": [model, [1, 1], 0]}[picture]
    getattr(viz, picture)(*arguments).save(tmp_path / "picture.pdf")
    text = pypdf.PdfReader(tmp_path / "picture.pdf").pages[0].extract_text()
    assert "softsign" in text and "0.75" in text

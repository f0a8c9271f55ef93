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


@pytest.mark.parametrize("right", ["x / (1 + np.abs(x))", "grad / (1 + np.abs(x)) ** 2"])
@pytest.mark.parametrize(
    ("slip", "said"),
    [
        ("x ^ 2", "x**2, not x^2"),
        ("x if x > 0 else 0", "np.where(condition, a, b)"),
        ("max(x, 0)", "np.maximum(a, b)"),
        ("float(x)", "np.exp for math.exp"),
        ("x.data * 2", "plain numbers or arrays, not Values"),
        ("x.sigmoid()", "plain numbers or arrays, not Values"),
    ],
)
def test_a_beginners_slip_in_a_forward_or_a_rule_is_explained(right, slip, said):
    softsign = run(CELL.replace(right, slip))["softsign"]
    with pytest.raises((TypeError, ValueError, AttributeError)) as error:
        softsign(Value([1.0, 2.0])).sum().backward()
    assert said in str(error.value)


def test_a_rule_that_raises_is_named_once_with_its_line(softsign):
    @softsign.wrt("x")
    def softsign_dx(grad, out, x):
        return out.grad * x

    text = str(check_op(softsign))
    assert text.count("softsign_dx") == 1 and "not Values" in text
    assert "at test_authoring.py:" in text and text.endswith(": return out.grad * x")


def test_a_large_example_takes_few_runs_and_still_shows_a_slip(made):
    runs = []

    def forward(x):
        runs.append(np.size(x))
        return x**3

    example = np.linspace(1, 2, 20_000)
    assert check_op(made(forward, lambda grad, out, x: grad * 3 * x**2), example)
    assert runs.count(example.size) < 600
    wrong = made(forward, lambda grad, out, x: grad * 3.03 * x**2)
    assert check_op(wrong, example).mistakes == ["constant factor"]

"""grad, value_and_grad, jacobian, hessian and jvp, against derivatives worked by hand."""

import math
from collections import namedtuple

import numpy as np
import pytest
from numpy.testing import assert_allclose

import autodiff as ad
from autodiff import Value, grad, hessian, jacobian, jvp, no_grad, value_and_grad


def forward_mode(f):
    return lambda x: jvp(f, (x,), (1.0,))[1]


def test_plain_in_plain_out():
    value, slope = value_and_grad(lambda x, scale=1: scale * x**2)(3, scale=2)
    assert (value, slope) == (18, 12)
    assert type(value) is type(slope) is float
    slopes = grad(ad.sum)(np.ones(2, np.float32))
    assert slopes.dtype == np.float32 and slopes.flags.writeable


def test_argnums():
    def f(x, y, unused):
        return x * y**2

    assert grad(f, 1)(2, 3, "text") == grad(f, -2)(2, 3, None) == 12
    assert grad(f, (1, 0, 2))(2, 3, 4) == (12, 9, 0)
    assert hessian(f, (0, 1))(2, 3, 4) == ((0, 6), (6, 4))


def test_one_value_as_two_arguments_is_two_variables():
    x = Value(3)
    assert [g.data for g in grad(lambda a, b: a * b**2, (0, 1))(x, x)] == [9, 18]
    assert grad(lambda a: a * x)(x).data == 3


def test_containers_keep_their_form():
    Layer = namedtuple("Layer", "w b")
    weights = {"layers": [Layer(np.array([1.0, 2.0]), 3.0)], "mixed": [[1, 2], 3]}

    def f(p):
        (layer,), (pair, third) = p["layers"], p["mixed"]
        return (layer.w * layer.b).sum() + pair[0] * third

    grads = grad(f)(weights)
    assert (grads["layers"][0].w.tolist(), grads["layers"][0].b) == ([3, 3], 3)
    assert (grads["mixed"][0].tolist(), grads["mixed"][1]) == ([3, 0], 1)


def test_a_function_that_ignores_its_argument():
    assert grad(lambda x: 3)(1.0) == grad(grad(lambda x: x))(1.0) == 0
    assert jvp(lambda x: 3, (1.0,), (1.0,)) == (3, 0)
    assert hessian(ad.sum)([1, 2]).tolist() == [[0, 0], [0, 0]]


def test_control_flow():
    def f(x):
        while x < 10:
            x = x * x
        return x

    assert (grad(f)(2.0), grad(f)(4.0), grad(f)(11.0)) == (32, 8, 1)


@pytest.mark.parametrize(
    "ways", [[grad], [forward_mode], [jacobian], [grad, forward_mode], [forward_mode, jacobian]]
)
def test_nesting_to_the_fifth_order(ways):
    def f(x):
        return ad.stack([x, x.exp()]).prod() + ad.sin(x[None])[0]

    for n in range(1, 6):
        f = ways[n % len(ways)](f)
        expected = (0.5 + n) * math.exp(0.5) + math.sin(0.5 + n * math.pi / 2)
        assert f(0.5) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("outer", [grad, forward_mode, jacobian])
@pytest.mark.parametrize("inner", [grad, forward_mode, jacobian])
def test_closures_over_an_outer_variable(outer, inner):
    assert outer(lambda x: x * inner(lambda y: x * y)(1.0))(3.0) == 6
    assert outer(lambda x: x * inner(lambda y: x + y)(x))(3.0) == 1
    assert outer(lambda x: inner(lambda y: x * y * y)(2 * x))(3.0) == 24
    assert outer(lambda x: x * inner(lambda y: x)(1.0))(3.0) == 0
    with no_grad():
        assert outer(lambda x: inner(lambda y: inner(lambda z: x * y * z * z)(y))(x))(3.0) == 24


def test_a_tangent_that_depends_on_an_outer_variable():
    assert grad(lambda v: jvp(lambda x: x**3, (2.0,), (v * v,))[1])(5.0) == 120


def test_a_gradient_can_be_part_of_a_loss():
    w = Value(2)
    penalty = grad(lambda x: (w * x) ** 2)(3.0) ** 2  # (6w²)²
    assert w.grad == 0
    penalty.backward()
    assert w.grad == 4 * 36 * 2**3


def test_an_op_that_is_only_behind_a_closure_needs_no_rule():
    @ad.op
    def cube(x):
        return x**3

    w = cube(Value(2))
    assert grad(lambda x: x * cube(w))(1.0).data == 512


def test_jacobian_and_hessian_shapes():
    a = np.arange(6.0).reshape(2, 3)
    assert_allclose(jacobian(lambda x: a @ x)(np.ones(3)), a, strict=True)
    assert_allclose(hessian(lambda x: ((a @ x) ** 2).sum())(np.ones(3)), 2 * a.T @ a, strict=True)
    assert jacobian(lambda x: x.T)(a).shape == (3, 2, 2, 3)
    assert jacobian(lambda x: x[:0])(a).shape == (0, 3, 2, 3)
    assert jacobian(lambda x: [x[0] * x[1], 5])([2, 3]).tolist() == [[3, 2], [0, 0]]
    assert jacobian(lambda x: {"twice": 2 * x, "both": (x, x * x)})(3) == {
        "twice": 2,
        "both": (1, 6),
    }


def test_tangents_are_matched_by_key():
    found = jvp(lambda p: (2 * p["a"], p["b"]), ({"a": 1, "b": 2},), ({"b": 0, "a": 1},))
    assert found == ((2, 2), (2, 0))


@pytest.mark.parametrize(
    ("mistake", "kind", "words"),
    [
        (lambda: grad(ad.exp)([1, 2]), ValueError, r"shape \(2,\).*jacobian"),
        (lambda: grad(lambda x: (x, x))(1), ValueError, "one number.*tuple"),
        (lambda: grad(lambda x: None)(1), TypeError, "return"),
        (lambda: grad(ad.exp, 1)(1), TypeError, "argnums"),
        (lambda: grad(math.exp)(1), TypeError, "cut the graph"),
        (lambda: grad(no_grad()(ad.exp))(1), RuntimeError, "no_grad"),
        (lambda: jvp(ad.exp, 1, 1), TypeError, "tuples"),
        (lambda: jvp(ad.exp, ([1, 2],), (1,)), ValueError, r"\(\).*\(2,\)"),
        (lambda: jvp(ad.add, (1, 2), (1,)), ValueError, "arranged"),
        (lambda: jvp(lambda p: p["a"], ({"a": 1},), ({"b": 1},)), ValueError, "arranged"),
    ],
)
def test_mistakes(mistake, kind, words):
    with pytest.raises(kind, match=words):
        mistake()

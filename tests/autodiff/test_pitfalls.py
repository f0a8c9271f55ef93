"""Faults that users of small autograd engines report, each for scalars and for arrays."""

import math
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import autodiff as ad
from autodiff import Value, grad, no_grad


@pytest.fixture(params=[(), (2,)], ids=["scalar", "array"])
def leaf(request):
    """Makes a scalar Value, or an array that holds the number twice."""
    return lambda x: Value(np.full(request.param, x))


def back(y):
    y.backward(np.ones(y.shape))


def equal(got, expected):
    assert_allclose(got, expected, rtol=1e-7, atol=0)


def test_reuse(leaf):
    x = leaf(2)
    h = 3 * x
    back(h * h + h)
    equal(x.grad, 39)


def test_fifty_doublings_take_fifty_steps(leaf):
    x = y = leaf(1)
    for _ in range(50):
        y = y + y
    back(y)
    assert_array_equal(x.grad, 2.0**50)


def test_a_second_pass_adds_to_leaves_only(leaf):
    x = leaf(1)
    h = x * 3
    y = h * 4
    back(y)
    back(y)
    equal(x.grad, 24)
    equal(h.grad, 4)
    equal(y.grad, 1)


def test_two_roots_share_a_node(leaf):
    x = leaf(1)
    h = 3 * x
    back(4 * h)
    back(5 * h)
    equal(x.grad, 27)
    equal(h.grad, 5)


def test_depth(leaf):
    x = leaf(1)
    back(sum(x * 1.0 for _ in range(5000)))
    equal(x.grad, 5000)


def test_an_array_root_needs_a_seed():
    x = Value([1, 2])
    with pytest.raises(ValueError, match=r"shape \(2,\).*Sum it.*seed"):
        (x**2).backward()
    with pytest.raises(ValueError, match=r"seed.*\(2,\).*\(3,\)"):
        (x**2).backward([1, 1, 1])
    (x**2).backward([1, 10])
    equal(x.grad, [2, 40])


def test_edit_after_forward(leaf):
    x = leaf(3)
    y = x * x
    x.data = np.full(x.shape, 10)
    back(y)
    equal(x.grad, 6)


@pytest.mark.parametrize("sign", "+-")
def test_an_update_that_would_go_nowhere(leaf, sign):
    p = leaf(1)
    back(p * p)
    update = f"p {sign}= 0.1 * p.grad"
    with pytest.raises(TypeError, match=rf"p\.data \{sign}="):
        exec(update, {"p": p})
    with no_grad(), pytest.raises(TypeError, match=rf"p\.data \{sign}="):
        exec(update, {"p": p})
    p.data -= 0.1 * p.grad
    equal(p.data, 0.8)


def test_running_sums_still_work(leaf):
    bias, w = leaf(1), leaf(2)
    for _ in range(2):  # the second time round, the leaves hold gradients
        act = bias
        act += w * 3
        act += act + 1
        act -= 1
        back(act)
    equal(bias.data, 1)
    equal(bias.grad, 4)
    equal(w.grad, 12)


def test_nested_derivatives_are_kept_apart():
    product = grad(lambda x: x * grad(lambda y: x * y)(1.0))
    assert product(1.0) == 2
    with no_grad():
        assert product(1.0) == 2
    assert grad(lambda x: x * grad(lambda y: x + y)(x))(1.0) == 1
    inner = grad(lambda x: (x * grad(lambda y: (x * y).sum())(np.ones(2))).sum())
    equal(inner(np.array([1.0, 3.0])), [2, 6])


def test_shared_buffer(leaf):
    a, b = leaf(1), leaf(2)
    back(a + b)
    a.grad *= 0
    equal(a.grad, 0)
    equal(b.grad, 1)


@pytest.mark.parametrize(
    ("f", "at", "expected"),
    [
        (lambda x: x**0, [0], [0]),
        (lambda x: x**1, [0], [1]),
        (lambda x, y: x**y, [3, 2], [6, 9.8875106]),
        (lambda x, y: x**y, [0, 2], [0, 0]),
        (lambda x, y: x**y, [0, 0], [0, 0]),
        (lambda x: 2**x, [3], [5.5451774]),
        (lambda x: 0**x, [3], [0]),
        (lambda x: x**2, [-3], [-6]),
        (lambda x: x**-1, [-2], [-0.25]),
        (lambda x: x**x, [2], [4 * (1 + math.log(2))]),
        (ad.relu, [0], [0]),
        (abs, [0], [0]),
        (ad.norm, [0], [0]),
        (ad.std, [0.1], [0]),
        (lambda x: x.clip(0, 1), [0], [0]),
        (lambda x: x.clip(0, 1), [1], [0]),
        (lambda x: ad.maximum(x, x), [1], [1]),
        (lambda x: ad.minimum(x, x), [1], [1]),
        (ad.maximum, [1, 1], [0.5, 0.5]),
    ],
)
def test_powers_and_kinks(leaf, f, at, expected):
    xs = [leaf(x) for x in at]
    back(f(*xs))
    for x, slope in zip(xs, expected):
        equal(x.grad, slope)


def test_whole_powers_at_zero_to_any_order():
    f, found = (lambda x: x**3), []
    for _ in range(5):
        f = grad(f)
        found.append(f(0.0))
    assert found == [0, 0, 6, 0, 0]


def test_ties_share():
    equal(grad(ad.max)([4, 4, 1]), [0.5, 0.5, 0])
    equal(grad(lambda x: x.min(axis=0).sum())([[1, 2], [1, 3]]), [[0.5, 1], [0.5, 0]])
    equal(grad(lambda x: ad.norm(x, np.inf))([-4, 4, 1]), [-0.5, 0.5, 0])
    equal(grad(ad.std)([0.1, 0.1, 0.1]), 0)


def test_zeros_in_a_product():
    equal(grad(ad.prod)([2, 0, 3]), [0, 6, 0])
    equal(grad(ad.prod)([0, 0, 3]), [0, 0, 0])
    equal(ad.hessian(ad.prod)([0, 0, 3]), [[0, 3, 0], [3, 0, 0], [0, 0, 0]])


@pytest.mark.parametrize(
    ("f", "at", "expected"),
    [
        (lambda x: x**0.5, -4, np.nan),
        (ad.sqrt, -4, np.nan),
        (lambda x: 1 / x, 0, np.inf),
        (lambda x: x / 0, 1, np.inf),
        (lambda x: x / x, 0, np.nan),
        (lambda x: x**-1, 0, np.inf),
        (ad.log, 0, -np.inf),
        (ad.log, -1, np.nan),
        (ad.exp, 800, np.inf),
        (lambda x: x**400, 10, np.inf),
        (lambda x: 10**x, 400, np.inf),
        (lambda x: x * x, 1e200, np.inf),
    ],
)
def test_domain_edges(leaf, f, at, expected):
    with pytest.warns(RuntimeWarning):
        assert_array_equal(f(leaf(at)).data, expected)


@pytest.mark.parametrize(
    "f", [ad.relu, abs, ad.max, ad.min, lambda x: x.maximum(0), lambda x: x.clip(0, 1)]
)
def test_nan_is_not_swallowed(leaf, f):
    assert np.isnan(f(leaf(np.nan)).data).all()


def test_a_nan_in_the_branch_not_taken_stays_there(leaf):
    x = leaf(-1)
    with pytest.warns(RuntimeWarning):
        y = ad.where(x > 0, ad.sqrt(x), 2 * x)
        back(y)
    equal(y.data, -2)
    equal(x.grad, 2)
    assert "sqrt" in str(ad.find_nan(y.sum()))


@pytest.mark.parametrize("f", [ad.relu, lambda x: x.maximum(0), lambda x: x.clip(0, 1)])
def test_a_blocked_inf_gives_zero(leaf, f):
    x = leaf(-1)
    f(x).backward(np.full(x.shape, np.inf))
    equal(x.grad, 0)


@pytest.mark.parametrize(
    ("f", "at", "value", "slope"),
    [
        (ad.tanh, 400, 1, 0),
        (ad.tanh, -400, -1, 0),
        (ad.sigmoid, -800, 0, 0),
        (ad.sigmoid, 800, 1, 0),
        (ad.sigmoid, -40, 4.248354e-18, 4.248354e-18),
    ],
)
def test_saturation(leaf, f, at, value, slope):
    x = leaf(at)
    y = f(x)
    back(y)
    equal(y.data, value)
    equal(x.grad, slope)


def test_broadcasting():
    column, row, x = Value([[1], [2]]), Value([10, 20, 30]), Value(1)
    back(column * row)
    back(ad.where([True, False, True], x, 0))
    assert (column.grad.tolist(), row.grad.tolist(), x.grad) == ([[60], [60]], [3, 3, 3], 2)


@pytest.mark.parametrize("batch", [(), (3,)])
def test_matmul(batch):
    matrix, vector = Value(np.broadcast_to([[1, 2], [3, 4]], (*batch, 2, 2))), Value([5, 6])
    back(matrix @ vector)
    equal(matrix.grad, np.broadcast_to([5, 6], matrix.shape))
    equal(vector.grad, np.multiply([4, 6], math.prod(batch)))


def test_axes():
    x = Value(np.ones((2, 3, 4)))
    back(x.mean((0, -1)))
    equal(x.grad, 0.125)


def test_a_repeated_index():
    equal(grad(lambda x: x[[0, 0, 2]].sum())([1, 2, 3]), [2, 0, 1])


@pytest.mark.parametrize(
    "left", [6, 6.0, np.int64(6), np.float32(6), np.array(6), Fraction(6), np.array([6]), [6], (6,)]
)
def test_a_plain_left_operand(leaf, left):
    slopes = {"+": 1, "-": -1, "*": 6, "/": -1.5, "**": 36 * math.log(6)}
    for sign, slope in slopes.items():
        x = leaf(2)
        back(eval(f"left {sign} x", {"left": left, "x": x}))
        equal(x.grad, slope)


def test_an_array_on_the_left_of_matmul():
    equal(grad(lambda v: (np.array([[1, 2], [3, 4]]) @ v).sum())([5, 6]), [4, 6])


@pytest.mark.parametrize("two", [np.int64(2), np.uint8(2), np.array([2]), [2], range(2, 3)])
def test_integers_do_not_truncate(two):
    x = Value(two)
    back(1 / x)
    equal(x.grad, -0.25)


@pytest.mark.parametrize("bad", ["3", b"3", None, 1j, ["3"], [1, None], np.array([1j]), {1: 2}])
def test_what_is_no_real_number_is_refused(bad):
    with pytest.raises(TypeError, match="real numbers"):
        Value(bad)
    with pytest.raises(TypeError, match="real numbers"):
        Value(1) * bad


@pytest.mark.parametrize(
    "cut",
    [
        float,
        int,
        math.exp,
        np.float64,
        lambda x: np.asarray(x[None]),
        lambda x: np.array([x], float),
    ],
)
def test_nothing_cuts_the_graph(leaf, cut):
    with pytest.raises(TypeError, match=r"cut the graph.*v\.data.*stack"):
        cut(leaf(1))


@pytest.mark.parametrize("join", [Value, ad.stack, np.stack, ad.identity])
def test_values_in_a_list_stay_connected(leaf, join):
    x = leaf(1)
    back(join([2 * x, 3 * x]))
    equal(x.grad, 5)


def test_max_of_a_number_and_zero_is_not_taken_for_an_axis():
    with pytest.raises(ValueError, match=r"maximum\(x, 0\)"):
        np.max(Value(-2), 0)
    with pytest.raises(ValueError, match=r"minimum\(x, 0\)"):
        ad.min(Value(2), 0)


def test_weight_decay_that_goes_nowhere():
    p = Value(2.0)
    (p * p).backward()
    with pytest.raises(TypeError, match=r"p\.data \*="):
        p *= 0.9
    with pytest.raises(TypeError, match=r"p\.data /="):
        p /= 2

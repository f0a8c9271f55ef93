"""Every op of autodiff and nn, to second order, against finite differences and PyTorch."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import autodiff as ad
from autodiff import Value
from autodiff.ops.logic import Flat
from tests.autodiff.op_cases import ALL_OPS, CASES, OURS, pytorchs

each_case = pytest.mark.parametrize("case", CASES, ids=str)
FLAT = {op.name: op for op in ALL_OPS if isinstance(op, Flat)}


def test_every_rule_of_every_op_has_a_case():
    nodes = [case(OURS, *map(Value, case.inputs())) for case in CASES]
    tested = {
        (node.op.name, name)
        for node in nodes
        for name, operand in zip(node.op.signature.inputs, node.operands)
        if isinstance(operand, Value | list)
    }
    rules = {
        (op.name, name)
        for op in ALL_OPS
        for name, rule in zip(op.signature.inputs, op.rules)
        if rule or not (any(op.rules) or op.name in FLAT)
    }
    assert len(vars(OURS)) == len(ALL_OPS), "two ops have the same name"
    assert ("linear", "weight") in rules
    assert rules - tested == set()


def pattern(x, phase=0):
    """Uneven weights, so that no two entries can be swapped unnoticed."""
    return np.cos(np.arange(x.size) + phase).reshape(x.shape).astype(x.dtype)


def loss(case, m, xs):
    """Curved, so that each rule is differentiated in its upstream gradient too."""
    out = case(m, *xs)
    phases = np.arange(np.prod(out.shape), dtype=np.float32).reshape(tuple(out.shape))
    return m.sum(m.sin(out / 4 + (phases if m is OURS else out.new_tensor(phases))))


def first_order(case, xs):
    leaves = [Value(x) for x in xs]
    loss(case, OURS, leaves).backward()
    return [leaf.grad for leaf in leaves]


def second_order(case, xs):
    """The Hessian times the pattern."""

    def slope(xs):
        grads = ad.grad(lambda xs: loss(case, OURS, xs))(xs)
        return sum(ad.sum(g * pattern(g)) for g in grads)

    return ad.grad(slope)(xs)


def differences(f, xs, h=1e-6):
    grads = [np.zeros(x.shape) for x in xs]
    for k, x in enumerate(xs):
        for index in np.ndindex(x.shape):
            step = np.zeros(x.shape)
            step[index] = h
            up, down = (f((*xs[:k], np.array(x + s), *xs[k + 1 :])) for s in (step, -step))
            grads[k][index] = (up - down) / (2 * h)
    return grads


def agree(ours, theirs, dtype, tolerance):
    tolerance = 1e-4 if dtype is np.float32 else tolerance
    for got, expected in zip(ours, theirs, strict=True):
        assert np.shape(got) == np.shape(expected)
        assert got.dtype == dtype if np.ndim(got) else type(got) is float
        assert_allclose(got, expected, rtol=tolerance, atol=tolerance, equal_nan=False)


@each_case
def test_plain_in_plain_out(case):
    plain, node = case(OURS, *case.inputs()), case(OURS, *map(Value, case.inputs()))
    assert isinstance(plain, float | np.ndarray)
    assert_array_equal(node.data, plain, strict=True)


@each_case
def test_against_finite_differences(case):
    def slope(xs):
        return sum(np.sum(g * pattern(x)) for g, x in zip(first_order(case, xs), xs))

    first = differences(lambda xs: loss(case, OURS, xs), case.inputs())
    second = differences(slope, case.inputs())
    for dtype in (np.float64, np.float32):
        agree(first_order(case, case.inputs(dtype)), first, dtype, 1e-7)
        agree(second_order(case, case.inputs(dtype)), second, dtype, 1e-7)


@each_case
def test_jvp_agrees_with_backward(case):
    xs = case.inputs()
    _, slope = ad.jvp(lambda *xs: loss(case, OURS, xs), xs, [pattern(x) for x in xs])
    expected = sum(np.sum(g * pattern(x)) for g, x in zip(first_order(case, xs), xs))
    assert slope == pytest.approx(expected, abs=1e-12)


@each_case
def test_against_pytorch(case):
    torch, m = pytest.importorskip("torch"), pytorchs()

    def derivatives(y, xs):
        y = y + sum(0 * (x * x).sum() for x in xs)  # PyTorch wants every input to take part
        return torch.autograd.grad(y, xs, create_graph=True)

    xs = [torch.tensor(x, requires_grad=True) for x in case.inputs()]
    first = derivatives(loss(case, m, xs), xs)
    slope = sum((g * torch.tensor(pattern(x))).sum() for g, x in zip(first, case.inputs()))
    out, first, second = (
        [x.detach().numpy() for x in tensors]
        for tensors in ([case(m, *xs)], first, derivatives(slope, xs))
    )
    for dtype in (np.float64, np.float32):
        inputs = case.inputs(dtype)
        widens = not inputs[0].ndim or case.text.startswith(("m.astype", "m.one_hot"))
        if dtype is np.float64 or not widens:
            agree([case(OURS, *map(Value, inputs)).data], out, dtype, 1e-12)
        agree(first_order(case, inputs), first, dtype, 1e-12)
        agree(second_order(case, inputs), second, dtype, 1e-12)


# The settings and the oracle for each op without a gradient that is not NumPy's own.
NOT_IN_NUMPY = {
    "stop_gradient": ({}, np.copy),
    "cast": ({"dtype": bool}, lambda x: x != 0),
}


INNER = {"scatter_all", "pick", "largest", "checked_targets"}  # only other ops call these


@pytest.mark.parametrize("name", sorted(FLAT.keys() - INNER))
@pytest.mark.parametrize("data", [[0, 1], [[0, 1, -np.inf], [0, 2, np.nan]]], ids=str)
def test_an_op_without_a_gradient_gives_a_plain_answer(name, data):
    op = FLAT[name]
    xs = [np.array(x, float) for x in data][: len(op.signature.inputs)]
    settings, oracle = NOT_IN_NUMPY.get(name) or ({}, getattr(np, name))
    assert_array_equal(op(*map(Value, xs), **settings), oracle(*xs), strict=True)


def test_scatter_all_adds_each_gradient_at_its_index():
    grads, parts = [1.0, np.array([2.0, 3.0])], [0, 1, slice(None), 1]
    total = FLAT["scatter_all"](grads, parts, lengths=(2, 2), shape=(2, 2), dtype=float)
    assert total.tolist() == [[0, 3], [0, 3]]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("other", [0, -0.0, 2])
def test_where_on_large_arrays(dtype, other):
    rng = np.random.default_rng(0)
    x = rng.choice([-1.5, -0.0, 3, np.inf, np.nan], (40, 120)).astype(dtype)[:, ::2].T
    mask = rng.random(x.shape) < 0.5
    ours, numpys = ad.where(mask, x, other), np.where(mask, x, dtype(other))
    assert_array_equal(ours, numpys, strict=True)
    assert_array_equal(np.signbit(ours), np.signbit(numpys))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_relu_on_wide_rows(dtype):
    x = np.tile(dtype([-2, 0, 3, np.nan, -np.inf]), (2, 20))
    expected = np.tile(dtype([0, 0, 3, np.nan, 0]), (2, 20))
    np.testing.assert_array_equal(ad.relu(x), expected, strict=True)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("shape", [(40, 60), (60,), (2, 40, 60)])
def test_where_as_a_product_with_a_mask(dtype, shape):
    rng = np.random.default_rng(0)
    x, mask = rng.normal(size=(40, 60)).astype(dtype), rng.random(shape) < 0.5
    ours, numpys = ad.where(mask, x, 0), np.where(mask, x, 0)
    assert_array_equal(ours, numpys, strict=True)
    assert_array_equal(np.signbit(ours), np.signbit(numpys))

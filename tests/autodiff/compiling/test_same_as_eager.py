"""Each case runs compiled and eagerly, on numbers other than those it was recorded with."""

import copy
import functools
import random
import sys
import warnings

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import autodiff as ad
import nn
from autodiff import Value
from tests.autodiff.compiling.test_compile import both

INTEGERS = {
    "floor": lambda w, i: w * (i // 2 + 7 // (i + 9)),
    "remainder": lambda w, i: w * (i % 3 - (i / 2) % 1.5),
    "index": lambda w, i: w * Value([1, 2, 4])[(i + 1) % 3],
    "bits": lambda w, i: w * ((i & 2) + (i | 4) + (1 ^ i) + ~i),
    "power": lambda w, i: w * (i**4 - np.square(i) + (i + 9.0) ** -1),
    "odd": lambda w, i: ad.where(i % 2 == 1, w, w * w),
    "ops give floats": lambda w, i: w * (ad.subtract(i, 9) + (ad.sum(i) - 99) + ad.negative(i)),
    "as_array gives floats": lambda w, i: w * (nn.as_array(i) - 99),
    "masks as floats": lambda w, i: w * ad.add(i > 1, i > 2),
    "clip": lambda w, i: w * Value([1, 2, 4])[np.clip(i, 0, 2)],
    "keywords": lambda w, i: w * Value([1, 2, 4])[np.clip(i, a_min=i % 2, a_max=2)],
    "nested constants": lambda w, i: w * Value([1, 2])[np.hstack([i % 2, [0, 1]])],
    "shift": lambda w, i: w * (i << 5),
    "wide constant": lambda w, i: w * (i * np.int64(200)),
}


@pytest.mark.parametrize("name", INTEGERS)
@pytest.mark.parametrize("form", [int, np.int64, np.int32, np.uint8, np.int8])
def test_arithmetic_on_integer_arguments(name, form):
    w = Value(1.5)
    f = ad.compile(lambda i: INTEGERS[name](w, i).sum())
    for i in (1, 6, 3):
        both(f, [w], form(i) if form in (int, np.int64) else form([i, 5]))


def test_a_numpy_integer_widens_a_narrow_array_and_a_python_one_does_not():
    w = Value(1.0)
    f = ad.compile(lambda x, k, ks: (w * (x * k) + w * (x * ks[0])).sum())
    for k in (200, np.int64(200)):
        both(f, [w], np.uint8([2, 3]), k, np.array([150]))


def test_arithmetic_on_masks():
    w = Value(2.0)

    def f(a, b):
        return w * ((a + b).sum() + 3 * (a ^ b).sum() + 7 * (a @ b) + Value([a[0], b[0]]).sum())

    compiled = both(f, [w], np.array([True, False]), np.array([False, False]))
    both(compiled, [w], np.array([True, True]), np.array([True, True]))


SIGNS = "+ - * / // % & | ^ < >= =="
UNARY = ["-{}", "~{}", "abs({})", "{} ** 2", "np.sqrt({})", "np.sum({})", "np.clip({}, 0, 2)"]
expressions = st.recursive(
    st.sampled_from(["a", "b", "(a > 0)", "(b > 1)", "(w > a)", "100", "0.5", "np.int64(3)"]),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from(SIGNS.split()), inner),
        st.builds(lambda text, x: f"({text.format(x)})", st.sampled_from(UNARY), inner),
    ),
    max_leaves=4,
)
forms = st.sampled_from(
    [int, float, np.float64, np.int8, np.bool, np.float16]
    + [lambda n, t=t: np.array([n, 2]).astype(t) for t in (np.uint8, bool, np.float16, float)]
)


@settings(max_examples=250)
@given(expressions, forms, forms)
@pytest.mark.filterwarnings("ignore")
def test_plain_arithmetic_is_pythons_or_numpys_as_it_would_be(text, form_a, form_b):
    w = Value(1.5)
    f = eval(f"lambda a, b: (w * {text}).sum()", {"np": np, "w": w})
    calls = [(form_a(a), form_b(b)) for a, b in [(1, 3), (100, 0), (2, 120)]]
    try:
        losses = [f(*call).data for call in calls]
    except (TypeError, ArithmeticError):
        assume(False)
    compiled = ad.compile(f)
    np.testing.assert_allclose([compiled(*call) for call in calls], losses, rtol=1e-6)


def test_a_shape_that_follows_an_integer_is_caught():
    w = Value(1.0)
    compiled = ad.compile(lambda counts: (w * np.repeat(counts, counts)).mean())
    assert [compiled(np.array(counts)) for counts in ([1, 3], [2, 2])] == [2.5, 2]
    with pytest.raises(ad.CompileError, match="depends on data"):
        compiled(np.array([1, 1]))


def test_a_stack_of_weights_is_one_parameter():
    a, b, c = Value(1.0, "a"), Value(2.0, "b"), Value(3.0, "c")
    older = ad.stack([b, c])
    f = both(lambda: (ad.stack([a, b, a]).exp().sum() + older @ older) * a, [a, b, c])
    assert "np_exp(a_etc)" in f.source
    a.data, b.data = -1, 0.5
    both(f, [a, b, c])
    b.requires_grad = False
    both(f, [a, b, c])


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("zero", [0, -0.0])
def test_masking_keeps_and_drops_just_what_where_does(dtype, zero):
    w = Value(np.ones((2, 3), dtype))

    def f(mask, x):
        return (w * ad.arctan2(ad.where(mask, x, zero), -1)).sum()  # which tells 0 from −0

    compiled, x = ad.compile(f), dtype([-2, np.nan, np.inf])
    for mask in np.array([[[1, 0, 0], [0, 0, 1]], [[0, 0, 1], [1, 0, 1]]], bool):
        both(compiled, [w], mask, x)
        both(compiled, [w], mask, np.repeat(x[None], 2, 0).T.copy().T)
    assert compiled.source


def add_in_place(w, x):
    same = x
    x += 1
    return (w * same).sum()


@pytest.mark.parametrize(
    ("f", "x", "advice"),
    [
        (add_in_place, np.ones(2), r"x = x \+ 1"),
        (lambda w, i: w * {0: 1.0, 1: 5.0}.get(i, 0.0), 1, r"Value\(table\)\[i\]"),
        (lambda w, i: w * (i in {1, 2}), 1, r"Value\(table\)\[i\]"),
        (lambda w, n: w * len([w] * n), 3, "Close over"),
        (lambda w, x: w * x.any(), np.ones(2), "Call it outside"),
        (lambda w, x: (w * (x == [1, 2])).sum(), 2.0, "Make the list an array"),
    ],
)
def test_what_only_a_real_number_could_do_is_refused(f, x, advice):
    w = Value(1.0)
    with pytest.raises(ad.CompileError, match=rf"(?s)test_same_as_eager.py:\d+: .*{advice}"):
        ad.compile(lambda x: f(w, x))(x)


def test_a_python_number_fails_as_it_does_eagerly():
    w = Value(1.0)
    compiled = both(lambda x: w * (1 / x), [w], 2.0)
    with pytest.raises(ZeroDivisionError):
        compiled(0.0)


def test_a_list_argument_is_compared_entry_by_entry():
    w = Value(2.0)

    def f(xs):
        return ad.where(w == xs, w * w, w).sum() + (w * (w < xs)).sum()

    both(both(f, [w], [1.0, 2.0]), [w], [2.0, 3.0])


def test_an_older_node_that_is_a_gradient_is_not_handed_out():
    w = Value([1.0, 2.0])
    older = w * w
    inner = ad.op(lambda x, y: x @ y)
    inner.wrt("x")(lambda grad, out, x, y: grad * y)
    inner.wrt("y")(lambda grad, out, x, y: grad * x)
    v = Value([3.0, 4.0])
    both(lambda: inner(v, older), [v, w])
    v.grad *= 0
    assert older.data.tolist() == [1, 4]


def test_a_scalar_argument_may_start_a_running_total():
    w = Value(2.0)

    def f(x):
        x += 1
        x *= w
        return x

    both(both(f, [w], 1.0), [w], 4.0)


@pytest.mark.parametrize(
    "f",
    [
        lambda w, x: (w * x).tanh().sum(),
        lambda w, x: ad.maximum(w, x).exp().sum(),
        lambda w, x: ad.concatenate([w, x]).exp().sum(),
        lambda w, x: ad.weighted_sum([w], [x]).exp().sum(),
    ],
)
@pytest.mark.parametrize("x", [[0.1, 2.0], [1, 2], (0.1, 2)])
def test_a_list_argument_leaves_float32_as_it_is(f, x):
    w = Value(np.float32([0.5, -1]))
    both(lambda x: f(w, x), [w], x)


def test_a_scalar_rounded_to_float32_is_worked_on_in_float64():
    w = Value(1 / 3)
    both(lambda x: w * w * x[0].astype(np.float32), [w], np.array([0.1]))


@pytest.mark.parametrize(
    "f",
    [
        lambda w, x: (x @ w).sum(),
        lambda w, x: (x * w).prod() + (x * w).norm(),
        lambda w, x: ad.concatenate([w, x.flatten()]).max(),
        lambda w, x: w[:0].sum() + w[(1, 0),].sum() + w[::-1][np.int64(0)],
        lambda w, x: ad.where(x > 0, w, 0).softmax().sum(),
    ],
)
def test_empty_arrays_and_odd_indices(f):
    w = Value([1.0, 2.0])
    compiled = ad.compile(lambda x: f(w, x))
    for rows in (0, 1):
        both(compiled, [w], np.ones((rows, 2)))


def test_a_constant_made_under_no_grad_takes_no_gradient_back():
    w = Value(2.0)
    with ad.no_grad():
        target = w * 3
    both(lambda x: (w * x - target) ** 2, [w], 1.0)


def test_under_no_grad_it_fails_as_backward_does():
    w = Value(2.0)
    f = ad.compile(lambda: w * w)
    f()
    with ad.no_grad():
        with pytest.raises(Exception) as eager:
            (w * w).backward()
        with pytest.raises(eager.type, match="no_grad"):
            f()
    assert w.grad == 4


SCALE = 2.0


def scaled(v):
    return SCALE * v


class Scaler(nn.Module):
    def forward(self, x):
        return self.scaled(x)

    def scaled(self, x):
        return x * SCALE

    @property
    def scale(self):
        return SCALE

    def unused(self):
        return STEP


STEP = 0


@ad.op
def stretch(x):
    return SCALE * x


@stretch.wrt("x")
def stretch_dx(grad, out, x):
    return SCALE * grad


scaler, this_module = Scaler(), sys.modules[__name__]


@pytest.mark.parametrize(
    "part",
    [
        scaler,
        scaler.forward,
        lambda x: scaler.scale * x,
        lambda x: this_module.scaled(x),
        nn.Sequential(nn.Tanh(), Scaler()),
        nn.Sequential(scaled),
        nn.Sequential(stretch),
        stretch,
        ad.grad(lambda x: scaled(x) ** 2),
        ad.enable_grad()(scaled),
        functools.partial(lambda g, x: g(x), scaled),
        lambda x, g=scaled: g(x),
    ],
)
@pytest.mark.parametrize("data", [0.5, [0.5, 1.0]])
def test_a_global_is_followed_into_models_methods_and_ops(part, data, monkeypatch):
    w = Value(data)
    compiled = both(lambda: sum(part(x) for x in w.flatten()) + part(w.sum()), [w])
    monkeypatch.setattr(this_module, "SCALE", 10.0)
    both(compiled, [w])


def test_a_global_of_a_method_that_is_never_named_costs_no_recording(monkeypatch, capsys):
    w = Value(1.0)
    compiled = ad.compile(lambda: print("run") or scaler(w))
    compiled()
    monkeypatch.setattr(this_module, "STEP", 1)
    compiled()
    assert capsys.readouterr().out == "run\n" * 2


def test_a_corrected_rule_is_used_at_once():
    cube = ad.op(lambda x: x**3)
    cube.wrt("x")(lambda grad, out, x: grad * x**2)
    w = Value(2.0)
    compiled = both(lambda: cube(w), [w])
    cube.wrt("x")(lambda grad, out, x: grad * 3 * x**2)
    both(compiled, [w])
    assert w.grad == 12


def test_a_users_op_is_its_forward_function_however_it_is_printed():
    @ad.op(python="x / tau")
    def cooled(x, *, tau=2.0):
        return x / tau

    @ad.op
    def picky(x):
        return x if isinstance(x, float) else 2 * x

    cooled.wrt("x")(lambda grad, out, x, *, tau: grad / tau)
    picky.wrt("x")(lambda grad, out, x: grad)
    w = Value(3.0)
    both(lambda: cooled(w) + cooled(w, tau=5.0) + picky(w), [w])


@pytest.mark.parametrize("data", [0.5, [0.5, -2.0]])
def test_a_users_op_with_lists_and_settings(data):
    @ad.op
    def mix(xs: list, *, shares):
        return sum(share * x for share, x in zip(shares, xs))

    mix.wrt("xs")(lambda grad, out, xs, *, shares: [grad * share for share in shares])
    w = Value(data)
    f = ad.compile(lambda x: (mix([w, x, 2], shares=[1, 2, 3]) * mix([x, w], shares=(4, 5))).sum())
    for x in (1.0, -3.0, 2):
        both(f, [w], x)


def test_a_rule_that_draws_random_numbers_is_refused():
    noisy = ad.op(lambda x: x)
    noisy.wrt("x")(lambda grad, out, x: grad + random.random())
    w = Value(1.0)
    with pytest.raises(ad.CompileError, match="random"):
        ad.compile(lambda: noisy(w))()


class Line(nn.Module):
    def __init__(self, slope):
        self.w = nn.Parameter(slope)
        self.step = ad.compile(self.plain_loss)

    def plain_loss(self, x):
        return self.w * x

    @ad.compile
    def loss(self, x):
        return self.w * x


@pytest.mark.parametrize("name", ["loss", "step"])
def test_each_object_and_each_deep_copy_trains_its_own_weights(name):
    a, b = Line(2.0), Line(3.0)
    assert getattr(a, name)(1.0) == 2
    c = copy.deepcopy(a)
    c.w.data = 4.0
    assert [getattr(model, name)(5.0) for model in (a, b, c)] == [10, 15, 20]
    assert [model.w.grad for model in (a, b, c)] == [6, 5, 6]
    assert "w * x" in getattr(a, name).source.replace("p1", "w")


def test_weights_loaded_into_a_model_are_read(tmp_path):
    model = nn.MLP(2, [2, 1], "tanh")
    compiled = both(lambda x: model(x), model.parameters(), [1.0, 2.0])
    nn.save(nn.MLP(2, [2, 1], "tanh"), tmp_path / "other.safetensors")
    nn.load(tmp_path / "other.safetensors", into=model)
    both(compiled, model.parameters(), [1.0, 2.0])


LOSSES = {
    nn.mse_loss: "identity",
    nn.binary_cross_entropy: "sigmoid",
    nn.binary_cross_entropy_with_logits: "identity",
    nn.cross_entropy: "identity",
    nn.categorical_cross_entropy: "softmax",
}


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize("dtype", [float, np.uint8, bool])
def test_each_loss_on_each_kind_of_model_up_to_inf_and_nan(loss, vectorized, dtype):
    random.seed(0)
    model = nn.MLP(2, [3, 2], output=LOSSES[loss])
    model = model.vectorized() if vectorized else model
    compiled = ad.compile(lambda X, y: loss(model(X), y))
    X = np.array([[1.0, -2.0], [0.0, 0.0], [-1.0, 3.0]])
    targets = [np.eye(2, dtype=dtype)[[0, 1, 1]]]
    if loss in (nn.cross_entropy, nn.categorical_cross_entropy):
        targets.append(np.array([1, 0, 1], dtype))
    with warnings.catch_warnings(action="ignore"):
        for y in targets:
            for scale in (1, -1, 0, 1e4, 1e200, np.inf, np.nan):
                both(compiled, model.parameters(), X * scale, y[::-1] if scale < 0 else y)


def test_slices_and_even_constants_are_written_out():
    W = Value([[1.0, 2.0], [3.0, 4.0]], "W")
    source = both(lambda: 0.5 * (W * W).sum() + W[1:, ::2].exp().sum(), [W]).source
    assert "W[1:, ::2]" in source
    assert "0.5 * W" in source


@pytest.mark.parametrize("rows", [2, 50])
@pytest.mark.parametrize("order", "CF")
def test_tall_products_and_whole_sums_of_numbers_and_of_masks(rows, order):
    rng = np.random.default_rng(0)
    W = Value(rng.normal(size=(2, 3)))
    f = ad.compile(lambda X: (X @ W.T).tanh().sum() * ad.sum(X > 0) + (X * W[0]).T.sum())
    for _ in range(3):
        both(f, [W], np.array(rng.normal(size=(rows, 3)), order=order))
    assert "vdot" in f.source and (".copy())" in f.source) == (rows == 50)

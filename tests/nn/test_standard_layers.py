import json
import pickle
import random
from inspect import getmembers

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import autodiff
import nn
from autodiff import Value
from tests.nn.standard_cases import CASES, STORED, observed, pytorchs

pytestmark = pytest.mark.filterwarnings("ignore:Using padding='same'")
each_case = pytest.mark.parametrize("case", CASES)


def made(case):
    return eval(case, dict(getmembers(nn)))


def an_input(case):
    rng = np.random.default_rng(1)
    return rng.integers(5, size=CASES[case]) if "Embed" in case else rng.normal(size=CASES[case])


def first(out):
    return out[0] if isinstance(out, tuple) else out


def assert_same(found, expected):
    assert list(found) == list(expected)
    for name in expected:
        np.testing.assert_allclose(found[name], expected[name], 0, 1e-9, err_msg=name, strict=True)


@each_case
def test_against_the_stored_numbers(case):
    assert_same(observed(case, made(case), Value, np.array), json.loads(STORED.read_bytes())[case])


@each_case
def test_the_stored_numbers_are_pytorchs(case):
    pytest.importorskip("torch")
    assert_same(pytorchs(case), json.loads(STORED.read_bytes())[case])


pairs = st.tuples(st.integers(1, 3), st.integers(1, 3))


@settings(max_examples=40)
@given(st.booleans(), pairs, pairs, pairs, pairs)
def test_any_window_against_pytorch(pools, size, stride, padding, dilation):
    pytest.importorskip("torch")
    padding = tuple(min(n - 1, k // 2 if pools else n) for n, k in zip(padding, size))
    case = f"{'MaxPool2d(' if pools else 'Conv2d(2, 3, '}{size}, {stride}, {padding}, {dilation})"
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(CASES, case, (2, 2, 7, 8))
        assert_same(observed(case, made(case), Value, np.array), pytorchs(case))


@pytest.mark.parametrize(
    "case",
    [
        "Embedding(90, 90)",
        "Conv2d(9, 900, (2, 5))",
        "RNNCell(9, 900)",
        "LSTMCell(9, 300)",
        "BatchNorm1d(3)",
        "LayerNorm(3)",
    ],
)
def test_weights_start_as_pytorchs_do(case):
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    random.seed(0)
    ours = made(case).named_parameters()
    for name, theirs in eval(case, vars(torch.nn)).named_parameters():
        quantiles = [np.quantile(p, [0.1, 0.9]) for p in (ours[name].data, theirs.detach().numpy())]
        np.testing.assert_allclose(*quantiles, rtol=0.1)


@pytest.mark.parametrize("case", [case for case in CASES if case != "Embedding(5, 2, -2)"])
def test_second_derivatives(case):
    layer, x = made(case), an_input(case)
    name, weight = next(iter(layer.named_parameters().items()), (None, None))

    def loss(x, w):
        vars(layer).update({name: w} if name else {})
        return first(layer(x if "Embed" not in case else an_input(case))).sin().sum()

    def slopes(x, w):
        dx, dw = (autodiff.grad(loss, i)(x, w) for i in (0, 1))
        return autodiff.sum(dx * dx) + autodiff.sum(dw * dw) + 0 * x.sum()

    assert autodiff.gradcheck(slopes, x * 1.0, weight.data if name else 1.0)


@each_case
def test_compiled_as_eager(case):
    layer, x, w = made(case).eval(), an_input(case), Value(0.7)

    def loss(x):
        return (w * first(layer(x if "Embed" in case else w * x))).sin().sum()

    compiled = autodiff.compile(loss)
    compiled(x)
    other, weights = np.flip(x).copy(), [w, *layer.parameters()]
    autodiff.zero_grad(weights)
    assert compiled(other) == pytest.approx(loss(other).item()) and compiled.source
    expected = autodiff.gradients(loss(other))
    for p in weights:
        np.testing.assert_allclose(p.grad, expected[p], atol=1e-12)


@pytest.mark.parametrize(
    ("layer", "cause"), [(nn.Dropout(), "rng"), (nn.BatchNorm1d(2), "running")]
)
def test_compile_refuses_what_changes_in_training(layer, cause):
    model = nn.Sequential(nn.Linear(2, 2), layer)
    with pytest.raises(autodiff.CompileError, match=cause):
        autodiff.compile(lambda x: model(x).sum())(np.eye(2))


@each_case
def test_saved_and_loaded_whole(case, tmp_path):
    layer, x = made(case), an_input(case)
    assert repr(made(repr(layer))) == repr(layer)
    layer(x)
    nn.save(nn.Sequential(layer).eval(), tmp_path / "a")
    nn.save(layer, tmp_path / "b")
    for loaded in [
        nn.load(tmp_path / "a")[0],
        nn.load(tmp_path / "b", into=made(case)),
        pickle.loads(pickle.dumps(layer)),
    ]:
        assert (repr(loaded), loaded.training) == (repr(layer), False)
        assert list(loaded.named_parameters()) == list(layer.named_parameters())
        assert (first(loaded(x)) == first(layer(x))).all()


@pytest.mark.parametrize("case", [case for case in CASES if "Embed" not in case])
def test_float32_stays_float32(case):
    has_weights = not case.startswith(("Flatten", "MaxPool", "Dropout"))
    layer = made(case[:-1] + ", dtype='float32'" * has_weights + ")")
    x = Value(an_input(case).astype(np.float32))
    for training in (True, False):
        assert first(layer.train(training)(x)).dtype == np.float32


def test_dropout():
    random.seed(0)
    layer, x = nn.Dropout(0.25), Value(np.full(10_000, 3.0))
    out = layer(x)
    out.sum().backward()
    assert set(out.data) == {0, 4} and out.data.mean() == pytest.approx(3, rel=0.02)
    np.testing.assert_allclose(x.grad, out.data / 3)
    assert (layer(x).data != out.data).any() and layer.eval()(x) is x
    random.seed(0)
    assert (nn.Dropout(0.25)(x).data == out.data).all()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("Conv2d(2, 2, 1, groups=2)", "groups"),
        ("Conv2d(2, 2, 1, 1, 0, 1, 2)", "groups"),
        ("Conv2d(1, 1, 1, padding_mode='reflect')", "padding_mode"),
        ("Conv2d(1, 1, 3, 2, 'same')", "stride 1"),
        ("Conv2d(1, 1, (1, 2, 3))", "kernel_size"),
        ("Conv2d(1, 1, 3)(ones((5, 8, 8)))", r"\(batch, 1, height, width\)"),
        ("Conv2d(1, 1, 3)(ones((1, 2, 8)))", "does not fit"),
        ("MaxPool2d(2, ceil_mode=True)", "ceil_mode"),
        ("MaxPool2d(2, padding=2)", "half"),
        ("Embedding(2, 2, max_norm=1)", "max_norm"),
        ("Embedding(2, 2, 2)", "padding_idx"),
        *[(f"Embedding(2, 2)([0, {i}])", f"from 0 to 1, not {i}") for i in (-1, 2, 0.5)],
        ("Embedding(2, 2)(['a'])", "whole numbers"),
        ("Dropout(inplace=True)", "inplace"),
        ("Dropout(50)", "from 0 to 1"),
        ("Flatten()(ones(3))", "start_dim"),
        ("BatchNorm1d(2, track_running_stats=False)", "track_running_stats"),
        ("BatchNorm1d(2)(ones((1, 2)))", r"eval\(\)"),
        ("BatchNorm1d(2)(ones((3, 1)))", r"\(batch, 2\)"),
        ("LayerNorm(2)(ones((2, 1)))", "ends in"),
        ("RNNCell(1, 1, nonlinearity='sin')", "nonlinearity"),
        ("RNNCell(1, 2)(ones((3, 1)), ones((1, 2)))", r"state is \(3, 2\)"),
        ("RNNCell(1, 2)(ones((3, 5, 1)))", "one time step"),
        ("LSTMCell(1, 2)(ones((2, 1)), ones((2, 2)))", "pair"),
        ("Dropout().train(ones(2))", "nn.fit"),
    ],
)
def test_refusals_name_their_cause(code, message):
    with pytest.raises((TypeError, ValueError, IndexError), match=message):
        eval(code, dict(getmembers(nn), ones=np.ones))


def test_the_mode_reaches_every_part():
    class Pretrained(nn.Module):
        def __init__(self):
            self.norm, self.others = nn.BatchNorm1d(1), {"a": [nn.Dropout()]}
            self.norm.owner = self

        def train(self, mode=True):
            super().train(mode)
            self.norm.training = False
            return self

    part = Pretrained()
    model = nn.Sequential(part)
    assert model.eval() is model and not (model.training or part.others["a"][0].training)
    assert model.train() is model and part.others["a"][0].training and not part.norm.training

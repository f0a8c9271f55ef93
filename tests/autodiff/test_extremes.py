"""Wherever PyTorch finds a number at an extreme input, ours is as close to the truth."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

import autodiff as ad
from autodiff import Value
from tests.autodiff.op_cases import OURS, Case, calls, pytorchs

each_dtype = pytest.mark.parametrize("dtype", [np.float64, np.float32])


def extremes(dtype):
    big = 1e200 if dtype is np.float64 else 1e25
    sizes = [1 / big, 1e-10, 0.5, 1, 20, 80, 700, 1e10, big, np.inf]
    return np.array([0, *sizes, *np.negative(sizes)], dtype)


def both(text, xs, seed=1.0):
    """Pairs of our result and PyTorch's: the value, then each gradient."""
    torch, case = pytest.importorskip("torch"), Case(text, ())
    tensors = [torch.tensor(x, requires_grad=True) for x in xs]
    theirs = case(pytorchs(), *tensors)
    seed = np.broadcast_to(seed, theirs.shape)
    theirs.backward(torch.tensor(seed, dtype=theirs.dtype))
    leaves = [Value(x) for x in xs]
    with np.errstate(all="ignore"):
        ours = case(OURS, *leaves)
        ours.backward(seed)
    return zip(
        [ours.data, *(x.grad for x in leaves)],
        [theirs.detach().numpy(), *(x.grad.numpy() for x in tensors)],
    )


def as_good(ours, theirs, absolute=0):
    known, info = np.isfinite(theirs), np.finfo(theirs.dtype)
    tolerance = {"rtol": 200 * info.eps, "atol": absolute * info.eps + info.tiny}
    assert_allclose(np.asarray(ours)[known], theirs[known], **tolerance)


@each_dtype
@pytest.mark.parametrize(
    "text", calls("square sqrt exp log log1p sin cos tanh sigmoid relu abs", "a")
)
def test_functions_of_one_number(text, dtype):
    for ours, theirs in both(text, [extremes(dtype)]):
        as_good(ours, theirs)


@each_dtype
@pytest.mark.parametrize(
    "text", calls("add subtract multiply divide power maximum minimum", "a, b")
)
def test_functions_of_two_numbers(text, dtype):
    for ours, theirs in both(text, np.meshgrid(extremes(dtype), extremes(dtype))):
        as_good(ours, theirs)


@pytest.mark.parametrize("text", calls("multiply divide power", "a, b") + calls("sigmoid", "a + b"))
def test_scalars_agree_with_arrays(text):
    def results(a, b):
        a, b = Value(a), Value(b)
        with np.errstate(all="ignore"):
            out = Case(text, ())(OURS, a, b)
            out.backward(np.ones(out.shape))
        return out.data, a.grad, b.grad

    pairs = np.array(list(itertools.product([*extremes(np.float64), np.nan], repeat=2)))
    one_by_one = [results(a, b) for a, b in pairs.tolist()]
    assert_allclose(one_by_one, np.transpose(results(*pairs.T)), rtol=1e-14)


@each_dtype
@pytest.mark.parametrize("text", calls("softmax log_softmax logsumexp max min prod", "a, axis=0"))
def test_rows_of_scores(text, dtype):
    scores = extremes(dtype)
    if "logsumexp" in text:  # beside a large score, PyTorch's own gradient is off
        scores = scores[np.abs(scores) <= 80]
    rows = np.array(np.meshgrid(scores, scores)).reshape(2, -1)
    for ours, theirs in both(text, [rows], np.cos(np.arange(rows.shape[1]))):
        as_good(ours, theirs, absolute=4 * ("softmax" in text or "exp" in text))


@each_dtype
def test_large_equal_scores(dtype):
    assert_allclose(ad.grad(ad.logsumexp)(np.array([1e20, 1e20, -np.inf], dtype)), [0.5, 0.5, 0])


@pytest.mark.parametrize(
    ("dtype", "unit"),
    [(np.float64, 1e-200), (np.float64, 1e200), (np.float32, 1e-25), (np.float32, 1e25)],
)
def test_lengths_whose_squares_are_out_of_range(dtype, unit):
    x = np.array([3, -4], dtype) * unit
    for f, length, slope in [(ad.norm, 5, [0.6, -0.8]), (ad.std, 3.5, [0.5, -0.5])]:
        value, gradient = ad.value_and_grad(f)(x)
        assert_allclose([value / unit, *gradient], [length, *slope], rtol=1e-6)


def test_variance_far_from_zero():
    value, gradient = ad.value_and_grad(ad.var)(1e12 + np.array([1.0, 3.0]))
    assert (value, gradient.tolist()) == (1, [-1, 1])


@each_dtype
def test_losses_on_extreme_scores(dtype):
    for z, y in itertools.product(extremes(dtype), (0, 1)):
        if np.isfinite(z):
            scores, target = np.array([z, 0], dtype), np.array([y, 1 - y], dtype)
            for text in calls("bce_with_logits softmax_ce", "a, b"):
                for ours, theirs in both(text, [scores, target]):
                    as_good(ours, theirs, absolute=1)

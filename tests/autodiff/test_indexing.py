"""Every kind of index. NumPy itself says where each entry of the result came from."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_allclose, assert_array_equal

import autodiff as ad
from autodiff import Value

SHAPE = (3, 4, 2)
MASK = np.arange(24).reshape(SHAPE) % 3 == 0
at = np.s_


def check(shape, index):
    data = np.random.default_rng(0).normal(size=shape)
    sources = np.arange(data.size).reshape(shape)[index]
    weights = np.random.default_rng(1).normal(size=sources.shape)
    expected = np.bincount(sources.ravel(), weights.ravel(), data.size).reshape(shape)

    x = Value(data)
    assert_array_equal(x[index].data, data[index], strict=True)
    x[index].backward(weights)
    assert_allclose(x.grad, expected)

    # With Values for numbers, and one order up.
    slope = ad.grad(lambda x: (weights * x[index] ** 2).sum())
    assert_allclose(ad.grad(lambda x: slope(x).sum())(data), 2 * expected)
    assert_allclose(ad.jvp(lambda x: x[index], (data,), (data + 1,))[1], data[index] + 1)


@pytest.mark.parametrize(
    "index",
    [
        1, -1, np.int64(2), np.array(1), at[1, 2, 0], at[::-1], at[1:1], at[...], at[()],
        at[None, ..., None], at[:, -2:, 0], [0, 0, 2], [-1, 2], [], [[0, 1], [1, 1]],
        at[[0, 0], [1, 1]], at[(0, 0), (1, 1)], at[[0, 0], :, [1, 1]], at[0, :, [1, 1]],
        at[range(3), [1, 1, 0]], at[None, [0, 0]], at[..., [0, 0]], np.ix_([0, 0], [1, 3]),
        np.array([2, 2], np.uint8), pd.Series([2, 2]), True, False, [True, False, True],
        MASK, MASK[..., 0], at[:, MASK[0]], at[[True, False, True], [1, 1]], MASK & False,
    ],
    ids=lambda index: " ".join(repr(index).split())[:40],
)  # fmt: skip
def test_each_kind_of_index(index):
    check(SHAPE, index)


@given(st.data(), arrays.array_shapes(min_dims=0, min_side=0, max_side=3))
def test_basic_indices(data, shape):
    check(shape, data.draw(arrays.basic_indices(shape, allow_newaxis=True)))


@given(st.data(), arrays.array_shapes(max_side=3))
def test_fancy_indices(data, shape):
    check(shape, data.draw(arrays.integer_array_indices(shape)))


def test_a_mask_or_an_index_made_from_the_value_itself():
    x = Value([1, -2, 3])
    (x[x > 0].sum() + 10 * x[x.argmin()] + x[(x > 0) & ~(x > 2)].sum()).backward()
    assert x.grad.tolist() == [2, 10, 1]


@pytest.mark.parametrize("interior", [False, True])
def test_entries_and_the_whole_are_used_together_twice(interior):
    leaf = Value([1, 2, 3])
    x = leaf * 1 if interior else leaf
    a, b, _ = x
    y = a * b + x.sum() + x[0] + (x + x[::-1]).sum() + x[1:][0]
    y.backward()
    y.backward()
    assert leaf.grad.tolist() == [12, 10, 6]


def test_scatter_needs_one_number_for_each_place():
    with pytest.raises(ValueError, match=r"scatter.*\(2, 2\)"):
        ad.ops.scatter([1, 10], [[[0, 1], [1, 1]]], shape=(2,))

import numpy as np
import pytest

from autodiff import Value, descend, zero_grad


def test_descend_moves_each_leaf_and_spares_the_past_pass():
    w, held, b, unused = Value([1.0, 2.0]), Value([1.0, 1.0]), Value(3.0), Value(4.0)
    view = held.data
    loss = (w * w * held).sum() * b
    loss.backward()
    descend([w, held, b, unused], 0.5)
    assert (w.data.tolist(), view.tolist(), b.data, unused.data) == ([-2, -4], [-0.5, -5], 0.5, 4)
    zero_grad([w, held, b])
    loss.backward()
    np.testing.assert_array_equal(w.grad, [6, 12])


def test_descend_refuses_a_result():
    with pytest.raises(AttributeError, match="read-only"):
        descend([Value(1.0) * 2], 0.1)

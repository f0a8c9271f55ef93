"""Depth is limited by memory alone, a node is small, and a graph is freed when it is dropped."""

import gc
import tracemalloc
import weakref

import numpy as np
import pytest

from autodiff import Value, grad


@pytest.fixture(autouse=True)
def no_garbage_collector():
    gc.disable()
    yield
    gc.enable()


@pytest.fixture
def bytes_held():
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()


def chain(x, n):
    for _ in range(n // 2):
        x = x * 1.0 + 0.5
    return x


@pytest.mark.slow
def test_a_million_ops_go_forward_and_backward_and_are_freed():
    x = Value(1.0)
    y = chain(x, 1_000_000)
    y.backward()
    assert (y.data, x.grad) == (250_001, 1)
    leaf = weakref.ref(x)
    del x, y
    assert leaf() is None


def test_a_node_holds_under_350_bytes(bytes_held):
    y = chain(Value(1.0), 30_000)
    y.backward()
    assert 100 < bytes_held() / 30_000 < 350


def scalar_step(w, b):
    ((w * 2 + b).tanh() - 0.5).square().backward()


def array_step(w, b):
    (np.ones((4, 3)) @ w + b)[1:].tanh().mean().backward()


@pytest.mark.parametrize(("step", "start"), [(scalar_step, 0.1), (array_step, np.zeros(3))])
@pytest.mark.slow
def test_memory_stays_flat_over_10000_steps(bytes_held, step, start):
    w, b = Value(start), Value(0.0)
    for i in range(10_000):
        step(w, b)
        for p in (w, b):
            p.data -= 0.01 * p.grad
            p.zero_grad()
        if i == 3000:  # Python's own free lists are full by now
            early = bytes_held()
    assert bytes_held() - early < 50_000  # one float kept in each step would be 170,000


def test_transforms_leave_no_cycles():
    third = grad(grad(grad(lambda x: (x * np.ones(2))[0] ** 4)))
    third(1.0)
    gc.collect()
    assert third(1.0) == 24
    assert gc.collect() == 0

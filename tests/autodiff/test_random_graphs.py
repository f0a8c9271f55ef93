"""Random graphs against PyTorch, and against the engine's other ways to the same gradient."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal

import autodiff
from autodiff import Value, grad, jvp
from tests.autodiff.programs import programs, torch_as_numpy

any_program = programs() | programs(scalars_only=True)


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


def close(ours, theirs):
    assert np.shape(ours) == np.shape(theirs)
    assert_allclose(ours, theirs, rtol=1e-9, atol=1e-9, equal_nan=False)


def run_backward(program):
    leaves = [Value(x) for x in program.inputs]
    loss = program.run(autodiff, leaves)
    loss.backward()
    return loss, leaves


def run_torch(torch, program):
    leaves = [torch.tensor(x, dtype=torch.float64, requires_grad=True) for x in program.inputs]
    loss = program.run(torch_as_numpy(), leaves)
    return loss, leaves, torch.autograd.grad(loss, leaves, create_graph=True)


@settings(max_examples=400)
@given(any_program)
def test_loss_and_gradients_equal_pytorchs(torch, program):
    loss, leaves = run_backward(program)
    expected, _, grads = run_torch(torch, program)
    close(loss.data, expected.item())
    for leaf, theirs in zip(leaves, grads):
        close(leaf.grad, theirs.detach().numpy())


@settings(max_examples=200)
@given(any_program)
def test_second_derivatives_equal_pytorchs(torch, program):
    def bend(xs):
        grads = grad(lambda xs: program.run(autodiff, xs))(xs)
        return sum(autodiff.sum(autodiff.sin(g)) for g in grads)

    _, leaves, grads = run_torch(torch, program)
    expected = torch.autograd.grad(sum(g.sin().sum() for g in grads), leaves)
    for ours, theirs in zip(grad(bend)(tuple(program.inputs)), expected):
        close(ours, theirs.numpy())


@settings(max_examples=150)
@given(any_program)
def test_jvp_is_the_gradient_along_the_tangent(program):
    _, leaves = run_backward(program)
    tangents = [np.cos(x) for x in program.inputs]
    _, slope = jvp(lambda *xs: program.run(autodiff, xs), program.inputs, tangents)
    close(slope, sum(np.sum(leaf.grad * t) for leaf, t in zip(leaves, tangents)))


@settings(max_examples=100)
@given(any_program)
def test_edits_and_a_pickle_change_no_gradient(program):
    _, expected = run_backward(program)
    leaves = [Value(x) for x in program.inputs]
    loss = program.run(autodiff, leaves)
    for leaf in leaves:
        leaf.data += 1
    loss, leaves = pickle.loads(pickle.dumps((loss, leaves)))
    loss.backward()
    for leaf, original in zip(leaves, expected):
        assert_array_equal(leaf.grad, original.grad)


@settings(max_examples=100)
@given(programs())
def test_no_two_gradients_share_memory(program):
    loss, _ = run_backward(program)
    grads = [node.grad for node in autodiff.nodes(loss) if node.shape]
    for i, one in enumerate(grads):
        assert one.flags.writeable
        assert not any(np.shares_memory(one, other) for other in grads[:i])

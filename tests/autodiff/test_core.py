"""What a student sees who reads the core, watches it run, or drives it by hand."""

import copy
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import autodiff as ad
from autodiff import Value, op
from autodiff.stepping.intercepting import around_backward


def test_a_scalar_pass_runs_only_the_four_files():
    calls = set()

    def note(frame, event, argument):
        file = Path(frame.f_code.co_filename).relative_to(Path(ad.__file__).parent)
        calls.add((file.as_posix(), frame.f_code.co_qualname))

    before = sys.gettrace()
    sys.settrace(note)
    try:
        a, b = Value(2.0), Value(3)
        (a * b).backward()
        grads = a.grad, b.grad
    finally:
        sys.settrace(before)
    assert grads == (3, 2)
    assert {file for file, _ in calls} == {"value.py", "op.py", "backward.py", "ops/arithmetic.py"}
    assert {"Op.__call__", "Value.__init__", "multiply_dx"} <= {name for _, name in calls}


@pytest.mark.parametrize("name", ["add", "subtract", "multiply", "divide", "power"])
def test_two_scalars_give_what_the_long_way_gives(name):
    f = getattr(ad, name)
    for a, b in [(Value(1.5), Value(2)), (Value(1.5), 2), (1.5, Value(2))]:
        short, long = f(a, b), f(a, **{f.signature.inputs[1]: b})
        assert (short.data, short.arguments) == (long.data, long.arguments)
        assert ad.gradients(short)[short.inputs[0]] == ad.gradients(long)[long.inputs[0]]
    assert f(1.5, 2) == f(Value(1.5), 2).data


def calling(function):
    """An identity op whose rule calls `function` in the middle of the pass."""

    @op
    def spy(x):
        return x

    @spy.wrt("x")
    def spy_dx(grad, out, x):
        function()
        return grad

    return spy


def test_grad_fills_in_as_the_walk_goes():
    seen = []
    x = Value(2.0)
    early = 3 * x
    late = calling(lambda: seen.append((L.grad, late.grad, early.grad, x.grad)))(early)
    L = late * 5 + x
    L.backward()
    L.backward()
    assert seen == [(1, 5, 0, 1), (1, 5, 0, 17)]


@pytest.mark.parametrize("failure", [KeyError, KeyboardInterrupt])
def test_a_pass_that_fails_half_way_leaves_every_grad_as_it_was(failure):
    failures = []

    def fail():
        for error in failures:
            raise error

    x, v = Value(2.0), Value([1.0, 2.0, 3.0])
    h = calling(fail)(x * v)
    L = h.sum() * x + v[0] * v[[1, 1]].sum()
    L.backward()
    before = ad.gradients(L)
    failures.append(failure)
    with pytest.raises(failure):
        L.backward(7)
    for node, grad in before.items():
        assert_array_equal(node.grad, grad)


def test_no_two_grads_share_memory():
    a, b = Value([1.0, 2.0]), Value([3.0, 4.0])
    L = ((a * 2 + b * 3 + a + b).reshape(2, 1).T * 2).sum() + (a[:] + 0).sum()
    L.backward()
    grads = [node.grad for node in ad.nodes(L) if node.shape]
    assert not any(np.shares_memory(x, y) for i, x in enumerate(grads) for y in grads[:i])
    c, d = Value([1.0, 2.0]), Value([3.0, 4.0])
    ((c + d) * [5, 6]).sum().backward()
    c.grad[:] = 0
    assert d.grad.tolist() == [5, 6]


def test_a_grad_is_its_nodes_own_whatever_a_rule_returns():
    table = np.ones((2, 2))

    @op
    def mixed(xs: list, y, z):
        return sum(xs) + np.exp(y) + z

    mixed.wrt("xs")(lambda grad, out, xs, y, z: [grad * 1] * len(xs))  # one array, twice
    mixed.wrt("y")(lambda grad, out, xs, y, z: out)  # the graph's
    mixed.wrt("z")(lambda grad, out, xs, y, z: table[0])  # the user's
    a, b, y, z = leaves = [Value([0.0, 0.0]) for _ in range(4)]
    out = mixed([a, b], y, z)
    out.sum().backward()
    for leaf in leaves:
        leaf.grad[:] += 1
    assert_array_equal([leaf.grad for leaf in leaves], 2)
    assert_array_equal([out.data, *table], 1)


def test_the_micrograd_lecture_by_hand():
    x1, x2, w1, w2, b = map(Value, [2.0, 0.0, -3.0, 1.0, 6.8813735870195432])
    x1w1, x2w2 = x1 * w1, x2 * w2
    both = x1w1 + x2w2
    n = both + b
    o = n.tanh()
    o.grad = 1.0
    o._backward()
    assert_allclose([n.grad, both.grad, w1.grad], [0.5, 0, 0])
    for node in (n, b, both, x2w2, x1w1):
        node._backward()
    assert_allclose([x1.grad, w1.grad, x2.grad, w2.grad, b.grad], [-1.5, 1, 0.5, 0, 0.5])


def test_arrays_by_hand():
    W, b = Value(np.arange(6.0).reshape(2, 3)), Value([1.0, 2.0, 3.0])
    L = ad.stack([(W * b)[1, [0, 0]].sum(), b[2]]).sum()
    L.grad = 1
    for node in reversed(ad.nodes(L)):
        node._backward()
    assert (W.grad.tolist(), b.grad.tolist()) == ([[0, 0, 0], [2, 0, 0]], [6, 0, 1])


def test_setting_backward_shows_op():
    out = Value(1.0) * 2
    with pytest.raises(AttributeError, match=r"(?s)@op.*\.wrt"):
        out._backward = lambda: None


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_attributes_of_ones_own(clone):
    p, frozen = Value([1.0, 2.0]), Value(3.0)
    loss = (p[:1] * frozen).sum(axis=0)
    p.m, loss.note, frozen.requires_grad = np.ones(2), "step 1", False
    loss.backward()
    assert vars(p).keys() == {"m"} and copy.copy(p).m is p.m
    loss2, p2, frozen2 = clone((loss, p, frozen))
    assert (p2.m.tolist(), loss2.note, frozen2.requires_grad) == ([1, 1], "step 1", False)
    loss2.backward()
    assert (p2.grad.tolist(), frozen2.grad, p.grad.tolist()) == ([6, 0], 0, [3, 0])


@pytest.mark.parametrize("start", [2.0, [2.0, 2.0]])
def test_a_frozen_leaf_gets_no_gradient_and_no_step(start):
    w, x = Value(start), Value(3.0)
    L = (w * x + ad.weighted_sum([w, x], [x, 1])).sum()
    L.backward()
    whole, everything = x.grad, ad.steps(L)
    w.requires_grad = False
    L.backward()
    ad.descend([w], 1)
    assert not np.any(w.grad) and x.grad == 2 * whole and w not in ad.gradients(L)
    assert [str(s) for s in ad.steps(L)] == [str(s) for s in everything if s.input is not w]
    assert all(step.input is step.node.inputs[step.arc] for step in ad.steps(L))
    assert sum(path.product for path in ad.explain(L, x).paths) == whole
    assert repr(w).endswith("requires_grad=False)")
    w.requires_grad = True
    L.backward()
    assert_array_equal(w.grad, 6)


def test_what_cannot_be_frozen():
    w = Value(1.0)
    with pytest.raises(ValueError, match=r"only a leaf.*detach"):
        (w * 2).requires_grad = False
    with pytest.raises(TypeError, match="True or False"):
        w.requires_grad = "False"
    w.requires_grad = False
    with pytest.raises(RuntimeError, match=r"every leaf.*frozen"):
        (w * 2).backward()
    with pytest.raises(ValueError, match="frozen"):
        (w * Value(2)).backward(break_at=w)
    assert ad.grad(lambda x: x * x)(w).data == 2


def test_repr_shows_entries():
    small, large = Value(np.arange(8).reshape(2, 4), "W"), Value(np.arange(1000))
    assert repr(small) == "Value('W', shape=(2, 4), data=[[0, 1, 2, 3], [4, 5, 6, 7]], grad=0)"
    (large[1] * -2).backward()
    assert repr(large) == (
        "Value(shape=(1000,), data=[0, 1, ..., 998, 999], grad=[0, -2, ..., 0, 0])"
    )


def test_handlers_nest_and_do_not_see_their_own_passes():
    x, log = Value(2.0), []

    def handler(name):
        def handle(root, seed, proceed):
            log.append((name, seed, x.grad))
            if name == "outer":
                (Value(1.0) * 2).backward()
            proceed()

        return handle

    with around_backward(handler("outer")), around_backward(handler("inner")):
        (x * x).backward(2)
    (x * x).backward()
    assert log == [("inner", 2, 0), ("outer", 2, 0)] and x.grad == 12

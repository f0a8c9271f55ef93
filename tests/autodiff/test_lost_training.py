"""A weight that the user believes to be training either trains, or causes an error."""

import asyncio
import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import autodiff as ad
import nn
from autodiff import Value, grad, no_grad


@pytest.mark.parametrize("sign", ["+", "-", "*", "/", "**"])
def test_scaling_a_weight_in_place(sign):
    layer, plain = nn.Linear(2, 1), [Value(1.0)]
    nn.SGD(plain, lr=0.1)
    weight = layer.weight
    for target in ("layer.weight", "plain[0]"):
        with pytest.raises(TypeError, match=r"p\.data \S+="):
            exec(f"{target} {sign}= 0.1", {"layer": layer, "plain": plain})
    assert layer.parameters()[0] is weight and plain[0].op is None


@pytest.mark.parametrize("start", [0.0, [1.0, 2.0]])
@pytest.mark.parametrize("given", [lambda p: p, lambda p: p.data], ids=["Value", "plain"])
def test_a_step_from_grad(start, given):
    p = Value(start)
    g = grad(lambda p: ((p - 3) ** 2).sum())(given(p))
    with pytest.raises(TypeError, match=r"p\.data -="):
        for q in [p]:
            q -= 0.1 * g
            print(q)


@pytest.mark.parametrize(
    "update",
    [
        "for p in weights: p *= 0.1",
        "for p, g in zip(weights, [Value(1.0)]):\n if g:\n  p += g\n print(g)",
        "def scale(p, k): p /= k\nscale(weights[0], 2)",
        "def run():\n for _ in range(2):\n  for p in weights: p += 1\nrun()",
        "for p in nn.Neuron(2).parameters():\n p *= 0.1\n print(p)",
    ],
)
def test_an_update_that_is_thrown_away(update):
    with pytest.raises(TypeError, match=r"p\.data \S+="):
        exec(update, {"weights": [Value(1.0)], "Value": Value, "nn": nn})


def test_a_leaf_that_is_no_weight_takes_any_step():
    def centred(x):
        x -= 2
        return x

    def trail(x, seen):
        for _ in range(3):
            seen.append(x.data)
            x += 1
        return seen

    balance, halves = Value(0.0), []
    balance -= 1
    for x in [Value(4.0)]:
        x /= 2
        halves.append(x.data)
    assert (balance.data, centred(Value(3.0)).data, halves) == (-1, 1, [2])
    assert trail(Value(0.0), []) == [0, 1, 2]


class Knobs:
    gain = 1


@ad.op
def scaled(x, *, by):
    by.mask = np.array(x > 0, float)
    return by.gain * by.k * by.mask * x


@scaled.wrt("x")
def scaled_dx(grad, out, x, *, by):
    by.seen = grad
    return grad * by.gain * by.k * by.mask


@pytest.mark.parametrize(
    "edit", ["by.k = 5", "by.k[0] = 5", "scaled(-x, by=by)", "del by.k", "by.gain = 3", ""]
)
def test_an_object_that_is_edited_before_the_backward_pass(edit):
    x, by = Value([1.0, -1.0]), Knobs()
    by.k = np.array([2.0, 2.0])
    loss = scaled(x, by=by).sum()
    exec(edit)
    loss.backward()
    assert_array_equal(x.grad, [2, 0])
    assert edit or by.seen.tolist() == [1, 1]


def test_a_step_that_is_a_value():
    p, lr = Value(1.0), Value(0.1)
    (p * p).backward()
    with pytest.raises(TypeError, match=r"p\.data -="):
        p -= lr * p.grad


def test_what_is_no_update_still_works():
    def f(x):
        x -= 1
        x *= 3
        return x * x

    w, total, loss = nn.Parameter(2.0), Value(0.0), Value(0.0)
    total += 1
    loss -= w.log()
    act = w
    act += total * 3
    (act + loss).backward()
    assert (w.data, w.grad, grad(f)(2.0), grad(grad(f))(2.0)) == (2, 0.5, 18, 18)


def test_a_prediction_made_under_no_grad():
    w = Value(2.0)
    with no_grad():
        prediction = w * 3
    with pytest.raises(RuntimeError, match=r"no weight.*no_grad"):
        ((prediction - 1) ** 2).backward()
    with pytest.raises(RuntimeError, match="no_grad"):
        grad(lambda x: (no_grad()(ad.exp)(x) - 1) ** 2)(1.0)
    ((w - prediction) ** 2).backward()  # as a target it is fine
    assert w.grad == -8


def collect(items):
    async def gather():
        return [await items] if asyncio.iscoroutine(items) else [item async for item in items]

    return list(items) if hasattr(items, "__iter__") else asyncio.run(gather())


def generator(w):
    yield w * 3
    yield w * 3


def expression(w):
    return (w * 3 for _ in range(2))


async def coroutine(w):
    await asyncio.sleep(0)
    return w * 3


async def async_generator(w):
    yield w * 3
    await asyncio.sleep(0)
    yield w * 3


@pytest.mark.parametrize("f", [generator, expression, coroutine, async_generator])
def test_decorators_hold_for_code_that_runs_later(f):
    w = Value(2.0)
    ((w - collect(no_grad()(f)(w))[-1]) ** 2).backward()
    assert w.grad == -8
    with no_grad():
        assert collect(ad.enable_grad()(f)(w))[-1].inputs == (w,)
    assert "w * 3" in collect(ad.trace_source()(f)(w))[-1].source.text
    [group] = {node.group for node in collect(ad.group("box")(f)(w))}
    assert group.owner == "box" and (w * 3).group is None


def test_a_decorated_generator_keeps_its_mode_to_itself():
    w, log = Value(2.0), []

    @no_grad()
    def echo():
        try:
            with ad.enable_grad():
                log.append((yield))
                yield w * 3
            try:
                yield w * 3
            except KeyError:
                yield "caught"
        finally:
            log.append((w * 3).inputs)

    running = echo()
    next(running)
    assert running.send("hello").inputs and not next(running).inputs and (w * 3).inputs
    assert running.throw(KeyError) == "caught"
    running.close()
    assert log == ["hello", ()] and (w * 3).inputs


@pytest.mark.parametrize(
    "edit",
    ["h.data[0] = 1", "h.data *= 2", "h.data[:1][0] = 1", "np.exp(h.data, out=h.data)",
     "np.add.at(h.data, [0], 1)", "h.data.T[0] = 1"],
)  # fmt: skip
def test_editing_a_result(edit):
    h = Value([1.0, 2.0]) * 3
    with pytest.raises(ValueError, match=r"op's result.*Edit a leaf.*copy\(\)"):
        exec(edit, {"h": h, "np": np})
    assert_array_equal(h.data, [3, 6])


def test_a_results_data_is_an_array_like_any_other():
    data = (Value([1.0, 2.0]) * 3).data
    assert repr(data) == "array([3., 6.])" and str(data) == "[3. 6.]"
    assert type(data.sum()) is np.float64
    for own in (data.copy(), data + 0, pickle.loads(pickle.dumps(data)), data[[0, 1]]):
        own[0] = 1
        own *= 2
        assert own.tolist() == [2, 12]
    assert data.tolist() == [3, 6]
    w = Value([1.0, 1.0])
    compiled = ad.compile(lambda x: (x * w).sum())
    assert (compiled(data), compiled(data[:1]), w.grad.tolist()) == (9, 6, [6, 9])


@pytest.mark.parametrize(
    ("shape", "axes"),
    [((2, 3), (0, 1)), ((2, 3), (-2, -1)), ((2, 3), (0, -1)), ((2, 3, 4), (1, 2))],
)
def test_a_transpose_that_pytorch_reads_otherwise(shape, axes):
    v = Value(np.arange(np.prod(shape)).reshape(shape))
    with pytest.raises(ValueError, match=rf"swapaxes\({axes[0]}, {axes[1]}\)"):
        v.transpose(*axes)
    assert_array_equal(v.swapaxes(*axes).data, v.data.swapaxes(*axes))


def test_a_hessian_is_refused_at_once_or_takes_only_its_own_memory():
    cubes = ad.hessian(lambda x: (x**3).sum())
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=r"30,000 × 30,000.*jvp\(grad"):
            cubes(np.ones(30_000))
        refused = tracemalloc.get_traced_memory()[1]
        tracemalloc.reset_peak()
        answer = cubes(np.ones(600))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert refused < 10e6 and peak < 1.2 * answer.nbytes
    assert_array_equal(answer, 6 * np.eye(600))


TEMPERATURE, TABLE, CALLS, LOG = 2.0, {"a": [2.0], "unread": 0}, {"n": 0}, []


def factor():
    return TEMPERATURE * TABLE["a"][0]


@ad.op
def tempered(x, *, by):
    CALLS["n"] += 1
    LOG.append(1)
    return factor() * by.inner.k * x


@tempered.wrt("x")
def tempered_dx(grad, out, x, *, by):
    CALLS["n"] += 1
    LOG.append(2)
    return grad * factor() * by.inner.k


@pytest.mark.parametrize(
    ("edit", "name"),
    [
        ("global TEMPERATURE; TEMPERATURE = 3", "TEMPERATURE"),
        ("TABLE['a'][0] = 3", r"TABLE\['a'\]\[0\]"),
        ("by.inner.k[0] = 3", "by.inner.k"),
        ("TABLE['unread'] += 1; LOG.clear()", ""),
    ],
)
def test_what_a_rule_reads_from_outside_is_edited(edit, name, monkeypatch):
    for key, fresh in [("TEMPERATURE", 2.0), ("TABLE", {"a": [2.0], "unread": 0})]:
        monkeypatch.setitem(globals(), key, fresh)
    x, by, calls = Value([1.0]), Knobs(), CALLS["n"]
    by.inner = Knobs()
    by.inner.k = np.array([2.0])
    loss = (tempered(x, by=by) + tempered(x, by=by)).sum()
    exec(edit, globals(), {"by": by})
    if name:
        with pytest.raises(RuntimeError, match=f"{name} has changed"):
            loss.backward()
    else:
        loss.backward()
        assert (x.grad[0], CALLS["n"] - calls, LOG) == (16, 4, [2, 2])


def test_a_mask_that_the_next_forward_pass_overwrites():
    mask = None

    @ad.op
    def rectified(x):
        nonlocal mask
        mask = x > 0
        return x * mask

    rectified.wrt("x")(lambda grad, out, x: grad * mask)
    x = Value([1.0, -1.0])
    rectified(x).sum().backward()
    assert_array_equal(x.grad, [1, 0])
    with pytest.raises(RuntimeError, match="mask has changed"):
        (rectified(x) + rectified(-x)).sum().backward()


def test_the_gradient_of_a_part_of_a_leaf():
    W = Value([[1.0, 2.0], [3.0, 4.0]])
    used, unused = W[0], W[1]
    ((W**2).sum() + used.sum()).backward()
    assert (W[1, 0].grad, W[0][1].grad, W.reshape(-1)[3].grad) == (6, 5, 8)
    assert_array_equal(W.T.grad, W.grad.T)
    assert "grad=6" in repr(W[1, 0])
    assert (used.grad.tolist(), unused.grad.tolist()) == ([1, 1], [0, 0])


def test_a_rule_that_only_reports_what_has_changed(capsys):
    calls, knobs, log, verbose = [0, 0], Knobs(), [], False

    @ad.op
    def squared(x):
        calls[0] += 1
        knobs.last = x.sum()
        if verbose:
            print("forward")
        return x * x

    @squared.wrt("x")
    def squared_dx(grad, out, x):
        calls[1] += 1
        log.append((calls[0], knobs.last))
        if verbose:
            print("backward")
        return grad * 2 * x

    x = Value([1.0, 2.0])
    loss = (squared(x) + squared(3 * x)).sum()
    verbose = True
    loss.backward()
    assert (x.grad.tolist(), calls, log) == ([20, 40], [2, 2], [(2, 9)] * 2)
    assert capsys.readouterr().out == "backward\n" * 2


def test_two_rules_that_return_one_array():
    kept = []
    plus = ad.op(lambda x, y: 2 * (x + y))
    plus.wrt("x")(lambda grad, out, x, y: kept.append(2 * grad) or kept[-1])
    plus.wrt("y")(lambda grad, out, x, y: kept[-1])
    x, y = Value([1.0]), Value([2.0])
    plus(x, y).sum().backward()
    x.grad *= 0
    assert y.grad == kept[0] == 2


@pytest.mark.parametrize(
    "edit", ["layer.k = 5", "layer.mode = 'off'", "layer.gain.data = 5", "factor.k = 5"]
)
def test_an_op_made_of_methods_whose_object_is_edited(edit, monkeypatch):
    class Layer:
        k, mode, gain = 2, "on", Value(3.0)

        def forward(self, x):
            return x * self.k * self.gain.data * factor.k * (self.mode == "on")

        def rule(self, grad, out, x):
            return self.forward(grad)

    monkeypatch.setattr(factor, "k", 7, raising=False)
    layer, x = Layer(), Value(1.0)
    scale = ad.op(layer.forward)
    scale.wrt("x")(layer.rule)
    (loss := scale(x)).backward()
    assert x.grad == 42
    exec(edit, globals(), {"layer": layer})
    with pytest.raises(RuntimeError, match="has changed"):
        loss.backward()


@pytest.mark.parametrize("is_view", [False, True])
def test_a_built_in_rule_that_returns_an_array_of_anothers(is_view, monkeypatch):
    kept = np.ones(2)
    kept.setflags(write=is_view)
    monkeypatch.setattr(ad.negative, "rules", [lambda *_: kept[:] if is_view else kept])
    x = Value([1.0, 2.0])
    (-x).sum().backward()
    assert not np.shares_memory(x.grad, kept)


def test_a_pass_by_hand_through_a_part_of_a_leaf():
    W = Value([1.0, 2.0])
    (W * W).sum().backward()
    v = W[0]
    out = 3 * v
    with pytest.raises(AttributeError, match=r"W\.grad\[i\]"):
        v.grad += 3
    out.grad = 1.0
    v.grad += 3 * out.grad
    assert (v.grad, W.grad[0]) == (3, 2)

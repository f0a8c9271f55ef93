import bdb
import copy
import gc
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import autodiff
import nn
from autodiff import Value
from autodiff.stepping.intercepting import around_backward
from nn.packed import Packed

X, y = nn.student_data()
both_kinds = pytest.mark.parametrize(
    "make", [nn.student_network, lambda: nn.student_network().vectorized()], ids=["scalar", "array"]
)


def numbers(model):
    return np.concatenate([np.ravel(p.data) for p in model.parameters()])


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("SGD", {"lr": 0.05}),
        ("SGD", {"lr": 0.05, "momentum": 0.9}),
        ("RMSprop", {}),
        ("RMSprop", {"lr": 0.003, "alpha": 0.9, "eps": 1e-3}),
        ("Adam", {}),
        ("Adam", {"lr": 0.05, "betas": (0.8, 0.9), "eps": 1e-3}),
    ],
)
def test_optimizers_follow_pytorch(name, settings):
    torch = pytest.importorskip("torch")

    def run(library, params):
        optimizer, (a, b) = getattr(library, name)(params, **settings), params
        for _ in range(100):
            optimizer.zero_grad()
            (((a * b).sin() - 0.3) ** 2 + 0.1 * a * b).sum().backward()
            optimizer.step()
        return [a.item(), *(entry.item() for entry in b)]

    start = [0.7, [1.0, -2.0, 0.5]]
    tensors = [torch.tensor(x, dtype=torch.float64, requires_grad=True) for x in start]
    ours = run(nn, [Value(x) for x in start])
    theirs = run(torch.optim, tensors)
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-10)


def test_a_subclass_decides_the_change():
    class Signs(nn.SGD):
        def change(self, i, grad):
            return self.lr * np.sign(grad)

    w = Value(3)
    (w * w).backward()
    Signs([w], lr=1).step()
    assert w.data == 2


@both_kinds
def test_a_whole_model_compiles(make):
    model = make()
    compiled = autodiff.compile(lambda X, y: nn.mse_loss(model(X), y))
    for form in (list, np.array):
        assert compiled(form(X), form(y)) == approx(2433.358683)
        assert compiled(form(X[:1]), form(y[:1])) == approx(3599.735812)


def test_a_parameter_listed_twice_moves_once_and_past_graphs_keep_their_numbers():
    w = Value([3.0])
    loss = (w * w).sum()
    loss.backward()
    optimizer = nn.SGD([w, w], lr=0.5, momentum=0.9)
    optimizer.step()
    assert w.data == 0 and w.grad == 6
    optimizer.zero_grad()
    loss.backward()
    assert w.grad == 6


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: nn.SGD([], 0.1), "no parameters"),
        (lambda: nn.SGD([Value(1) * 2], 0.1), "leaf"),
        (lambda: nn.SGD(Value([1, 2]), 0.1), "a list"),
        (lambda: nn.SGD([Value(1)], -0.1), "lr"),
        (lambda: nn.SGD([Value(1)], float("nan")), "lr"),
        (lambda: nn.Adam([Value(1)], betas=(0.9, 1)), "betas"),
        (lambda: nn.RMSprop([Value(1)], eps=0), "eps"),
        (lambda: nn.fit(nn.Neuron(2), X, y[:2]), "3 rows"),
        (lambda: nn.fit(nn.Neuron(2), [], []), "a row for each"),
        (lambda: nn.fit(nn.Neuron(2), X, [1, np.nan, 2]), "y has a missing .* row 1"),
        (lambda: nn.fit(nn.Neuron(2), X, ["a", "b", "c"]), "y must hold numbers.*factorize"),
        (lambda: nn.fit(nn.Neuron(2), pd.DataFrame({0: y, 1: [*"abc"]}), y), "'a'.*get_dummies"),
        (lambda: nn.fit(nn.Neuron(2), [[1, 2], [3], [4]], y), "X must hold numbers, in rows of"),
        (lambda: nn.fit(nn.MLP(2, [3]), X, [0, 2, 1]), "class indices.*cross_entropy"),
        (lambda: nn.fit(nn.Neuron(2), X, y, batch_size=0), "batch_size"),
        (lambda: nn.fit(nn.Neuron(2), X, y, optimizer=nn.SGD), "optimizer must be"),
        (lambda: nn.fit(nn.Neuron(2), X, y, optimizer=nn.Adam(nn.Neuron(2))), "none of"),
        (lambda: nn.fit(nn.Neuron(2), X, y, loss=lambda p, y: 1.0), "must be a Value"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


@both_kinds
def test_the_students_are_learned(make):
    model = make()
    losses = nn.fit(model, X, y, optimizer=nn.SGD(model.parameters(), 1e-5), epochs=2001).losses
    found = [losses[i] for i in (0, 1, 10, 100, 2000)]
    assert found == approx([2433.358683, 2196.8261, 1463.4161, 184.5564, 4.8946], abs=1e-4)


@both_kinds
def test_dataframes_train_as_lists_do(make):
    frame = pd.DataFrame(X, index=[7, 3, 5]).astype({0: "Int64", 1: float}).assign(score=y)
    expected = nn.fit(make(), X, y, epochs=3, batch_size=2).losses
    for target in (frame["score"], frame[["score"]]):
        assert nn.fit(make(), frame[[0, 1]], target, epochs=3, batch_size=2).losses == expected


def test_batches_cover_each_row_once_in_an_order_that_the_seed_decides():
    class Lookup(nn.Module):
        def __init__(self):
            self.table, self.seen = nn.Parameter(np.zeros(10)), []

        def forward(self, rows):
            self.seen.append(rows.tolist())
            return self.table[rows]

    def batches(seed):
        model, rows = Lookup(), range(10)
        history = nn.fit(model, rows, rows, epochs=2, batch_size=4, seed=seed)
        assert history.losses[0] == approx(28.5)
        return model.seen

    seen = batches(1)
    assert [len(batch) for batch in seen] == [4, 4, 2] * 2
    assert sorted(np.concatenate(seen[:3])) == list(range(10)) and seen[:3] != seen[3:]
    assert seen == batches(1) != batches(2)


@pytest.mark.parametrize("model", [nn.MLP(1, [1]), nn.Linear(1, 1)])
def test_a_flat_list_is_one_input_for_each_case(model):
    nn.fit(model, [0, 1, 2], [1, 3, 5], optimizer=nn.SGD(model, 0.2), epochs=200)
    assert numbers(model) == approx([2, 1])


@both_kinds
@pytest.mark.parametrize("batch_size", [None, 1])
def test_divergence_leaves_a_model_that_can_be_trained_again(make, batch_size):
    model = make()
    optimizer = nn.SGD(model.parameters(), lr=10, momentum=0.5)
    with pytest.raises(FloatingPointError, match="learning rate, 10,"):
        nn.fit(model, X, y, optimizer=optimizer, epochs=1000, batch_size=batch_size)
    assert (numbers(model) == numbers(make())).all()
    optimizer.lr = 1e-5
    assert nn.fit(model, X, y, optimizer=optimizer).losses[-1] < 200


def test_an_overflow_in_the_last_update_is_caught():
    model = nn.student_network()
    with pytest.raises(FloatingPointError, match="a weight is not finite"):
        nn.fit(model, X, y, optimizer=nn.SGD(model, 1e308), epochs=1)
    assert np.isfinite(numbers(model)).all()


def test_the_learning_rate_is_not_blamed_for_the_first_loss():
    with pytest.raises(FloatingPointError, match="before any update"):
        nn.fit(nn.student_network(), X, [1e200] * 3)


@both_kinds
def test_steps_leave_nothing_for_the_garbage_collector(make):
    model = make()
    optimizer = nn.Adam(model)
    gc.collect()
    gc.disable()
    try:
        for _ in range(20):
            nn.mse_loss(model(X), y).backward()
            optimizer.step()
        assert gc.collect() == 0
    finally:
        gc.enable()


def test_only_long_runs_show_a_bar(capsys, monkeypatch):
    nn.fit(nn.student_network(), X, y, epochs=1)
    monkeypatch.setattr(nn.training, "QUIET_SECONDS", 0)
    nn.fit(nn.student_network(), X, y, epochs=2, progress=False)
    assert capsys.readouterr() == ("", "")
    nn.fit(nn.student_network(), X, y, epochs=2, batch_size=2)
    assert "4/4" in capsys.readouterr().err


def test_importing_nn_imports_nothing_slow():
    code = "import sys, nn; print({'tqdm', 'safetensors', 'numpy.random'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_short_run_loads_only_what_it_uses():
    code = "import sys, nn; nn.fit(nn.student_network(), *nn.student_data()); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    tools = {f"autodiff.{name}" for name in ("checking", "diagnosing", "foreign", "stepping")}
    assert "autodiff.compiling" in loaded
    assert not loaded & {"tqdm", "numpy.random", "nn.saving", "nn.convolution", *tools}


@pytest.mark.parametrize("loss", ["mse_loss", "cross_entropy", "categorical_cross_entropy"])
@pytest.mark.parametrize("vectorized", [False, True])
def test_fit_compiles_our_own_models_to_the_same_result(loss, vectorized, monkeypatch):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(10, 2)), np.eye(2)[rng.integers(2, size=10)]
    y = y if loss == "mse_loss" else y.argmax(1)
    output = "identity" if loss == "cross_entropy" else "softmax"
    passes, backward = [], Value.backward
    monkeypatch.setattr(sys, "gettrace", lambda: None)  # coverage looks like a debugger
    monkeypatch.setattr(Value, "backward", lambda self: passes.append(1) or backward(self))

    def train(loss):
        passes.clear()
        random.seed(0)
        model = nn.MLP(2, [3, 2], "tanh", output)
        model = model.vectorized() if vectorized else model
        return nn.fit(model, X, y, loss, epochs=60, batch_size=4).losses, len(passes)

    ours, plain_passes = train(getattr(nn, loss))
    theirs, all_passes = train(lambda *pair: getattr(nn, loss)(*pair))  # a user's loss
    assert ours == pytest.approx(theirs, rel=1e-9)
    assert (plain_passes, all_passes) == (17, 180)  # the first 10 steps, and 10 short last batches


MODELS = {
    "scalars": lambda: nn.MLP(2, [2, 1], "tanh"),
    "by layers": lambda: nn.MLP(2, [9, 4, 1], "tanh"),
    "arrays": lambda: nn.Sequential(nn.Linear(2, 4), nn.ReLU(), nn.Linear(4, 1, bias=False)),
    "float32": lambda: nn.Linear(2, 1, dtype=np.float32),
    "mixed": lambda: nn.Sequential(nn.Linear(2, 2, dtype=np.float32), nn.Linear(2, 1)),
    "saturated": lambda: nn.MLP.from_weights([[[900, 1], [1, 1]], [[1, 1]]], None, "sigmoid"),
}


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(
    "make",
    [
        lambda weights: nn.SGD(weights, 0.05),
        lambda weights: nn.SGD(weights[::-1], 0.02, 0.9, weight_decay=0.1),
        lambda weights: nn.RMSprop(weights[1:] or weights),
        lambda weights: nn.Adam(weights[::-1], 0.02, weight_decay=0.1),
    ],
)
def test_fit_leaves_model_and_optimizer_as_the_plain_loop_does(name, make, monkeypatch):
    monkeypatch.setattr(sys, "gettrace", lambda: None)  # coverage looks like a debugger
    X = np.random.default_rng(0).normal(size=(6, 2)).astype(np.float32)
    random.seed(0)
    fitted, model = (model := MODELS[name]()), copy.deepcopy(model)
    ours, own = make(fitted.parameters()), make(model.parameters())
    packs, pack = [], Packed.__init__
    monkeypatch.setattr(Packed, "__init__", lambda *x: packs.append(1) or pack(*x))
    nn.fit(fitted, X, X[:, 0], optimizer=ours, epochs=32)
    assert bool(packs) == (name != "mixed" and len(ours.params) == len(fitted.parameters()))
    for _ in range(32):
        own.zero_grad()
        nn.mse_loss(model(X), X[:, 0]).backward()
        own.step()
    got, wanted = ([*(p.data for p in x.params), *x.m, *x.v, x.steps] for x in (ours, own))
    rtol = 1e-3 if name in ("float32", "mixed") else 1e-7
    for a, b in zip(got, wanted, strict=True):
        np.testing.assert_allclose(a, b, rtol=rtol, atol=rtol / 100, strict=True)


@both_kinds
def test_an_interrupted_fit_keeps_what_it_has_learned(make, monkeypatch):
    def interrupt(bar, epoch, loss):
        if epoch == 40:
            raise KeyboardInterrupt

    finished, model = make(), make()
    nn.fit(finished, X, y, epochs=40)
    monkeypatch.setattr(nn.bar.Bar, "advance", interrupt)
    with pytest.raises(KeyboardInterrupt):
        nn.fit(model, X, y, optimizer=(optimizer := nn.Adam(model, 0.01)))
    assert (numbers(model) == numbers(finished)).all() and optimizer.steps == 40


@pytest.mark.parametrize("where", ["object", "class"])
def test_fit_calls_a_replaced_step_every_time(where, monkeypatch):
    optimizer, calls = nn.Adam(model := nn.student_network()), []
    monkeypatch.setattr(
        optimizer if where == "object" else nn.Adam, "step", lambda *_: calls.append(1)
    )
    nn.fit(model, X, y, optimizer=optimizer, epochs=40)
    assert len(calls) == 40


def replace_weight(model):
    model.layers[0].neurons[1].w[0] = Value(0.3)


def change_activations(model):
    for neuron in model.layers[0].neurons:
        neuron.activation = autodiff.sin


def change_one_activation(model):
    model.layers[0].neurons[2].activation = autodiff.sin


def share_weight(model):
    model.layers[0].neurons[1].w[0] = model.layers[1].neurons[0].w[2]


def fix_weight(model):
    model.layers[0].neurons[1].w[0] = 0.3


def freeze_layer(model):
    model.layers[0].requires_grad = False


def drop_bias(model):
    model.layers[0].neurons[1].b = None


@pytest.mark.parametrize(
    "edit",
    [
        *(replace_weight, change_activations, change_one_activation),
        *(share_weight, fix_weight, freeze_layer, drop_bias),
    ],
)
@pytest.mark.parametrize(
    ("loss", "outputs", "output"),
    [
        (nn.mse_loss, 1, "identity"),
        (nn.binary_cross_entropy, 1, "sigmoid"),
        (nn.cross_entropy, 3, "identity"),
        (nn.categorical_cross_entropy, 3, "softmax"),
    ],
)
def test_many_rows_go_by_layers_to_the_same_result(edit, loss, outputs, output, monkeypatch):
    rng = np.random.default_rng(0)
    X, y = rng.integers(-3, 3, size=(40, 2)), rng.integers(max(outputs, 2), size=40)
    monkeypatch.setattr(sys, "gettrace", lambda: None)  # coverage looks like a debugger

    def train(loss):
        random.seed(0)
        model = nn.MLP(2, [3, outputs], "tanh", output)
        optimizer = nn.Adam(model, 0.05)
        losses = nn.fit(model, X, y, loss, optimizer, epochs=2, batch_size=16).losses
        source = optimizer._compiled and optimizer._compiled[-1].source
        edit(model)
        kept, optimizer = optimizer._compiled, nn.Adam(model, 0.05)
        optimizer._compiled = kept  # whose program must notice the edit
        losses += nn.fit(model, X, y, loss, optimizer, epochs=3, batch_size=16).losses
        return losses + [p.data for p in model.parameters()], source

    ours, source = train(loss)
    assert ".dot(" in source
    assert ours == pytest.approx(train(lambda *pair: loss(*pair))[0], rel=1e-8)


def test_a_debugger_sees_neurons_in_every_pass_of_fit():
    ops, X = [], np.linspace(0, 1, 40).reshape(20, 2)

    def look(root, seed, proceed):
        ops.append({node.op for node in autodiff.nodes(root)})
        proceed()

    with around_backward(look):
        nn.fit(nn.MLP(2, [3, 1], "tanh"), X, X.sum(1), epochs=4)
    assert len(ops) == 4 and all(autodiff.weighted_sum in seen for seen in ops)


@both_kinds
def test_the_length_of_a_run_changes_none_of_its_numbers(make):
    runs = [nn.fit(make(), X, y, epochs=epochs).losses for epochs in (20, 99, 100, 300)]
    assert all(run == runs[-1][: len(run)] for run in runs)


@pytest.mark.parametrize("replaced", ["forward", "class", "rule"])
def test_fit_runs_the_users_code_in_every_step(replaced, monkeypatch):
    model, calls, forward = nn.student_network().vectorized(), [], nn.Activation.forward
    [rule] = autodiff.sigmoid.rules
    if replaced == "forward":
        model[1].forward = lambda x: calls.append(1) or x.sigmoid()
    elif replaced == "class":
        monkeypatch.setattr(nn.Sigmoid, "forward", lambda *x: calls.append(1) or forward(*x))
    else:
        monkeypatch.setattr(autodiff.sigmoid, "rules", [lambda *x: calls.append(1) or rule(*x)])
    nn.fit(model, X, y, epochs=120)
    assert len(calls) == 120


def test_a_breakpoint_in_a_rule_fires_in_every_step():
    class Counting(bdb.Bdb):
        hits = 0

        def user_line(self, frame):
            self.hits += frame.f_code is rule
            self.set_continue()

    rule, debugger = autodiff.sigmoid.rules[0].__code__, Counting()
    debugger.set_break(rule.co_filename, max(line or 0 for *_, line in rule.co_lines()))
    tracer = sys.gettrace()
    try:
        debugger.runcall(nn.fit, nn.student_network().vectorized(), X, y, epochs=40)
    finally:
        debugger.clear_all_breaks()
        sys.settrace(tracer)
    assert debugger.hits == 40


@pytest.mark.parametrize("loss", [nn.cross_entropy, lambda p, y: nn.cross_entropy(p, y)])
def test_rows_are_not_taken_for_classes(loss):
    points = [[0, 0], [0, 1], [1, 0], [1, 1]]
    with pytest.raises(ValueError, match="4 rows for 4 classes"):
        nn.fit(nn.MLP(2, [3, 1]), points, [0, 0, 0, 1], loss)
    assert len(nn.fit(nn.MLP(2, [3, 4]), points, [0, 0, 0, 1], loss, epochs=2).losses) == 2


def test_rows_whose_indexes_disagree_are_refused():
    frame, target = pd.DataFrame(X).iloc[[2, 0, 1]], pd.Series(y)
    with pytest.raises(ValueError, match="different indexes"):
        nn.fit(nn.student_network(), frame, target)
    with pytest.raises(ValueError, match="different indexes"):
        nn.mse_loss(frame[0], target)
    losses = nn.fit(nn.student_network(), frame, target.loc[frame.index], epochs=1).losses
    assert losses == approx([2433.358683])


@both_kinds
def test_columns_are_read_by_name_after_fit(make, tmp_path):
    def predicted(model, x):
        return np.ravel(nn.as_array(model(x)).data).tolist()

    frame, model, twin = pd.DataFrame(X, columns=["a", "b"]), make(), make()
    swapped = frame[["b", "a"]]
    for table, twins in [(frame, X), (swapped, X)]:
        assert nn.fit(model, table, y, epochs=2) == nn.fit(twin, twins, y, epochs=2)
    nn.save(model, tmp_path / "model")
    for fitted in (model, nn.load(tmp_path / "model")):
        assert (
            predicted(fitted, swapped) == predicted(fitted, pd.DataFrame(X)) == predicted(twin, X)
        )
        assert predicted(fitted, swapped.iloc[0]) == predicted(twin, X[0])
        with pytest.raises(ValueError, match=r"\['a', 'b'\], but these are \['a', 'c'\]"):
            fitted(frame.set_axis(["a", "c"], axis=1))

"""Layers with state in `fit`, in files, and over a break in training."""

import json
import random

import numpy as np
import pytest
import safetensors.numpy

import autodiff
import nn
from tests.nn.standard_cases import IMAGES, STORED, small_cnn

rng = np.random.default_rng(0)
X, y = rng.normal(size=(21, 1, 4, 4)), rng.integers(3, size=21)
PYTORCHS = STORED.with_name("cnn.safetensors")


class Reader(nn.Module):
    def __init__(self):
        self.table, self.cell = nn.Embedding(3, 2), nn.LSTMCell(2, 3)
        self.drop, self.norm = nn.Dropout(0.1), nn.LayerNorm(3)

    def forward(self, words):
        state = None
        for t in range(words.shape[1]):
            state = self.cell(self.drop(self.table(words[:, t])), state)
        return self.norm(state[0])


def twice_dropped():
    return nn.Sequential([nn.Linear(3, 3), nn.Dropout(), nn.BatchNorm1d(3)] * 2)


RUNS = {  # the last three are compiled
    "cnn": (lambda: small_cnn(nn), X),
    "lstm": (Reader, rng.integers(3, size=(21, 3))),
    "shared": (twice_dropped, X[:, 0, 0, :3]),
    "plain cnn": (lambda: nn.Sequential(nn.Conv2d(1, 3, 3), nn.MaxPool2d(2), nn.Flatten()), X),
    "words": (
        lambda: nn.Sequential(nn.Embedding(4, 1), nn.Flatten(), nn.LayerNorm(3)),
        rng.integers(4, size=(21, 3), dtype=np.uint8),
    ),
    "scalars": (lambda: nn.MLP(4, [3, 3], "tanh"), X[:, 0, 0]),
}


def numbers(model):
    parts = ((path, getattr(x, "_data", x)) for path, x in model.named_parts())
    return {path: x.tolist() for path, x in parts if isinstance(x, np.ndarray | np.float64)}


def fit(model, X=X, optimizer=None, epochs=2, **how):
    return nn.fit(model, X, y, nn.cross_entropy, optimizer, epochs, 5, **how).losses


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.safetensors"


@pytest.mark.parametrize("name", RUNS)
@pytest.mark.parametrize("pause", [2, 7])
def test_a_resumed_run_equals_an_unbroken_one(name, pause, path):
    make, X = RUNS[name]
    random.seed(0)
    unbroken = make()
    expected = fit(unbroken, X, nn.Adam(unbroken, 0.02, weight_decay=0.1), 10, seed=3)

    random.seed(0)
    model = make()
    losses = fit(model, X, optimizer := nn.Adam(model, 0.02, weight_decay=0.1), pause, seed=3)
    nn.save(model, path, optimizer=optimizer)
    model = make() if name == "lstm" or pause == 2 else nn.load(path)
    nn.load(path, into=model, optimizer=(optimizer := nn.Adam(model)))
    assert losses + fit(model, X, optimizer, 10 - pause, seed=3) == expected
    assert numbers(model) == numbers(unbroken)


def test_fit_is_the_plain_loop_long_after_it_would_compile():
    def made():
        random.seed(1)
        return (model := small_cnn(nn)), nn.SGD(model, 0.05, 0.5)

    (fitted, optimizer), (model, own) = made(), made()
    nn.fit(fitted, X, y, nn.cross_entropy, optimizer, 40)
    for _ in range(40):
        own.zero_grad()
        nn.cross_entropy(model(X), y).backward()
        own.step()
    assert numbers(fitted) == numbers(model) and fitted[4].num_batches_tracked == 40


def test_one_epoch_at_a_time_compiles_once(monkeypatch):
    made, compile = [], autodiff.compile
    monkeypatch.setattr(autodiff, "compile", lambda f: made.append(f) or compile(f))
    model = RUNS["plain cnn"][0]()
    optimizer = nn.SGD(model, 0.1)
    for _ in range(8):
        fit(model.eval(), X, optimizer, 1)
    assert len(made) == 1 and "unfold" in optimizer._compiled[-1].source


def test_fit_trains_in_training_mode_and_puts_the_mode_back():
    model = small_cnn(nn).eval()
    fit(model)
    assert model[4].num_batches_tracked == 8  # the 21st row is no batch by itself
    assert not any(layer.training for layer in [model, *model])
    model.train()[4].eval()
    fit(model)
    assert model[4].num_batches_tracked == 8
    assert model.training and model[5].training and not model[4].training
    fit(model.eval()[:])
    assert model[4].num_batches_tracked == 16


def test_a_diverging_or_refused_run_leaves_the_state_that_goes_with_the_weights():
    random.seed(0)
    model = nn.Sequential(nn.Linear(4, 4), nn.BatchNorm1d(4), nn.Linear(4, 1)).eval()
    before = numbers(model)
    with pytest.raises(FloatingPointError, match="start of epoch 1"):
        nn.fit(model, X[:, 0, 0], y, optimizer=nn.SGD(model, 1e3))
    assert numbers(model) == before and not model.training
    with pytest.raises(ValueError, match="shape"):
        nn.fit(model, X[:, 0, 0], X)
    assert numbers(model) == before


def test_an_optimizer_that_does_not_fit_changes_nothing(path):
    saved, model = small_cnn(nn), small_cnn(nn)
    fit(saved, X, optimizer := nn.Adam(saved))
    nn.save(saved, path, optimizer)
    before = numbers(model)
    for file, other, message in [
        (path, nn.SGD(model, 0.1), "is Adam, and this one SGD"),
        (path, nn.Adam(model.parameters()[::-1]), "holds"),
        (path, optimizer, "a weight that the model does not"),
        (PYTORCHS, nn.Adam(model), "has no optimizer"),
    ]:
        steps = other.steps
        with pytest.raises(ValueError, match=message):
            nn.load(file, model, other)
        assert (numbers(model), other.steps) == (before, steps)
    optimizer.by_weight = dict.fromkeys(optimizer.params, 0)
    with pytest.raises(TypeError, match="by_weight"):
        nn.save(saved, path, optimizer)


def test_a_file_does_not_overrule_a_layers_settings(path):
    nn.save(Reader(), path)
    model = Reader()
    model.drop = nn.Dropout(0.4)
    with pytest.raises(ValueError, match=r"drop\.p is 0\.1 in the file, and 0\.4"):
        nn.load(path, into=model)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_file_that_pytorch_wrote(dtype):
    model = nn.load(PYTORCHS, into=small_cnn(nn, dtype=dtype).eval())
    expected = json.loads(STORED.read_bytes())["cnn"]
    np.testing.assert_allclose(model(IMAGES).data, expected, atol=1e-6)
    assert model[0].weight.dtype == model[4].running_var.dtype == dtype
    fit(model)
    assert model[4].num_batches_tracked == 9


def test_every_key_that_does_not_fit_is_named(path):
    tensors = safetensors.numpy.load_file(PYTORCHS)
    tensors["fc.bias"], tensors["0.bias"] = tensors.pop("6.bias"), np.ones(3)
    del tensors["4.running_var"], tensors["4.num_batches_tracked"]
    safetensors.numpy.save_file(tensors, path)
    model = small_cnn(nn)
    before = numbers(model)
    message = "model has 4.running_var, 6.bias; only the file has fc.bias; 0.bias has shape"
    with pytest.raises(ValueError, match=message):
        nn.load(path, into=model)
    assert numbers(model) == before


def test_to_pytorch_and_back_with_a_tied_weight(path):
    torch = pytest.importorskip("torch")
    from safetensors.torch import load_file, save_model

    fit(ours := small_cnn(nn))
    nn.save(ours, path)
    (theirs := small_cnn(torch.nn).double()).load_state_dict(load_file(path))
    np.testing.assert_allclose(theirs.eval()(torch.tensor(X)).detach(), ours.eval()(X).data)

    theirs, ours = (n.Sequential(n.Embedding(3, 2), n.Linear(2, 3)) for n in (torch.nn, nn))
    safetensors.torch.save_file(theirs.state_dict(), path)
    for model in (theirs, ours):
        model[1].weight = model[0].weight
    with pytest.raises(ValueError, match="differ in the file"):
        nn.load(path, into=ours)
    save_model(theirs, path)
    found = nn.load(path, into=ours)([2, 0]).data
    np.testing.assert_allclose(found, theirs(torch.tensor([2, 0])).detach(), atol=1e-6)


@pytest.mark.parametrize("name", RUNS)
@pytest.mark.parametrize("decay", [0, 0.3])
def test_diagnose_finds_nothing(name, decay):
    random.seed(0)
    make, X = RUNS[name]
    model = make()
    with autodiff.diagnose() as diagnosis:
        fit(model, X, nn.Adam(model, 0.01, weight_decay=decay), 12)
    assert not diagnosis.findings

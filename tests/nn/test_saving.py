import json
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from pytest import approx

import autodiff
import nn
from autodiff import Value

FIXTURES = Path(__file__).parent / "version_1"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "새 모델.safetensors"


def state(model):
    named = model.named_parameters().items()
    return [(name, p.label, p.dtype, np.asarray(p.data).tolist()) for name, p in named]


def result(model):
    out = autodiff.identity(model([1.0, 2.0]))
    return np.asarray(out.data).tolist(), [node.label for node in autodiff.nodes(out)]


@autodiff.op
def tanh(x):  # not the library's, whatever it is called
    return 2 * x


class Scaled(nn.Module):
    def __init__(self, scale):
        self.scale, self.body = Value(scale, "배율"), nn.MLP(2, [2, 1])

    def forward(self, x):
        return self.scale * self.body(x)


@pytest.mark.parametrize(
    "model",
    [
        nn.student_network(),
        nn.MLP(2, [3, 3], autodiff.sin, "softmax", bias=False),
        nn.Neuron(2),
        nn.Layer(2, 2),
        nn.Linear(2, 3, dtype="float32"),
        nn.Sequential(nn.Sequential(nn.Linear(2, 3, bias=False), autodiff.sin), nn.Softmax()),
        nn.Sequential([nn.Linear(2, 2), nn.Tanh()] * 2),
    ],
)
def test_round_trip(model, path):
    model.parameters()[0].label = '가중치 "</script>'
    nn.save(model, path)
    loaded = nn.load(str(path))
    assert (repr(loaded), state(loaded)) == (repr(model), state(model))
    assert result(loaded) == result(model)
    assert len(loaded.parameters()) == len(model.parameters())
    first = path.read_bytes()
    nn.save(loaded, path)
    assert path.read_bytes() == first


@pytest.mark.parametrize(("name", "label"), [("mlp", "w₁₁"), ("sequential", "W₁")])
def test_version_1_files_still_open(name, label):
    model = nn.load(FIXTURES / f"{name}.safetensors")
    assert model([4, 5]).item() == approx(30.002202)
    assert model.parameters()[0].label == label


def test_pytorch_reads_a_sequential(path):
    torch = pytest.importorskip("torch")
    from safetensors.torch import load_file

    ours = nn.Sequential(nn.Linear(2, 3), nn.Tanh(), nn.Linear(3, 2))
    ours[0].weight = nn.Parameter(np.arange(6.0).reshape(2, 3).T)
    nn.save(ours, path)
    theirs = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.Tanh(), torch.nn.Linear(3, 2))
    theirs.double().load_state_dict(load_file(path))
    assert theirs(torch.tensor([1.0, -1.0]).double()).tolist() == approx(ours([1, -1]).data)


@pytest.mark.parametrize("make", [Scaled, lambda _: nn.MLP(2, [2, 1], tanh)])
def test_own_code_is_loaded_into_a_model(make, path):
    saved, fresh = make(3.0), make(1.0)
    nn.save(saved, path)
    with pytest.raises(ValueError, match=r"uses (Scaled|the activation tanh).*into=model"):
        nn.load(path)
    assert nn.load(path, into=fresh) is fresh
    assert state(fresh) == state(saved)


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ([nn.Linear(2, 2), nn.ReLU(), nn.Linear(2, 3)], "2.weight has shape"),
        ([nn.Linear(2, 2), nn.ReLU(), nn.Linear(2, 2, bias=False)], "only the file has 2.bias"),
        ([nn.Linear(2, 2), nn.Tanh(), nn.Linear(2, 2)], "relu where the model has tanh"),
        ([nn.Linear(2, 2), nn.ReLU(), nn.Linear(2, 2), nn.Softmax()], "3 layers"),
        ([shared := nn.Linear(2, 2), nn.ReLU(), shared], "one weight"),
    ],
)
def test_a_mismatch_changes_nothing(layers, message, path):
    nn.save(nn.Sequential(nn.Linear(2, 2), nn.ReLU(), nn.Linear(2, 2)), path)
    model = nn.Sequential(layers)
    before = state(model)
    with pytest.raises(ValueError, match=message):
        nn.load(path, into=model)
    assert state(model) == before


def test_bad_files(path):
    def with_header(**header):
        return safetensors.numpy.save({"w": np.ones(2)}, {"arcgrad": json.dumps(header)})

    whole = (FIXTURES / "sequential.safetensors").read_bytes()
    for content, message in [
        *[(whole[:n], "cut short") for n in (0, 5, 100, -1)],
        (b"x,y\n1,2\n3,4\n", "not a saved model"),
        (safetensors.numpy.save({"w": np.ones(2)}), "did not write it"),
        (with_header(version=2), "version 2"),
        (with_header(version=1), "damaged"),
        (with_header(), "damaged"),
    ]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            nn.load(path)
    with pytest.raises(FileNotFoundError, match="absent"):
        nn.load(path.with_name("absent"))


def test_a_failed_save_leaves_the_old_file(path, monkeypatch):
    def disk_full(self, content):
        self.write_text("half")
        raise OSError("no space left")

    nn.save(nn.student_network(), path)
    monkeypatch.setattr(Path, "write_bytes", disk_full)
    with pytest.raises(OSError, match="no space"):
        nn.save(nn.Neuron(2), path)
    assert state(nn.load(path)) == state(nn.student_network())
    assert list(path.parent.iterdir()) == [path]

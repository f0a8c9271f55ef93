import random

import numpy as np
import pytest

import autodiff
import nn
from autodiff import Value


@pytest.mark.parametrize("batch", [(), (4,), (2, 4), (0,)])
@pytest.mark.parametrize("bias", [True, False])
def test_linear_against_pytorch(batch, bias):
    torch = pytest.importorskip("torch")
    rng = np.random.default_rng(0)
    arrays = [rng.normal(size=shape) for shape in [(*batch, 3), (2, 3), (2,)][: 2 + bias]]
    seed = rng.normal(size=(*batch, 2))
    ours, theirs = [*map(Value, arrays)], [torch.tensor(a, requires_grad=True) for a in arrays]
    out, expected = nn.linear(*ours), torch.nn.functional.linear(*theirs)
    out.backward(seed)
    expected.backward(torch.tensor(seed))
    np.testing.assert_allclose(out.data, expected.detach().numpy())
    for mine, their in zip(ours, theirs):
        np.testing.assert_allclose(mine.grad, their.grad.numpy())


def test_linear_to_second_order():
    def fused(w):
        return nn.linear(w.sin(), w, w[:, 0]).tanh().sum()

    def plain(w):
        return (w.sin() @ w.T + w[:, 0]).tanh().sum()

    w = np.random.default_rng(0).normal(size=(2, 3))
    np.testing.assert_allclose(autodiff.hessian(fused)(w), autodiff.hessian(plain)(w))


def test_float32_stays_float32():
    model = nn.Sequential(nn.Linear(2, 3, dtype=np.float32), nn.ReLU())
    out = model(np.ones((4, 2), np.float32))
    nn.cross_entropy(out, [0, 1, 2, 0]).backward()
    nn.Adam(model.parameters()).step()
    assert {out.dtype, model[0].weight.dtype, model[0].bias.grad.dtype} == {np.dtype("float32")}


def test_random_seed_decides_the_weights():
    def weights(seed):
        random.seed(seed)
        return nn.Linear(100, 5).weight.data

    assert (weights(1) == weights(1)).all() and (weights(1) != weights(2)).all()
    assert 0.09 < abs(weights(1)).max() <= 0.1


def test_a_module_finds_each_parameter_once():
    class Net(nn.Module):
        def __init__(self):
            self.scale = Value(2.0)
            self.layer = nn.Linear(2, 2)
            self.blocks = {"again": [self.layer], "neuron": (nn.Neuron(1),)}
            self.layer.owner = self
            self.mask, self.cached = np.ones(2), self.scale * 2

    net = Net()
    expected = [net.scale, net.layer.weight, net.layer.bias, *net.blocks["neuron"][0].parameters()]
    assert [*map(id, net.parameters())] == [*map(id, expected)]
    assert net.named_parameters()["blocks.again.0.weight"] is net.layer.weight


def test_a_part_may_list_its_own_parameters():
    class Frozen(nn.Linear):
        def parameters(self):
            return []

    model = nn.Sequential(Frozen(2, 2), nn.Linear(2, 1))
    assert [p.label for p in model.parameters()] == ["W₂", "b₂"]


def test_a_parameter_is_a_leaf_with_its_own_numbers():
    array = np.ones(2)
    p, q = nn.Parameter(array), nn.Parameter(Value(array) * 2)
    array[0] = 5
    assert p.data.tolist() == [1, 1] and q.op is None and q.data.tolist() == [2, 2]

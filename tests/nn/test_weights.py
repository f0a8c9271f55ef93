"""A weight that its user believes to be training either trains or causes an error."""

from collections import UserDict, deque
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest

import autodiff
import nn
from autodiff import Value

X, y = np.array([[1.0, 2.0], [2.0, 0.0], [0.0, 1.0]]), np.array([1.0, 2.0, 3.0])


class Holding(nn.Module):
    def __init__(self, held, weight=lambda held: held):
        self.held, self.weight, self.b = held, weight, nn.Parameter(0.0)

    def forward(self, x):
        return x @ self.weight(self.held) + self.b


@dataclass(slots=True)
class Slotted:
    w: object


@pytest.mark.parametrize(
    ("hold", "find"),
    [
        (lambda w: SimpleNamespace(w=w), lambda held: held.w),
        (lambda w: deque([w]), lambda held: held[0]),
        (lambda w: UserDict(w=w), lambda held: held["w"]),
        (Slotted, lambda held: held.w),
        (lambda w: type("Helper", (), {"w": w})(), lambda held: held.w),
        (lambda w: type("Part", (nn.Module,), {"w": w})(), lambda held: held.w),
        (lambda w: type("Part", (nn.Sequential,), {"w": w})(), lambda held: held.w),
    ],
)
def test_a_weight_is_found_and_trained_wherever_it_is_kept(hold, find):
    w = nn.Parameter([0.0, 0.0])
    model = Holding(hold(w), find)
    assert [*map(id, model.parameters())] == [*map(id, model.named_parameters().values())]
    nn.fit(model, X, y, epochs=2)
    assert w.data.all()


def test_parts_that_all_refer_to_each_other_are_walked_once():
    layers = [nn.Linear(1, 1) for _ in range(30)]
    for layer in layers:
        layer.siblings = layers
    assert len(nn.Sequential(layers).parameters()) == 60


class Recurrent(nn.Module):
    def __init__(self):
        self.w, self.h = nn.Parameter([1.0, 1.0]), np.zeros(3)

    def forward(self, x):
        self.x, self.out = x, x @ self.w + 0.1 * self.h
        self.h = self.out.detach()
        return self.out


def test_what_a_forward_pass_keeps_is_no_weight():
    model = Recurrent()
    nn.fit(model, X, y, epochs=2)
    nn.fit(model, X, y, epochs=2)
    model(Value(X) / 255)
    model.h = model.h.detach()
    assert list(model.named_parameters()) == ["w"] and len(model.parameters()) == 1


@pytest.mark.parametrize(
    "new",
    [lambda w: w * 0.1, lambda w: w.data * 0.1, lambda w: w.detach(), autodiff.no_grad()(abs)],
)
@pytest.mark.parametrize(("module", "name"), [(nn.Linear(2, 1), "weight"), (nn.Neuron(2), "b")])
def test_only_a_weight_takes_a_weights_place(new, module, name):
    old = getattr(module, name)
    with pytest.raises(TypeError, match=rf"stop training.*\.{name}\.data"):
        setattr(module, name, new(old))
    assert getattr(module, name) is old


@pytest.mark.parametrize(
    "make",
    [
        lambda: nn.Parameter([1.0, 2.0]) * 0.01,
        lambda: Value([1.0, 2.0]) * 0.01,
        lambda: [Value(1.0) / 3, Value(2.0)],
        lambda: nn.Parameter(np.ones((1, 2))).reshape(2),
        autodiff.no_grad()(lambda: nn.Parameter([1.0, 2.0]) * 0.01),
    ],
)
def test_arithmetic_on_a_new_weight_is_refused(make):
    for use in (nn.Adam, lambda model: nn.fit(model, X, y)):
        with pytest.raises(TypeError, match=r"Holding\.held(\.0)? is the result"):
            use(Holding(make()))


def test_a_detached_value_is_not_quietly_left_out_from_the_start():
    with pytest.raises(TypeError, match=r"nn\.Parameter\(v\) for a weight"):
        Holding((Value([1.0, 2.0]) * 0.01).detach())


def test_fit_refuses_what_it_would_not_train():
    def refused(message, model, X=X, **options):
        before = [np.copy(p.data) for p in model.parameters()]
        with pytest.raises(ValueError, match=message):
            nn.fit(model, X, y, **options)
        assert all((p.data == old).all() for p, old in zip(model.parameters(), before))

    for encoder in (nn.Linear(2, 2), nn.MLP(2, [2])):
        head = nn.Linear(2, 1)
        both = encoder.parameters() + head.parameters()
        refused("only once", head, encoder(X), optimizer=nn.Adam(both))
        refused("neither the model nor", head, optimizer=nn.Adam(both))
        refused("not among its", nn.Sequential(lambda x, f=encoder: f(x), head))

    optimizer = nn.Adam(head)
    head.weight = nn.Parameter([[1.0, 1.0]])
    refused("make a new optimizer", head, optimizer=optimizer)

    tied = Holding(nn.Parameter([1.0, 2.0]), lambda _: tied.doubled)
    tied.doubled = 2 * tied.held
    refused("doubled was computed from weights before", tied)

    head.requires_grad = False
    refused("all frozen", head)


def test_fit_trains_a_part_when_that_is_asked_for():
    encoder, head, scale = nn.Linear(2, 2), nn.Linear(2, 1), nn.Parameter(1.0)
    before = encoder.weight.data.copy()
    nn.fit(head, encoder(X), y, epochs=2)
    nn.fit(nn.Sequential(encoder, head), X, y, optimizer=nn.Adam(head), epochs=2)
    with_scale = nn.Adam([scale, *head.parameters()])
    nn.fit(head, X, y, lambda p, y: nn.mse_loss(scale * p, y), with_scale, epochs=2)
    encoder.requires_grad = False
    nn.fit(nn.Sequential(lambda x: encoder(x), head), X, y, epochs=2)
    history = nn.fit(model := nn.Sequential(encoder, head), X, y)
    assert (encoder.weight.data == before).all() and scale.data != 1
    assert history.losses[-1] < history.losses[0] and len(model.parameters()) == 4


class Forgetful(nn.Module):
    def __init__(self, middle):
        self.first, self.last, self.middle = nn.Linear(2, 2), nn.Linear(2, 1), middle

    def forward(self, x):
        return self.last(self.middle(self.first, x))


@pytest.mark.parametrize("epochs", [1, 10**9])
@pytest.mark.parametrize(
    "middle", [lambda f, x: x, lambda f, x: f(x).data, autodiff.no_grad()(lambda f, x: f(x))]
)
def test_a_layer_that_no_gradient_reaches(middle, epochs):
    model = Forgetful(middle)
    with pytest.raises(ValueError, match=r"no gradient has reached first\.weight"):
        nn.fit(model, X, y, epochs=epochs)
    model.first.requires_grad = False
    assert len(nn.fit(model, X, y, epochs=30).losses) == 30


def test_weights_that_only_some_rows_use():
    class Lookup(nn.Module):
        def __init__(self):
            self.table = {key: [Value(0.0)] for key in range(5)}
            self.rare = nn.Parameter(0.0)

        def forward(self, x):
            return [self.table[i][0] + (self.rare if i == 2 else 0) for i in x]

    model = Lookup()
    nn.fit(model, [0, 1, 2], y, epochs=2, batch_size=1)
    assert model.rare.data > 0 and model.table[4][0].data == 0


class Stepping(nn.Module):
    def __init__(self):
        self.w, self.h = Value(0.5), Value(0.0)

    def step(self, x):
        self.h = (self.w * self.h + self.w * x).tanh()
        return self.h

    def forward(self, rows):
        self.h = Value(0.0)
        return [self.step(row[0]) for row in rows]

    def scale(self, k):
        self.w = self.w * k


def test_a_hidden_state_that_starts_as_a_value():
    model = Stepping()
    model.h = model.h.detach()
    assert model.parameters() == [model.w]
    model = Stepping()
    with autodiff.no_grad():
        assert model.step(1.0).data == np.tanh(0.5)
    assert model.parameters() == [model.w]
    losses = nn.fit(Stepping(), X, y, epochs=3).losses
    assert losses[-1] < losses[0]
    with pytest.raises(TypeError, match="stop training"):
        model.scale(0.1)


def test_squashing_twice_under_no_grad():
    with autodiff.no_grad():
        chances = nn.MLP(2, [2], output="softmax")(X)
        column = nn.Linear(2, 1)(X).sigmoid()[:, 0]
        assert nn.cross_entropy(nn.MLP(2, [2])(X), [0, 1, 0]).data > 0
    with pytest.raises(ValueError, match="twice"):
        nn.cross_entropy(chances, [0, 1, 0])
    with pytest.raises(ValueError, match="twice"):
        nn.binary_cross_entropy_with_logits(column, [0, 1, 0])


@pytest.mark.parametrize(
    "middle",
    [lambda f, x: nn.Linear(2, 2)(f(x)), lambda f, x: f(x) * nn.Neuron(1)([1.0])],
)
def test_a_layer_that_is_made_in_forward(middle):
    with pytest.raises(ValueError, match="forward pass makes"):
        nn.fit(Forgetful(middle), X, y)


def test_a_layer_that_is_made_on_the_first_call():
    class Lazy(Forgetful):
        def forward(self, x):
            self.middle = self.middle or nn.Linear(2, 2)
            return self.last(self.middle(self.first(x)))

    model = Lazy(None)
    with pytest.raises(ValueError, match="call the model before fit"):
        nn.fit(model, X, y)
    before = model.middle.weight.data.copy()
    nn.fit(model, X, y, epochs=1)
    assert (model.middle.weight.data != before).all()


def test_a_module_of_the_users_shows_its_parts():
    class Net(nn.Module):
        def __init__(self):
            self.fc, self.rest, self.rate = nn.Linear(3, 4), [nn.Tanh(), self], 0.5
            self.gain, self.shift = nn.Parameter(np.ones(4)), Value(0.0)

    assert repr(Net()) == "Net(fc=Linear(3, 4), rest=[Tanh(), ...], gain=weight(4,), shift=weight)"

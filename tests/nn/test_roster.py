"""In a loop written by hand, a weight that is meant to train does, or causes an error."""

import copy
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import autodiff as ad
import nn
from autodiff import Value, no_grad

X, Y = np.array([[1.0, 2.0], [2.0, -1.0], [0.5, 0.5]]), np.array([1.0, 0.0, 2.0])


class Net(nn.Module):
    def __init__(self):
        self.body, self.heads, self.gain = nn.Linear(2, 2), [nn.Linear(2, 1)], Value(1.0)

    def forward(self, x):
        x = self.body(x).tanh()
        return self.gain * sum(head(x) for head in self.heads)


def train(model, optimizer, zeroing=None, loss=nn.mse_loss):
    (zeroing or optimizer).zero_grad()
    loss(model(X), Y).backward()
    optimizer.step()


@pytest.mark.parametrize(
    "edit",
    [
        "net.body = nn.Linear(2, 2)",
        "net.body.weight = nn.Parameter(np.eye(2))",
        "net.gain = nn.Parameter(2.0)",
        "net.heads[0] = older",
        "net.heads.append(nn.Linear(2, 1))",
        "net = Net()",
        "net = copy.deepcopy(net)",
    ],
)
@pytest.mark.parametrize("steps_before", [0, 3])
@pytest.mark.parametrize("by_model", [False, True])
@pytest.mark.parametrize("kind", [nn.SGD, nn.Adam])
def test_an_optimizer_that_is_older_than_the_model(edit, steps_before, by_model, kind):
    scope = globals() | {"older": nn.Linear(2, 1), "net": Net()}
    optimizer = kind([p for p in scope["net"].parameters()], lr=0.1)  # noqa: C416
    for _ in range(steps_before):
        train(scope["net"], optimizer)
    exec(edit, scope)
    with pytest.raises(RuntimeError, match="Make the optimizer after the model"):
        train(scope["net"], optimizer, scope["net"] if by_model else None)


def test_a_variable_that_is_bound_anew():
    w, b = nn.Parameter([1.0, 2.0]), nn.Parameter(0.0)
    optimizer = nn.SGD([w, b], lr=0.1)
    w = nn.Parameter([0.0, 0.0])
    with pytest.raises(RuntimeError, match="made after the optimizer"):
        train(lambda x: x @ w + b, optimizer)


def test_a_layer_that_is_thawed_after_it_was_left_out():
    net = Net()
    net.body.requires_grad = False
    optimizer = nn.SGD([p for p in net.parameters() if p.requires_grad], lr=0.1)
    train(net, optimizer)
    net.body.requires_grad = True
    with pytest.raises(RuntimeError, match=r"Net\.body\.weight"):
        train(net, optimizer)


def test_a_layer_that_is_made_in_forward():
    net = nn.Sequential(nn.Linear(2, 2), lambda x: nn.Linear(2, 1)(x))
    with pytest.raises(RuntimeError, match="once, in __init__"):
        train(net, nn.SGD(net, lr=0.1))


@pytest.mark.parametrize("by_model", [False, True])
def test_the_optimizer_of_another_model(by_model):
    a, b = Net(), Net()
    optimizers = nn.SGD(a, lr=0.1), nn.SGD(b, lr=0.1)
    with pytest.raises(RuntimeError, match="Is it this model's"):
        for _ in range(2):
            train(b, optimizers[0], b if by_model else None)


def test_gradients_that_are_zeroed_before_the_step():
    optimizer = nn.SGD(net := Net(), lr=0.1)
    with pytest.raises(RuntimeError, match="between backward"):
        for _ in range(2):
            nn.mse_loss(net(X), Y).backward()
            optimizer.zero_grad()
            optimizer.step()


def test_a_layer_that_is_replaced_under_a_compiled_step():
    net = Net()
    step, optimizer = ad.compile(lambda: nn.mse_loss(net(X), Y)), nn.SGD(net, lr=0.1)
    for _ in range(3):
        step()
        optimizer.step()
    net.body = nn.Linear(2, 2)
    step()
    with pytest.raises(RuntimeError, match=r"Net\.body\.weight"):
        optimizer.step()


@pytest.mark.parametrize("cut", [no_grad(), lambda net: lambda x: net(x).detach()])
def test_a_cut_prediction_beside_a_target_that_is_a_value(cut):
    net = Net()
    with pytest.raises(RuntimeError, match="no_grad"):
        train(cut(net), nn.SGD(net, lr=0.1), loss=lambda p, y: nn.mse_loss(p, Value(y)))


@pytest.mark.parametrize("make", [Net, lambda: nn.MLP(2, [2, 1])])
def test_a_cut_prediction_beside_a_penalty(make):
    net = make()
    with no_grad():
        prediction = net(X)
    loss = nn.mse_loss(prediction, Y) + 0.01 * sum((p * p).sum() for p in net.parameters())
    with pytest.raises(RuntimeError, match="no_grad"):
        loss.backward()


def test_a_models_own_output_may_be_the_target():
    net = nn.Linear(2, 1)
    with no_grad():
        target = net(X[::-1])
    for prediction in (net(X), X @ net.weight.T):
        net.zero_grad()
        (nn.mse_loss(prediction, target) + (net.weight**2).sum()).backward()
        error = prediction.data - target.data
        assert np.allclose(net.weight.grad, 2 * error.T @ X / 3 + 2 * net.weight.data)


def moved(model, work):
    before = [np.copy(p.data) for p in model.parameters()]
    work()
    return [bool(np.any(p.data != old)) for p, old in zip(model.parameters(), before)]


def test_training_a_part_on_purpose():
    net = Net()
    net.parameters()
    optimizer = nn.SGD(net.heads[0].parameters(), lr=0.1)
    assert moved(net, lambda: train(net, optimizer, net)) == [False, False, True, True, False]
    net.heads.append(nn.Linear(2, 1))
    optimizer.params += net.heads[1].parameters()
    assert moved(net, lambda: train(net, optimizer))[2:6] == [True] * 4


def test_two_optimizers_of_which_one_rests():
    a = Net()
    first = nn.SGD(a, lr=0.1)
    b = Net()
    second = nn.SGD(b, lr=0.1)
    for _ in range(3):
        assert all(moved(b, lambda: train(b, second)))
        assert not any(moved(a, first.step))


def test_new_leaves_that_are_no_weights():
    net = Net()
    net.spare = nn.Linear(1, 1)
    optimizer = nn.SGD(net, lr=0.1)
    for _ in range(2):
        net.state = Value(0.0)
        step = lambda: train(lambda x: net(nn.Parameter(x)) + net.state, optimizer)  # noqa: E731
        assert moved(net, step) == [True] * 5 + [False] * 3


def test_features_from_no_grad_beside_a_penalty_on_everything():
    net = Net()
    features = no_grad()(net.body)(X)
    penalty = sum((p * p).sum() for p in net.parameters())
    (nn.mse_loss(net.heads[0](features), Y) + penalty).backward()
    assert np.allclose(net.body.weight.grad, 2 * net.body.weight.data)


def test_a_teacher_that_is_made_later():
    student = Net()
    optimizer, teacher = nn.Adam(student), Net()
    to_teacher = lambda prediction, y: nn.mse_loss(prediction, teacher(X))  # noqa: E731
    assert all(moved(student, lambda: train(student, optimizer, loss=to_teacher)))


@pytest.mark.parametrize("again", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_of_both_goes_on(again):
    net = nn.Linear(2, 1)
    train(net, optimizer := nn.Adam(net))
    net, optimizer = again((net, optimizer))
    assert all(moved(net, lambda: train(net, optimizer)))


def test_fit_finds_a_bare_value_in_a_closure_or_a_set():
    gain = Value(2.0)
    net = nn.Sequential(nn.Linear(2, 1), lambda x: gain * x)
    with pytest.raises(ValueError, match="not among its parameters"):
        nn.fit(net, X, Y, epochs=1)
    net.gains = {gain}
    nn.fit(net, X, Y, epochs=1)
    assert gain.data != 2


def test_a_bare_value_that_stays_in_the_model():
    optimizer = nn.SGD(net := Net(), lr=0.1)
    net.gain = Value(2.0)
    with pytest.raises(RuntimeError, match=r"Net\.gain.*after the model"):
        for _ in range(2):
            train(net, optimizer)


class Noisy(Net):
    def forward(self, x):
        self.noise = Value(0.3)
        return super().forward(x) * self.temperature + self.noise


def test_bare_values_that_are_new_in_each_step():
    optimizer = nn.SGD(net := Noisy(), lr=0.1)
    for k in range(1, 4):
        net.temperature = Value(1 / k)
        assert all(moved(net.body, lambda: train(net, optimizer)))


def test_a_slope_that_is_taken_inside_forward():
    net = nn.Linear(2, 1)
    slope = nn.Sequential(lambda x: ad.grad(lambda x: net(x).tanh().sum())(Value(x))[:, 0])
    assert all(moved(net, lambda: train(slope, nn.SGD(net, lr=0.1))))


@pytest.mark.parametrize("start", [0.0, 5.0])
def test_a_hinge_loss_that_has_no_terms_left(start):
    optimizer = nn.SGD([w := nn.Parameter(start)], lr=0.5)
    for _ in range(6):
        optimizer.zero_grad()
        (sum([1 - w] if w.data < 1 else [], Value(0.0)) / 2).backward()
        optimizer.step()
    assert w.data == max(start, 1)


def test_codes_that_take_turns_before_a_decoder_that_is_made_later():
    optimizer = nn.SGD(codes := [nn.Parameter(row) for row in X], lr=0.1)
    decoder = Net()
    for code in codes:
        optimizer.zero_grad()
        decoder(code).backward()
        optimizer.step()
    assert all(np.any(code.data != row) for code, row in zip(codes, X))


def test_a_faulty_model_does_not_stop_the_next_one():
    faulty = Net()
    faulty.parameters()
    faulty.W = nn.Parameter(np.ones(2)) * 0.01
    with pytest.raises(TypeError, match="not a leaf"):
        nn.SGD(faulty, lr=0.1)
    net = Net()
    assert all(moved(net, lambda: train(net, nn.SGD(net, lr=0.1))))


def test_optimizers_that_are_made_in_several_threads():
    def work(net):
        optimizers = []
        for _ in range(40):
            optimizers.append(nn.SGD(net, lr=0.01))
            train(net, optimizers[-1])
        return optimizers

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            runs = list(pool.map(work, [Net() for _ in range(4)]))
    finally:
        sys.setswitchinterval(interval)
    assert all(optimizer.steps == 1 for run in runs for optimizer in run)


def test_gradients_that_are_copied_over_from_new_weights():
    optimizer = nn.SGD(slow := [nn.Parameter(1.0), nn.Parameter(2.0)], lr=0.1)
    fast = [nn.Parameter(p.data) for p in slow]
    (fast[0] ** 2).backward()
    for p, q in zip(slow, fast):
        p.grad = q.grad
    optimizer.step()
    assert [p.data for p in slow] == [0.8, 2]

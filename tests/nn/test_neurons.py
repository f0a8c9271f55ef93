import copy
import pickle
import random

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import autodiff
import nn
from autodiff import Value


def test_first_student():
    model, (X, y) = nn.student_network(), nn.student_data()
    loss = nn.mse_loss(model(X[0]), y[0])
    loss.backward()
    assert loss.data == approx(3599.735812)
    assert [p.grad for p in model.parameters()] == approx(
        [
            *(-5522.031803, -6902.539753, -1380.507951),
            *(-423.836191, -529.795239, -105.959048),
            *(-7399.525365, -9249.406707, -1849.881341),
            *(-23.737062, -1.455359, -45.303218, -119.995597),
        ]
    )
    inner = [node for node in autodiff.nodes(loss) if node.op]
    assert [node.label for node in inner] == ["s₁", "z₁", "s₂", "z₂", "s₃", "z₃", "ŷ", ""]
    assert [p.label for p in model.parameters()][:3] == ["w₁₁", "w₁₂", "b₁"]


@pytest.mark.parametrize("form", [list, tuple, np.array, pd.DataFrame, Value, iter])
def test_a_table_gives_a_result_for_each_row(form):
    predictions = nn.student_network()(form(nn.student_data()[0]))
    assert [p.data for p in predictions] == approx([30.002202, 80.007392, 85.027382])


@pytest.mark.parametrize("form", [tuple, np.array, pd.Series, Value, lambda x: [*map(Value, x)]])
def test_forms_of_a_row(form):
    assert nn.student_network()(form([4, 5])).data == approx(30.002202)


@pytest.mark.parametrize("output", ["identity", "softmax"])
@pytest.mark.parametrize("activation", ["tanh", "identity"])
def test_labels_are_unique(activation, output):
    model = nn.MLP(12, [12, 11, 3], activation, output)
    outputs = [p for row in model(np.ones((2, 12))) for p in row]
    labels = [node.label for node in autodiff.nodes(sum(outputs)) if node.op is not autodiff.add]
    assert all(labels) and len(set(labels)) == len(labels)


def test_same_numbers_as_micrograd():
    theirs = pytest.importorskip("micrograd.nn")

    def run(library):
        random.seed(7)
        model, neuron = library.MLP(2, [4, 4, 1]), library.Neuron(2, nonlin=False)
        layer = library.Layer(2, 3, nonlin=True)
        for _ in range(5):
            rows = [[1.0, -2.0], [0.5, 0.3]]
            loss = sum((model(x) + neuron(x) + sum(layer(x)) - 1) ** 2 for x in rows)
            model.zero_grad()
            loss.backward()
            for p in model.parameters():
                p.data -= 0.01 * p.grad
        every = model.parameters() + neuron.parameters() + layer.parameters()
        return repr([model, neuron, layer]), [(p.data, p.grad) for p in every]

    (text, numbers), (their_text, their_numbers) = run(nn), run(theirs)
    assert text == their_text
    np.testing.assert_allclose(numbers, their_numbers, rtol=1e-12)


def test_a_neuron_of_ones_own_is_called_and_trained():
    class Doubled(nn.Neuron):
        def __call__(self, x):
            return self.factor * super().__call__(x)

    model, neuron = nn.MLP(1, [1]), Doubled(1, nonlin=False)
    neuron.factor = Value(2)
    model.layers[0].neurons[0] = neuron
    assert model([3]).data == approx(6 * neuron.w[0].data)
    assert neuron.factor in model.parameters()
    with pytest.raises(ValueError, match="array form"):
        model.vectorized()


def test_layers_of_one():
    assert len(nn.MLP(2, [3, 1, 2])([1.0, 2.0])) == 2
    assert nn.MLP.from_weights([[[2]], [[3]]])(5).data == 30
    assert nn.Sequential(nn.Layer(2, 1), nn.Layer(1, 1))([1, 2]).shape == ()


@pytest.mark.parametrize("model", [nn.Neuron(3), nn.Layer(3, 2), nn.MLP(3, [1]), nn.Linear(3, 2)])
@pytest.mark.parametrize("x", [[1.0, 2.0], [1, 2, 3, 4], [[1, 2]] * 3, 1.0, []])
def test_wrong_number_of_inputs(model, x):
    with pytest.raises(ValueError, match="rows of length 3"):
        model(x)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: nn.MLP(2, 3), ValueError, "size of each layer"),
        (lambda: nn.MLP(2, [0]), ValueError, "at least 1"),
        (lambda: nn.MLP(2.5, [1]), TypeError, "whole number"),
        (lambda: nn.MLP(2, [1], "sigmod"), ValueError, "sigmoid"),
        (lambda: nn.MLP(2, [2, 1], np.tanh), TypeError, "op"),
        (lambda: nn.MLP(2, [1], output="softmax"), ValueError, "always 1"),
        (lambda: nn.Neuron(2, "tanh"), TypeError, "activation='tanh'"),
        (lambda: nn.Layer(2, 2, activation=autodiff.log_softmax), ValueError, "softmax"),
        (lambda: nn.Neuron(2)([[1, 2], [3]]), ValueError, "one shape"),
        (lambda: nn.Neuron(2)(np.ones((2, 2, 2))), ValueError, "table"),
        (lambda: nn.Neuron(2)(["1", "2"]), TypeError, "real numbers"),
        (lambda: nn.MLP.from_weights([[[1, 2]], [[1, 2]]]), ValueError, r"weights\[1\]\[0\]"),
        (lambda: nn.MLP.from_weights([[1, 2]]), ValueError, "table"),
        (lambda: nn.MLP.from_weights([[[1, 2]]], [[1, 2]]), ValueError, "biases"),
        (lambda: nn.Sequential(nn.ReLU), TypeError, r"ReLU\(\)"),
        (lambda: nn.Linear.from_weights([[1, 2]], [1, 2]), ValueError, "bias"),
    ],
)
def test_mistakes_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_from_weights_without_biases_draws_nothing():
    state = random.getstate()
    model = nn.MLP.from_weights([np.array([[2, 1], [1, 2]]), [[1, 1]]])
    assert model([0, 3]).data == 9
    assert len(model.parameters()) == 6 and model.layers[0].neurons[0].b is None
    assert random.getstate() == state


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("output", ["softmax", "Sigmoid", autodiff.sin, nn.Tanh(), None])
def test_vectorized_is_equal(output, bias):
    scalar = nn.MLP(2, [4, 3], "tanh", output, bias)
    array = scalar.vectorized()
    X, y = [[1, 2], [-1, 0.5]], np.eye(3)[:2]
    losses = [nn.mse_loss(model(X), y) for model in (scalar, array)]
    sum(losses).backward()
    assert losses[0].data == approx(losses[1].data)
    grads = [[w.grad for w in neuron.w] for neuron in scalar.layers[0].neurons]
    np.testing.assert_allclose(grads, array[0].weight.grad, atol=1e-14)
    assert sum(p.size for p in array.parameters()) == len(scalar.parameters())


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_copies_are_independent(clone):
    for model in (nn.student_network(), nn.student_network().vectorized()):
        twin = clone(model)
        for p in model.parameters():
            p.data *= 0
        assert twin([4, 5]).item() == approx(30.002202)


@pytest.mark.parametrize("model", [nn.MLP(2, [1]), nn.Linear(2, 1)])
def test_an_update_that_goes_nowhere_is_refused(model):
    nn.mse_loss(model([1, 2]), 100).backward()
    with pytest.raises(Exception, match=r"p\.data -="):
        for p in model.parameters():
            p -= 0.1 * p.grad


def test_nonlin_can_be_switched_as_in_micrograd():
    neuron = nn.MLP.from_weights([[[1.0]]], output="tanh").layers[0].neurons[0]
    neuron.nonlin = True
    assert neuron([-9.0]).data == pytest.approx(-1)
    neuron.nonlin = False
    assert neuron([-9.0]).data == -9
    neuron.nonlin = True
    assert neuron([-9.0]).data == 0

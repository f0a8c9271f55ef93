import random
import re

import numpy as np
import pytest

import nn
import viz
from autodiff import number

X, Y = nn.student_data()


@pytest.fixture(scope="module")
def deck():
    return viz.training_step(nn.student_network(), X[0], Y[0], lr=1e-5)


def texts(picture):
    return {t.get_label().removesuffix("/text"): t.get_text() for t in picture.figure.texts}


def true_lines(deck):
    """Check each caption that ends in arithmetic, and count them."""
    checked = 0
    for caption in deck.captions:
        *_, worked, result = ["", "", *caption.replace("−", "-").replace("×", "*").split(" = ")]
        if re.fullmatch(r"[-+*().\de ]+", worked):
            assert eval(worked) == pytest.approx(float(result), abs=1e-6)
            checked += 1
    return checked


def test_the_step_goes_forward_back_and_forward_again(deck):
    phases = [re.match(r"Forward again|\w+", caption)[0] for caption in deck.captions]
    order = ["One", "Forward", "Loss", "Backward", "The", "Update", "Forward again"]
    assert phases == sorted(phases, key=order.index)
    assert phases.count("Update") == 13
    lines = [caption.partition("\n")[2] for caption in deck.captions]
    assert "L = (ŷ − y)² = (30 − 90)² = 3600" in lines
    assert "∂L/∂Σ = ∂L/∂z₁ × σ(1 − σ) = (−8700) × 0.1587 = −1381" in lines
    assert "∂L/∂w₁₁ = ∂L/∂Σ × x₁ = (−1381) × 4 = −5522" in lines


def test_a_gradient_appears_on_its_turn_and_nothing_moves(deck, measure):
    turn = next(i for i, caption in enumerate(deck.captions) if "∂L/∂w₁₁ =" in caption)
    assert "−5522" not in texts(deck[turn - 1]).values()
    assert texts(deck[turn])["arc 1 0 0/gradient"] == "−5522"
    places = {}
    for picture in (deck[0], deck[7], deck[turn], deck[-2], deck[-1]):
        measure(picture).check(18)
        for text in picture.figure.texts:
            if re.fullmatch("(arc|neuron|loss).*/text", text.get_label()):
                assert (
                    places.setdefault(text.get_label(), text.get_position()) == text.get_position()
                )
    assert len(places) > 40


@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize(("x", "y"), [(X[0], Y[0]), (X, Y)])
def test_it_ends_where_sgd_does_and_leaves_the_model_alone(vectorized, x, y):
    model = nn.student_network().vectorized() if vectorized else nn.student_network()
    nn.mse_loss(model(x), y).backward()
    before = [(np.copy(p.data), np.copy(p.grad)) for p in model.parameters()]
    last = texts(viz.training_step(model, x, y, lr=1e-5)[-1])
    np.testing.assert_equal([(p.data, p.grad) for p in model.parameters()], before)

    nn.SGD(model.parameters(), lr=1e-5).step()
    assert last["loss/value"] == number(nn.mse_loss(model(x), y).data)
    assert last["arc 1 0 0/weight"] == number(np.ravel(model.parameters()[0].data)[0])


def test_the_model_never_moves():
    model, seen = nn.MLP.from_weights([[[0.5]]]), []

    def loss(prediction, y):
        seen.append((prediction.data, model.parameters()[0].data))
        return (prediction - y) ** 2

    viz.training_step(model, 1, 1, lr=0.25, loss=loss)
    assert seen == [(0.5, 0.5), (0.75, 0.5)]


@pytest.mark.parametrize("vectorized", [False, True])
def test_a_penalty_sees_the_new_weights_which_are_then_put_back(vectorized):
    model = nn.MLP.from_weights([[[2]]])
    model = model.vectorized() if vectorized else model
    (w,) = model.parameters()

    def loss(prediction, y):
        if w.item() < 0:
            raise ValueError("overshot")
        return nn.mse_loss(prediction, y) + (w**2).sum()

    assert viz.training_step(model, 1, 2, 0.125, loss).captions[-1].endswith("4 → 2.5")
    with pytest.raises(ValueError, match="overshot"):
        viz.training_step(model, 1, 2, 10, loss)
    assert w.item() == 2


@pytest.mark.parametrize("y", [1, [0, 1]])
@pytest.mark.parametrize(
    ("output", "loss", "line"),
    [
        ("softmax", nn.categorical_cross_entropy, "∂L/∂ŷ₂ = −y₂/ŷ₂ = −2"),
        ("identity", nn.cross_entropy, "∂L/∂ŷ₂ = softmax(ŷ)₂ − y₂ = −0.5"),
    ],
)
def test_cross_entropys_slope_reads_as_in_a_textbook(y, output, loss, line):
    model = nn.MLP.from_weights([[[1], [1]]], output=output)
    captions = viz.training_step(model, 1, y, loss=loss).captions
    assert line in [caption.partition("\n")[2] for caption in captions]


def test_too_large_a_rate_is_called_that():
    caption = viz.training_step(nn.student_network(), X, Y, lr=1e-3).captions[-1]
    assert "too large" in caption
    assert caption.endswith("2433 → 8055")


@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize(
    ("output", "y", "loss"),
    [
        ("softmax", 1, nn.categorical_cross_entropy),
        ("identity", 0, nn.cross_entropy),
        ("sigmoid", [0, 1], nn.mse_loss),
    ],
)
def test_the_arithmetic_of_every_caption_is_true(measure, vectorized, output, y, loss):
    random.seed(1)
    model = nn.MLP(3, [4, 2], "tanh", output)
    model = model.vectorized() if vectorized else model
    names = ["키", "몸무게", "나이", "고양이", "강아지"]
    deck = viz.training_step(model, [1, 2, 0.5], y, 0.1, loss, names, lang="ko")
    measure(deck[-2]).check(11)

    precise = viz.training_step(model, [1, 2, 0.5], y, 0.1, loss, digits=8)
    assert true_lines(precise) >= 2 * 26 + 2 * 6


@pytest.mark.parametrize("activation", [lambda x: x * x.sigmoid(), lambda x: x * x])
def test_an_activation_may_use_its_input_twice(activation):
    first, second = nn.Linear.from_weights([[2, -1], [1, 3]]), nn.Linear.from_weights([[1, -2]])
    deck = viz.training_step(nn.Sequential(first, activation, second), [1, -1], 2, digits=10)
    assert true_lines(deck) >= 2 * 6 + 2 * 3


def test_a_nan_is_not_blamed_on_the_learning_rate():
    deck = viz.training_step(nn.student_network(), [np.nan, 1], 90)
    assert "not a finite number" in deck.captions[-1]


@pytest.mark.parametrize(
    ("model", "lr", "message"),
    [(nn.MLP(2, [16, 16, 1]), 0.1, "too many arcs"), (nn.student_network(), -1, "lr must be")],
)
def test_refusals(model, lr, message):
    with pytest.raises(ValueError, match=message):
        viz.training_step(model, X[0], Y[0], lr)


def test_the_page_tells_about_arcs_and_weights(deck, page, tmp_path):
    path = deck.save(tmp_path / "step.html")
    assert path.stat().st_size < 1_500_000
    page.goto(path.as_uri() + "#step-31")

    page.click("[data-key='arc 1 0 1/gradient/text']:visible")
    told = page.inner_text(".deck-detail-text")
    assert "σ(1 − σ) × x₂ = (−8700) × 0.1587 × 5 = −6903" in told
    assert "test_training_step.py" in told

    page.click("[data-key='arc 1 0 1/weight/text']:visible")
    assert "L → ŷ → z₁ → s₁ → w₁₂" in page.inner_text(".deck-detail-text")
    lit = page.locator("[data-state=lit][data-key$='/weight/text']").all_text_contents()
    assert lit == ["1.4", "72.5"]

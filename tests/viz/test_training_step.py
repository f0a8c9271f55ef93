import random
import re

import numpy as np
import pytest

import nn
import viz
from autodiff import number
from tests.viz.equations import works_out
from tests.viz.graph.looking import texts as seen

X, Y = nn.student_data()


@pytest.fixture(scope="module")
def deck():
    return viz.training_step(nn.student_network(), X[0], Y[0], lr=1e-5)


def texts(picture):
    return {t.key.removesuffix("/text"): t.text for t in seen(picture)}


def true_lines(deck, digits):
    """Check each caption that holds arithmetic, and count them."""
    return sum(bool(works_out(caption.partition("\n")[2], digits)) for caption in deck.captions)


def test_the_step_goes_forward_back_and_forward_again(deck):
    phases = [re.match(r"Forward again|\w+", caption)[0] for caption in deck.captions]
    order = ["One", "Forward", "Loss", "Backward", "The", "Update", "Forward again"]
    assert phases == sorted(phases, key=order.index)
    assert phases.count("Update") == 13
    lines = [caption.partition("\n")[2] for caption in deck.captions]
    assert "L = (ŷ − y)² = (30 − 90)² = 3600" in lines
    assert "∂L/∂s₁ = ∂L/∂z₁ × σ(1 − σ) = (−8700) × 0.1587 = −1381" in lines
    assert "∂L/∂w₁₁ = ∂L/∂s₁ × x₁ = (−1381) × 4 ≈ −5522" in lines


def test_a_gradient_appears_on_its_turn_and_nothing_moves(deck, measure):
    turn = next(i for i, caption in enumerate(deck.captions) if "∂L/∂w₁₁ =" in caption)
    assert "−5522" not in texts(deck[turn - 1]).values()
    assert texts(deck[turn])["arc 1 0 0/gradient"] == "−5522"
    places = {}
    for picture in (deck[0], deck[7], deck[turn], deck[-2], deck[-1]):
        measure(picture).check(18)
        for text in seen(picture, "(arc|neuron|loss).*/text"):
            assert places.setdefault(text.key, (text.x, text.y)) == (text.x, text.y)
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


def test_the_loss_sees_the_new_weights_through_data_too():
    model, seen = nn.MLP.from_weights([[[0.5]]]), []

    def loss(prediction, y):
        seen.append((prediction.data, model.parameters()[0].data))
        return (prediction - y) ** 2

    viz.training_step(model, 1, 1, lr=0.25, loss=loss)
    assert seen == [(0.5, 0.5), (0.75, 0.75)] and model.parameters()[0].data == 0.5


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
        ("softmax", nn.categorical_cross_entropy, "∂L/∂ŷ₂ = −y₂/ŷ₂ = −1/0.5 = −2"),
        ("identity", nn.cross_entropy, "∂L/∂ŷ₂ = softmax(ŷ)₂ − y₂ = 0.5 − 1 = −0.5"),
    ],
)
def test_cross_entropys_slope_reads_as_in_a_textbook(y, output, loss, line):
    model = nn.MLP.from_weights([[[1], [1]]], output=output)
    captions = viz.training_step(model, 1, y, loss=loss).captions
    assert line in [caption.partition("\n")[2] for caption in captions]


def test_a_loss_of_ones_own_is_written_out():
    deck = viz.training_step(nn.student_network(), X[0], Y[0], loss=lambda p, y: (p - y) ** 2 / 2)
    assert deck.captions[8].endswith("L = (ŷ − 90)²/2 = 3600/2 = 1800")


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
    assert true_lines(precise, 8) >= 2 * 26 + 2 * 6


@pytest.mark.parametrize("activation", [lambda x: x * x.sigmoid(), lambda x: x * x])
def test_an_activation_may_use_its_input_twice(activation):
    first, second = nn.Linear.from_weights([[2, -1], [1, 3]]), nn.Linear.from_weights([[1, -2]])
    deck = viz.training_step(nn.Sequential(first, activation, second), [1, -1], 2, digits=10)
    assert true_lines(deck, 10) >= 2 * 6 + 2 * 3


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


def moved(deck):
    """The names of the weights that an update caption is about, and the loss afterwards."""
    return re.findall(r"\n(\S+) ←", "\n".join(deck.captions)), texts(deck[-1])["loss/value"]


@pytest.mark.parametrize("vectorized", [False, True])
def test_only_the_chosen_parameters_move(vectorized):
    model = nn.student_network().vectorized() if vectorized else nn.student_network()
    last = model.layers[-1]
    whole = viz.training_step(model, X[0], Y[0], 1e-3, parameters=last)
    one = viz.training_step(model, X[0], Y[0], 1e-3, parameters="b4")
    assert moved(one) == (["b₄"], number((30.002202 + 0.119996 - 90) ** 2))

    nn.mse_loss(model(X[0]), Y[0]).backward()
    nn.SGD(last.parameters(), lr=1e-3).step()
    after = number(nn.mse_loss(model(X[0]), Y[0]).data)
    assert moved(whole) == (["w₄₁", "w₄₂", "w₄₃", "b₄"], after)


@pytest.mark.parametrize("vectorized", [False, True])
def test_a_frozen_weight_stays_as_it_does_under_sgd(vectorized):
    model = nn.student_network()
    for p in model.layers[0].parameters():
        p.requires_grad = False
    model = model.vectorized() if vectorized else model
    deck = viz.training_step(model, X[0], Y[0], 1e-3)
    assert texts(deck[-1])["arc 1 0 0/gradient"] == "frozen"
    with pytest.raises(ValueError, match="w₁₁, but a frozen weight cannot move"):
        viz.training_step(model, X[0], Y[0], parameters=["w11", "b4"])

    nn.mse_loss(model(X[0]), Y[0]).backward()
    nn.SGD(model.parameters(), lr=1e-3).step()
    after = number(nn.mse_loss(model(X[0]), Y[0]).data)
    assert moved(deck) == (["w₄₁", "w₄₂", "w₄₃", "b₄"], after)


def test_a_step_that_would_move_nothing_is_refused():
    model = nn.MLP(1, [1], bias=False)
    with pytest.raises(ValueError, match="parameters is empty"):
        viz.training_step(model, 1, 1, parameters=[])
    model.parameters()[0].requires_grad = False
    with pytest.raises(ValueError, match="are frozen"):
        viz.training_step(model, 1, 1)


def test_a_shared_weight_moves_once_on_all_its_arcs():
    layer = nn.Linear.from_weights([[2]])
    deck = viz.training_step(nn.Sequential(layer, layer), 1, 0, 1 / 32, parameters="w11")
    last = texts(deck[-1])  # L = w⁴, so the gradient is 32
    assert [last[f"arc {n} 0 0/weight"] for n in (1, 2)] == ["1", "1"]
    assert last["loss/value"] == "1"


def test_a_penalty_that_was_computed_beforehand_is_refused():
    model = nn.MLP.from_weights([[[2]]])
    penalty = model.parameters()[0] ** 2
    with pytest.raises(ValueError, match="inside the loss function"):
        viz.training_step(model, 1, 2, 0.125, lambda p, y: (p - y) ** 2 + penalty)


def test_an_interrupt_while_the_weights_are_lent_loses_nothing():
    model = nn.Linear.from_weights(np.float32([[2, 0.1]]), np.float32([0.3]))
    held, before = model.weight.data, model.weight.data.copy()

    def loss(prediction, y):
        if model.weight.data[0, 0] != 2:
            raise KeyboardInterrupt
        return nn.mse_loss(prediction, y) + (model.weight**2).sum()

    with pytest.raises(KeyboardInterrupt):
        viz.training_step(model, [1, 1], 0, 0.1, loss)
    assert model.weight.data is held
    assert held.tobytes() == before.tobytes()


@pytest.mark.parametrize("options", [{}, {"digits": 3}, {"decimals": 3}])
def test_an_update_reads_the_same_on_its_card(options):
    deck = viz.training_step(nn.student_network(), X[0], Y[0], 1e-5, **options)
    at = next(i for i, caption in enumerate(deck.captions) if "w₄₁ ←" in caption)
    card = texts(deck[at])["arc 2 0 0/weight"]
    assert deck.captions[at].endswith(f" {card}")
    assert card == texts(deck[-1])["arc 2 0 0/weight"]
    assert texts(deck[at])["arc 2 0 0/gradient"] in deck.captions[at]


def test_panels_follow_the_update(deck, page, tmp_path):
    page.goto(deck.save(tmp_path / "step.html").as_uri() + "#step-41")
    page.click("[data-key='arc 2 0 0/weight/text']:visible")
    assert page.inner_text(".deck-detail-text").endswith("= 72.5002")
    page.keyboard.press("Escape")
    page.goto(page.url.replace("step-41", "step-45"))
    page.click("[data-key='neuron 2 0/name/text']:visible")
    assert re.match(r"s₄ = 72\.5002 × 0\.3057 .* = 50\.41\n", page.inner_text(".deck-detail-text"))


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

import random
import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import autodiff
import nn
import viz
from autodiff import number
from tests.viz.graph.looking import texts as seen

X, Y = nn.student_data()

# Student 1's, from PyTorch, as [layer][neuron][weights..., bias].
GRADIENTS = [
    [
        [-5522.031803, -6902.539753, -1380.507951],
        [-423.836191, -529.795239, -105.959048],
        [-7399.525365, -9249.406707, -1849.881341],
    ],
    [[-23.737062, -1.455359, -45.303218, -119.995597]],
]


def student(**options):
    return viz.network(nn.student_network(), X[0], Y[0], **options)


def mlp(sizes, **options):
    random.seed(0)
    return nn.MLP(sizes[0], sizes[1:], **{"activation": "tanh", **options})


def drawn(sizes, bias=True, **options):
    x, y = np.linspace(-1, 1.3, sizes[0]), np.linspace(-0.7, 2, sizes[-1])
    return viz.network(mlp(sizes, bias=bias), x, y, **options)


def texts(picture):
    """What the picture says, by key."""
    return {t.key.removesuffix("/text"): t.text for t in seen(picture)}


def on_arcs(picture, part="gradient"):
    """One part of every label, in the order of `MLP.parameters()`."""
    found = texts(picture).items()
    return [text for key, text in found if key.startswith("arc") and key.endswith(f"/{part}")]


def lit_arcs(picture):
    return [text.text for text in seen(picture, ".*/weight/text") if text.opacity == 1]


@pytest.mark.parametrize("model", [nn.student_network(), nn.student_network().vectorized()])
def test_the_students_numbers_are_on_the_picture(model):
    picture = viz.network(model, X[0], Y[0], neuron_gradients=True)
    assert on_arcs(picture) == [number(g) for layer in GRADIENTS for row in layer for g in row]
    assert on_arcs(picture, "weight") == [number(p.data) for p in nn.student_network().parameters()]
    says = texts(picture)
    assert [says[f"neuron 1 {i}/sum"] for i in range(3)] == ["−1.4", "−4.4", "−0.5"]
    assert [says[f"neuron 1 {i}/output"] for i in range(3)] == ["0.1978", "0.01213", "0.3775"]
    assert [says[f"loss/{part}"] for part in ("prediction", "target", "value")] == [
        "30",
        "90",
        "3600",
    ]
    assert says["neuron 1 0/output gradient"] == number(-119.995597 * 72.5)
    assert says["neuron 1 0/sum gradient"] == "−1381"


@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize("rows", [1, 4])
def test_a_softmax_classifier_agrees_with_pytorch(vectorized, rows):
    torch = pytest.importorskip("torch")
    model = mlp([3, 4, 2], output="softmax")
    x, y = np.random.default_rng(0).normal(size=(rows, 3)), [1, 0, 0, 1][:rows]
    w1, b1, w2, b2 = (
        torch.tensor(p.data, requires_grad=True) for p in model.vectorized().parameters()
    )
    scores = torch.tanh(torch.tensor(x) @ w1.T + b1) @ w2.T + b2
    torch.nn.functional.cross_entropy(scores, torch.tensor(y)).backward()
    tables = [torch.column_stack([w.grad, b.grad]) for w, b in [(w1, b1), (w2, b2)]]

    model = model.vectorized() if vectorized else model
    picture = viz.network(model, x, y, nn.categorical_cross_entropy)
    assert on_arcs(picture) == [number(g) for table in tables for g in table.ravel().tolist()]
    if rows == 1:
        assert [texts(picture)[f"neuron 2 {i}/target"] for i in range(2)] == ["0", "1"]


def test_it_shows_only_what_it_was_given():
    model = nn.student_network()
    weights, forward, mean = (viz.network(model, *data) for data in [(), (X[0],), (X, Y)])
    assert len(on_arcs(weights, "weight")) == 13
    assert on_arcs(weights) == on_arcs(forward) == []
    assert "neuron 2 0/output" not in texts(weights)
    assert texts(forward)["neuron 2 0/output"] == "30"
    assert texts(mean)["loss/value"] == "2433"
    assert "3 rows" in texts(mean)["note"]


def test_arcs_have_the_colour_of_the_neuron_they_arrive_at():
    colors = {}
    for artist in student().figure.artists:
        kind, *place = artist.get_label().split(" ")
        is_outline = "/" not in artist.get_label() and artist.get_linewidth() > 1.7
        if kind in ("arc", "neuron") and place[0] != "0" and is_outline:
            colors.setdefault(tuple(place[:2]), set()).add(artist.get_edgecolor())
    assert [len(found) for found in colors.values()] == [1, 1, 1, 1]
    assert len(set.union(*colors.values())) == 4


@pytest.mark.parametrize("model", [nn.student_network(), nn.student_network().vectorized()])
def test_drawing_changes_nothing(model):
    nn.mse_loss(model(X), Y).backward()
    before = [(np.copy(p.data), np.copy(p.grad)) for p in model.parameters()]
    with autodiff.no_grad():
        assert on_arcs(viz.network(model, X[0], Y[0]))[0] == "−5522"
    np.testing.assert_equal([(p.data, p.grad) for p in model.parameters()], before)


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ((4, 5), np.int64(90)),
        (np.array([[4.0, 5.0]]), [90]),
        (pd.Series([4, 5]), pd.Series([90])),
        (pd.DataFrame([[4, 5]]), pd.DataFrame([[90]])),
        ([autodiff.Value(4), autodiff.Value(5)], autodiff.Value(90)),
    ],
)
def test_data_in_any_form(x, y):
    assert texts(viz.network(nn.student_network(), x, y)) == texts(student())


def test_a_users_own_op_and_loss():
    @autodiff.op
    def leaky(x):
        return x if x > 0 else 0.1 * x

    @leaky.wrt("x")
    def leaky_dx(grad, out, x):
        return grad if x > 0 else 0.1 * grad

    model = nn.MLP.from_weights([[[2]], [[3]]], activation=leaky)
    picture = viz.network(model, -1, 0, lambda prediction, y: 0.5 * (prediction - y) ** 2)
    assert on_arcs(picture) == ["0.18", "0.12"]
    assert any("leaky" in text.text for text in seen(picture))


KOREAN = {"lang": "ko", "names": ["수업 참여 수", "프로젝트 시간", "기말 점수"]}
ENGLISH = {"names": (["classes attended", "project hours"], "final score")}


@pytest.mark.parametrize("names", [{}, KOREAN, ENGLISH])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"title": "역전파 Backpropagation", "neuron_gradients": True},
        {"title": "Fill in", "blanks": True, "theme": "dark"},
        {"highlight": "w12", "direction": "RL"},
        {"direction": "TB"},
    ],
)
def test_the_2_3_1_network_reads_from_the_back_row(measure, names, options):
    measure(student(**names, **options)).check(18)


def test_it_still_does_once_trained(measure):
    model = nn.student_network()
    nn.fit(model, X, Y, optimizer=nn.SGD(model.parameters(), lr=1e-5), epochs=200)
    measure(viz.network(model, X[0], Y[0], title="Trained")).check(18)


def count(sizes, bias):
    return sum((before + bias) * size for before, size in pairwise(sizes))


@pytest.mark.parametrize(
    ("sizes", "bias"),
    [
        ([1, 1], False),
        ([24, 1], True),
        ([25, 1], False),
        ([1, 25], False),
        ([1, 12], True),
        ([5, 5], False),
        ([1, 8, 1], True),
        ([1, 12, 1], False),
        ([2, 2, 2, 2, 2], True),
        ([1] * 13, True),
        ([1] * 26, False),
        ([12, 1, 1, 1, 1, 1, 1, 1], True),
        ([1, 1, 1, 1, 1, 1, 19], False),
        ([20, 1, 1, 4], False),
        ([2, 1, 1, 9], True),
    ],
)
@pytest.mark.slow
def test_extreme_shapes_keep_their_labels(measure, sizes, bias):
    picture = drawn(sizes, bias, title="A title")
    assert len(on_arcs(picture)) == count(sizes, bias) <= 25
    measure(picture).check(11)


def test_random_shapes_keep_their_labels(measure):
    @settings(max_examples=25)
    @given(st.lists(st.sampled_from([1, 1, 1, 2, 2, 3, 4, 7, 11]), min_size=3), st.booleans())
    def check(sizes, bias):
        while count(sizes, bias) > 25:
            sizes = sizes[:-1] if len(sizes) > 2 else [sizes[0], 2]
        picture = drawn(sizes, bias)
        assert len(on_arcs(picture)) == count(sizes, bias)
        measure(picture).check(11)

    check()


@pytest.mark.parametrize("sizes", [[2, 3, 1], [11, 2], [3, 2, 3]])
@pytest.mark.parametrize(
    "name", ["hours spent on the final project, as the student tells it", "가" * 30]
)
def test_long_names_are_shown_whole(measure, sizes, name):
    found = measure(drawn(sizes, names=[name] * (sizes[0] + sizes[-1])))
    found.check(11)
    assert (
        "".join(found.texts).replace(" ", "").count(name.replace(" ", "")) == sizes[0] + sizes[-1]
    )


def test_names_are_shown_as_typed():
    names = ["$5 or $6", "<b>", "w_{1}"]
    assert set(names) <= set(texts(student(names=names)).values())
    assert texts(student(names={"outputs": ["a&amp;b"]}))["neuron 2 0/name"] == "a&amp;b"


def test_a_dataframe_names_the_inputs():
    table = pd.DataFrame(X, columns=["classes", "hours"])
    for x, y in [(table, Y), (table.iloc[0], Y[0])]:
        assert texts(viz.network(nn.student_network(), x, y))["neuron 0 1/name"] == "hours"


def test_highlight_lights_the_paths_and_gives_the_three_factors():
    scalar = nn.student_network()
    array = scalar.vectorized()
    for model, weight in [
        (scalar, scalar.layers[0].neurons[0].w[1]),
        (scalar, "w12"),
        (array, array[0].weight[0, 1]),
        (array, array[0].weight[0][-1]),
        (array, "W1[0,1]"),
    ]:
        picture = viz.network(model, X[0], Y[0], highlight=weight)
        assert lit_arcs(picture) == ["1.4", "72.5"]
        assert texts(picture)["caption"].endswith("σ(1 − σ) × x₂ = (−8700) × 0.1587 × 5 = −6903")
    assert lit_arcs(viz.network(array, highlight=array[0].bias[2])) == ["0.7", "65.6"]


def test_a_penalty_in_the_loss_is_part_of_the_sum():
    neuron = nn.MLP.from_weights([[[2]]])
    (w,) = neuron.parameters()
    picture = viz.network(neuron, 3, 10, lambda p, y: (p - y) ** 2 + w**2, highlight=w)
    assert texts(picture)["caption"].endswith(
        "(−8) × 1 × 3 + 4 = −20, of which 4 is from its other uses"
    )


def test_blanks_give_no_answer_away():
    svg = student(blanks=True, neuron_gradients=True, highlight="w11").render("svg").decode()
    assert [answer for answer in ("−5522", "−1381", "−8700", "−120") if answer in svg] == []
    some = texts(student(blanks=["w11", "b4"]))
    assert {"−5522", "−6903", "−120"} & set(some.values()) == {"−6903"}


@pytest.mark.parametrize("direction", ["LR", "RL", "TB", "BT"])
def test_a_large_network_is_summarised_and_says_so(measure, direction):
    random.seed(0)
    model = nn.Sequential(nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 10))
    x = np.linspace(0, 1, 784)
    picture = viz.network(model, x, 3, nn.cross_entropy, focus="z100", direction=direction)
    measure(picture).check(11)
    nn.cross_entropy(model(x), 3).backward()
    assert "203,530" in texts(picture)["note"]
    assert texts(picture)["arc 1 99 783/gradient"] == number(model[0].weight.grad[99, 783])


@pytest.mark.parametrize("sizes", [[2, 16, 16, 1], [8, 8, 8], [3] * 40, [1, 300, 1], [300, 1]])
def test_other_large_shapes_are_legible(measure, sizes):
    long = ["a name that is rather long"] * (sizes[0] + sizes[-1])
    measure(drawn(sizes, title="A title")).check(11)
    measure(drawn(sizes, names=long, neuron_gradients=True)).check(11)


@pytest.mark.parametrize("direction", ["LR", "TB"])
def test_the_chosen_neuron_keeps_all_its_labels(measure, direction):
    model = mlp([16, 16, 16, 1])
    neuron = model.layers[1].neurons[7]
    options = {"title": "A title", "highlight": neuron.w[3], "direction": direction}
    picture = viz.network(model, np.ones(16), 1, focus=neuron, **options)
    nn.mse_loss(model(np.ones(16)), 1).backward()
    assert on_arcs(picture) == [number(p.grad) for p in neuron.parameters()]
    measure(picture).check(11)


def test_without_labels_a_wider_line_is_a_larger_gradient():
    model = mlp([8, 8, 8])
    picture = viz.network(model, np.ones(8), np.zeros(8), focus=model.layers[1].neurons[0])
    nn.mse_loss(model(np.ones(8)), np.zeros(8)).backward()
    lines = {artist.get_label(): artist.get_linewidth() for artist in picture.figure.artists}
    widths = [lines[f"arc 1 {j} 0"] for j in range(8)]
    sizes = [abs(neuron.w[0].grad) for neuron in model.layers[0].neurons]
    assert np.argsort(widths).tolist() == np.argsort(sizes).tolist()


@pytest.mark.parametrize("sizes", [[2, 1], [30, 30, 1]])
def test_a_nan_is_drawn_as_nan(sizes):
    picture = viz.network(mlp(sizes), [np.nan] * sizes[0], 1)
    assert set(on_arcs(picture)) == {"nan"}
    assert picture.render("png")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x": [1, 2, 3]}, "row of 2 inputs"),
        ({"x": None}, "y was given without x"),
        ({"x": X, "y": None}, "3 rows"),
        ({"y": [1, 2]}, "one target of its own"),
        ({"names": ["a"]}, "the 2 inputs and then the 1 outputs"),
        ({"highlight": autodiff.Value(1)}, "a weight of this model"),
        ({"focus": "z9"}, "a neuron of this model"),
        ({"y": None, "blanks": True}, "need x and y"),
        ({"x": X, "y": Y, "neuron_gradients": True}, "one row"),
        ({"loss": lambda prediction, y: 1.0}, "must be a Value"),
        ({"model": nn.Sequential(nn.ReLU())}, r"viz\.graph"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        viz.network(**{"model": nn.student_network(), "x": X[0], "y": Y[0], **arguments})


def test_a_classifier_says_which_loss_it_got():
    model, x = mlp([3, 4, 2], output="softmax"), [1, 2, 3]
    assert texts(viz.network(model, x, [0, 1]))["loss/name"] == "loss L\nMSE"
    assert (
        texts(viz.network(model, x, 1, nn.categorical_cross_entropy))["loss/name"] == "loss L\nCE"
    )
    with pytest.raises(ValueError, match=r"pass loss=nn\.categorical_cross_entropy"):
        viz.network(model, x, 1)
    with pytest.raises(ValueError, match=r"pass loss=nn\.cross_entropy"):
        viz.network(mlp([3, 4, 2]), [x, x], [1, 0])


def test_a_korean_classifier_names_its_loss_in_korean():
    picture = viz.network(mlp([3, 2]), [1, 2, 3], 1, nn.cross_entropy, lang="ko")
    assert re.findall("[A-Za-z]{2,}", " ".join(t.text for t in seen(picture))) == []


def signs(picture):
    """The names on the arcs."""
    return [t.text for t in seen(picture, "arc.*/weight")]


@pytest.mark.parametrize("direction", ["LR", "RL", "TB", "BT"])
@pytest.mark.parametrize("model", [nn.student_network(), nn.student_network().vectorized()])
def test_each_weight_can_be_named_on_its_arc(measure, model, direction):
    picture = viz.network(model, X[0], Y[0], weight_names=True, direction=direction)
    assert signs(picture) == [p.label for p in nn.student_network().parameters()]
    measure(picture).check(18 if direction in ("LR", "RL") else 16)
    assert set(signs(viz.network(model))) == {"w", "b"}


def test_a_users_labels_are_on_the_picture_and_in_its_caption():
    model = nn.student_network()
    neuron = model.layers[0].neurons[0]
    neuron.w[0].label, neuron.sum_label, neuron.output_label = "α", "net", "h"
    picture = viz.network(model, X[0], Y[0], neuron_gradients=True)
    assert signs(picture)[:2] == ["α", "w₁₂"]
    assert {"h", "net", "∂L/∂h", "∂L/∂net"} <= {t.text for t in seen(picture)}
    caption = texts(viz.network(model, X[0], Y[0], highlight="α", focus="h"))["caption"]
    assert caption.startswith("∂L/∂α = ∂L/∂h × ")

    classifier = mlp([2, 2], output="softmax")
    classifier.layers[0].neurons[1].output_label = "cat"
    assert [texts(viz.network(classifier))[f"neuron 1 {i}/name"] for i in (0, 1)] == ["ŷ₁", "cat"]
    array = nn.Linear(2, 1, bias=False)
    array.weight.label = "A"
    assert signs(viz.network(array)) == ["A[0, 0]", "A[0, 1]"]


def test_no_two_weights_or_neurons_share_a_name():
    picture = viz.network(nn.Sequential(mlp([1, 1]), mlp([1, 1])), 1, 1)
    assert signs(picture) == ["w₁₁⁽¹⁾", "b₁⁽¹⁾", "w₁₁⁽²⁾", "b₁⁽²⁾"]
    assert texts(picture)["neuron 1 0/name"] != texts(picture)["neuron 2 0/name"]


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(ValueError, match=r"highlight takes a weight.*Nearest: .*w₁₁"):
        student(highlight="w₁₉")


def test_a_frozen_weight_has_no_gradient():
    model = nn.student_network()
    model.parameters()[0].requires_grad = False
    picture = viz.network(model, X[0], Y[0], highlight="w11")
    assert on_arcs(picture)[:2] == ["frozen", "−6903"]
    assert "frozen" in texts(picture)["caption"]


@pytest.mark.parametrize("sizes", [[2, 3, 1], [30, 30, 2]])
def test_decimals(sizes):
    found = [t.text for t in seen(drawn(sizes, decimals=2))]
    places = {len(x) for text in found for x in re.findall(r"\d\.(\d+)", text)}
    assert places == {2}


def test_korean_has_every_phrase():
    english, korean = viz.words("en"), viz.words("ko")
    for table in ("network", "training", "deck", "graph", "backprop", "paths"):
        assert [key for key, text in korean[table].items() if text == english[table][key]] == []

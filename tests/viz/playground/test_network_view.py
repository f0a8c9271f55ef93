import xml.etree.ElementTree as ET
from functools import partial

import numpy as np
import pytest

import nn
import viz
from autodiff import number
from tests.viz.playground.visitor import Visitor
from viz.playground import Host, NetworkView, Playground
from viz.playground.address import address_of

FLOWERS = "a,b,kind\n1,2,rose\n2,1,iris\n3,3,lily\n0,1,rose"


def visit(address="", **how):
    return Visitor(Playground({"network": NetworkView()}, Host()), address, **how)


def gradients(model, x, y):
    model.zero_grad()
    (loss := nn.mse_loss(model(x), y)).backward()
    return {number(loss.item()), *(number(p.grad) for p in model.parameters())}


def test_every_gradient_follows_a_weight_an_input_and_a_target():
    page, model = visit(), nn.student_network()
    assert gradients(model, [4, 5], 90) <= set(page.texts)
    page.do("weight 0 3", "−1,25").do("cell 1", "7/2").do("cell 2", 55)
    model.layers[0].neurons[1].w[1].data = -1.25
    assert gradients(model, [4, 3.5], 55) <= set(page.texts)
    assert gradients(model, [[4, 3.5], [2, 1], [5, 8]], [55, 20, 95]) <= set(
        page.do("row", 0).texts
    )


@pytest.mark.parametrize("narrow", [False, True])
def test_no_box_moves_while_a_weight_is_dragged(narrow):
    page = visit(narrow=narrow)
    boxes, seen = page.boxes, set()
    for ticks in range(-300, 300, 37):
        seen.add(tuple(page.do("weight 0 0", -0.8, ticks=ticks, dragging=True).texts))
        assert page.state("network").weights[0][0][0] == pytest.approx(-0.8 + ticks / 10)
        assert page.boxes == boxes
    assert len(seen) == 17 and len(boxes) > 30


def test_the_steps_are_those_of_the_deck():
    page, deck = visit(), viz.training_step(nn.student_network(), [4, 5], 90)
    for caption in deck.captions[1:30]:
        assert page.do("turn", 1).caption.split() == caption.split()
    assert "−5522" not in page.do("step", 3).texts
    assert "−5522" in page.do("step", 0).do("turn", -1).texts


def test_a_weight_tells_its_paths():
    page = visit().do("sizes", "2-2-3-1").do("pick", "arc 1 0 0")
    assert "the sum of 3 paths" in page.caption


@pytest.mark.parametrize("name", ["sgd", "momentum", "rmsprop", "adam"])
def test_updates_are_pytorchs_even_across_a_link(name):
    torch = pytest.importorskip("torch")
    page = visit().do("example", "xor").do("optimizer", name).do("row", 0)
    weights = [
        torch.tensor(w, dtype=float, requires_grad=True) for w in page.state("network").weights
    ]
    kinds = {"sgd": torch.optim.SGD, "momentum": partial(torch.optim.SGD, momentum=0.9)}
    kinds |= {"rmsprop": torch.optim.RMSprop, "adam": torch.optim.Adam}
    optimizer, x = kinds[name](weights, lr=0.05), torch.tensor([[0, 0], [0, 1], [1, 0], [1, 1.0]])
    for control in ["update", "train", "train", "update"]:
        page = visit(page.do(control).address)
        optimizer.zero_grad()
        out = (
            (x.double() @ weights[0].T + weights[1]).tanh() @ weights[2].T + weights[3]
        ).sigmoid()
        torch.nn.BCELoss()(out[:, 0], torch.tensor([0, 1, 1, 0], dtype=float)).backward()
        optimizer.step()
    for ours, theirs in zip(page.state("network").weights, weights):
        np.testing.assert_allclose(ours, theirs.detach(), rtol=1e-8, atol=1e-9)


def test_one_update_follows_the_row_that_is_shown_and_is_undone():
    page = visit()
    before, html = page.address, page.html
    assert "3600 →" in page.do("update").caption
    assert page.state("network").weights[3] == pytest.approx([-10 + 1e-5 * 120], abs=1e-6)
    assert page.do("undo", before).html == html


@pytest.mark.parametrize("example", ["students", "xor", "moons"])
@pytest.mark.slow
def test_each_example_learns(example):
    page = visit().do("example", example)
    for _ in range(110):
        page.do("train")
    curve = page.state("network").curve
    assert curve[-1][1] < curve[0][1] / 20


def test_training_stops_before_it_loses_the_weights():
    page = visit().do("hidden", "identity").do("rate", 100)
    while "problem" not in (reply := page.ask("train")):
        page.address = reply["address"]
    assert "learning rate" in reply["problem"]
    assert np.isfinite(page.state("network").weights[0]).all()


def test_predict_first_gives_nothing_away():
    page = visit().do("predict")
    assert len(page.guesses) == 13 + 8
    for _ in range(32):
        assert "5522" not in page.do("turn", 1).html
    assert "5522" not in page.do("step", 0).do("pick", "arc 1 0 0").html
    assert "5522" not in page.ask("download", "svg")["file"]["text"].partition("</style>")[2]
    assert page.do("guess arc 1 0 0/gradient", -5520).caption.startswith("✓")
    assert "−5522" in page.texts and "−6903" not in page.texts
    assert page.do("guess arc 1 0 1/gradient", 6903).caption.startswith("✗")
    assert len(page.do("cell 0", 3).guesses) == 21


@pytest.mark.parametrize(
    ("control", "value", "cause"),
    [
        ("weight 0 0", "four", "four"),
        ("weight 0 0", "nan", "not a number"),
        ("weight 0 0", "1e999", "not a number"),
        ("weight 0 0", "1,500", "two readings"),
        ("rate", "-1", "0 or more"),
        ("sizes", "2-0-1", "2-3-1"),
        ("sizes", "2-1.5-1", "2-3-1"),
        ("sizes", "3-3-1", "columns"),
        ("sizes", "2-999999999-1", "at most"),
        ("sizes", "2-32-32-1", "1,000"),
        ("data", "1,2,3\n" * 1001, "1,000 rows"),
        ("data", "", "column"),
        ("loss", "bce", "target"),
        ("loss", "ce", "classes"),
    ],
    ids=lambda x: x[:12],
)
def test_bad_input_is_named(control, value, cause):
    assert cause in visit().refused(control, value)


def test_a_refusal_is_in_the_pages_language():
    assert "숫자가 아닙니다" in visit(lang="ko-KR").refused("rate", "x")


@pytest.mark.parametrize(
    "edits",
    [
        [],
        [("example", "moons"), ("train", ""), ("row", 7)],
        [("example", "xor"), ("loss", "ce"), ("row", 0)],
        [("data", FLOWERS), ("row", 2)],
        [("data", "1;2\n2;4,5\n3;6"), ("hidden", "relu"), ("sizes", "1-1")],
        [("data", "1 2 3 4\n5 6 7 8"), ("sizes", "2 2 2")],
        [("data", '"\'\'\'); 1/0 #","""<b>{x}\\",y\n1,2,3')],
    ],
)
def test_the_downloads_have_the_pages_numbers(edits, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = visit()
    for edit in edits:
        page.do(*edit)
    found = page.run_script(tmp_path)
    numbers = {number(found["loss"].item()), *(number(p.grad) for p in found["model"].parameters())}
    assert numbers <= set(page.texts)
    assert numbers <= set(ET.fromstring(page.ask("download", "svg")["file"]["text"]).itertext())
    assert "<b>{x}" not in page.html


def test_classes_in_words_get_a_softmax():
    state = visit().do("data", FLOWERS).state("network")
    assert (state.sizes, state.output, state.loss) == ([2, 3, 3], "softmax", "ce")
    assert "7,2,rose" in visit().do("data", FLOWERS).do("cell 0", 7).state("network").data
    assert visit().do("data", "0,0,0\n0,1,1").state("network").loss == "bce"


def test_a_table_of_large_numbers_learns_once_it_is_standardised():
    rows = [(a, b, 900 * a + 4000 * b) for a in range(60, 200, 30) for b in (1, 2, 4)]
    page = visit().do("data", "\n".join(",".join(map(str, row)) for row in rows))
    assert 'data-control="standardize"' in page.html
    assert 'data-control="standardize"' not in page.do("standardize").html + visit().html
    for _ in range(50):
        page.do("train")
    curve = page.state("network").curve
    assert curve[-1][1] < curve[0][1] / 10


def test_a_large_network_shows_the_neuron_that_is_clicked():
    page = visit().do("sizes", "2-16-16-1")
    assert "w₃₁" not in page.texts
    assert "w₃₁" in page.do("pick", "neuron 1 2").texts
    assert "−0.8888" not in page.html


@pytest.mark.parametrize(
    "state",
    [
        {"page": {"view": "network", "lang": "/etc/words.toml"}},
        {"page": {"view": "network"}, "network": {"rate": "import os"}},
        {"page": {"view": "network"}, "network": {"weights": [["1/0"]]}},
        {"page": {"view": "nowhere"}},
    ],
)
def test_a_damaged_link_opens_the_start_and_says_so(state):
    for address in (address_of(state), visit().do("cell 0", 1).address[:-30]):
        page = visit(address)
        assert "link" in page.problem and "−5522" in page.texts

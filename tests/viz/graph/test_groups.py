import numpy as np
import pytest

import autodiff as ad
import nn
import viz
from autodiff import Value
from tests.viz.graph import courses, models
from tests.viz.graph.looking import bounds, check, drawn, grid, holds, line, texts, written


def inside(picture, title):
    """The signs of the gates within the box of this title, which a fold may divide."""
    [key] = {t.key.removesuffix("/title") for t in texts(picture, ".*/title") if t.text == title}
    boxes = [bounds(s) for s in picture.scene.shapes if s.key == key]
    return [
        t.text for t in texts(picture, r"node\d+/op") if any(holds(b, bounds(t)) for b in boxes)
    ]


def test_a_box_holds_the_nodes_that_were_made_inside():
    x = Value(2)
    with ad.group("outer"):
        a = x.sin()
        with ad.group("inner"):
            b = (a * x).exp()
        c = b.tanh()
    picture = viz.graph(c + a)
    assert inside(picture, "outer") == ["sin", "×", "exp", "tanh"]
    assert inside(picture, "inner") == ["×", "exp"]
    assert written(viz.graph(c + a, collapse="inner"), "node/op") == ["sin", "tanh", "+"]
    assert written(viz.graph(c + a, collapse=True), "group/name") == ["outer"]


def test_gates_become_one_sigmoid():
    picture = drawn(models.gates_in_a_group, collapse=True, local=True)
    assert written(picture, "group/name") == ["sigmoid"]
    assert written(picture, "node/op") == ["×", "×", "+", "+"]
    assert written(picture, "arc/gradient")[-1] == "1 × 0.1966 = 0.1966"


def test_an_arc_carries_all_that_crosses_the_border():
    x = Value(3)
    with ad.group("cube"):
        y = x * x * x
    z = y * y
    picture = viz.graph(z, collapse=True)
    assert written(picture, "arc/gradient") == ["1458", "27", "27"]  # 6x⁵, and y twice
    assert written(picture, "group/gradient") == ["27 + 27 = 54"]
    assert viz.backprop(z, collapse=True).captions[-2] == "Through cube: ∂z/∂x = 54 × 27 = 1458"


def test_a_group_with_two_results_names_them():
    x = Value(3)
    with ad.group("cell"):
        c = x * 2
        h = c * c
    picture = viz.graph(h + c, collapse=True, local=True)
    assert written(picture, "arc/name") == ["h", "c"]
    assert written(picture, "arc/gradient")[0] == "26"  # no single factor


def test_an_rnn_is_a_box_for_each_step():
    L, variables = models.rnn()
    picture = drawn(lambda: (L, variables), collapse=True)
    check(picture, 14)
    assert written(picture, "group/name") == ["cell⁽¹⁾", "cell⁽²⁾", "cell⁽³⁾", "head"]
    assert written(picture, "arc/constant/name") == ["xs[0]", "xs[1]", "xs[2]"]
    first_state = next(node for node in ad.nodes(L) if node.op is ad.tanh)
    assert grid(picture, "arc2/gradient")[:, 0] == pytest.approx(ad.gradients(L)[first_state], 1e-3)


@pytest.mark.parametrize(
    ("collapse", "closed"),
    [
        (True, ["blocks.0", "blocks.1", "head"]),
        ("Residual", ["blocks.0", "blocks.1"]),
        (["blocks.1", "blocks.0.fc2"], ["blocks.0.fc2", "blocks.1"]),
        ("model", ["model"]),
    ],
)
def test_modules_close_by_path_or_by_class(collapse, closed):
    picture = drawn(models.resnet, collapse=collapse)
    check(picture)
    assert written(picture, "group/name") == closed


def test_a_wrong_name_gets_the_nearest():
    with pytest.raises(ValueError, match=r"collapse: nothing is called 'haed'. Nearest: head"):
        drawn(models.resnet, collapse="haed")


def test_weights_go_by_their_paths_and_arrays_by_their_variables():
    picture = drawn(models.residual_block)
    assert {"fc1.weight", "fc1.bias", "fc2.weight", "fc2.bias"} < set(written(picture, "node/name"))
    assert inside(picture, "block") == ["linear", "ReLU", "linear", "+"]
    assert written(drawn(models.resnet, collapse=True), "arc/constant/name") == ["X"]


def test_a_weight_that_is_drawn_keeps_its_arcs_into_closed_modules():
    net = models.Residual()
    L = net(np.ones(3)).sum() + (net.fc1.weight**2).sum()
    names = written(viz.graph(L, collapse=True, show="shapes"), "node/name")
    assert names == ["fc1.weight", "L"]
    assert len(written(viz.graph(L, collapse=True, show="shapes"), "arc/shape")) == 9
    picture = viz.graph(L, collapse=True, highlight=net.fc2.bias)
    assert "fc2.bias" in written(picture, "node/name")


def test_no_two_vertices_share_a_name():
    gate = Value(1)
    for _ in range(2):
        with ad.group("gate"):
            last = gate.exp() if _ == 0 else last.exp()  # noqa: F821
    picture = viz.graph(last + 1, collapse=True)
    assert written(picture, "group/name") == ["gate⁽¹⁾", "gate⁽²⁾"]


def test_a_deck_closes_groups_before_it_cuts():
    deck = drawn(lambda: models.resnet(6), viz.backprop)
    check(deck[0])
    assert (len(written(deck[0], "group/name")), line(deck[0], "note")) == (7, "")


def test_too_many_arcs_close_and_then_are_cut():
    closed = drawn(lambda: models.steps_in_groups(80))
    assert (len(written(closed, "group/name")), line(closed, "note")) == (80, "")
    cut = drawn(lambda: models.steps_in_groups(500), collapse=True)
    assert written(cut, "group/name")[-1] == "step 500"
    assert line(cut, "note").startswith("Cut")


def test_an_mlp_has_no_boxes_until_it_is_collapsed():
    assert not texts(drawn(courses.two_two_two), ".*/title")
    assert written(drawn(courses.two_two_two, collapse=True), "group/name") == [
        "layers.0",
        "layers.1",
    ]
    model = nn.MLP(2, [2, 1])
    assert "layers.0" in written(viz.graph(model([1, 2]), collapse="layers.1"), "group/title")


def test_dot_has_the_boxes_as_clusters():
    source = drawn(models.gates_in_a_group).dot
    dot = pytest.importorskip("pygraphviz").AGraph(string=source)
    [cluster] = dot.subgraphs()
    assert (cluster.graph_attr["label"], len(cluster.nodes())) == ("sigmoid", 4)


@pytest.mark.parametrize("how", [viz.graph, viz.backprop])
@pytest.mark.parametrize("steps", [2, 6])
def test_a_click_opens_and_closes_a_group(page, tmp_path, how, steps):
    made = drawn(lambda: models.steps_in_groups(steps), how, collapse=True)
    page.goto(made.save(tmp_path / "page.html").as_uri())

    def gates():
        return page.locator("[data-key$='/op']", has_text="tanh").count()

    assert gates() == 0
    page.click("[data-key='group1/name'] text")
    assert gates() == 1
    page.click("[data-key='group0/name'] text")
    assert gates() == (2 if steps == 2 else 1)
    page.click("[data-key='group0/title'] text")
    assert gates() == (1 if steps == 2 else 0)


def test_an_opened_layer_closes_again(page, tmp_path):
    page.goto(drawn(models.residual_block, collapse=True).save(tmp_path / "page.html").as_uri())
    page.click("[data-key='group1/name'] text")
    assert page.locator("text=fc1.weight").count() == 1
    page.click("[data-key$='/module'] text")
    assert page.locator("text=fc1.weight").count() == 0


def test_a_place_in_a_sequential_does_not_read_as_a_number():
    model = nn.Sequential(nn.Linear(2, 2), nn.Dropout(0.5))
    loss = model([1, 2]).sum()
    assert "Dropout 1" in written(viz.graph(loss), "node/module")
    assert written(viz.graph(loss, collapse="1"), "group/name") == ["Dropout 1"]


def test_groups_are_chosen_by_module_by_class_or_by_their_list():
    class Net(nn.Module):
        def __init__(self):
            self.blocks, self.head = [nn.Linear(2, 2), nn.Linear(2, 2)], nn.Tanh()

        def forward(self, x):
            return self.head(self.blocks[1](self.blocks[0](x)))

    net = Net()
    loss = net([1, 2]).sum()
    for choice in (nn.Linear, "Linear", "blocks", net.blocks):
        assert written(viz.graph(loss, collapse=choice), "group/name") == ["blocks.0", "blocks.1"]
    assert written(viz.graph(loss, collapse=net.head), "group/name") == ["head"]
    with pytest.raises(ValueError, match="nothing is called 'ReLU'"):
        viz.graph(loss, collapse=nn.ReLU)

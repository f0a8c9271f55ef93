import re
from xml.etree import ElementTree

import numpy as np
import pytest

import autodiff as ad
import nn
import viz
from autodiff import Value
from tests.autodiff.op_cases import CASES, OURS
from tests.viz.graph.looking import check, grid, line, texts, written

AWKWARD = ["w_{1}", "x<0", "<b>", r"\nu", "a&amp;b", "$5", "[0:2]", "</script>", "가중치", "重み"]
AWKWARD += ['say "a"', "back\\", r"\N", "a|b:c"]


def faded(picture, role):
    return {text.text for text in texts(picture, f".*{role}") if text.opacity < 1}


def parsed(dot):
    return pytest.importorskip("pygraphviz").AGraph(string=dot)


def student_loss():
    X, y = nn.student_data()
    return nn.mse_loss(nn.student_network()(X[0]), y[0])


def test_a_fork_adds_up_its_arcs():
    x, w = Value(3), Value(2)
    picture = viz.graph(x * x + w * x)
    assert sorted(written(picture, "arc/gradient")) == ["1", "1", "2", "3", "3", "3"]
    assert sorted(written(picture, "arc/value")) == ["2", "3", "3", "3", "6", "9"]
    assert written(picture, "node/gradient") == ["2 + 3 + 3 = 8", "1"]


def test_a_difference_is_one_node_that_shows_its_order():
    a, b = Value(5), Value(2)
    gap = b - a
    picture = viz.graph(gap)
    assert written(picture, "node/name") == ["a", "b", "gap"]
    assert written(picture, "node/op") == ["b − a"]


def test_a_label_wins_over_a_variable_name():
    x = Value(1, "input")
    assert written(viz.graph(x.tanh()), "node/name") == ["input", "v₁"]


def test_a_constant_has_no_gradient_and_a_tiny_gradient_is_not_zero():
    picture = viz.graph(Value(3) * 1e-6)
    assert written(picture, "node/op") == ["×1e−6"]
    assert written(picture, "arc/gradient") == ["1e−6"]


def test_inputs_that_the_caller_left_out_are_not_drawn():
    assert written(viz.graph(ad.clip(Value(3), max=5)), "node/op") == ["clip max=5"]


def test_upstream_times_local():
    w = Value(2)
    picture = viz.graph((w * -3 - 4) ** 2, local=True)
    assert "−20 × (−3) = 60" in written(picture, "arc/gradient")


def test_numbers_belong_to_the_forward_pass_and_nothing_is_changed():
    x, _c = Value([3.0]), np.array([5.0])  # which has no name to lose by the edit
    y = (x * x * _c).sum()
    before = viz.graph(y).render("svg")
    x.data[0], _c[0] = 10, 10
    assert viz.graph(y).render("svg") == before
    assert (x.data, x.grad, y.grad) == (10, 0, 0)


def test_an_array_root_needs_a_seed():
    y = Value([1, 2]) ** 2
    with pytest.raises(ValueError, match="seed"):
        viz.graph(y)
    assert grid(viz.graph(y, seed=[1, 10]), "arc0/gradient").tolist() == [[2], [40]]


def test_a_lone_leaf():
    assert written(viz.graph(Value(7)), "node/value") == ["7"]


def test_a_users_op():
    @ad.op
    def cube(x):
        return x**3

    cube.wrt("x")(lambda grad, out, x: grad * 3 * x**2)
    picture = viz.graph(cube(Value(2)))
    assert (written(picture, "node/op"), written(picture, "arc/gradient")) == (["cube"], ["12"])


@pytest.mark.parametrize("direction", ["LR", "RL", "TB", "BT"])
def test_the_student_graph_is_whole_and_legible(measure, direction):
    picture = viz.graph(student_loss(), direction=direction)
    measure(picture).check(11)
    table = "−5522 −6903 −1381 −423.8 −529.8 −106 −7400 −9249 −1850 −23.74 −1.455 −45.3 −120"
    assert set(table.split()) <= set(written(picture, "arc/gradient"))
    assert line(picture, "note") == ""


@pytest.mark.parametrize(
    ("direction", "axis", "sign"), [("LR", 0, 1), ("RL", 0, -1), ("TB", 1, 1), ("BT", 1, -1)]
)
def test_direction(direction, axis, sign):
    picture = viz.graph(Value(1).exp(), direction=direction)
    at = {text.get_label(): text.get_position()[axis] * sign for text in picture.figure.texts}
    assert at["node0/name"] < at["arc0/value"] < at["node1/name"]


def test_labels_are_shown_as_typed():
    root = ad.stack([Value(1, label) for label in AWKWARD]).sum()
    picture = viz.graph(root, depth=2)
    for svg in (picture.render("svg"), parsed(picture.dot).draw(format="svg", prog="dot")):
        texts = ElementTree.fromstring(svg).iterfind(".//{*}text")
        assert set(AWKWARD) <= {text.text for text in texts}


def test_dot_keeps_parallel_arcs(tmp_path):
    x = Value(3)
    path = viz.graph(x * x, direction="TB").save(tmp_path / "square.dot")
    dot = parsed(path.read_text(encoding="utf-8"))
    assert [edge.attr["label"] for edge in dot.edges()] == [r"▾ 3\n▴ 3"] * 2
    assert dot.graph_attr["rankdir"] == "TB"


@pytest.mark.parametrize("format", ["svg", "png", "pdf", "dot"])
def test_the_same_input_gives_the_same_bytes(format):
    first, second = (viz.graph(student_loss()).render(format) for _ in range(2))
    assert first == second


def test_highlight_dims_all_but_the_paths():
    w, x, b = Value(2), Value(3), Value(1)
    product = w * x
    loss = product + b
    picture = viz.graph(loss, highlight=w)
    assert faded(picture, "/name") == {"x", "b"}
    assert line(picture, "caption") == "∂loss/∂w = 3"
    assert faded(viz.graph(loss, highlight=["w", b]), "/name") == {"x"}


def test_blanks_give_nothing_away():
    x, w = Value(3), Value(7)
    y = x * x * w + x
    for options in ({}, {"local": True}, {"highlight": x}):
        picture = viz.graph(y, blanks=True, **options)
        assert not re.search(r"\d", line(picture, r"(arc\d+|node[0-3])/gradient.*"))
        assert "43" not in picture.dot + "".join(t.get_text() for t in picture.figure.texts)
    some = written(viz.graph(y, blanks=[w]), "arc/gradient")
    assert sorted(some) == ["1", "1", "21", "21", "7", "_______"]


def test_korean(measure):
    손실 = Value(3, "가중치") * 2
    legibility = measure(viz.graph(손실, lang="ko"))
    assert {"값 ▸", "◂ 손실의 기울기", "가중치"} <= set(legibility.texts)


def test_a_long_graph_is_cut_and_says_so(measure):
    x = Value(2)
    total = sum(x * 1.0 for _ in range(1000))
    picture = viz.graph(total)
    measure(picture).check(11)
    assert re.match(r"Cut to depth \d+ around total: \d+ of 2,001 nodes", line(picture, "note"))
    assert "1000" in written(picture, "node/gradient")
    assert "Cut to depth" in picture.dot


def test_a_wide_node_counts_what_it_leaves_out(measure):
    picture = viz.graph(ad.weighted_sum([Value(i) for i in range(3000)], [2.0] * 3000))
    measure(picture).check(11)
    shown = len(written(picture, "arc/value"))
    assert written(picture, "node/more") == [f"+{3000 - shown:,} arcs"]


def test_a_cut_graph_follows_the_highlighted_paths():
    model = nn.MLP(30, [30, 1], activation="tanh")
    picture = viz.graph(model([0.1] * 30), highlight=model.parameters()[0])
    assert written(picture, "node/name") == ["w₁₁", "s₁", "z₁", "ŷ"]


def test_around_and_depth():
    chain = [Value(1, "n0")]
    for i in range(1, 500):
        chain.append(chain[-1] + 0)
        chain[-1].label = f"n{i}"
    picture = viz.graph(chain[-1], around="n50", depth=2)
    assert written(picture, "node/name") == ["n48", "n49", "n50", "n51", "n52"]
    assert "n7" in written(viz.graph(chain[-1], highlight=chain[7]), "node/name")
    assert line(viz.graph(chain[30], depth=30), "note") == ""
    with pytest.raises(ValueError, match="too much to lay out"):
        viz.graph(chain[-1], depth=500)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"highlight": Value(1)}, ValueError, "does not depend on"),
        ({"highlight": "wieght"}, ValueError, "Nearest: weight"),
        ({"highlight": "twin"}, ValueError, "2 nodes are called 'twin': twin⁽¹⁾, twin⁽²⁾"),
        ({"around": 3}, TypeError, "around takes a Value"),
        ({"show": "formula"}, ValueError, "show must be one of 'numbers', 'formulas'"),
        ({"collapse": "a"}, ValueError, "has no groups"),
        ({"collapse": 2}, TypeError, "collapse takes"),
        ({"tangent": "weight", "local": True}, ValueError, "leave out local"),
        ({"depth": 0}, ValueError, "depth must be"),
        ({"titel": "a"}, TypeError, "title"),
    ],
)
def test_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        viz.graph(Value(1, "weight") * Value(1, "twin") + Value(2, "twin"), **options)


def test_a_small_fixed_power_is_raised():
    x, n = Value(3, "x"), Value(2, "n")
    picture = viz.graph(ad.stack([x**3, ad.square(x), x**0.5, x**n, 2**x]).sum())
    assert {"( )³", "( )²", "^0.5", "x ^ n", "2^( )"} <= set(written(picture, "node/op"))


def test_a_cut_follows_the_gradient_back_past_a_shared_weight():
    w, h = Value(1.5, "w"), Value(0.1, "h0")
    for n in range(1, 301):
        h = w * h
        h.label = f"h{n}"
    assert set(written(viz.graph(h, depth=3), "node/name")) == {"w", "h297", "h298", "h299", "h300"}
    middle = viz.graph(h, around="h100", depth=2)
    assert set(written(middle, "node/name")) == {"w", "h98", "h99", "h100", "h101", "h102"}


def test_an_operand_with_an_ordinary_name_is_written_whole():
    error = Value(6, "prediction") - Value(10, "target")
    assert written(viz.graph(error), "node/op") == ["prediction − target"]


def test_a_name_can_be_typed_without_subscripts():
    picture = viz.graph(student_loss(), highlight="w11", around="yhat")
    assert line(picture, "caption").endswith("∂w₁₁ = −5522")


def test_korean_names_the_ops():
    loss = nn.mse_loss(ad.identity(Value(1)), 3)
    assert written(viz.graph(loss, lang="ko"), "node/op") == ["항등 함수", "제곱오차 target=3"]


def test_micrograds_example_is_whole(measure):
    a, b = Value(-4.0), Value(2.0)
    c = a + b
    d = a * b + b**3
    c += c + 1
    c += 1 + c + (-a)
    d += d * 2 + (b + a).relu()
    d += 3 * d + (b - a).relu()
    f = (c - d) ** 2
    picture = viz.graph(f / 2.0 + 10.0 / f)
    measure(picture).check(11)
    assert (line(picture, "note"), picture.points) == ("", (960, 540))
    assert written(picture, "node/gradient")[:2] == ["138.8", "645.6"]


def test_nan_and_inf_gradients_are_written_as_that(measure):
    x = Value(0.0)
    with np.errstate(all="ignore"):
        picture = viz.graph(x.sqrt() - x.sqrt(), local=True)
    measure(picture).check(11)
    assert written(picture, "node/gradient")[0] == "−inf + inf = nan"


def test_a_constant_stands_in_its_gate_and_no_name_is_invented():
    x = Value(2)
    y = ad.maximum(1 / (1 - (-x + -3)), 0) - 4
    picture = viz.graph(y)
    assert written(picture, "node/op") == ["×−1", "+(−3)", "1−( )", "1÷( )", "max(·, 0)", "−4"]
    assert written(picture, "node/name") == ["x", "y"]


def test_a_weighted_sum_shows_what_each_weight_is_multiplied_by():
    picture = viz.graph(ad.weighted_sum([Value(1), Value(2), 7], [4, -5, 8], 3))
    assert written(picture, "arc/constant") == ["×4", "×−5", "7", "8"]
    assert written(picture, "node/op") == ["Σ bias=3"]


def test_a_list_of_outputs_starts_from_each():
    a, b = Value(2), Value(3)
    u = a * b
    v = u + a
    picture = viz.graph([u, v])
    assert written(picture, "node/name") == ["a", "b", "u", "v"]
    assert written(picture, "node/gradient") == ["1 + 6 = 7", "1 + 1 = 2", "1"]
    assert "(u + v)" in line(picture, "legend/gradient")
    assert written(viz.graph([u, v], seed=[0, 10]), "node/gradient")[0] == "10 + 30 = 40"
    check(viz.graph(nn.MLP(2, [2, 2])([[1, 2], [3, 4]])))


@pytest.mark.parametrize(
    ("outputs", "seed", "message"),
    [
        ([], None, "expected a Value"),
        ([Value(1), 2], None, "expected a Value"),
        ([Value(1), Value(2)], [1], "each of the 2 outputs"),
        ([Value(1), Value([1, 2])], None, r"shape \(2,\) needs a gradient"),
    ],
)
def test_a_bad_list_of_outputs(outputs, seed, message):
    with pytest.raises((TypeError, ValueError), match=message):
        viz.graph(outputs, seed=seed)


def test_a_frozen_weight_has_a_value_and_no_gradient():
    w, x = Value(2), Value(3)
    w.requires_grad = False
    picture = viz.graph(w * x)
    assert (written(picture, "arc/value"), written(picture, "arc/gradient")) == (["2", "3"], ["2"])
    assert len(viz.backprop(w * x)) == 4
    assert written(viz.graph(w * x + w), "node/gradient") == ["1"]
    L = w * x
    assert "∂L/∂x = 2" in (last := viz.backprop(L).captions[-1]) and "∂w" not in last
    assert [row[-1] for row in viz.trace_table(L).rows] == ["", 2, 1]


def test_a_highlighted_leaf_is_not_repeated():
    w = Value(0.5)
    y = sum((w * x - 1) ** 2 for x in range(6))
    assert line(viz.graph(y), "legend/repeated")
    assert not line(viz.graph(y, highlight=w), "legend/repeated")


@pytest.mark.parametrize("case", list({case.text: case for case in CASES}.values())[::3], ids=str)
def test_any_op_is_drawn_stepped_and_traced(case):
    loss = case(OURS, *map(Value, case.inputs())).sum()
    check(viz.graph(loss, local=True))
    assert len(viz.backprop(loss, forward=True)) > len(ad.steps(loss))
    assert len(viz.trace_table(loss).rows) == len(ad.nodes(loss))


def test_a_node_made_under_no_grad_has_nothing_behind_it():
    with ad.no_grad():
        first = Value([1, 2])[0]
    assert written(viz.graph(first * Value(3)), "node/op") == ["[ ]", "×"]


def test_a_tiny_page():
    with ad.group("all"):
        y = Value(1) * 2
    assert viz.graph(y, size=(1, 1)).points == (72, 72)


def test_a_control_character_does_not_break_dot():
    dot = parsed(viz.graph(Value(1, "a\x00b\x1bc") * 2).dot)
    assert dot.get_node("node0").attr["label"] == "a b c"


def test_a_numpy_array_of_values_is_drawn_as_their_list():
    w = np.array([Value(2, "a"), Value(3, "b")])
    outputs = w * w[0]
    expected = viz.graph(list(outputs), highlight=list(w)).render("svg")
    assert viz.graph(outputs, highlight=w).render("svg") == expected


@pytest.mark.parametrize("options", [{"decimals": 2}, {"decimals": 0}, {"digits": 1}])
def test_no_option_rounds_a_constant_into_another_formula(options):
    root = ad.weighted_sum([(Value(2) ** 2 + 1e-5).sqrt() * 365], [0.001])
    picture = viz.graph(root, **options)
    assert written(picture, "node/op") == ["( )²", "+1e−5", "√", "×365", "Σ"]
    assert written(picture, "arc/constant") == ["×0.001"]


def test_a_weight_is_chosen_as_in_a_network():
    model = nn.Sequential(nn.Linear(2, 2), nn.Tanh(), nn.Linear(2, 1))
    loss, first = model([1, 2]).sum(), model[0]
    for chosen, meant in [(first.weight[1, 0], first.weight), (first, first.parameters())]:
        assert viz.graph(loss, highlight=chosen).frame == viz.graph(loss, highlight=meant).frame
    with pytest.raises(ValueError, match="does not depend on"):
        viz.graph(loss, highlight=nn.Linear(2, 2))
    with pytest.raises(TypeError, match="Call it"):
        viz.graph(model)

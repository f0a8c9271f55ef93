import operator
import re
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pygraphviz import AGraph

import autodiff as ad
import nn
import viz
from autodiff import Value

AWKWARD = ["w_{1}", "x<0", "<b>", r"\nu", "a&amp;b", "$5", "[0:2]", "</script>", "가중치", "重み"]
AWKWARD += ['say "a"', "back\\", r"\N", "a|b:c"]


def written(picture, role):
    """The texts of one role, such as "arc/gradient", without their pointers."""
    kind, part = role.split("/")
    found = {}
    for text in picture.figure.texts:
        if re.fullmatch(rf"{kind}\d+/{part}(/value)?", text.get_label()):
            found.setdefault(text.get_label(), []).append(text.get_text().strip("▸◂▾▴ "))
    return [" ".join(lines) for lines in found.values()]


def line(picture, key):
    return " ".join(t.get_text() for t in picture.figure.texts if t.get_label() == key)


def faded(picture, role):
    texts = [t for t in picture.figure.texts if t.get_label().endswith(role)]
    return {t.get_text() for t in texts if t.get_alpha() < 1}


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
    assert written(picture, "arc/constant") == ["1e−6"]
    assert written(picture, "arc/gradient") == ["1e−6"]


def test_inputs_that_the_caller_left_out_are_not_drawn():
    assert written(viz.graph(ad.clip(Value(3), max=5)), "arc/constant") == ["5"]


def test_upstream_times_local():
    w = Value(2)
    picture = viz.graph((w * -3 - 4) ** 2, local=True)
    assert "−20 × (−3) = 60" in written(picture, "arc/gradient")


def test_numbers_belong_to_the_forward_pass_and_nothing_is_changed():
    x, c = Value([3.0]), np.array([5.0])
    y = (x * x * c).sum()
    before = viz.graph(y).render("svg")
    x.data[0], c[0] = 10, 10
    assert viz.graph(y).render("svg") == before
    assert (x.data, x.grad, y.grad) == (10, 0, 0)


def test_arrays_show_their_shape_and_few_entries():
    W, x = Value(np.ones((2, 4))), Value([1, 2, 3, 4])
    picture = viz.graph((W @ x)[0:2].sum(axis=0), local=True)
    assert written(picture, "node/shape") == ["(2, 4)", "(4,)", "(2,)", "(2,)"]
    assert {"array(2×4)", "[1, 2, 3, 4]"} <= set(written(picture, "arc/value"))
    assert "[2, 2, 2, 2]" in written(picture, "arc/gradient")
    assert written(picture, "node/op") == ["W @ x", "v₁[0:2]", "Σ axis=0"]


def test_an_array_root_needs_a_seed():
    y = Value([1, 2]) ** 2
    with pytest.raises(ValueError, match="seed"):
        viz.graph(y)
    assert written(viz.graph(y, seed=[1, 10]), "arc/gradient") == ["[2, 40]"]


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


@st.composite
def graphs(draw):
    labels = st.sampled_from(["", "w", "a very long name " * 6, "수업 참여 수", "two\nlines"])
    data = st.sampled_from([-1234.5678, 1e-7, 0.5, [0.12345, -2.5], np.ones((4, 2)) / 3])
    nodes = [Value(draw(data), draw(labels)) for _ in range(draw(st.integers(1, 4)))]
    for _ in range(draw(st.integers(1, 9))):
        combine = draw(st.sampled_from([operator.add, operator.sub, lambda x, y: x * y.tanh()]))
        nodes.append(combine(nodes[-1], draw(st.sampled_from(nodes))) / 3)
    return nodes[-1].sum()


def test_nothing_overlaps_on_many_shapes(measure):
    @settings(max_examples=30)
    @given(graphs(), st.sampled_from(["LR", "RL", "TB", "BT"]), st.booleans())
    def check(root, direction, local):
        picture = viz.graph(root, direction=direction, local=local, title="A title")
        measure(picture).check(8)
        shapes = [a for a in picture.figure.artists if re.fullmatch(r"node\d+", a.get_label())]
        boxes = [shape.get_window_extent() for shape in shapes]
        assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))

    check()


def test_each_arc_runs_between_its_own_value_and_gradient():
    figure = viz.graph(student_loss(), local=True).figure
    boxes = {text.get_label(): text.get_window_extent() for text in figure.texts}
    lines = [a for a in figure.artists if a.get_label().endswith("/line") and a.get_linewidth()]
    assert len(lines) == 20
    for arc in lines:
        key = arc.get_label().removesuffix("/line")
        value, gradient = boxes[f"{key}/value"], boxes[f"{key}/gradient"]
        points = arc.get_transform().transform(arc.get_path().vertices)
        height = np.interp((value.x0 + value.x1) / 2, *points.T)
        assert gradient.y1 - 2 <= height <= value.y0 + 2


def test_labels_are_shown_as_typed():
    root = ad.stack([Value(1, label) for label in AWKWARD]).sum()
    picture = viz.graph(root, depth=2)
    for svg in (picture.render("svg"), AGraph(string=picture.dot).draw(format="svg", prog="dot")):
        texts = ElementTree.fromstring(svg).iterfind(".//{*}text")
        assert set(AWKWARD) <= {text.text for text in texts}


def test_dot_keeps_parallel_arcs(tmp_path):
    x = Value(3)
    path = viz.graph(x * x, direction="TB").save(tmp_path / "square.dot")
    dot = AGraph(string=path.read_text(encoding="utf-8"))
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
        assert not re.search(r"\d", "".join(written(picture, "arc/gradient")))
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
    shown = len(written(picture, "arc/value") + written(picture, "arc/constant"))
    assert written(picture, "node/more") == [f"+{6000 - shown:,} arcs"]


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
        ({"highlight": "twin"}, ValueError, "2 nodes are called"),
        ({"around": 3}, TypeError, "around takes a Value"),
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
    assert {"x³", "x²", "x ^ 0.5", "x ^ n", "2 ^ x"} <= set(written(picture, "node/op"))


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
    assert written(viz.graph(loss, lang="ko"), "node/op") == ["항등 함수", "제곱오차"]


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
    measure(picture).check(8)
    assert line(picture, "note") == ""
    assert {"138.8", "645.6"} <= set(written(picture, "node/gradient"))


@pytest.mark.parametrize("direction", ["LR", "RL", "TB", "BT"])
def test_arrowheads_keep_apart(direction):
    artists = viz.graph(student_loss(), direction=direction).figure.artists
    heads = [a.get_path() for a in artists if len(a.get_path().vertices) == 4 and not a.get_lw()]
    assert len(heads) == 27
    assert not any(a.intersects_path(b) for a, b in combinations(heads, 2))


def test_nan_and_inf_gradients_are_written_as_that(measure):
    x = Value(0.0)
    with np.errstate(all="ignore"):
        picture = viz.graph(x.sqrt() - x.sqrt(), local=True)
    measure(picture).check(11)
    assert written(picture, "node/gradient")[0] == "−inf + inf = nan"

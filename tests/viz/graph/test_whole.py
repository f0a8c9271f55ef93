"""Any graph is drawn whole, and can be read."""

import operator
import re
from collections import Counter
from contextlib import nullcontext

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import autodiff as ad
import nn
import viz
from autodiff import Value
from tests.viz.graph import courses, models
from tests.viz.graph.looking import (
    OUTWARDS,
    bounds,
    check,
    drawn,
    holds,
    line,
    overlap,
    smallest,
    texts,
    written,
)
from viz.drawing import Arrow, Box

SLIDE = (960, 540)
LARGE = set(courses.ALL[:11]) - {courses.three_students, courses.matrix_mlp_with_decay}


def marks(picture):
    return Counter(text.text for text in texts(picture, r"mark\d+/name"))


def arcs_of(picture):
    return {s.key for s in picture.scene.shapes if re.fullmatch(r"arc\d+/line", s.key)}


@pytest.mark.parametrize("make", courses.ALL + models.ALL, ids=lambda make: make.__name__)
def test_a_course_graph_has_the_gradient_of_every_arc(make):
    picture, steps = drawn(make), ad.steps(make()[0])
    check(picture, 14 if make in LARGE else 11)
    assert line(picture, "note") == ""
    assert picture.points == SLIDE or make not in courses.ALL[:11]
    keys = (re.match(r"(arc\d+)/gradient", shape.key) for shape in picture.scene.shapes)
    assert len({key[1] for key in keys if key}) == len(steps)
    scalars = [ad.number(step.contribution) for step in steps if not step.input.shape]
    assert sorted(written(picture, "arc/gradient")) == sorted(scalars)


def test_a_small_graph_stays_on_one_line_and_a_long_one_folds():
    assert not marks(drawn(courses.sigmoid_gates))
    assert marks(drawn(courses.vanishing_chain)) == {"a": 2, "b": 2, "c": 2}


def test_no_mark_is_a_nodes_name():
    h, variables = courses.vanishing_chain()
    variables["x"].label, h.label = "a", "c"
    assert set(marks(viz.graph(h))) == {"b", "d", "e"}


def test_a_repeated_leaf_has_its_total_once():
    L, variables = courses.recurrent()
    picture = drawn(lambda: (L, variables))
    assert [text.text for text in texts(picture, "node.*/name")].count("w") == 4
    totals = [ad.number(ad.gradients(L)[variables[name]]) for name in "wu"]
    assert written(picture, "node/gradient") == [*totals, "1"]
    assert line(picture, "legend/repeated")


def test_the_page_grows_only_if_its_size_was_not_given():
    grown = drawn(courses.tanh_mlp)
    assert grown.points[1] > SLIDE[1]
    assert 11 <= smallest(grown) < 11.3
    fixed = drawn(courses.tanh_mlp, size=(40 / 3, 7.5))
    check(fixed)
    assert fixed.points == pytest.approx(SLIDE)
    assert (len(written(fixed, "group/name")), line(fixed, "note")) == (9, "")


def chain(length):
    h = Value(0.5)
    for _ in range(length):
        h = h.sin()
    return h


def test_400_arcs_are_whole_and_401_are_cut():
    whole = viz.graph(chain(400), title="A long title " * 12)
    check(whole)
    assert (len(arcs_of(whole)), line(whole, "note")) == (400, "")
    cut = viz.graph(chain(401))
    assert (cut.points, line(cut, "note")[:12]) == (SLIDE, "Cut to depth")


def test_400_arcs_into_one_node():
    picture = viz.graph(ad.weighted_sum([Value(n) for n in range(400)], [2.0] * 400))
    check(picture)
    assert written(picture, "arc/gradient") == ["2"] * 400


@st.composite
def graphs(draw, most=14):
    labels = st.sampled_from(["", "", "w", "a very long name " * 6, "수업 참여 수", "two\nlines"])
    scalars = [-1234.5678, 1e-7, 0.5]
    data = st.sampled_from(scalars + draw(st.sampled_from([[], [[0.12, -2.5], np.ones((9, 2))]])))
    nodes = [Value(draw(data), draw(labels)) for _ in range(draw(st.integers(1, 5)))]
    ops = [operator.add, operator.sub, lambda x, y: x * y.tanh() / 3, lambda x, y: x.sin()]
    ops += [lambda x, y: ad.weighted_sum([x.sum(), y.sum()], [2, y.mean()], x.sum())]

    def grow(count, depth):
        while count:
            take = draw(st.integers(1, count))
            name = draw(st.sampled_from([None, None, "g", "a group with a long name"]))
            with ad.group(name) if name and depth < 3 else nullcontext():
                if name and depth < 3:
                    grow(take, depth + 1)
                else:
                    for _ in range(take):
                        x = draw(st.sampled_from([nodes[-1], *nodes[-3:]]))
                        nodes.append(draw(st.sampled_from(ops))(x, draw(st.sampled_from(nodes))))
            count -= take

    grow(draw(st.integers(1, most)), 0)
    return [node.sum() for node in nodes[-draw(st.sampled_from([1, 1, 3])) :]]


OPTIONS = st.fixed_dictionaries(
    {"direction": st.sampled_from(["LR", "LR", "RL", "TB", "BT"]), "local": st.booleans()},
    optional={
        "collapse": st.booleans(),
        "show": st.sampled_from(["formulas", "shapes", "derivatives"]),
        "title": st.just("A title"),
        "blanks": st.booleans(),
    },
)


@settings(max_examples=60)
@given(graphs(), OPTIONS)
def test_nothing_overlaps_on_random_graphs(outputs, options):
    picture = viz.graph(outputs, **options)
    check(picture)
    assert line(picture, "note") == ""
    assert all(count >= 2 for count in marks(picture).values())


@settings(max_examples=40)
@given(graphs())
def test_each_arc_joins_its_own_two_nodes(outputs):
    """Follow each line from box to box, through marks, and hold that against the engine."""
    root = sum(outputs[1:], outputs[0])
    for n, node in enumerate(ad.nodes(root)):
        node.label = f"n{n}"
    picture = viz.graph(root, show="shapes")
    shapes = picture.scene.shapes
    names = {t.key.removesuffix("/name"): t.text for t in texts(picture, "(node|mark).*/name")}
    boxes = [(names[s.key], bounds(s)) for s in shapes if isinstance(s, Box) and s.key in names]

    def at(point):
        return next((n for n, box in boxes if holds(box + OUTWARDS, np.tile(point, 2))), "")

    found = []
    for key in arcs_of(picture):
        pieces = [s for s in shapes if isinstance(s, Arrow) and s.key == key]
        stops = [at(piece.points[n]) for piece in pieces for n in (0, -1)]
        assert stops[1:-1:2] == stops[2:-1:2]  # what ends at a mark goes on from its twin
        found.append((stops[0], stops[-1]))
    assert sorted(found) == sorted((s.input.label, s.node.label) for s in ad.steps(root))


@pytest.mark.parametrize("direction", ["LR", "RL", "TB", "BT"])
def test_the_first_operand_comes_in_first(direction):
    a, b = Value(5), Value(2)
    deep = (b * 2).tanh() + a
    for root, first in [(deep - a, deep), (a / deep, a), (b**deep, b)]:
        picture = viz.graph(root, direction=direction)
        tips = [s for s in picture.scene.shapes if isinstance(s, Arrow) and s.head][-2:]
        upper = min(tips, key=lambda s: s.points[-1][direction in ("LR", "RL")])
        assert line(picture, upper.key.replace("line", "value")).strip("▸◂▾▴ ") == ad.number(
            first.data
        )


@pytest.mark.parametrize("direction", ["LR", "RL", "TB", "BT"])
def test_arrowheads_keep_apart(direction):
    (X, y), model = nn.student_data(), nn.student_network()
    shapes = viz.graph(nn.mse_loss(model(X[0]), y[0]), direction=direction).scene.shapes
    heads = [np.array(s.outline()[1]) for s in shapes if isinstance(s, Arrow) and s.head]
    places = np.array([[*head.min(0), *head.max(0)] for head in heads])
    assert len(heads) == 20
    assert all(overlap(places, place).sum() == 1 for place in places)

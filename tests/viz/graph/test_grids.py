import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import autodiff as ad
import nn
import viz
from autodiff import Value
from tests.viz.graph import courses
from tests.viz.graph.looking import check, drawn, grid, line, texts, written
from viz.drawing import Polygon, Style, blend

COLORS = Style().colors


def cells(picture, key):
    """Their colours, row after row."""
    shades = [s for s in picture.scene.shapes if isinstance(s, Polygon) and s.key == f"{key}/grid"]
    return [fill for _, fill in sorted((r[0][::-1], s.fill) for s in shades for r in s.rings)]


def test_a_small_matrix_shows_its_numbers():
    W, x = Value(np.arange(9).reshape(3, 3)), np.array([1, -2, 0.5])
    picture = viz.graph((W @ x).sum())
    assert grid(picture, "arc0/value").tolist() == W.data.tolist()
    assert grid(picture, "arc0/gradient").tolist() == [x.tolist()] * 3
    assert written(picture, "arc/shape") == ["(3, 3)", "(3,)"]
    assert written(picture, "arc/constant/name") == ["x"]


def test_a_larger_one_is_a_heat_map_on_a_stated_scale():
    weights = np.zeros((10, 10))
    weights[0, :3] = 4, -2, 1
    picture = viz.graph((Value(np.ones((10, 10))) * weights).sum())
    assert line(picture, "arc0/gradient/scale") == "±4"
    shades = [(COLORS.gradient, 1), (COLORS.muted, 0.5), (COLORS.gradient, 0.25), (COLORS.ink, 0)]
    assert cells(picture, "arc0/gradient")[:4] == [blend(c, "#ffffff", x) for c, x in shades]
    assert line(picture, "legend/heat")


def test_a_large_one_keeps_its_extremes_and_gives_its_norm():
    weights = np.zeros((2, 400, 300))
    weights[1, 399, 299], weights[0, 0, 1] = -0.4, 0.3
    picture = viz.graph((Value(np.ones((2, 400, 300))) * weights).sum())
    check(picture)
    fills = cells(picture, "arc0/gradient")
    assert (len(fills), fills[-1], set(fills[1:-1])) == (144, COLORS.muted, {"#ffffff"})
    assert line(picture, "arc0/gradient/scale") == "±0.4 ‖0.5‖"


@pytest.mark.parametrize(("entry", "scale"), [(np.nan, "nan"), (np.inf, "inf"), (1e300, "1e300")])
def test_entries_that_are_out_of_bounds(entry, scale):
    x = np.ones(100)
    x[50] = entry
    picture = viz.graph(Value(x).sum())
    assert scale in line(picture, "arc0/value/scale")
    assert (COLORS.lit in cells(picture, "arc0/value")) == (entry != 1e300)


@pytest.mark.parametrize("shape", [(0,), (0, 3), (1,), (1, 1, 1), (40, 1)])
def test_odd_shapes(shape):
    x = Value(np.ones(shape, np.float32))
    check(viz.graph((x * x).sum(), local=True))
    assert len(viz.backprop((x * x).sum(), forward=True)) == 9


def test_formulas_are_the_textbooks():
    H, W, b = Value(np.ones((4, 3))), Value(np.ones((3, 2))), Value(np.ones(2))
    O = H @ W  # noqa: E741
    Z = O + b
    J = Z.sum()
    rules = written(viz.graph(J, show="formulas"), "arc/gradient")
    assert rules[:4] == ["∂J/∂O @ Wᵀ", "Hᵀ @ ∂J/∂O", "∂J/∂Z", "Σ₀ ∂J/∂Z"]


def test_a_long_rule_is_not_broken_inside_its_brackets():
    probabilities = Value(np.ones(3)).sigmoid()
    loss = probabilities.sum()
    [rule] = texts(viz.graph(loss, show="formulas"), "arc0/gradient")
    assert "\n" in rule.text
    assert "(1 − probabilities)" in rule.text


def test_shapes_alone_need_no_seed():
    picture = viz.graph(Value(np.ones((4, 3))) @ Value(np.ones(3)), show="shapes")
    assert written(picture, "arc/shape") + written(picture, "node/shape") == [
        "(4, 3)",
        "(3,)",
        "(4,)",
    ]
    assert not texts(picture, r"(arc|node)\d+/(value|gradient).*")


def test_derivatives_alone():
    a, b = Value(2), Value(-3)
    picture = viz.graph((a * b) ** 2, show="derivatives")
    assert written(picture, "arc/gradient") == ["−3", "2", "−12"]
    assert not texts(picture, r"(arc|node)\d+/value")


def test_tangents_flow_forwards():
    x1, x2 = Value(2), Value(5)
    y = x1.log() + x1 * x2 - x2.sin()
    picture = viz.graph(y, tangent=x1)
    assert written(picture, "arc/gradient") == ["1", "1", "0", "0.5", "5", "0", "5.5", "0"]
    assert written(picture, "node/gradient") == ["5.5"]
    assert line(picture, "legend/gradient") == "∂value/∂x1 ▸"


def test_the_tangent_of_an_array_goes_the_way_of_its_seed():
    L, variables = courses.attention_head()
    way = np.arange(8.0).reshape(4, 2)
    picture = drawn(lambda: (L, variables), tangent="Wq", seed=way)
    check(picture)
    slope = (ad.gradients(L)[variables["Wq"]] * way).sum()
    assert written(picture, "node/gradient") == [ad.number(slope)]


def test_the_trace_of_the_textbooks():
    x1, x2 = Value(2), Value(5)
    y = x1.log() + x1 * x2 - x2.sin()
    adjoints, tangents = viz.trace_table(y), viz.trace_table(y, "x1")
    assert [row[:2] for row in adjoints.rows[1:4]] == [
        ["x2", ""],
        ["v₁", "log(x1)"],
        ["v₂", "x1·x2"],
    ]
    assert [row[2] for row in adjoints.rows] == approx(
        [2, 5, 0.693, 10, 10.693, -0.959, 11.652], 1e-3
    )
    assert [row[-1] for row in adjoints.rows] == approx([5.5, 1.716, 1, 1, 1, -1, 1], 1e-3)
    assert [row[-1] for row in tangents.rows] == [1, 0, 0.5, 5, 5.5, 0, 5.5]
    assert adjoints.rows[0][3] == "∂y/∂v₂ × x2 + ∂y/∂v₁ × 1/x1"
    assert tangents.rows[4][3] == "∂v₁/∂x1 × 1 + ∂v₂/∂x1 × 1"
    assert "1.72" in viz.trace_table(y, decimals=2, lang="ko").markdown()


def test_decimals():
    picture = viz.graph(Value(1.2345) * 3 + Value([1000.5, 2]).sum(), decimals=2)
    assert written(picture, "arc/value")[0] == "1.23"
    assert "1000.50" in line(picture, "arc.*/value/column0")


def test_local_derivatives_of_small_arrays_are_numbers_and_of_large_ones_explained():
    small, large = (
        viz.graph((Value(np.arange(n)) ** 2).sum(), show="derivatives") for n in (3, 50)
    )
    assert grid(small, "arc0/gradient").ravel().tolist() == [0, 2, 4]
    assert not line(small, "legend/heat") and line(large, "legend/heat")


def test_an_output_that_is_larger_than_its_inputs_has_its_numbers():
    product = Value([[1], [2]]) * Value([3, 4])
    picture = viz.graph(product, seed=np.ones((2, 2)))
    assert grid(picture, "node2/value").tolist() == [[3, 4], [6, 8]]


@pytest.mark.parametrize(("scale", "sign"), [(0.5, "="), (0.004, "≈")])
@pytest.mark.parametrize("x", [[1, 2], 1])
def test_a_product_of_grids_says_equals_only_where_it_works_out(x, scale, sign):
    picture = viz.graph((Value(x) * np.array([60, 20])).sum() * scale, local=True, decimals=2)
    assert re.findall("[=≈]", line(picture, r"arc0/gradient/\d")) == [sign]


def test_the_legend_of_tangents_promises_no_total():
    w = Value(0.5)
    y = sum((w * x - 1) ** 2 for x in range(6))
    assert line(viz.graph(y, tangent=w), "legend/repeated") == "a pale box repeats a leaf"


def test_the_indices_of_a_typeset_name_need_no_brackets():
    W, h, gap = Value(2, "$W^{(1)}$"), Value(3, "$h_{t-1}$"), Value(4, "$a-b$")
    rules = " ".join(written(viz.graph(W * h * gap, show="formulas", math=True), "arc/gradient"))
    assert "× $W^{(1)}$" in rules and "× $h_{t-1}$" in rules and "× ($a-b$)" in rules


def test_other_variables_in_sight_do_no_harm():
    class Tensor:
        shape, ndim = (2,), 1

        def __array__(self, *args, **options):
            raise RuntimeError("Can't call numpy() on Tensor that requires grad")

    others = {"t": Tensor(), "gaps": pd.Series([pd.NA, 2]), "words": np.array(["a", "b"])}
    x = pd.Series([1.0, 2.0])
    picture = drawn(lambda: (Value([3, 4]) @ x.to_numpy(), {"x": x, **others}))
    assert written(picture, "arc/constant/name") == ["x"]


def test_an_image_of_one_channel_shows_its_numbers():
    image = Value(np.arange(6).reshape(1, 1, 2, 3))
    assert grid(viz.graph(image.sum()), "arc0/value").tolist() == image.data[0, 0].tolist()


def test_small_weights_keep_their_numbers_beside_a_batch_that_cannot():
    rng = np.random.default_rng(3)
    model = nn.Sequential(nn.Linear(2, 3), nn.ReLU(), nn.Linear(3, 1))
    for p in model.parameters():
        p.data = rng.uniform(-0.5, 0.5, p.shape)
    picture = viz.graph(nn.mse_loss(model(rng.normal(size=(24, 2))), rng.normal(size=24)))
    check(picture, 11)
    shown = {word for text in texts(picture) for word in text.text.split()}
    assert {ad.number(w) for p in model.parameters() for w in np.ravel(p.data)} <= shown

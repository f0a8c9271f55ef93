import math
import random
import re
from decimal import Decimal
from functools import partial
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import autodiff as ad
import nn
import viz
from viz.plots.charts import Bar, Dot, Line
from viz.plots.charts.geometry import clipped, simplified
from viz.plots.charts.ticks import ticks_of
from viz.scene.areas import Area

X, Y = nn.student_data()
COLORS = viz.plot(ad.sin).style.colors


def J(w):
    return (w - 2) ** 2


def bowl(w1, w2):
    return (w1 - 2) ** 2 + (w2 - 1) ** 2


def marks(picture, kind, color=None, panel=-1):
    found = [mark for mark in picture.panels[panel].marks if isinstance(mark, kind)]
    return [mark for mark in found if color in (None, mark.color)]


def vector(picture, color):
    (arrow,) = [line for line in marks(picture, Line, color) if line.head]
    return np.diff(np.array(arrow.points, float), axis=0)[0]


def landscape():
    return viz.loss_over(nn.student_network(), X, Y, ("w₁₁", "w₁₂"))


LONG = "a very long name, " * 12
GALLERY = {
    "plot": partial(viz.plot, ad.sigmoid, (-8, 8), points=[-2.15, -2.1, 1000]),
    "pole": partial(viz.plot, lambda x: 1 / x, (-1, 1.01)),
    "flat": partial(viz.plot, lambda x: 3),
    "tiny": partial(viz.plot, lambda x: 1e-9 * x + 5, (1e6, 1e6 + 1)),
    "long": partial(viz.plot, {LONG + str(i): ad.sin for i in range(20)}, labels=(LONG, LONG)),
    "tangents": partial(viz.tangents, J, [0, 2, 4]),
    "secants": partial(viz.secants, J, 4, [1, 0.1, -0.01]),
    "function": partial(viz.function, ad.log),
    "bars": partial(viz.bars, {"a": [30, -80, 85], "b": [90, 20, 95]}, [LONG, "고양이", "c"]),
    "many bars": partial(viz.bars, np.arange(150) / 7),
    "step": partial(viz.descent, J, 4, step=2),
    "rates": partial(viz.descent, J, 4, [0.1, 0.5, 1.0, 1.1]),
    "overflow": partial(viz.descent, lambda w: w**4, 3, 1, 50, step=40),
    "overflow in two": partial(viz.descent, bowl, (4, 0), 1e9, 60, step=33),
    "at the minimum": partial(viz.descent, bowl, (2, 1), step=0),
    "two weights": partial(viz.descent, bowl, (4, 0), step=1),
    "surface": partial(viz.surface, bowl, (-1, 5), (-2, 4), level=4, at=(4, 0)),
    "holes": partial(viz.surface, lambda a, b: ad.log(a) * b),
    "level ground": partial(viz.surface, lambda a, b: 0 * a, at=(0, 0)),
    "network": lambda **options: viz.surface(landscape(), **options),
    "losses": partial(viz.loss_curve, {"a": np.geomspace(2e3, 4, 500), "b": [3e3, 1e200, np.inf]}),
    "boundary": partial(viz.decision_boundary, lambda p: p, [[0, 1], [1, 0]], [1, 0]),
}


@pytest.mark.parametrize("name", GALLERY)
@pytest.mark.parametrize("options", [{}, {"lang": "ko", "title": "제목", "size": (6.4, 9)}])
def test_every_plot_is_legible(name, options, measure):
    measure(GALLERY[name](**options)).check(18)


def test_the_ticks_of_a_tiny_panel_stay_apart(measure):
    measure(viz.surface(bowl, at=(1, 1), size=(7, 4.5))).check(18)


def test_half_a_slide_has_room_for_ticks_between_the_ends():
    svg = ElementTree.fromstring(viz.function(np.tanh, size=(8, 4.5)).render("svg"))
    assert {"−4", "−2", "2", "4"} <= {element.text for element in svg.iter()}


@pytest.mark.parametrize("format", ["svg", "png", "pdf"])
def test_the_same_plot_gives_the_same_bytes(format):
    assert GALLERY["surface"]().render(format) == GALLERY["surface"]().render(format)


def test_text_stays_text():
    text = "w_{1} <b> $5 a&amp;b </script> 가중치"
    svg = ElementTree.fromstring(viz.plot({text: J}, caption=text).render("svg"))
    assert [element.text for element in svg.iter()].count(text) == 2


@pytest.mark.parametrize("size", [(12, 7), (3, 2)])
def test_the_matplotlib_axes_lie_on_the_data(size):
    picture = viz.plot(J, (0, 5), points=[4], title="A title", caption="and a caption", size=size)
    (dot,) = [artist for artist in picture.figure.artists if artist.get_label() == "dot"]
    centre = dot.get_window_extent().get_points().mean(axis=0)
    assert picture.figure.axes[0].transData.transform((4, 4)) == pytest.approx(centre, abs=0.5)


def test_the_matplotlib_axes_take_marks_limits_and_labels():
    picture = viz.plot(np.sin, xlim=(-3, 3), ylim=(-1, 1))
    (axes,) = picture.figure.axes
    axes.set(xlim=(0, 2), ylim=(-2000, 2000), xlabel="hours", ylabel="score")
    anew = viz.plot(np.sin, xlim=(0, 2), ylim=(-2000, 2000), labels=("hours", "score"))
    assert axes.get_position().bounds == pytest.approx(anew.figure.axes[0].get_position().bounds)
    assert [t.get_text() for t in picture.figure.texts] == [t.get_text() for t in anew.figure.texts]
    assert b">hours<" in picture.render("svg")
    axes.scatter([5], [5])
    axes.imshow([[0, 1]])
    with pytest.raises(ValueError, match="low < high"):
        axes.invert_xaxis()
    assert axes.get_xlim() == (0, 2) == picture.panels[0].xlim


@pytest.mark.parametrize(
    "f",
    [
        np.exp,
        math.exp,
        lambda x: x.exp(),
        lambda x: ad.exp(x) if x > 0 else 1 / ad.exp(-x),
        lambda x: np.exp(x) / np.size(x),  # would give other numbers for an array
    ],
)
def test_functions_however_written(f):
    x, y = marks(viz.plot(f, (-1, 1)), Line)[0].points.T
    np.testing.assert_allclose(y, np.exp(x))


def test_a_curve_is_not_joined_across_a_pole():
    (line,) = marks(GALLERY["pole"](), Line)
    assert not (line.points[1:, 1] * line.points[:-1, 1] < 0).any()


@pytest.mark.parametrize("f, same", [(math.log, np.log), (math.sqrt, np.sqrt), (math.exp, np.exp)])
def test_a_math_function_leaves_a_gap_where_it_has_no_value(f, same):
    x, y = marks(viz.plot(f, (-999, 1000)), Line)[0].points.T
    with np.errstate(all="ignore"):
        expected = np.where(np.isfinite(same(x)), same(x), np.nan)
    np.testing.assert_allclose(y, expected)
    assert np.isnan(y).any()


@pytest.mark.parametrize("reach", [5, 70, 100, 1000])
def test_a_narrow_peak_is_shown_whole_but_a_pole_is_cut(reach):
    def top(f):
        return viz.plot(f, (-reach, reach)).panels[0].ylim[1]

    assert top(lambda x: np.exp(-x * x)) > 1
    for pole in [lambda x: 1 / x, lambda x: 1 / (x - 0.001) ** 2]:
        assert top(pole) < pole(reach / 200) / 2


@pytest.mark.parametrize("waves", [37, 200, 400, 401, 1000])
def test_a_quick_wave_is_not_drawn_as_a_slow_one(waves):
    picture = viz.plot(lambda x: np.sin(2 * np.pi * x), (0, waves))
    y = marks(picture, Line)[0].points[:, 1]
    assert np.sum((y[:-1] > 0) & (y[1:] <= 0)) == waves and y.max() > 0.9


def test_a_jump_is_a_gap_but_a_spike_is_not():
    def gaps(picture):
        return np.isnan(marks(picture, Line)[0].points[:, 0]).sum()

    assert gaps(viz.plot(math.floor, (0.5, 3.5))) == 3
    assert gaps(viz.function(lambda x: ad.sigmoid(200 * x))) == 0


def drawn(picture, key, color=None):
    found = [shape for shape in picture.scene.shapes if shape.key == key]
    return [s for s in found if color in (None, getattr(s, "color", None) or s.stroke)]


def test_a_point_beyond_the_axes_is_hollow_at_their_edge(measure):
    picture = viz.plot(ad.sigmoid, (-8, 8), points=[-2.15, 1000])
    (axes,), (inside, beyond) = drawn(picture, "axes"), drawn(picture, "dot")
    assert (inside.fill, beyond.fill) == (COLORS.red, "none")
    assert beyond.x == pytest.approx(axes.points[-1][0], abs=25)
    assert {"(−2.15, 0.1043)", "(1000, 1)", "» beyond the axes"} <= set(measure(picture).texts)


@pytest.mark.parametrize("f, start", [(J, 4), (bowl, (4, 0))])
def test_a_diverging_run_is_marked_as_it_leaves(f, start):
    steps = [viz.descent(f, start, 1.1, 12, step=n, xlim=(-2, 6)) for n in range(13)]
    lengths = []
    for picture in steps:
        for arrow in drawn(picture, "line", COLORS.green):
            if arrow.head:
                lengths.append(math.dist(*arrow.points))
            else:
                assert drawn(picture, "beyond", COLORS.green)
    assert lengths == sorted(lengths)  # no arrow with a head shrinks while the gradient grows
    assert not drawn(steps[0], "beyond", COLORS.ink)
    for before, after in pairwise(steps[4:]):
        assert drawn(after, "beyond", COLORS.ink) not in ([], drawn(before, "beyond", COLORS.ink))


@pytest.mark.parametrize(
    "draw",
    [
        lambda **limits: viz.tangents(J, [0, 9], **limits),
        lambda **limits: viz.secants(J, 4, 5, **limits),
        lambda **limits: viz.descent(J, 9, **limits),
        lambda **limits: viz.surface(bowl, at=(9, 0), **limits),
        lambda **limits: viz.plot({"J": J, "far": [(8, 1), (9, 2)]}, **limits),
        lambda **limits: viz.decision_boundary(lambda p: p, [[0, 1], [9, 0]], [1, 0], **limits),
        lambda xlim=None: viz.bars([1, 9], ylim=xlim),
        lambda xlim=None: viz.bars([3, 4], ylim=xlim and (2, 5)),
    ],
)
def test_only_what_the_limits_cut_off_is_marked(draw):
    assert not drawn(draw(), "beyond")
    assert drawn(draw(xlim=(-1, 5)), "beyond")


@given(st.lists(st.tuples(st.integers(-9, 19), st.integers(-9, 19)), min_size=2, max_size=9))
def test_a_clipped_line_is_as_long_as_its_part_inside(corners):
    points = np.array(corners, float)
    pieces = [np.array(simplified(piece)) for piece in clipped(points, Area(0, 0, 10, 10))]
    along = np.linspace(points[:-1], points[1:], 4001)
    inside = ((along > -1e-9) & (along < 10 + 1e-9)).all(axis=-1).mean(axis=0)
    length = sum(np.hypot(*np.diff(piece, axis=0).T).sum() for piece in pieces)
    assert length == pytest.approx(inside @ np.hypot(*np.diff(points, axis=0).T), abs=0.15)


@given(st.floats(-1e4, 1e4), st.floats(1e-3, 1e4), st.integers(-30, 30), st.integers(1, 12))
def test_ticks_are_even_within_the_limits_and_say_where_they_are(low, span, power, most):
    low, span = low * 10.0**power, span * 10.0**power
    ticks = ticks_of((low, low + span), most)
    read = np.array([float(text.replace("−", "-")) for text in ticks.values()])
    assert 2 <= len(ticks) <= max(most + 1, 5)
    assert read == pytest.approx(list(ticks), abs=1e-4 * span)
    assert np.ptp(np.diff(read)) < 1e-3 * span
    assert low - 1e-6 * span <= read[0] and read[-1] <= low + 1.000001 * span


def test_no_two_dots_of_one_shape_overlap():
    points = np.random.default_rng(0).normal(size=(600, 2))
    shapes = drawn(viz.decision_boundary(lambda p: p, points, points.argmax(axis=1)), "dot")
    polygons = [shape for shape in shapes if hasattr(shape, "rings")]
    assert sum(len(polygon.rings) for polygon in polygons) > 570  # a few hide exactly behind others
    for rings in (np.array(polygon.rings) for polygon in polygons):
        size, centres = np.ptp(rings[0], axis=0).max(), rings.mean(axis=1)
        assert (np.abs(centres[:, None] - centres).max(axis=-1) < size).sum() == len(rings)


def test_a_long_noisy_run_keeps_its_spikes_in_few_points():
    losses = 1 + np.random.default_rng(0).random(200_000)
    losses[123_456] = 9
    picture = viz.loss_curve(losses)
    (line,), overlay = drawn(picture, "line"), picture.figure.axes[0]
    x, y = overlay.transData.transform((123_456, 9)) * 72 / picture.figure.dpi
    assert min(line.points, key=lambda point: point[1]) == pytest.approx((x, 540 - y), abs=0.6)
    assert len(line.points) < 8000


def test_tangents_and_secants(measure):
    assert {"slope −4", "slope 0", "slope 4"} <= set(measure(GALLERY["tangents"]()).texts)
    slopes = [
        vector[1] / vector[0]
        for line in marks(viz.secants(J, 4, [1, -0.5]), Line)
        if line.name
        for vector in np.diff(line.points, axis=0)
    ]
    assert slopes == pytest.approx([5, 3.5, 4])
    assert [row[-1] for row in viz.secant_table(J, 4).rows] == pytest.approx([5, 4.1, 4.01])


def test_the_point_of_a_tangent_is_in_view_near_a_pole(measure):
    assert "slope −10000" in measure(viz.tangents(lambda x: 1 / x, 0.01)).texts


@pytest.mark.parametrize(
    "op",
    [
        *[ad.relu, ad.abs, ad.sqrt, ad.log, ad.tanh, ad.exp, ad.sigmoid],
        lambda x: ad.sigmoid(200 * x),
        lambda x: 1e9 + x * x,
    ],
)
def test_function_finds_no_fault_in_a_right_rule(op):
    picture = viz.function(op)
    assert len(marks(picture, Dot)) >= 12
    assert not marks(picture, Dot, COLORS.red)


def test_function_shows_a_rule_that_is_one_percent_off():
    @ad.op
    def cube(x):
        return x**3

    cube.wrt("x")(lambda grad, out, x: grad * 3.03 * x**2)
    assert len(marks(viz.function(cube), Dot, COLORS.red)) > 20


def test_bars_from_values_mappings_and_frames():
    def heights(*args, **options):
        return [bar.height for bar in marks(viz.bars(*args, **options), Bar)]

    assert heights(nn.student_network()(X)) == pytest.approx([30.002202, 80.007392, 85.027382])
    assert heights({"cat": 0.7, "dog": 0.3}) == [0.7, 0.3]
    assert heights(pd.DataFrame({"a": [1, 2], "b": [3, 4]})) == [1, 2, 3, 4]
    (chosen,) = marks(viz.bars([5, 6], ["a", "b"], highlight=1), Bar, COLORS.orange)
    assert chosen.height == 6


def test_a_bar_that_is_cut_off_keeps_its_number(measure):
    assert {"inf", "−7"} <= set(measure(viz.bars([np.inf, -7], ylim=(-2, 2))).texts)


def test_small_changes_in_large_numbers_get_more_digits(measure):
    assert " 4.0401 " in viz.secant_table(J, 4).text()
    assert " 4.0001 " in viz.secant_table(J, 4, [1e-4]).text()
    picture = viz.descent(lambda w: (w - 1000) ** 2, 1000.5, step=0)
    assert picture.caption.endswith("w ← 1000.5 − 0.1 × 1 = 1000.4")
    assert " 1000.32 " in picture.table().text()
    assert "1000005" in measure(viz.surface(lambda a, b: 1e6 + bowl(a, b))).texts


@pytest.mark.parametrize("options", [{}, {"digits": 2}, {"decimals": 0}, {"decimals": 2}])
@pytest.mark.parametrize("f, start, lr", [(J, 40, 0.37), (J, 4, 0.001), (bowl, (4, 0), 1.1)])
def test_an_update_works_out_on_a_calculator(f, start, lr, options):
    for step in range(8):
        caption = viz.descent(f, start, lr, step=step, **options).caption
        left, sign, right = re.split(" ([=≈]) ", caption.split("← ")[1].replace("−", "-"))
        assert f" {lr} × " in left
        found = eval(left.replace("×", "*").replace("(", "P("), {"P": lambda *x: np.array(x)})
        for x, text in zip(np.ravel(found), right.strip("()").split(", "), strict=True):
            last_digit = 10.0 ** Decimal(text).as_tuple().exponent
            assert abs(x - float(text)) <= (0.5001 if sign == "=" else 10) * last_digit, caption


def test_decimals_in_plots_and_their_tables(measure):
    assert "slope 4.00" in measure(viz.tangents(J, 4, decimals=2)).texts
    assert "secant, h = 0.001: slope 4.00" in measure(viz.secants(J, 4, 0.001, decimals=2)).texts
    assert "0.33" in measure(viz.bars([1 / 3], decimals=2)).texts
    assert "0.3" in measure(viz.loss_curve([1, 1 / 3], decimals=1)).texts
    assert viz.surface(bowl, at=(3.25, 0), decimals=1).caption.startswith("J(3.25, 0) = 2.6\n")
    assert "J(4) = 4.000" in viz.secant_table(J, 4, decimals=3).text()
    descent = viz.descent(bowl, (4, 0), [0.1, 0.001], decimals=1)
    assert "η = 0.001" in descent.table().text() and "(3.3, 0.4)" in descent.table().text()
    assert "(3.280, 0.360)" in descent.table(decimals=3).text()
    assert "(3.28, 0.36)" in descent.table(digits=3).text()


def test_blanks_keep_the_next_point_out_of_the_caption():
    assert viz.descent(J, 4, step=0, blanks=True).caption.endswith("4 − 0.1 × 4 = _______")


def test_an_optimizers_own_rate_is_the_one_that_is_used():
    [run] = viz.descent(J, 4, steps=1, optimizer=partial(nn.SGD, lr=0.25)).runs
    assert (run.lr, run.weights[1, 0]) == (0.25, 3)


def test_the_weights_go_by_the_functions_arguments():
    assert viz.descent(lambda m, theta_0: m * m + theta_0, (1, 1)).labels == ["m", "theta₀", "J"]
    assert viz.descent(np.hypot, (1, 1)).labels == ["w₁", "w₂", "J"]


def test_a_valley_between_steep_walls_has_contours_and_each_run_its_end():
    def rosenbrock(x, y):
        return (1 - x) ** 2 + 100 * (y - x**2) ** 2

    picture = viz.descent(rosenbrock, (-1.2, 1), [1e-3, 0.05], 500, optimizer=[nn.SGD, nn.Adam])
    levels = [float(line.label) for line in marks(picture, Line) if line.label]
    assert min(levels) < rosenbrock(-1.2, 1) / 4
    on_top = [(dot.x, dot.y) for dot in picture.panels[0].marks[-4:-2]]
    assert on_top == [tuple(run.weights[-1]) for run in picture.runs]


def test_descent_numbers():
    (run,) = viz.descent(J, 4, 0.1, 3).runs
    assert run.weights[:, 0] == pytest.approx([4, 3.6, 3.28, 3.024])
    assert run.gradients[:, 0] == pytest.approx([4, 3.2, 2.56, 2.048])
    assert run.losses == pytest.approx([4, 2.56, 1.6384, 1.048576])
    for start in [(4, 0), [4, 0], np.array([4, 0]), pd.Series([4, 0])]:
        rows = viz.descent(bowl, start, steps=2).table().rows
        assert rows[2] == pytest.approx([2, 3.28, 0.36, 2.56, -1.28, 2.048])


@pytest.mark.parametrize("name", ["Adam", "RMSprop", "SGD"])
def test_descent_follows_pytorch(name):
    torch = pytest.importorskip("torch")
    w = torch.tensor([4.0, 0.0], dtype=torch.float64, requires_grad=True)
    optimizer = getattr(torch.optim, name)([w], lr=0.05)
    for _ in range(20):
        optimizer.zero_grad()
        bowl(*w).backward()
        optimizer.step()
    picture = viz.descent(bowl, (4, 0), 0.05, 20, optimizer=getattr(nn, name), step=3)
    assert picture.runs[0].weights[-1] == pytest.approx(w.detach().numpy(), abs=1e-10)
    assert ("0.05 ×" in picture.caption) == (name == "SGD")


def test_only_a_diverging_run_is_drawn_as_diverging(measure):
    picture = GALLERY["rates"]()
    assert [run.diverged for run in picture.runs] == [False, False, False, True]
    assert "η = 1.1: diverges" in measure(picture).texts
    assert np.ptp(picture.panels[0].xlim) < 12  # the others can still be seen
    assert picture.table().rows[1] == pytest.approx([1, 3.6, 2, 0, -0.4])
    assert GALLERY["overflow"]().runs[0].diverged


def test_running_away_downhill_diverges_but_an_overshoot_does_not():
    assert viz.descent(lambda w: w**3, -1, steps=8).runs[0].diverged
    assert viz.descent(lambda w: -w * w, 1, 0.5).runs[0].diverged
    for steps in range(8):
        assert not viz.descent(J, 2.1, 0.5, steps, optimizer=nn.Adam).runs[0].diverged


def test_a_run_that_diverges_late_is_in_view_until_then():
    picture = viz.descent(lambda a, b: a * a + 20 * b * b, (4, 0.01), 0.055, steps=25)
    (run,), (panel,) = picture.runs, picture.panels
    w1, w2 = run.weights[np.argmin(run.losses) + 2]
    assert run.diverged
    assert panel.xlim[0] < w1 < panel.xlim[1] and panel.ylim[0] < w2 < panel.ylim[1]


def test_a_step_out_of_the_domain_is_drawn():
    picture = viz.descent(lambda w: w - ad.log(w), 3, 5)
    assert vector(picture, COLORS.red) == pytest.approx([-10 / 3, 0])


def test_a_step_shows_gradient_update_and_next_point():
    picture = viz.descent(bowl, (4, 0), step=1)
    green = vector(picture, COLORS.green)
    assert green / green[0] == pytest.approx([1, -0.5]) and green[0] > 0
    assert vector(picture, COLORS.blue) == pytest.approx([-0.32, 0.16])
    (hollow,) = [dot for dot in marks(picture, Dot) if dot.hollow]
    assert (hollow.x, hollow.y) == pytest.approx((3.28, 0.36))
    assert viz.descent(J, 0, step=0).caption.endswith("w ← 0 − 0.1 × (−4) = 0.4")


@pytest.mark.parametrize("f, start, lr", [(J, 4, 0.1), (J, 4, 1.1), (bowl, (4, 0), 0.1)])
@pytest.mark.parametrize("lang", ["en", "ko"])
def test_axes_stay_still_from_step_to_step(f, start, lr, lang):
    def axes(step):
        scenes = viz.descent(f, start, lr, step=step, lang=lang).scenes()
        return [
            shape for scene in scenes for shape in scene.shapes if shape.key in ("axes", "tick")
        ]

    assert axes(0)
    assert all(axes(step) == axes(0) for step in range(1, 11))


@pytest.mark.parametrize("starts", [[0, 5], (0, 5), np.array([0, 5])])
def test_several_starts_for_one_weight(starts):
    assert [run.weights[0, 0] for run in viz.descent(J, starts).runs] == [0, 5]


def test_korean_calls_the_gradient_a_vector_only_for_two_weights():
    def name(f, start):
        return marks(viz.descent(f, start, step=0, lang="ko"), Line, COLORS.green)[0].name

    assert name(J, 4).startswith("기울기 ×") and name(bowl, (4, 0)).startswith("기울기 벡터")


def test_steep_walls_do_not_flatten_two_valleys():
    picture = viz.descent(lambda w: w**4 - 3 * w**2 + w, [2, -2], 0.02, 60)
    assert [run.weights[-1, 0] for run in picture.runs] == pytest.approx([1.131, -1.301], abs=1e-3)
    low, high = picture.panels[0].ylim
    assert low < -3.5 and 6 < high < 20


def test_arrows_near_an_edge_shrink_to_fit():
    picture = viz.surface(bowl, (-1, 5), (-2, 4), at=(4, 0))
    assert 0.4 < vector(picture, COLORS.green)[0] <= 1


def test_descent_leaves_outside_values_alone():
    target = ad.Value(2.0)
    assert viz.descent(lambda w: (w - target) ** 2, 4, 0.5, 1).runs[0].weights[-1] == 2
    assert (target.data, target.grad) == (2, 0)


def test_surface_marks_a_level_and_sums_the_partials():
    picture = GALLERY["surface"]()
    (ring,) = marks(picture, Line, COLORS.orange)
    np.testing.assert_allclose(bowl(*ring.points.T), 4, atol=0.01)
    assert marks(picture, Line, COLORS.orange, panel=0)
    across, up, total = (vector(picture, c) for c in (COLORS.blue, COLORS.purple, COLORS.green))
    assert across + up == pytest.approx(total)
    factors = [line.name.split(" × ")[1] for line in marks(picture, Line) if line.head]
    assert list(map(float, factors)) == pytest.approx([total[0] / 4] * 3)
    assert total / total[0] == pytest.approx([1, -0.5]) and total[0] > 0


def test_a_network_landscape_has_its_gradient_and_leaves_it_unchanged():
    model = nn.student_network()
    nn.mse_loss(model(X), Y).backward()
    before = [(p.data, p.grad) for p in model.parameters()]
    array_model = model.vectorized()
    weight = array_model[0].weight
    for f in [
        viz.loss_over(model, X, Y, model.parameters()[:2]),
        viz.loss_over(model, pd.DataFrame(X), Y, (0, "w₁₂")),
        viz.loss_over(array_model, X, Y, [(weight, (0, 0)), ("W₁", (0, -1))]),
    ]:
        (run,) = viz.descent(f, lr=1e-5, steps=2).runs
        assert run.losses[0] == pytest.approx(2433.358683)
        assert run.gradients[0] == pytest.approx([before[0][1], before[1][1]])
    assert [(p.data, p.grad) for p in model.parameters()] == before
    assert weight.data[0].tolist() == [-0.8, 1.4] and not weight.grad.any()


@pytest.mark.parametrize("loss", [nn.mse_loss, lambda guesses, y: nn.mse_loss(guesses, y)])
def test_a_landscape_finds_every_weight_of_a_network(loss):
    model = nn.student_network()
    nn.mse_loss(model(X), Y).backward()
    for p in model.parameters()[1:]:
        f = viz.loss_over(model, X, Y, (p, 0), loss)
        assert ad.grad(f)(*f.start) == pytest.approx(p.grad)


def test_a_landscape_takes_and_shows_the_names_that_a_user_knows():
    model = nn.Sequential(nn.Linear(2, 3), nn.Tanh(), nn.Linear(3, 1))
    first, last = model[0].weight, model[2].weight
    first.label = last.label = ""
    for weights in [(first[1, 0], last[0][-1]), [("0.weight", (1, 0)), (last, (0, 2))]]:
        f = viz.loss_over(model, X, Y, weights)
        assert f.labels == ["0.weight[1, 0]", "2.weight[0, 2]"]
        assert f.start == (first.data[1, 0], last.data[0, 2])
    for several in [first, first[1], first[:, 0], first[[0, 1]]]:
        with pytest.raises(ValueError, match=r"name one entry, such as 0.weight\[0, 0\]"):
            viz.loss_over(model, X, Y, (several, last[0, 0]))
    assert viz.loss_over(nn.student_network(), X, Y, ("w11", "b1")).labels == ["w₁₁", "b₁"]


@pytest.mark.parametrize("names", [("w42", "b2"), ("W2[0, 1]", "b₁[1]")])
def test_an_arrays_entry_goes_by_its_name_on_the_network(names):
    scalars = viz.loss_over(nn.student_network(), X, Y, ("w42", "b2"))
    arrays = viz.loss_over(nn.student_network().vectorized(), X, Y, names)
    assert arrays.start == scalars.start == (73.7, 3.9)
    assert arrays(1.0, 2.0) == pytest.approx(scalars(1.0, 2.0))


def penalised(model):
    return lambda p, y: nn.mse_loss(p, y) + 1000 * sum(ad.sum(w * w) for w in model.parameters())


class Closure(nn.Module):
    """Its weight is reached through a function, which no copy follows, and it counts its calls."""

    def __init__(self):
        self.w = w = nn.Parameter([[1.0], [2.0]])
        self.predict, self.calls = lambda x: (x @ w)[:, 0], 0

    def forward(self, x):
        self.calls += 1
        return self.predict(x)


@pytest.mark.parametrize(
    "make", [nn.student_network, lambda: nn.student_network().vectorized(), Closure]
)
def test_a_landscape_moves_the_weights_that_a_penalty_or_a_closure_reads(make):
    model, moved = make(), make()
    first, second = model.parameters()[0], moved.parameters()[0]
    weights = [(first, (0, 0)), (first, (1, 0))] if first.ndim else model.parameters()[:2]
    held, before = first.data, [np.copy(p.data) for p in model.parameters()]
    f = viz.loss_over(model, X, Y, weights, penalised(model))

    second.data = np.where(np.arange(second.size).reshape(second.shape) == 0, 5.0, second.data)
    loss = penalised(moved)(moved(np.array(X)), Y)
    loss.backward()
    expected = pytest.approx((loss.data, np.ravel(second.grad)[0]))
    assert ad.value_and_grad(f)(5.0, f.start[1]) == expected
    assert all(np.array_equal(p.data, then) for p, then in zip(model.parameters(), before))
    assert getattr(model, "calls", 0) == 0 and (first.data is held or not first.ndim)

    for p in model.parameters():  # training the model afterwards leaves the landscape as it was
        p.data = p.data + 1
    assert ad.value_and_grad(f)(5.0, f.start[1]) == expected
    assert all(np.array_equal(p.data, then + 1) for p, then in zip(model.parameters(), before))


def test_a_landscape_refuses_what_it_cannot_follow():
    model = nn.student_network()
    stale = model.parameters()[0] ** 2
    with pytest.raises(ValueError, match="beforehand"):
        viz.loss_over(model, X, Y, (0, 1), lambda p, y: nn.mse_loss(p, y) + stale)
    viz.loss_over(model, X, Y, (1, 2), lambda p, y: nn.mse_loss(p, y) + stale)
    with pytest.raises(ValueError, match="noise"):
        viz.loss_over(model, X, Y, (0, 1), lambda p, y: nn.mse_loss(p, y) * random.random())
    with pytest.raises(TypeError, match="first derivatives only"):
        ad.grad(ad.grad(landscape()))(1.0, 2.0)


def test_loss_curve_goes_logarithmic_only_over_a_wide_positive_range():
    runs = [[100, 50], [1000, 1], [1000, 0], nn.History([1e3, 1e-3])]
    assert [viz.loss_curve(run).panels[0].log for run in runs] == [False, True, False, True]


def class_at(picture, point):
    """Which class's region is painted at a point."""
    x, y = picture.figure.axes[0].transData.transform(point)
    regions = [artist for artist in picture.figure.artists if artist.get_label() == "region"]
    (found,) = [k for k, region in enumerate(regions) if region.contains_point((x, y))]
    return found


@pytest.mark.parametrize(
    "output, loss, targets",
    [
        ("sigmoid", nn.binary_cross_entropy, [0, 0, 1, 1]),
        ("identity", nn.binary_cross_entropy_with_logits, [0, 0, 1, 1]),
        ("identity", nn.mse_loss, [0, 0, 1, 1]),
        ("identity", nn.mse_loss, [-1, -1, 1, 1]),
    ],
)
def test_the_boundary_of_one_output_lies_between_the_classes(output, loss, targets):
    random.seed(0)
    points = [[-1, -1], [-1, 1], [1, -1], [1, 1]]
    model = nn.MLP(2, [1], output=output)
    nn.fit(model, points, targets, loss, nn.SGD(model.parameters(), lr=0.3), epochs=60)
    for same in (model, model.vectorized(), model.layers[0].neurons[0]):
        picture = viz.decision_boundary(same, points, targets)
        assert [class_at(picture, (x, 0)) for x in (-0.05, 0.05)] == [0, 1]


def test_the_boundary_of_three_classes(measure):
    points = pd.DataFrame({"height": [1, 0, -1], "width": [0, 1, -1]})
    model = nn.Linear.from_weights(points.to_numpy())
    picture = viz.decision_boundary(model, points, np.eye(3), classes=["cat", "dog", "소"])
    assert [class_at(picture, point) for point in points.to_numpy()] == [0, 1, 2]
    assert {"height", "소"} <= set(measure(picture).texts)


def test_a_fitted_model_reads_a_frames_columns_by_name():
    frame = pd.DataFrame({"a": [-1.0, -1, 1, 1], "b": [-1.0, 1, -1, 1]})
    y, model = pd.Series([0, 0, 1, 1]), nn.MLP.from_weights([[[0.5, 0]]], [[0.5]])
    nn.fit(model, frame, y, epochs=1, optimizer=nn.SGD(model.parameters(), 1e-9))
    swapped = frame[["b", "a"]]
    picture = viz.decision_boundary(model, swapped, y)
    assert [class_at(picture, point) for point in swapped.to_numpy()] == list(y)
    assert viz.loss_over(model, swapped, y, (0, 1))(0.5, 0.0) == pytest.approx(0, abs=1e-9)
    with pytest.raises(ValueError, match="different indexes"):
        viz.decision_boundary(model, frame[::-1], y)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: viz.plot(J, (3, 1)), "low < high"),
        (lambda: viz.plot(J, (0, "1")), "real numbers"),
        (lambda: viz.plot(lambda x: [x, x]), "one number"),
        (lambda: viz.plot(ad.log, (-5, -1)), "nowhere finite from −5 to −1"),
        (lambda: viz.tangents(ad.log, [-1, 1]), "no finite value at −1"),
        (lambda: viz.secants(ad.log, 0.5, -1), "no finite value at −0.5"),
        (lambda: viz.surface(lambda a, b: ad.log(a) * b, at=(-1, 2)), "no finite value at −1, 2"),
        (lambda: viz.descent(lambda w: ad.sum((w - [2, 1]) ** 2), (4, 0)), "like one point"),
        (lambda: viz.bars({"p": pd.Series([1, 2]), "q": pd.Series([1, 2], [1, 0])}), "index"),
        (lambda: viz.secants(J, 4, 0), "two points"),
        (lambda: viz.function(ad.multiply), "2 inputs"),
        (lambda: viz.bars([1, 2], ["a"]), "2 names"),
        (lambda: viz.bars([1, 2], highlight="cat"), "highlight"),
        (lambda: viz.descent(J), "give a start"),
        (lambda: viz.descent(bowl, 4), "two finite numbers"),
        (lambda: viz.descent(J, [1, 2], [0.1, 0.2, 0.3]), "one for each"),
        (lambda: viz.descent(J, 4, step=11), "from 0 to steps=10"),
        (lambda: viz.descent(J, 4, steps=10**9), "100,000"),
        (lambda: viz.descent(ad.log, -1), "cannot start"),
        (lambda: viz.descent(lambda w: w[0] * w[1], (4, 0)), "one scalar Value for each weight"),
        (lambda: viz.surface(nn.student_network()), "loss_over"),
        (lambda: viz.surface(bowl, level=-1), "no contour"),
        (lambda: viz.loss_over(nn.student_network(), X, Y, ("w9", 0)), "w₁₁"),
        (lambda: viz.loss_over(nn.student_network(), X, Y, (0, "w₁₁")), "different"),
        (lambda: viz.loss_curve([]), "one or more"),
        (lambda: viz.decision_boundary(nn.MLP(2, [1]), X, Y), "y has 3"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises((TypeError, ValueError, IndexError), match=message):
        call()

"""The formula view and the op view."""

import math
import re

import pytest

from autodiff import number
from demos.exercises.catalog import SOLUTIONS, course
from demos.playground import Workshop, playground
from demos.playground.op_view import FIRST
from tests.viz.playground.visitor import Visitor


def visit(view, address="", runs_page=True):
    page = Visitor(playground(Workshop(runs_page=runs_page)), address)
    return page.do("view", view) if view else page


def test_a_typed_formula_finds_its_variables_and_keeps_their_values():
    page = visit("formula").do("formula", "w*sin(θ) + θ^2").do("variable θ", 0.5)
    assert f"∂L/∂θ = {number(2 * math.cos(0.5) + 1)}" in page.caption
    assert page.do("formula", "(wx + b)²").state("formula").values == {"w": 2, "x": 3, "b": 0}
    page.do("values", "W=[[1 2] [3 4]] v=[1, -1]").do("formula", "sum(W @ v)")
    assert "∂L/∂v = [4, 6]" in page.caption
    assert "∂L/∂v = [1, 5]" in page.do("variable W", "[[1, 2], [0, 3]]").caption


def test_arrays_may_come_before_the_formula_that_needs_them():
    page = visit("formula")
    assert "Give them their values first" in page.refused("formula", "a @ b")
    assert "one number" in page.do("values", "a=[1, 2] b=[3, 4]").html
    assert "∂L/∂a = [3, 4]" in page.do("formula", "a @ b").caption


@pytest.mark.parametrize("formula", ["(w*x + b - y)^2", "w*w*x + exp(w)/w", "sum(w * v)"])
@pytest.mark.parametrize("tangent", ["", "w"])
def test_no_box_moves_while_a_variable_is_dragged(formula, tangent):
    page = visit("formula").do("values", "v=[1, 2]").do("formula", formula).do("tangent", tangent)

    def boxes():  # less the frames of grids, which are thin
        return re.findall(r'<rect [^>]*stroke-width="[1-9][^>]*>', page.stage)

    before, window = boxes(), page.state("formula").window
    for ticks in range(-333, 333, 41):
        page.do("variable w", 2, ticks=ticks / 10, dragging=True)
        assert boxes() == before and len(before) > 3
        assert page.state("formula").window == window


def test_a_diverging_descent_is_shown_near_its_start():
    page = visit("formula").do("formula", "(1-x)^2 + 100(y-x^2)^2")
    assert "diverges" in page.html
    assert all(-50 < end < 50 for axis in page.state("formula").window for end in axis)


def test_a_named_step_is_no_variable():
    page = visit("formula").do("formula", "y = w*x + c; J = y^2")
    assert page.state("formula").values == {"w": 2, "x": 3, "c": 1}
    assert "∂J/∂w = 42" in page.caption


def test_both_directions_arrive_at_the_same_derivative():
    page = visit("formula").do("formula", "w*w*x + exp(w)")
    slope = number(2 * 2 * 3 + math.exp(2))
    assert f"∂L/∂w = {slope}" in page.caption
    assert f"∂L/∂w = {slope}" in page.do("tangent", "w").caption
    captions = [page.do("turn", 1).caption for _ in range(5)]
    assert "2 × 1 + 2 × 1 = 4" in captions[1] and captions[-1].endswith(slope)


def test_descent_moves_the_variables():
    page = visit("formula").do("formula", "(x - 1)^2").do("rate", 0.25)
    page.do("update").do("update")
    assert "1.5 ▸" in page.texts  # from 3 by way of 2
    assert "3 ▸" in page.do("restart").texts
    assert "learning rate" in page.do("rate", 1e200).refused("update")


def test_a_formula_with_no_value_here_still_has_its_graph():
    page = visit("formula").do("formula", "log(x)").do("variable x", -1)
    assert "nan ▸" in page.texts and "cannot start" in page.caption


@pytest.mark.parametrize("tangent", ["", "w"])
def test_predict_first_gives_nothing_away(tangent):
    page = visit("formula").do("tangent", tangent).do("predict")
    for _ in range(16):
        assert "−24" not in page.do("turn", 1).html
    for guess in page.do("step", 0).guesses:
        page.do(guess, -24)
    assert "−24" in page.stage and not page.guesses


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("e^2x", "* is missing"),
        ("__import__('os')", "no function"),
        ("3 + 4", "no gradient"),
        ("[x, x] * w", "one number"),
        ("+".join("abcdfghijklmn"), "12 variables"),
        ("x" + "*x" * 120, "100 nodes"),
        ("x" * 501, "500"),
    ],
    ids=lambda x: x[:12],
)
def test_a_bad_formula_is_named(text, cause):
    assert cause in visit("formula").refused("formula", text)


def test_an_op_is_checked_and_then_serves_the_other_views(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = visit("op").do("code", FIRST.replace("return grad", "return -grad")).do("run")
    assert "sign" in page.caption
    assert "changed" in page.do("code", FIRST).caption
    assert "squash: passed" in page.do("run").caption
    assert "squash" in page.run_script(tmp_path)

    page.do("view", "formula").do("formula", "squash(x)")
    slope = page.run_script(tmp_path)["variables"]["x"].grad
    assert slope == pytest.approx(10**-1.5)
    assert number(slope) in page.caption
    model = page.do("view", "network").do("hidden", "squash").run_script(tmp_path)["model"]
    assert {number(p.grad) for p in model.parameters()} <= set(page.texts)


def test_an_exercise_is_held_to_its_examples_and_drafts_are_kept():
    page = visit("op").do("code", "# mine").do("exercise", "cube")
    assert "write the forward" in page.do("run").caption
    heading = course()["cube"].path.read_text(encoding="utf-8")
    solved = heading + (SOLUTIONS / "cube.py").read_text(encoding="utf-8")
    assert "cube: passed" in page.do("code", solved).do("run").caption
    assert "# mine" in page.do("exercise", "").html


@pytest.mark.parametrize(
    ("code", "said"),
    [("def f(:", "SyntaxError"), ("1/0", "line 1"), ("exit()", "exit()"), ("", "no op")],
)
def test_code_that_makes_no_op_says_why(code, said):
    assert said in visit("op").do("code", code).do("run").caption


def test_code_in_a_link_is_shown_and_waits_for_run(tmp_path):
    mark = tmp_path / "ran"
    code = f"import pathlib; pathlib.Path({str(mark)!r}).touch()\n{FIRST}"
    link = (
        visit("op").do("code", code).do("run").do("view", "network").do("hidden", "squash").address
    )
    mark.unlink()

    served = visit("op", link, runs_page=False)
    assert "runs no code" in served.refused("run")
    page = visit("", link)
    assert "pathlib" in page.html and "has not run" in page.caption
    assert not mark.exists()
    assert "hidden layer (squash)" in page.do("run").do("view", "network").texts
    assert mark.exists()

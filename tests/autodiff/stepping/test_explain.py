import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nn
from autodiff import Value, explain, gradients, on_paths, op, softmax, stack, steps

LABELS = ["w_{1}", "x<0", "<b>", r"\nu", "a&amp;b", "$5", "[0:2]", "</script>", "50%", "a^b~#"]
LABELS += ["ŷ", "x̄", "z₁⁽²⁾", "θ₁₂", "y − ŷ", "ℒ", "café", "a\t", "'q'", "a--b", "₁"]


def student_loss(rows=0):
    model, (X, y) = nn.student_network(), nn.student_data()
    return model, nn.mse_loss(model(X[rows]), y[rows])


def test_a_weight_of_the_student_network_has_three_factors():
    model, L = student_loss()
    why = explain(L, model.parameters()[0])
    [path] = why.paths
    assert why.total == pytest.approx(-5522.031803) == path.product
    assert path.product == pytest.approx(np.prod([step.local for step in path.steps]))
    assert "∂L/∂z₁ × σ(1 − σ) × 4 = (−8700) × 0.1587 × 4 ≈ −5522" in str(why)
    assert "∂L/∂ŷ × 1 × z₁ = (−120) × 1 × 0.1978 = −23.74" in str(explain(L, "w41"))
    assert all(p.grad == 0 for p in model.parameters())


def test_a_weight_without_an_activation():
    w, x = Value(2), Value(3)
    assert "= (−8) × 1 × 3 = −24" in str(explain((w * x - 10) ** 2, w))


def test_a_batch_gives_three_factors_for_each_row():
    _, loss = student_loss(slice(None))
    rows = str(explain(loss, "w₁₁")).partition("three factors")[2].splitlines()[1:]
    assert len(rows) == 3 and all("σ(1 − σ)" in row for row in rows)


def test_parallel_arcs_are_separate_paths():
    x = Value(2)
    h = 3 * x
    why = explain(h * h + h, x)
    assert [path.product for path in why.paths] == [18, 18, 3]
    assert "sum: 18 + 18 + 3 = 39" in str(why)


def every_product(node, leaf, walk):
    if node is leaf:
        return [1.0]
    leaving = [step for step in walk if step.node is node]
    return [step.local * rest for step in leaving for rest in every_product(step.input, leaf, walk)]


@given(st.lists(st.tuples(st.integers(0, 99), st.integers(0, 99), st.booleans()), max_size=9))
def test_the_listed_paths_are_the_largest_of_all(program):
    x = Value(0.7)
    made = [x, Value(-1.3)]
    for i, j, multiplies in program:
        a, b = made[i % len(made)], made[-1 - j % 2]
        made.append((a * b).sin() if multiplies else a - 0.6 * b)
    root = made[-1]
    products = sorted(every_product(root, x, steps(root)), key=abs, reverse=True)
    why = explain(root, x, most=3)
    assert why.count == len(products)
    assert [abs(path.product) for path in why.paths] == pytest.approx(np.abs(products[:3]))
    assert sum(path.product for path in why.paths) + why.rest == pytest.approx(why.total)
    assert why.total == gradients(root).get(x, 0)


@pytest.mark.parametrize(
    "depth, says",
    [
        (50, "1,125,899,906,842,624"),
        (1500, "3.51e451"),
        pytest.param(15_000, "2.82e4515", marks=pytest.mark.slow),
    ],
)
def test_very_many_paths(depth, says):
    x = y = Value(1)
    for _ in range(depth):
        y = (y + y) / 2
    why = explain(y, x, most=1)
    assert why.count == 2**depth
    assert why.rest == pytest.approx(1) and why.total == 1
    assert says in str(why) and len(str(why)) < 1000


def test_the_rest_is_summed_and_not_found_by_subtraction():
    x = Value(1)
    assert explain(x * 1e20 + x * 2 + x * 3, x, most=1).rest == 5


@pytest.mark.parametrize("depth", [10_000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_a_deep_chain_prints_short(depth):
    x = y = Value(1)
    for _ in range(depth):
        y = y * 1.0
    why = explain(y, x)
    assert len(why.paths[0].steps) == depth
    assert len(str(why)) < 400 and len(why.latex()) < 1500


def test_an_entry_that_is_picked_out_afterwards_has_its_part_of_the_gradient():
    W = Value([[1.0, 2], [3, 4]])
    L = (W**2).sum() + W[1, 0]
    assert str(explain(L, W[1, 0])).startswith("∂L/∂W[1, 0] = 7, the sum of 2 paths")
    assert [path.product for path in explain(L, W[1][0]).paths] == [6, 1]
    assert explain(L, W.T).total.tolist() == [[2, 7], [4, 8]]


@op
def running(x):
    return np.cumsum(x)


@running.wrt("x")
def running_dx(grad, out, x):
    return np.cumsum(grad[::-1])[::-1]


def test_each_path_through_arrays_has_its_own_share():
    def loss(A, B, C):
        h = softmax(A @ np.array([1.0, -2.0, 0.5]))
        return (running(h) * [1, 4]).sum() + (B.T @ np.ones((2, 2))).mean() + stack([C[0, 1]])[0]

    data = np.arange(6.0).reshape(2, 3) / 7
    W, apart = Value(data), [Value(data) for _ in range(3)]
    expected = gradients(loss(*apart))
    why = explain(loss(W, W, W), W)
    for leaf in apart:
        assert sum(np.allclose(path.product, expected[leaf]) for path in why.paths) == 1
    few = explain(loss(W, W, W), W, most=1)
    np.testing.assert_allclose(few.paths[0].product + few.rest, why.total)
    assert "⊗" in str(why)


def test_a_rule_that_forgets_its_upstream_gradient_is_not_explained_away():
    @op
    def double(x):
        return 2 * x

    double.wrt("x")(lambda grad, out, x: 2.0)
    x = Value(3)
    h = double(x)
    assert "a rule is not linear in grad" in str(explain(h * h, x))


def test_on_paths_keeps_only_the_arcs_that_lead_there():
    model, loss = student_loss()
    lit = on_paths(steps(loss), model.parameters()[0])
    assert [step.input.label for step in lit] == ["ŷ", "z₁", "s₁", "w₁₁"]


def test_no_path_the_empty_path_and_bad_input():
    x = Value(2)
    assert (explain(x * 2, Value(1)).paths, explain(x * 2, Value(1)).total) == ([], 0)
    assert explain(x, x).total == explain(x, x).paths[0].product == 1
    with pytest.raises(TypeError, match="a Value or its name"):
        explain(x, 2.0)
    with pytest.raises(ValueError, match="nothing is called 'q'"):
        explain(x, "q")
    with pytest.raises(ValueError, match="2 nodes are called 'a'"):
        explain(Value(1, "a") + Value(2, "a"), "a")


def test_a_frozen_leaf_is_not_said_to_have_slope_0():
    w, x = Value(2, "w"), Value(3)
    w.requires_grad = False
    with pytest.raises(ValueError, match="w is frozen"):
        explain(w * x, "w")


def test_labels_stay_as_typed_and_notebooks_get_latex():
    for label in [*LABELS, "가중치"]:
        w = Value(2, label)
        assert label in str(explain(w.sin(), w))
    assert explain(w.sin(), w)._repr_latex_().startswith("$$\n\\begin{aligned}")
    assert r"\text{가중치}" in explain(w.sin(), w).latex()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_the_latex_compiles(tmp_path):
    found = [explain(student_loss()[1], "w₁₁"), explain(student_loss(slice(None))[1], "b₂", 2)]
    for label in LABELS:
        w = Value(2e-7, label)
        found.append(explain((w**3).relu() * (1 - w).sqrt() / w, w, most=2))
    W = y = Value(np.eye(2))
    found.append(explain(softmax(W @ np.ones(2))[::-1].max() + (W.T @ W).std(), W))
    for _ in range(70):
        y = y + y
    found.append(explain(y.sum(), W, most=1))
    body = "\n\n".join(f"\\[{why.latex()}\\]" for why in found)
    (tmp_path / "why.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}",
        encoding="utf-8",
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "why.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert run.returncode == 0, run.stdout[-1500:]


def test_the_paths_to_one_entry_are_those_that_matter_to_it():
    rng = np.random.default_rng(0)
    U, M = Value(rng.normal(size=(10, 2))), rng.normal(size=(10, 2))
    L = sum((U[i] @ M[j] - 3) ** 2 for i in range(10) for j in range(10))
    shares = sorted(2 * (M @ U.data[4] - 3) * M[:, 0], key=abs, reverse=True)
    assert [path.product for path in explain(L, U[4, 0]).paths] == pytest.approx(shares[:6])

import math
import re
import tracemalloc

import numpy as np
import pytest

import autodiff
import nn
from autodiff import Op, Value, gradients, names, op, ops, steps, working
from nn.layers import linear  # noqa: F401

DATA = {"x": 0.5, "y": -3.0, "a": [1.0, 2.5], "b": [3.0, -1.0], "M": [[1.0, 2.0], [-3.0, 4.5]]}
G = "∂L/∂o"
TEXTBOOK = {
    "x + y": ["1", "1"],
    "x - y": ["1", "−1"],
    "x * y": ["y", "x"],
    "x / y": ["1/y", "−x/y²"],
    "-x": ["−1"],
    "y ** 3": ["3y²"],
    "x ** y": ["y·xʸ⁻¹", "xʸ·log(x)"],
    "2 ** x": ["2ˣ·log(2)"],
    "square(y)": ["2y"],
    "sqrt(x)": ["1/(2√x)"],
    "exp(y)": ["eʸ"],
    "log(x)": ["1/x"],
    "log1p(x)": ["1/(1 + x)"],
    "sin(y)": ["cos(y)"],
    "cos(y)": ["−sin(y)"],
    "tanh(y)": ["1 − tanh²"],
    "sigmoid(y)": ["σ(1 − σ)"],
    "sigmoid(b)": ["σ(1 − σ)"],
    "relu(y)": ["1 if y > 0, else 0"],
    "abs(y)": ["sign(y)"],
    "identity(x)": ["1"],
    "maximum(x, y)": ["1 if x > y, else 0", "1 if y > x, else 0"],
    "minimum(x, 1)": ["1 if x < 1, else 0"],
    "clip(x, 0, 1)": ["1 if x > 0 and x < 1, else 0"],
    "where(True, x, y)": ["1 if True, else 0", "0 if True, else 1"],
    "weighted_sum([x, y], [4, x], y)": ["4", "x", "y", "1"],
    "a * x": ["x", "a"],
    "a @ b": ["b", "a"],
    "M @ M": [f"{G} @ Mᵀ", f"Mᵀ @ {G}"],
    "M @ a": [f"{G} ⊗ a", f"Mᵀ @ {G}"],
    "a @ M": [f"{G} @ Mᵀ", f"a ⊗ {G}"],
    "dot(M, M)": [f"{G} @ Mᵀ", f"Mᵀ @ {G}"],
    "sum(a)": ["1"],
    "sum(M, axis=0)": [G],
    "mean(a)": ["1/2"],
    "max(a)": ["1/Σ(a = max(a)) if a = max(a), else 0"],
    "min(a)": ["1/Σ(a = min(a)) if a = min(a), else 0"],
    "prod(a)": ["[2.5, 1]"],
    "var(a)": ["2(a − mean(a))/2"],
    "std(a)": ["(a − mean(a))/std(a)/2"],
    "norm(a)": ["a/norm(a)"],
    "softmax(a)": [f"o ⊙ ({G} − Σ({G} ⊙ o))"],
    "log_softmax(a)": [f"{G} − e^o ⊙ Σ {G}"],
    "logsumexp(a, axis=-1)": ["softmax(a)"],
    "M.T": [f"({G})ᵀ"],
    "M.reshape(4)": [f"reshape({G}, [2, 2])"],
    "squeeze(a)": ["1"],
    "expand_dims(a, 0)": [G],
    "broadcast_to(a, (2, 2))": ["1"],
    "astype(a, np.float64)": ["1"],
    "a[::-1]": [f"{G} at [::−1], else 0"],
    "scatter(x, [1], shape=(2,))": [f"({G})[1]"],
    "stack([x, y])": [f"({G})[0]", f"({G})[1]"],
    "concatenate([a, b])": [f"({G})[0:2]", f"({G})[2:4]"],
    "tan(x)": ["1 + tan²"],
    "sinh(x)": ["cosh(x)"],
    "cosh(x)": ["sinh(x)"],
    "arcsin(x)": ["1/√(1 − x²)"],
    "arccos(x)": ["−1/√(1 − x²)"],
    "arctan(x)": ["1/(1 + x²)"],
    "arctan2(y, x)": ["x/hypot(x, y)²", "−y/hypot(x, y)²"],
    "hypot(x, y)": ["x/hypot(x, y)", "y/hypot(x, y)"],
    "exp2(x)": ["0.6931·exp2(x)"],
    "expm1(x)": ["eˣ"],
    "log2(x)": ["1/(0.6931·x)"],
    "log10(x)": ["1/(2.303·x)"],
    "logaddexp(x, y)": ["σ(x − y)", "σ(y − x)"],
    "reciprocal(y)": ["−1/y²"],
    "x % y": ["1", "−floor(x/y)"],
    "x // y": ["0", "0"],
    "sign(y)": ["0"],
    "floor(x)": ["0"],
    "ceil(x)": ["0"],
    "np.einsum('ij,j', M, a)": [f'einsum("i,j->ij", {G}, a)', f'einsum("ij,i->j", M, {G})'],
    "tensordot(M, a, 1)": [f'einsum("i,j->ij", {G}, a)', f'einsum("ij,i->j", M, {G})'],
    "inner(a, b)": ["b", "a"],
    "outer(a, b)": [f"{G} @ b", f"a @ {G}"],
    "trace(M)": ["[[1, 0], [0, 1]]"],
    "cumsum(a)": [f"flip(cumsum(flip({G})))"],
    "diff(M, axis=0)": [f"−diff({G}, axis=0, prepend=0, append=0)"],
    "sort(b)": [f"({G})[argsort(argsort(b, stable=True))]"],
    "repeat(a, 2)": [f"{G} added up at [[0, 0, 1, 1]], else 0"],
    "tile(a, 2)": [f"{G} added up at [[0, 1, 0, 1]], else 0"],
    "diagonal(M)": [f"reshape({G} at [[0, 3]], else 0, [2, 2])"],
    "sliding_window_view(a, 2)": [f"{G} at [[[0, 1]]], else 0"],
    "diag(a)": [f"diag({G})"],
    "flip(a)": [f"flip({G})"],
    "fliplr(M)": [f"fliplr({G})"],
    "flipud(M)": [f"flipud({G})"],
    "M.swapaxes(0, 1)": [f"swapaxes({G}, axis1=0, axis2=1)"],
    "np.moveaxis(M, 0, 1)": [f"moveaxis({G}, source=1, destination=0)"],
    "triu(M)": ["triu(1)"],
    "tril(M)": ["tril(1)"],
    "roll(a, 1)": [f"roll({G}, shift=−1)"],
    "pad(a, 1)": [f"({G})[1:3]"],
    "vstack([a, b])": [f"({G})[0]", f"({G})[1]"],
    "hstack([a, b])": [f"({G})[0:2]", f"({G})[2:4]"],
    "column_stack([a, b])": [f"({G})[:, 0]", f"({G})[:, 1]"],
    "append(a, x)": [f"({G})[0:2]", f"({G})[2:3]"],
    "np.split(a, 2)[1]": [f"{G} at [1:2], else 0"],
    "atleast_1d(a)": ["1"],
    "atleast_2d(a)": [G],
}

# These leave it to the reader to repeat their numbers, so they are worked as just their result.
BROADCAST = {"a * x", "sum(a)", "sum(M, axis=0)", "mean(a)", "squeeze(a)", "astype(a, np.float64)"}
BROADCAST |= {"broadcast_to(a, (2, 2))", "atleast_1d(a)", "triu(M)", "tril(M)"}


def steps_of(code):
    leaves = {name: Value(data, name) for name, data in DATA.items()}
    o = eval(code, {**vars(ops), "np": np, **leaves})
    L = (o * np.linspace(2, 3, o.size).reshape(o.shape)).sum()
    return [step for step in steps(L) if step.node is o]


def scatter(x, index):
    size = 2 if isinstance(index, slice) else np.max(index) + 1
    return ops.scatter(x, [index], shape=(size,)).tolist()


def evaluate(worked):
    """Read a formula with its numbers as a person would, by turning it into Python."""
    raised = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"
    lowered = str.maketrans(raised, "0123456789-+")
    code = re.sub(f"[{raised}]+", lambda found: f"**({found[0].translate(lowered)})", worked)
    code = code.translate(str.maketrans({"−": "-", "×": "*", "^": "**", "Σ": "sum", "ᵀ": ".T"}))
    code = re.sub(r"√([\d.]+|\(.*\))", r"sqrt(\1)", code).replace(" = ", " == ")
    code = code.replace("⊗", "|outer|").replace("σ", "sigmoid")
    if found := re.search(r"(\[.*\])(?: added up)? at (\[.*\]), else 0", code):
        code = code.replace(found[0], str(scatter(eval(found[1]), eval(f"np.s_{found[2]}"))))
    code = re.sub(r"(?<![\]\[=])(?<!\], )(\[\[.*?\]\]|\[[-\d., ]*, [-\d.]+\])", r"array(\1)", code)
    code = re.sub(r"(.*) if (.*), else (.*)", r"where(\2, \1, \3)", code)
    code = re.sub(r"(.*) \|outer\| (.*)", r"outer(\1, \2)", code)
    numpy = {"array": np.array, "outer": np.outer, "e": math.e, "einsum": np.einsum}
    return eval(code.replace("⊙", "*"), {**vars(ops), **numpy})


@pytest.mark.parametrize("code", TEXTBOOK)
def test_formulas_are_as_in_a_textbook(code):
    assert [step.formula for step in steps_of(code)] == TEXTBOOK[code]


@pytest.mark.parametrize("code", TEXTBOOK)
def test_the_worked_numbers_give_the_derivative(code):
    for step in steps_of(code):
        expected = step.contribution if step.local is None else step.local
        formula = step.written(digits=15)
        got = evaluate(formula.worked)
        assert formula.put_in(expected, 15) or code in BROADCAST
        assert np.allclose(got, expected, rtol=1e-10, atol=1e-12), step.worked


def test_every_built_in_op_has_a_formula_above():
    with_rules = {x for x in vars(ops).values() if isinstance(x, Op) and any(x.rules)}
    assert with_rules == {steps_of(code)[0].node.op for code in TEXTBOOK}


def test_local_times_upstream_is_the_contribution():
    for step in (step for code in TEXTBOOK for step in steps_of(code)):
        if step.local is not None and np.shape(step.local) == step.input.shape:
            np.testing.assert_allclose(step.upstream * step.local, step.contribution)


@op(latex=r"$x^{3} + $shift")
def cube(x, *, shift=0):
    return x**3 + shift


@cube.wrt("x")
def cube_dx(grad, out, x, *, shift):
    return grad * 3 * x**2


@op
def softplus(x):
    return math.log1p(math.exp(x))


@softplus.wrt("x")
def softplus_dx(grad, out, x):
    return grad / (1 + math.exp(-x))


def test_a_users_op():
    t = Value(-2)
    [step] = steps(y := cube(t, shift=1))
    assert (step.formula, step.worked, step.local) == ("3t²", "3 × (−2)²", 12)
    assert working(y).text == "cube(t, shift=1)"
    assert working(y).worked_latex == r"\left(-2\right)^{3} + 1"


def test_a_rule_that_takes_no_values_shows_as_its_number():
    t = Value(0)
    assert steps(softplus(t))[0].formula == "0.5"
    assert working(softplus(t)).text == "softplus(t)"


def test_the_forward_pass_is_written_out():
    w, x, b = Value(2), Value(-3), Value(1)
    formula = working(autodiff.weighted_sum([w, x], [x, w], b))
    assert (formula.text, formula.worked) == ("w·x + x·w + b", "2 × (−3) + (−3 × 2) + 1")
    assert working(autodiff.weighted_sum([w] * 999, [x] * 999)).text == "w·x + w·x + … + w·x"
    assert working(Value(np.zeros(20_000), "v")[12_345]).text == "v[12345]"
    assert working(Value(2, "y − ŷ") ** 2).text == "(y − ŷ)²"


def test_a_node_alone_uses_no_name_that_its_graph_gives_to_another():
    w, x = Value(2, "w"), Value(3, "x")
    L = (w + 1) * (w * x).log() + Value(5).exp()
    alone = [working(node) for node in autodiff.nodes(L) if node.op]
    texts = ["w + 1", "w·x", "log(w·x)", "(w + 1)·log(w·x)", "e⁵", "(w + 1)·log(w·x) + 148.4"]
    assert [formula.text for formula in alone] == texts
    assert alone[3].worked == "3 × 1.792"
    assert working(L, names(L)).text == "v₄ + v₆"


def test_a_plain_array_keeps_its_variable_name():
    X, W = np.ones((4, 3)), Value(np.ones((3, 2)))
    H = X @ W
    L = H.sum()
    assert (working(H).text, steps(L)[-1].formula) == ("X @ W", "Xᵀ @ ∂L/∂H")


def test_a_fork_shows_its_running_sum():
    x = Value(-3)
    L = x * x
    assert [str(step) for step in steps(L)] == [
        "∂L/∂x += ∂L/∂L × x = 1 × (−3) = −3",
        "∂L/∂x += ∂L/∂L × x = 1 × (−3) = −3; running sum −3 + (−3) = −6",
    ]
    assert x.grad == 0


def test_steps_belong_to_the_forward_pass_that_ran():
    x = Value(3)
    L = x * x
    x.data = 10
    assert (steps(L)[0].value, steps(L)[0].worked, steps(L)[1].total) == (3, "3", 6)


def test_indexing_in_a_loop_keeps_no_array_for_each_step():
    x = Value(np.ones(2000))
    L = sum(x[i] for i in range(2000)) + x.sum() + x[0]
    tracemalloc.start()
    into_x = [step for step in steps(L) if step.input is x]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 2000 * 8 / 2
    assert [step.total.sum() for step in into_x[:4]] == [1, 2001, 2002, 2003]
    assert [step.contribution.sum() for step in into_x[:4]] == [1, 2000, 1, 1]
    np.testing.assert_array_equal(into_x[-1].total, gradients(L)[x])


def test_a_patch_that_joins_a_whole_array_stays_a_patch():
    x = Value([1, 2])
    last = steps(x[0] + x.sum())[-1]
    numbers = last.before, last.contribution, last.total
    np.testing.assert_array_equal(numbers, [[1, 1], [1, 0], [2, 1]])


def test_names_come_from_labels_then_variables_then_a_counter():
    ws, x = [Value(1), Value(2, "v₁")], Value(3)
    loss = ws[0] * x + ws[1]
    assert list(names(loss).values()) == ["ws[0]", "v₁", "x", "v₂", "loss"]


def test_entries_that_gather_in_the_first_have_no_single_factor():
    (step,) = steps(Value([1, 2, 3])[[0, 0, 2]], seed=[1, 10, 100])
    assert step.contribution.tolist() == [11, 0, 100] and step.local is None


ON_ARCS = {
    "X @ W.T + b": [G, f"Σ₀ {G}"],
    "X @ W": [f"{G} @ Wᵀ", f"Xᵀ @ {G}"],
    "linear(X, W, b)": [f"{G} @ W", f"({G})ᵀ @ X", f"Σ₀ {G}"],
    "X * b": [f"{G} ⊙ b", f"Σ₀({G} ⊙ X)"],
    "X - X.max(axis=1, keepdims=True)": [G, f"Σ₁(−{G})"],
    "X.relu()": [f"{G} ⊙ (X > 0)"],
    "X.tanh()": [f"{G} ⊙ (1 − o²)"],
    "X.softmax()": [f"o ⊙ ({G} − Σ₁({G} ⊙ o))"],
    "X ** 2": [f"{G} ⊙ 2X"],
    "X.mean(axis=0)": [f"{G} / 4"],
    "X[1, 2]": [f"{G} at [1, 2], else 0"],
    "nn.mse_loss(X, np.ones((4, 3)))": [f"{G} × 2(X − target)/12"],
    "nn.cross_entropy(X, [0, 1, 2, 0])": [f"{G} × (softmax(X) − one_hot(y))/4"],
    "nn.cross_entropy(X, np.eye(3)[[0, 1, 2, 0]])": [f"{G} × (softmax(X) − y)/4"],
    "running(X)": [f"{G} × ∂o/∂X"],
    "X * np.tri(4, 3)": [f"{G} ⊙ mask"],
    "X * np.arange(12.0).reshape(4, 3)": [f"{G} ⊙ constant"],
    "X[:1].mean(axis=0)": [G],
}


@op
def running(x):
    return np.cumsum(x, axis=0)


@running.wrt("x")
def running_dx(grad, out, x):
    return np.cumsum(np.asarray(grad.tolist())[::-1], axis=0)[::-1]


@pytest.mark.parametrize("code", ON_ARCS)
def test_whole_contributions_of_arrays(code):
    shapes = {"X": (4, 3), "W": (3, 3), "b": (3,)}
    leaves = {
        name: Value(np.random.default_rng(0).normal(size=s), name) for name, s in shapes.items()
    }
    o = eval(code, {**globals(), **leaves})
    L = (o * o).sum()
    arcs = [step for step in steps(L) if step.node is o]
    assert [step.whole().text for step in arcs] == ON_ARCS[code]
    for step in arcs:
        np.testing.assert_allclose(step.whole().value, step.contribution)


def test_one_entry_of_a_rule_under_other_names():
    p = Value([0.2, 0.5, 0.3])

    def second(node):
        step = next(step for step in steps(node.sum()) if step.input is p)
        return autodiff.equation(step.written(names={p: "ŷ"}, entry=1))

    for target in 1, [0, 1, 0]:
        assert second(nn.categorical_cross_entropy(p, target)) == "−y₂/ŷ₂ = −1/0.5 = −2"
        assert second(nn.cross_entropy(p, target)) == "softmax(ŷ)₂ − y₂ = 0.3907 − 1 = −0.6093"
    assert second(p.relu()) == "1 if ŷ₂ > 0, else 0 = 1 if 0.5 > 0, else 0 = 1"
    assert second(p.sigmoid()) == "σ₂·(1 − σ₂) = 0.6225 × (1 − 0.6225) = 0.235"


def test_a_fixed_power_is_written_as_by_hand():
    w = Value(3)
    assert [steps(w**n)[0].formula for n in (1, 2, 3, 0.5)] == ["1", "2w", "3w²", "0.5·w^(−0.5)"]


def test_printing_an_entry_of_a_long_array_writes_out_no_gradient():
    w, x = Value(np.ones(100_000)), Value(2)
    walk = steps(sum(w[i] * x for i in range(200)))
    tracemalloc.start()
    printed = [str(step) for step in walk]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * w.data.nbytes
    assert printed[-1].endswith("at [0], else 0 = array(100000); running sum array(100000)")

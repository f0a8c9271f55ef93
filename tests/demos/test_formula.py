import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demos.formula import Mistake, evaluate, variables_in


def computed(formula, values="x=3 y=2 v=[1,2] W=[[1,2],[3,4]]"):
    return evaluate(formula, variables_in(values))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("x^2 + 1", 10),
        ("-x**2", -9),
        ("y^x^2", 512),
        ("x^-1 * 6", 2),
        ("x − y − 1", 0),
        ("x × y ÷ 4·2", 3),
        ("\ufeffx² + y⁻¹\r\n", 9.5),
        ("（x ＋ ２）*y", 10),
        ("√(x + 1) + |y - x|", 3),
        ("np.exp(x) - e^x + ln(y) + math.pi", math.log(2) + math.pi),
        ("ReLU(x) + σ(y - 2) + (x - 3).tanh()", 3.5),
        ("max(x, 0) + min(0, y) + max(v)", 5),
        ("np.linalg.norm(v)^2", 5),
        ("sum(W.T @ v) + W[1, 0] + sum(W[:, -1])", 26),
        ("mean(W, axis=-1)[0] + reshape(v, (2, 1))[1][0]", 3.5),
        ("where(x > y, x, y) * 1e-1", 0.3),
        ("weighted_sum([x, y], [2, .5], 1)", 8),
        ("(1-x)^2+100(y-x^2)^2", 4904),
        ("-3x^2 + 2y - 1e1x + x/y*2x", -44),
        ("(x+1)(x-1) + (1-y)ln(x)", 8 - math.log(3)),
    ],
)
def test_formulas_as_people_type_them(formula, expected):
    assert computed(formula).data == pytest.approx(expected)


SIGMOID = 1 / (1 + math.exp(-3))
PASTED = {
    # Word
    "𝑥²+𝜎(𝑥)": 9 + SIGMOID,
    "½(𝑥−𝑦)²": 0.5,
    "eˣ + e⁻ˣʸ": math.exp(3) + math.exp(-6),
    "𝑓(𝑥)=1/(1+𝑒^(−𝑥) )": SIGMOID,
    "2𝑥𝑦 – 〖(𝑥+1)〗^2 + ln\u2061𝑦": math.log(2) - 4,
    "“x^2”": 9,
    "sin²(x) + cos²x": 1,
    "vᵀWv + ‖v‖² + ‖v‖₁": 35,
    # LaTeX, and Wikipedia
    "x^{2} + x^2y": 27,
    r"\frac{x}{y} + \tfrac12 x": 3,
    r"$$\mathcal{L} = \frac{1}{2}\left(y - \hat{y}\right)^2$$": 1.125,
    r"-\left[y \ln \hat y + (1-y)\log(1-\hat{y})\right]": math.log(2),
    r"\theta_{1} x_1 + \lambda \lVert \mathbf{v} \rVert_2^2": 28.5,
    r"\operatorname{ReLU}(\sqrt{x+1}\,y) \cdot \log_2 y": 4,
    r"\sum (v - 1)^2 + \mathbf{v}^\top W v + v^Tv": 33,
    r"S ( x ) = 1 1 + e − x {\displaystyle S(x)={\frac {1}{1+e^{-x}}}.}": SIGMOID,
    r"{\displaystyle {\hat {y}}\,\exp \left(-{\frac {x}{3}}\right)}": 0.5 / math.e,
    r"\log(1 + e^{-y v^T v}) - \lambda v^\top v": math.log1p(math.exp(-10)) - 0.5,
    r"\mathrm{tr}(W) + \sum W**2 + \|W\|_F^2": 65,
    "v^T v + x": 8,
    # the blackboard
    "v·v + sum(W·v) + x·y": 27,
    "Σ(v) + ||v||^2 + ||x| - |y||": 9,
    "f(x, y) := x*y;": 6,
    "theta1*x₁ + y_hat": 28.5,
    # NumPy and PyTorch
    "sum(W.max(1)) + np.min(W, 0)[1] + sum(max(W, 3))": 21,
    "v @ [0.5 -0.2] + v².sum()": 5.1,
    "sum(reshape(W, (4,1))) + log10(x)": 10 + math.log10(3),
    r"\tan x + \arctan(y) + \sinh y": math.tan(3) + math.atan(2) + math.sinh(2),
    "atan2(y, x) + np.hypot(x, 4) + mod(x, y) + sgn(-x) + floor(ŷ)": math.atan2(2, 3) + 5,
}


@pytest.mark.parametrize("formula", PASTED)
def test_formulas_as_people_paste_them(formula):
    values = "x=3 y=2 v=[1,2] W=[[1,2],[3,4]] ŷ=0.5 θ₁=4 x1=7 lambda=0.1"
    assert computed(formula, values).data == pytest.approx(PASTED[formula])


@pytest.mark.parametrize("shape", [(), (1,), (3,), (40,), (2, 3), (3, 1), (2, 30), (2, 2, 2)])
@pytest.mark.parametrize("write", [str, repr, lambda x: repr(x.astype("f")), lambda x: x.tolist()])
def test_arrays_as_numpy_prints_them(shape, write):
    for scale in 1, 1e-6, 1e9:
        x = np.random.default_rng(0).normal(size=shape) * scale
        found = variables_in(f"x={write(np.asarray(x))} y=1")["x"].data
        assert np.shape(found) == shape and np.allclose(found, x, rtol=1e-5, atol=0)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("[1 - 2 1/2 -pi]", [-1, 0.5, -math.pi]),
        ("tensor([ 1., -2.], requires_grad=True)", [1, -2]),
        ("np.float64(0.5)", 0.5),
        (r"\begin{bmatrix} 1 & -2 \\ 3 & 4 \end{bmatrix}", [[1, -2], [3, 4]]),
        ("3×10⁻²", 0.03),
        ("−½", -0.5),
        ("(1, 2)", [1, 2]),
    ],
)
def test_values_as_people_paste_them(typed, meant):
    np.testing.assert_allclose(variables_in(f"x = {typed}")["x"].data, meant, strict=False)
    assert variables_in(f"x = {typed}")["x"].shape == np.shape(meant)


@pytest.mark.parametrize("between", ["; ", "\n", ", "])
def test_a_formula_may_name_its_steps(between):
    for steps in ["z = x*y - 4", "k = 3", "a = z^k", "J = a*z"], ["z=2𝑦−2", "a=z²z", "J=az"]:
        J = computed(between.join(steps))
        assert (J.label, J.data, [x.label for x in J.inputs]) == ("J", 16, ["a", "z"])


def test_a_shifted_index_is_part_of_a_name():
    values = "z_t=0.3 h_{t-1}=2 h_{t+1}=5 t=7 w_12=10"
    assert computed("(1-z_t) h_{t-1} + h_{t + 1} w_{1,2}", values).data == pytest.approx(51.4)


def test_a_name_that_is_a_variable_and_a_function_is_not_guessed():
    with pytest.raises(Mistake, match="both a variable and a function"):
        computed(r"\sigma(1-\sigma)", "sigma=0.3")
    assert computed(r"\sigma*(1-\sigma)", "sigma=0.3").data == pytest.approx(0.21)


def test_a_variable_is_shown_in_the_finer_of_its_spellings():
    product = computed(r"\mu \cdot theta", "mu=1 θ=2")
    assert [x.label for x in product.inputs] == ["μ", "θ"]
    product = computed(r"\theta_{12} x_1", "theta12=1 x1=2")
    assert [x.label for x in product.inputs] == ["θ₁₂", "x₁"]


def test_values_as_people_type_them():
    found = variables_in("가중치=−2, x₁ = 1/4; lambda=[1, -2] ŷ=pi e=1e-3 a=np.array([3])")
    assert [(name, str(leaf.data)) for name, leaf in found.items()] == [
        ("가중치", "-2.0"),
        ("x₁", "0.25"),
        ("lambda", "[ 1. -2.]"),
        ("ŷ", str(math.pi)),
        ("e", "0.001"),
        ("a", "[3.]"),
    ]
    assert evaluate("가중치*x₁*e", found).data == -0.0005


def test_the_result_is_named():
    assert computed("x*y").label == "L"
    assert computed("손실 = x*y").label == "손실"
    assert computed("L*2", "L=1").label == "f"
    assert computed("x").label == "x"
    assert computed("z = x*y; z^2").label == "L"


sums = st.recursive(
    st.sampled_from(["x", "y", "2", "0.5"]),
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from("+-*"), inner).map(" ".join),
        inner.map("({})".format),
        inner.map("-{}".format),
        inner.map("({})**2".format),
    ),
    max_leaves=8,
)


@given(sums)
def test_precedence_is_pythons(text):
    expected = eval(f"x + {text}", {"x": 3.0, "y": 2.0})
    assert computed(f"x + {text}").data == pytest.approx(expected)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("e^2x", "e^2▶x   a * is missing"),
        ("e^-2x", "e^-2▶x   a * is missing"),
        ("√2x", "√2▶x   a * is missing"),
        ("1_000*x", "1▶_000*x"),
        ("(x+1)2", "(x+1)▶2   a * is missing"),
        ("1/2x", "how far the division reaches"),
        ("1/(x+1)(x-1)", "how far the division reaches"),
        ("x(y+1)", "x▶(y+1)   a * is missing"),
        ("xy + 1", "Did you mean x*y?"),
        ("x + z", "x + ▶z   z has no value"),
        ("tahn(x)", "▶tahn(x)   there is no function 'tahn'. Did you mean tanh?"),
        ("sin x", "write sin(x)"),
        ("2*(x + 1", "2*▶(x + 1   this ( is never closed"),
        ("x + 1)", "x + 1▶)   unexpected )"),
        ("x +", "x +▶   expected a number"),
        ("x*(0,5)", "x*(0▶,5)   write a decimal with a point"),
        ("sum((x - 0,5)^2)", "with a point"),
        ("x*0,5", "with a point"),
        ("sum([x -1])", "put a comma here"),
        ("sum(v × v)", "Write @ for a dot or matrix product"),
        ("mean(v·log(v))", "· has left one number only"),
        ("sum(vvᵀ)", "two vectors stand side by side"),
        ("sum(W'*W)", "as in NumPy"),
        ("sum(sum(W.^2, 1))", "W▶.^2, 1))   write it as in NumPy"),
        ("x + 1; y = 2", "unexpected ;"),
        ("f(x) = x²; L = f(y)", "unexpected ;"),
        ("torch.std(v)", "ddof=1"),
        ("sum(W⁻¹)", "no matrix inverse"),
        ("x⁽²⁾", "looks like an index"),
        ("1/2𝑥", "how far the division reaches"),
        (r"\ln 2x", "how far ln reaches"),
        (r"\ln x/y", "how far ln reaches"),
        ("𝑒^𝑥𝑦", "how far ^ reaches"),
        ("2½*x", "2▶½"),
        ("sin⁻¹(x)", "write a power after the bracket"),
        (r"\sqrt[3]{x}", "x^(1/3)"),
        (r"\sum_{i=1}^n x", "leave out the index"),
        (r"x^{[2]} y", "looks like an index"),
        (r"v^\top W^2 v", "W @ W for a matrix's square"),
        (r"\|W\|_2", "no spectral norm"),
        (r"\|v\|_\infty", "max(|x|)"),
        ("x @ y", "@ takes two arrays"),
        ("x % 2", "x ▶% 2"),
        ("log(x, 2)", "▶log(x, 2)   the op is called as log(x)"),
        ("v + [1,2,3]", "v ▶+ [1,2,3]"),
        ("v[5]", "v▶[5]"),
        ("1 + 2", "no gradient"),
        ("__import__('os')", "there is no function"),
        ("x.__class__", "there is no function"),
        ("(" * 500 + "x", "nested too deeply"),
    ],
)
def test_a_mistake_is_one_line_that_points(formula, message):
    with pytest.raises(Mistake) as caught:
        computed(formula)
    assert message in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ("x", "▶x   expected name=value"),
        ("x=1,5", "x=1,▶5"),
        ("x= y=2", "a value is missing"),
        ("x=abc", "a value is a number"),
        ("x=1 x=2", "x is given twice"),
        ("x=1 2", "put several numbers in brackets"),
        ("x=0.5 -0.2", "put several numbers in brackets"),
        ("W =\n  1  2\n  3  4", "put several numbers in brackets"),
        ("x=[1 2 ... 9]", "left out"),
        ("x=[1 -2, 3]", "put a comma here"),
        *((f"x={typed}", "with a point") for typed in ["(0,5)", "[0,5 1,5]", "[0,5, -1,25]"]),
        *((f"x={typed}", "with a point") for typed in ["[0,05]", "1,000"]),
        *((f"x={typed}", "each row") for typed in ["[1 2; 3 4]", "[0,5; 1,5]", "[1 2\n 3 4]"]),
        ("x=[[1],[2,3]]", "▶x="),
    ],
)
def test_mistakes_in_values(values, message):
    with pytest.raises(Mistake) as caught:
        variables_in(values)
    assert message in str(caught.value)


SIGNS = "xvW2()[]{},;:.+-*/^@|<=²½ᵀˣ'·×‖Σ√_ \\"


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@given(st.lists(st.sampled_from([*SIGNS, "\\frac", "sin", "sum(", "max(", "None", "T", "np"])))
def test_any_typing_gives_a_result_or_a_mistake(pieces):
    try:
        assert computed("".join(pieces)).label
    except Mistake as mistake:
        assert "\n" not in str(mistake)

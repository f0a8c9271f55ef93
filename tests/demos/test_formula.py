import math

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
    ],
)
def test_formulas_as_people_type_them(formula, expected):
    assert computed(formula).data == pytest.approx(expected)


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
        ("2x + 1", "2▶x + 1   a * is missing"),
        ("(x+1)(x-1)", "(x+1)▶(x-1)   a * is missing"),
        ("x(y+1)", "x▶(y+1)   a * is missing"),
        ("xy + 1", "Did you mean x*y?"),
        ("x + z", "x + ▶z   z has no value"),
        ("tahn(x)", "▶tahn(x)   there is no function 'tahn'. Did you mean tanh?"),
        ("sin x", "write sin(x)"),
        ("2*(x + 1", "2*▶(x + 1   this ( is never closed"),
        ("x + 1)", "x + 1▶)   unexpected )"),
        ("x +", "x +▶   expected a number"),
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
        ("x=[1 2]", "expected a comma"),
        ("x=[[1],[2,3]]", "▶x="),
    ],
)
def test_mistakes_in_values(values, message):
    with pytest.raises(Mistake) as caught:
        variables_in(values)
    assert message in str(caught.value)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@given(st.lists(st.sampled_from([*"xvW2()[],:.+-*/^@|<=²", "sum(", "max(", "None", "T", "np"])))
def test_any_typing_gives_a_result_or_a_mistake(pieces):
    try:
        assert computed("".join(pieces)).label
    except Mistake as mistake:
        assert "\n" not in str(mistake)

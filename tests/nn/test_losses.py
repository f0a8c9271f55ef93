import numpy as np
import pandas as pd
import pytest
from pytest import approx

import autodiff
import nn
from autodiff import Value

rng = np.random.default_rng(0)
SCORES, SOFT = rng.normal(size=(4, 3)), rng.dirichlet([1, 1, 1], 4)
PROBABILITIES, CLASSES = rng.uniform(0.1, 0.9, (4, 3)), np.array([2, 0, 1, 2])
ONE_HOT = np.eye(3)[CLASSES]
CASES = [
    (nn.mse_loss, SCORES, SOFT),
    *[(nn.binary_cross_entropy, PROBABILITIES, y) for y in (SOFT, ONE_HOT)],
    *[(nn.binary_cross_entropy_with_logits, SCORES, y) for y in (SOFT, ONE_HOT)],
    *[(nn.cross_entropy, SCORES, y) for y in (SOFT, ONE_HOT, CLASSES)],
    *[(nn.categorical_cross_entropy, PROBABILITIES, y) for y in (SOFT, ONE_HOT, CLASSES)],
]


def in_pytorch(loss):
    F = pytest.importorskip("torch").nn.functional
    if loss is nn.categorical_cross_entropy:
        return lambda p, y: F.nll_loss(p.log(), y) if y.ndim == 1 else -(y * p.log()).sum(1).mean()
    return getattr(F, loss.__name__)


@pytest.mark.parametrize(("loss", "x", "y"), CASES)
def test_against_pytorch_to_second_order(loss, x, y):
    torch = pytest.importorskip("torch")
    theirs = in_pytorch(loss)
    tx, ty = torch.tensor(x, requires_grad=True), torch.tensor(y, requires_grad=y.ndim == 2)
    (expected := theirs(tx, ty)).backward()
    vx, vy = Value(x), Value(y)
    (found := loss(vx, vy)).backward()
    assert found.data == approx(expected.item(), rel=1e-12) == loss(x, y)
    np.testing.assert_allclose(vx.grad, tx.grad, rtol=1e-10)
    np.testing.assert_allclose(vy.grad, ty.grad if y.ndim == 2 else 0, rtol=1e-10)
    hessian = torch.autograd.functional.hessian(lambda x: theirs(x, ty.detach()), tx)
    np.testing.assert_allclose(autodiff.hessian(loss)(x, y), hessian, atol=1e-10)


@pytest.mark.parametrize(("loss", "x", "y"), CASES)
@pytest.mark.parametrize("form", [np.ndarray.tolist, np.array, pd.DataFrame, Value])
def test_lists_of_scalars_agree_with_arrays(loss, x, y, form):
    array, scalars = Value(x), [[Value(number) for number in row] for row in x]
    losses = loss(array, form(y)), loss(scalars, form(y))
    sum(losses).backward()
    assert losses[0].data == approx(losses[1].data) == loss(list(array), form(y)).data
    np.testing.assert_allclose([[v.grad for v in row] for row in scalars], array.grad)


@pytest.mark.parametrize(("loss", "x", "y"), CASES)
@pytest.mark.parametrize("scalar", [True, False])
def test_compiled_agrees_on_new_targets(loss, x, y, scalar):
    leaves = [Value(number) for number in x.flat] if scalar else [Value(x)]
    prediction = [leaves[i : i + 3] for i in range(0, 12, 3)] if scalar else leaves[0]
    compiled = autodiff.compile(lambda y: loss(prediction, y))
    for target in (y, y[::-1]):
        for leaf in leaves:
            leaf.zero_grad()
        eager = loss(prediction, target)
        assert compiled(target) == approx(eager.data)
        expected = autodiff.gradients(eager)
        for leaf in leaves:
            np.testing.assert_allclose(leaf.grad, expected[leaf])
    if loss is not nn.mse_loss:
        with pytest.raises(ValueError, match="from 0 to"):
            compiled(y - 1)


@pytest.mark.parametrize("name", ["squared_error", "bce", "bce_with_logits"])
def test_the_ops_themselves_refuse_to_pair_each_with_all(name):
    with pytest.raises(ValueError, match="more targets"):
        getattr(nn.losses, name)(Value([[0.1], [0.2]]), [0, 1, 1])


def test_worked_examples():
    assert nn.binary_cross_entropy([0.1, 0.8, 0.6], [1, 0, 1]) == approx(1.474, abs=5e-4)
    rows = [[0.8, 0.1, 0.1], [0.2, 0.7, 0.1], [0.3, 0.3, 0.4], [0.9, 0.1, 0.1]]
    assert nn.categorical_cross_entropy(rows, [0, 1, 1, 0]) == approx(0.472, abs=5e-4)


def test_a_map_of_predictions_and_a_range_of_targets():
    assert nn.mse_loss(map(Value, [1, 4]), range(2)).data == 5


def test_scalar_losses_stay_scalar():
    prediction, target = Value(30, "ŷ"), Value(90, "y")
    loss = nn.mse_loss(prediction, target)
    assert loss.inputs == (prediction, target)
    assert autodiff.steps(loss)[0].formula == "2(ŷ − y)"
    assert autodiff.working(loss).text == "(ŷ − y)²"
    for loss in (nn.mse_loss, nn.binary_cross_entropy, nn.binary_cross_entropy_with_logits):
        graph = autodiff.nodes(loss([Value(0.1), Value(0.2)], np.array([0, 1])))
        assert [node.shape for node in graph] == [()] * 5


@pytest.mark.parametrize(
    ("loss", "x", "y", "value", "grad"),
    [
        (nn.cross_entropy, [1000, 0], 1, 1000, [1, -1]),
        (nn.cross_entropy, [-np.inf, 0], 1, 0, [0, 0]),
        (nn.cross_entropy, [-np.inf, 0], [0, 1], 0, [0, 0]),
        (nn.categorical_cross_entropy, [0, 1], [0, 1], 0, [0, -1]),
        (nn.categorical_cross_entropy, [0, 1], 1, 0, [0, -1]),
        (nn.binary_cross_entropy_with_logits, 40, 0, 40, 1),
        (nn.binary_cross_entropy_with_logits, [-1000], [1], 1000, [-1]),
        (nn.binary_cross_entropy_with_logits, -40, 0, 4.248354e-18, 4.248354e-18),
        (nn.binary_cross_entropy, 1, 1, 0, -1),
        (nn.binary_cross_entropy, [0, 1], [False, True], 0, [0.5, -0.5]),
        (nn.binary_cross_entropy, 1e-20, 0, 1e-20, 1),
        (nn.binary_cross_entropy, 1e-100, 1, 230.2585093, -1e100),
    ],
)
def test_extremes(loss, x, y, value, grad):
    found = loss(x := Value(x), y)
    found.backward()
    np.testing.assert_allclose(found.data, value, rtol=1e-6)
    np.testing.assert_allclose(x.grad, grad, rtol=1e-6)


def test_a_sure_wrong_answer_costs_infinity():
    with pytest.warns(RuntimeWarning):
        assert nn.binary_cross_entropy(0.0, 1) == np.inf


@pytest.mark.parametrize(
    ("loss", "x", "y", "message"),
    [
        *[(nn.cross_entropy, [1, 2], y, "from 0 to 1") for y in (-1, 2, 0.5, np.nan)],
        (nn.categorical_cross_entropy, [0.5, 0.5], -1, "from 0 to 1"),
        (nn.categorical_cross_entropy, [2, -1], 0, "use cross_entropy"),
        (nn.cross_entropy, [1, 2, 3], [1, 0, 1], "add up to 1"),
        (nn.cross_entropy, [[1], [2]], [0, 0], "only one class"),
        (nn.cross_entropy, [[1, 2]] * 3, [0, 1], "class indices of shape"),
        (nn.binary_cross_entropy, 1.5, 1, "with_logits"),
        (nn.binary_cross_entropy, [0.5, -0.1], [1, 1], "one is -0.1"),
        (nn.binary_cross_entropy_with_logits, 0.5, -1, "a target"),
        (nn.mse_loss, [1, 2, 3], [1, 2], "target of its own"),
        (nn.mse_loss, [1, 2, 3], 1, "target of its own"),
        (nn.mse_loss, [[1, 2]], [[1], [2]], "target of its own"),
        (nn.mse_loss, [[1, 2], [3, 4]], [1, 2], "target of its own"),
        (nn.mse_loss, [], [], "no predictions"),
    ],
)
@pytest.mark.parametrize("form", [Value, lambda x: x])
def test_bad_input(loss, x, y, message, form):
    with pytest.raises(ValueError, match=message):
        loss(form(x), y)


@pytest.mark.parametrize("form", [Value, list])
@pytest.mark.parametrize("loss", [nn.mse_loss, nn.binary_cross_entropy])
def test_a_column_is_matched_with_a_flat_list(loss, form):
    expected = approx((loss(0.2, 0) + loss(0.7, 1)) / 2)
    assert Value(loss(form([[0.2], [0.7]]), [0, 1])).data == expected
    assert Value(loss(form([0.2, 0.7]), [[0], [1]])).data == expected


Z, P = [[0.5, -1.25, 2.0], [-0.75, 0.25, 1.5]], [[0.2, 0.7, 0.1], [0.6, 0.15, 0.25]]
T, C = [[0.1, 0.6, 0.3], [0.0, 0.0, 1.0]], [1, 2]
# fmt: off
FROM_PYTORCH = [  # the loss, and its gradient for the first row
    (nn.mse_loss, Z, T,
     1.22458333333, [0.133333333333, -0.616666666667, 0.566666666667]),
    (nn.binary_cross_entropy, P, T,
     0.714499831145, [0.104166666667, 0.0793650793651, -0.37037037037]),
    (nn.binary_cross_entropy_with_logits, Z, T,
     0.811192963424, [0.0870765552003, -0.0628833101958, 0.0967995129963]),
    (nn.cross_entropy, Z, T,
     1.33164729625, [0.0384100910537, -0.284636629837, 0.246226538783]),
    (nn.cross_entropy, Z, C,
     1.90664729625, [0.0884100910537, -0.484636629837, 0.396226538783]),
    (nn.categorical_cross_entropy, P, T,
     1.22600932331, [-0.25, -0.428571428571, -1.5]),
    (nn.categorical_cross_entropy, P, C,
     0.871484652529, [0, -0.714285714286, 0]),
]
# fmt: on


@pytest.mark.parametrize(("loss", "x", "y", "value", "grad"), FROM_PYTORCH)
def test_against_stored_numbers(loss, x, y, value, grad):
    found = loss(x := Value(x), y)
    found.backward()
    np.testing.assert_allclose([found.data, *x.grad[0]], [value, *grad], rtol=1e-10)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Value(Z).softmax(),
        lambda: Value([Z]).softmax()[0].reshape(2, 3),
        lambda: [Value(row).softmax() for row in Z],
        lambda: nn.MLP(3, [3], output="softmax")(Z),
        autodiff.no_grad()(lambda: nn.Softmax()(Value(Z))),
    ],
)
def test_softmax_is_not_applied_twice(make):
    with pytest.raises(ValueError, match=r"twice.*categorical_cross_entropy"):
        nn.cross_entropy(make(), C)
    probabilities = nn.as_array(make())
    assert nn.cross_entropy(probabilities.log(), C).data == approx(
        nn.categorical_cross_entropy(probabilities, C).data
    )


def test_nor_is_a_sigmoid():
    for scores in (Value([1.0, 2.0]).sigmoid(), nn.MLP(3, [1], output="sigmoid")(Z)):
        with pytest.raises(ValueError, match=r"twice.*use binary_cross_entropy"):
            nn.binary_cross_entropy_with_logits(scores, [0, 1])


def test_rows_are_not_taken_for_classes():
    model, rows = nn.MLP(2, [3, 1]), [[0, 0], [0, 1], [1, 0], [1, 1]]
    for scores in (model(rows), [model(row) for row in rows]):
        with pytest.raises(ValueError, match="4 rows for 4 classes"):
            nn.cross_entropy(scores, [0, 0, 0, 1])
        assert nn.cross_entropy(scores, 3).data > 0  # which of the four is best
    assert nn.cross_entropy(nn.MLP(2, [4])(rows[1]), [0, 0, 0, 1]).data > 0


@pytest.mark.parametrize(
    "loss",
    [
        *(nn.binary_cross_entropy, nn.binary_cross_entropy_with_logits),
        *(nn.cross_entropy, nn.categorical_cross_entropy),
    ],
)
@pytest.mark.parametrize("array", [False, True])
def test_a_target_that_comes_before_the_prediction(loss, array):
    model = nn.MLP(2, [2], output="softmax")
    model = model.vectorized() if array else model
    with pytest.raises(ValueError, match="prediction comes first"):
        loss([[0, 1], [1, 0]], model([[1, 2], [3, 4]]))


def test_sigmoids_are_no_distribution_over_classes():
    with pytest.raises(ValueError, match="Use softmax"):
        nn.categorical_cross_entropy(nn.MLP(2, [3], output="sigmoid")([1, 2]), 0)


def test_pytorchs_name_for_a_loss_leads_to_ours():
    with pytest.raises(AttributeError, match=r"Write nn\.cross_entropy\("):
        nn.CrossEntropyLoss()

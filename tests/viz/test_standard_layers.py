from inspect import getmembers

import numpy as np
import pandas as pd
import pytest

import nn
import viz
from autodiff import Value
from tests.nn.standard_cases import CASES
from tests.viz.graph.looking import check, texts


@pytest.mark.parametrize("case", {case.split("(")[0]: case for case in CASES}.values())
def test_a_layer_draws_open_and_as_one_box(case):
    layer, x = (
        eval(case, dict(getmembers(nn))),
        np.random.default_rng(0).integers(5, size=CASES[case]),
    )
    out = layer(x if "Embed" in case else Value(x))
    L = (out[0] if "LSTM" in case else out).sum()
    opened, closed = viz.graph(L), viz.graph(L, collapse=True)
    check(opened), check(closed)
    said = [" ".join(text.text for text in texts(picture, ".*")) for picture in (opened, closed)]
    assert type(layer).__name__ in said[1] and "weight" not in said[1]
    assert ("weight" in said[0]) == bool(layer.parameters())


def test_a_boundary_is_that_of_eval_mode_and_moves_no_running_mean():
    model = nn.Sequential(nn.Linear(2, 4), nn.BatchNorm1d(4), nn.Dropout(), nn.Linear(4, 2))
    X, y = [[0, 0], [1, 1], [0, 1]], [0, 0, 1]
    drawn = viz.decision_boundary(model, X, y)
    assert model[2].training and model[1].num_batches_tracked == 0
    assert drawn._repr_png_() == viz.decision_boundary(model.eval(), X, y)._repr_png_()


def test_a_network_is_shown_without_its_dropout_and_by_its_columns():
    class Net(nn.Sequential):
        def eval(self, X, y):
            raise AssertionError("the user's own method")

    X = pd.DataFrame({"a": [1.0, 2], "b": [9.0, 0]})
    model = Net(nn.Linear(2, 3), nn.Tanh(), nn.Dropout(), nn.Linear(3, 1))
    nn.fit(model, X, [0, 1], epochs=1)
    plain, swapped = nn.Sequential(model[0], model[1], model[3]), X[["b", "a"]]
    assert str(viz.forward_table(model, swapped)) == str(viz.forward_table(plain, X))
    assert (
        viz.network(model, swapped.iloc[0])._repr_png_()
        == viz.network(plain, X.iloc[0])._repr_png_()
    )
    assert (model[:2](swapped).data == plain[:2](X).data).all() and not model[1:].input_columns

"""Every equation that is printed about a network works out, and uses its picture's names."""

import random
import re
from decimal import Decimal

import numpy as np
import pytest

import nn
import viz
from autodiff import Decimals, number
from tests.viz.equations import works_out

PRECISIONS = [{}, {"digits": 2}, {"digits": 7}, {"decimals": 2}, {"decimals": 0}]
TASKS = [
    ("identity", nn.mse_loss),
    ("sigmoid", nn.binary_cross_entropy),
    ("identity", nn.binary_cross_entropy_with_logits),
    ("softmax", nn.categorical_cross_entropy),
    ("identity", nn.cross_entropy),
    ("tanh", lambda prediction, y: ((nn.as_array(prediction).reshape(y.shape) - y) ** 4).sum()),
]


def problem(seed):
    """A random model, its data, its loss and its options."""
    random.seed(seed)
    rng, (output, loss) = np.random.default_rng(seed), TASKS[seed % len(TASKS)]
    has_classes = loss in (nn.categorical_cross_entropy, nn.cross_entropy)
    sizes = [*rng.integers(1, 4, rng.integers(1, 4)).tolist(), random.randint(1, 2) + has_classes]
    model = nn.MLP(sizes[0], sizes[1:], random.choice(["sigmoid", "tanh", "relu", "sin"]), output)
    for p in model.parameters():
        p.data = random.gauss(0, 1) * random.choice([0.01, 1, 1, 3])
    rows = random.choice([1, 1, 1, 3])
    x = rng.normal(size=(rows, sizes[0])) * random.choice([0.1, 1, 2])
    y = rng.integers(0, 2, rows if has_classes else (rows, sizes[-1]))
    model = model.vectorized() if seed % 12 >= 6 else model
    return model, x, y, loss, PRECISIONS[seed % len(PRECISIONS)]


def digits_of(options):
    return Decimals(options["decimals"]) if "decimals" in options else options.get("digits", 4)


def all_lines(deck):
    """Of the captions, and of the panels at any step."""
    panels = [*deck._details.values(), *(d for f in deck._frames for d in f.details.values())]
    texts = {*deck.captions, *(panel.text for panel in panels)}
    return [line for text in texts for line in text.splitlines() if "test_" not in line]


@pytest.mark.parametrize("seed", range(60))
def test_a_deck_works_out_and_speaks_only_of_what_it_shows(seed):
    model, x, y, loss, options = problem(seed)
    deck = viz.training_step(model, x, y, random.choice([1e-5, 0.03, 1]), loss, **options)
    lines, count = all_lines(deck), sum(p.size for p in model.parameters())
    assert sum(works_out(line, digits_of(options)) for line in lines) >= 2 * count

    shown = " ".join(shape.text for shape in deck[0].scene.shapes if hasattr(shape, "text"))
    names = set(re.findall(r"[a-xzA-Zŷ][₀-₉]+", " ".join(lines)))
    assert {name for name in names if name not in shown} == set()
    assert not re.search("scatter|one_hot|scores|stack|getitem|linear|other uses", " ".join(lines))


@pytest.mark.parametrize("seed", range(60))
def test_tables_work_out(seed):
    model, x, y, loss, options = problem(seed)
    digits, table = digits_of(options), viz.forward_table(model, x[0], **options)
    for form, places in [(table, digits), (table.rounded(5), Decimals(5))]:
        for _, working, total, *_ in form.rows:
            assert works_out(f"{working} = {number(total, places)}", places) == 1

    if loss in vars(nn).values() and loss is not nn.mse_loss:
        table = viz.loss_table(model(x), y, loss, **options)
        for *_, working, each in table.rows[: len(x)]:
            assert works_out(f"{working} = {number(each, digits)}", digits) == 1


@pytest.mark.parametrize("gap", [1e-9, 1, 12, 20, 30, 40, 700, 1000])
@pytest.mark.parametrize("y", [0, 1])
def test_a_sure_prediction_gets_no_false_working(gap, y):
    tables = [
        viz.loss_table([[0, gap]], [y], nn.cross_entropy),
        viz.loss_table([gap], [y], nn.binary_cross_entropy_with_logits),
        viz.loss_table([np.exp(-min(gap, 700))], [y], nn.binary_cross_entropy),
    ]
    for *_, working, each in (table.rows[0] for table in tables):
        is_in_symbols = "y" in working
        assert works_out(f"{working} = {number(each)}") or (is_in_symbols and not 1 <= gap <= 12)


@pytest.mark.parametrize("options", PRECISIONS)
def test_an_error_follows_from_the_numbers_beside_it(options):
    table = viz.loss_table([85.0273, 1.23456, 100000.7], [95, 1.23451, 1e5], **options)
    for line in table.text().splitlines()[2:5]:
        _, y, guess, error, loss = line.split()
        y, guess, error = (Decimal(x.replace("−", "-")) for x in (y, guess, error))
        assert (y - guess).quantize(error) == error
        assert number(float(error**2), digits_of(options)) == loss


def test_the_calculator_catches_a_false_line():
    for line in ["∂L/∂w = (−1381) × 4 = −5522", "−ln 0 = 1000", "z₁ = σ(−1.4) ≈ 0.21"]:
        with pytest.raises(AssertionError):
            works_out(line)

"""A network's forward pass, and its losses, written out as tables."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Unpack

import numpy as np

import nn
from autodiff import Formula, Product, Quantity, Sum, finer, rounded
from viz.inputs import floats, one_hot, row_names
from viz.network.chart import activation_in_words
from viz.network.naming import give_names
from viz.network.neurons import Neuron
from viz.network.reading import Reading
from viz.network.worked_losses import BLACKBOARD, CATEGORICAL, DEFINITIONS, worked_loss
from viz.scene import Options, Style
from viz.tables.table import Finer, Table, Working

MOST_TERMS = 9  # of a sum that a Formula writes out whole


def forward_table(
    model: Any, x: Any, *, names: Iterable[Any] | None = None, **options: Unpack[Options]
) -> Table:
    """For one row of inputs: each node, its sum with the numbers put in, and its activation.

    For several rows: every node's output for each of them. `names` has a name for each row. For
    one row it may name the inputs and the outputs instead, as in `viz.network`.
    """
    style = Style.of(options)
    if x is None:
        raise ValueError("a forward pass needs x: a row of inputs, or a table of rows")
    if names is not None and not isinstance(names, str | Mapping):
        names = list(names)
    reading = Reading(model, x)
    if reading.rows > 1:
        nodes = [*reading.inputs, *reading.neurons]
        headers = [style.say("tables.case"), *(node.symbol for node in nodes)]
        columns = row_names(names, reading.rows), *(node.outputs.tolist() for node in nodes)
        return Table(headers, zip(*columns), **options)

    is_case = isinstance(names, str) or (isinstance(names, list) and len(names) == 1)
    if names is not None and not is_case:
        give_names(reading.inputs, reading.outputs, names)
    named = (node for node in reading.inputs if node.name != node.symbol)
    rows: list[list[Any]] = [[x.full_name, None, None, None, x.outputs.item()] for x in named]
    rows += (_neuron_row(neuron, style) for neuron in reading.neurons)
    keys = ["node", "working", "sum", "activation", "output"]
    if is_case:
        keys, rows = ["case", *keys], [[None, *row] for row in rows]
        [rows[0][0]] = row_names(names, 1)
    return Table([style.say(f"tables.{key}") for key in keys], rows, **options)


def _neuron_row(neuron: Neuron, style: Style) -> list[Any]:
    terms: list[tuple[str, Formula]] = []
    *first, last = neuron.arcs
    for arc in [*first[:MOST_TERMS], last]:
        sign = "−" if terms and arc.weight < 0 else "+"
        factors = [Quantity(-arc.weight if sign == "−" else arc.weight)]
        factors += [Quantity(arc.source.outputs[0])] if arc.source else []
        terms.append((sign, Product(factors, bare=not terms)))
    total, activation = neuron.sums.item(), activation_in_words(neuron.activation, style)
    if len(terms) > MOST_TERMS:  # only its ends are written, so more digits would not help
        working = Sum(terms).term(BLACKBOARD, style.digits, numbers=True).text
    else:
        working = Working.of(Sum(terms), total, style.digits)
    return [neuron.full_name, working, total, activation, neuron.outputs.item()]


def loss_table(
    predictions: Any,
    targets: Any,
    loss: Callable[[Any, Any], Any] = nn.mse_loss,
    *,
    names: Iterable[Any] | None = None,
    classes: Sequence[Any] | None = None,
    bad_above: float | None = None,
    **options: Unpack[Options],
) -> Table:
    """Each case's target, prediction, working and loss, and under several their mean.

    `names` name the cases and `classes` the classes. `bad_above` adds a verdict on each loss.
    """
    style = Style.of(options)
    guesses = np.atleast_1d(floats(predictions, "predictions"))
    truths = np.atleast_1d(floats(targets, "targets"))
    mean = floats(loss(guesses, truths), "the loss").item()  # the loss also checks the shapes
    if loss in CATEGORICAL and guesses.ndim == 1:
        guesses, truths = guesses[None], truths[None]
    headers = [style.say(f"tables.{key}") for key in ("case", "target", "prediction")]
    rows = []
    for case, guess, truth in zip(row_names(names, len(guesses)), guesses, truths):
        each = floats(loss(guess[None], truth[None]), "the loss").item()
        guess, truth = guess.squeeze(), truth.squeeze()
        working = _working(loss, guess, truth, each, style)
        row = [case, _target(loss, truth, classes), guess.tolist(), *working.values(), each]
        if loss is nn.mse_loss:  # each column must follow from those before it
            digits = _enough(style.digits, lambda error: np.mean(error**2), truth - guess)
            row[3] = Finer.of(truth - guess, digits)
            digits = _enough(digits, np.subtract, truth, guess)
            row[1] = row[1] if isinstance(row[1], str) else Finer.of(truth, digits)
            row[2] = Finer.of(guess, digits)
        if bad_above is not None:
            row.append(style.say("tables.bad" if each > bad_above else "tables.fine"))
        rows.append(row)
    if loss in (nn.cross_entropy, nn.binary_cross_entropy_with_logits):
        headers[-1] = style.say("tables.score")
    headers += [*working, style.say("tables.loss")]
    last = [style.say("tables.mean"), *[None] * (len(headers) - 2), mean]
    if bad_above is not None:
        headers, last = [*headers, style.say("tables.verdict")], [*last, None]
    return Table(headers, [*rows, last] if len(rows) > 1 else rows, **options)


def _working(
    loss: Any, guess: np.ndarray, truth: np.ndarray, each: float, style: Style
) -> dict[str, Any]:
    """The step between a prediction and its loss, under its header, if the loss has one."""
    if loss is nn.mse_loss:
        return {"y − ŷ": (truth - guess).tolist()}
    if loss not in DEFINITIONS:
        return {}
    guess = guess.reshape(-1, guess.shape[-1] if guess.ndim else 1)
    if truth.size != guess.size:
        truth = one_hot(truth, guess.shape[-1])
    formula, in_symbols = worked_loss(loss, guess, truth), DEFINITIONS[loss].format(z="z")
    return {style.say("tables.term"): Working.of(formula, each, style.digits, in_symbols)}


def _enough(digits: int, f: Callable[..., Any], *numbers: np.ndarray) -> int:
    """The digits that these numbers need, for `f` of them to work out to `digits`."""
    written = rounded(f(*numbers), digits)
    for more in finer(digits):
        worked = f(*(rounded(x, more) for x in numbers))
        if np.array_equal(rounded(worked, digits), written):
            return more
    return digits


def _target(loss: Any, truth: np.ndarray, classes: Sequence[Any] | None) -> Any:
    """The true class by name where there is one, and otherwise the numbers."""
    index = truth.argmax() if loss in CATEGORICAL and truth.ndim and truth.max() == 1 else truth
    if classes is None or np.ndim(index) or index % 1:
        are_classes = loss in DEFINITIONS and loss is not nn.mse_loss and not (truth % 1).any()
        return (truth.astype(int) if are_classes else truth).tolist()
    if not 0 <= index < len(classes):
        raise ValueError(f"a target is class {index:g}, but classes has {len(classes)} names")
    return str(list(classes)[int(index)])

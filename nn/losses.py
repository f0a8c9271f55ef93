"""Losses that compare each prediction with its own target, and take the mean.

An array of predictions makes one node. A list makes one for each pair, and one for their mean.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autodiff import Array, Op, Value, holds_value, log, log1p, maker, op, sigmoid, where

from .columns import check_paired
from .inputs import as_array, scalars, shape_of


def mse_loss(prediction: Any, target: Any) -> Any:
    """The mean of (ŷ − y)², with no factor ½."""
    return _mean_loss(squared_error, prediction, target)


def binary_cross_entropy(prediction: Any, target: Any) -> Any:
    """The mean of −[y ln ŷ + (1 − y) ln(1 − ŷ)], for probabilities ŷ."""
    check_order(prediction, target)
    return _mean_loss(bce, prediction, target)


def binary_cross_entropy_with_logits(prediction: Any, target: Any) -> Any:
    """Binary cross-entropy of σ(prediction). It stays exact where σ rounds to 0 or 1."""
    prediction = list(prediction) if isinstance(prediction, Iterator) else prediction
    check_order(prediction, target)
    check_raw(prediction, sigmoid, "binary_cross_entropy_with_logits", "binary_cross_entropy")
    return _mean_loss(bce_with_logits, prediction, target)


@op(symbol="MSE")
def squared_error(prediction: Array, target: Array) -> Array:
    return _mean((prediction - target) ** 2, prediction)


@squared_error.wrt("prediction")
def squared_error_dprediction(grad: Array, out: Array, prediction: Array, target: Array) -> Array:
    return _each(grad, prediction) * 2 * (prediction - target)


@squared_error.wrt("target")
def squared_error_dtarget(grad: Array, out: Array, prediction: Array, target: Array) -> Array:
    return _each(grad, prediction) * 2 * (target - prediction)


@op(symbol="BCE")
def bce(p: Array, y: Array) -> Array:
    check_probability(p, "a prediction", "For raw scores use binary_cross_entropy_with_logits.")
    check_probability(y, "a target")
    # A term whose weight is 0 is left out, where 0·ln 0 would be nan.
    log_yes, log_no = np.log(where(y == 0, 1.0, p)), np.log1p(where(y == 1, 0.0, -p))
    return _mean(0 - y * log_yes - (1 - y) * log_no, p)


@bce.wrt("p")
def bce_dp(grad: Array, out: Array, p: Array, y: Array) -> Array:
    yes = where((p == 0) & (y == 0), 1, p)  # again a term whose weight is 0 must stay 0
    no = where((p == 1) & (y == 1), 1, 1 - p)
    return _each(grad, p) * ((1 - y) / no - y / yes)


@bce.wrt("y")
def bce_dy(grad: Array, out: Array, p: Array, y: Array) -> Array:
    with np.errstate(divide="ignore"):  # a sure, right prediction is nothing to warn about
        return _each(grad, p) * (log1p(-p) - log(p))


@op(symbol="BCEσ")
def bce_with_logits(z: Array, y: Array) -> Array:
    check_probability(y, "a target")
    return _mean(np.maximum(z, 0) - z * y + np.log1p(np.exp(-np.abs(z))), z)


@bce_with_logits.wrt("z")
def bce_with_logits_dz(grad: Array, out: Array, z: Array, y: Array) -> Array:
    return _each(grad, z) * (sigmoid(z) - y)


@bce_with_logits.wrt("y")
def bce_with_logits_dy(grad: Array, out: Array, z: Array, y: Array) -> Array:
    return _each(grad, z) * -z


@op(symbol="mean")
def average(terms: list[Array]) -> Array:
    return sum(terms) / len(terms)


@average.wrt("terms")
def average_dterms(grad: Array, out: Array, terms: list[Array]) -> list[Array]:
    return [grad / len(terms)] * len(terms)


def _mean(losses: Array, prediction: Array) -> Array:
    if losses.shape != prediction.shape:
        raise ValueError("there are more targets than predictions")
    return losses.sum() / losses.size if losses.ndim else losses


def _each(grad: Array, x: Array) -> Array:
    """One entry's share of the gradient of a mean."""
    return grad / x.size if x.ndim else grad


def check_probability(x: Array, what: str, advice: str = "") -> None:
    """A nan passes, so that a run that has diverged is reported as that."""
    outside = (x < 0) | (x > 1)
    if outside.any() if x.ndim else outside:
        found = np.extract(outside, x)[0]
        raise ValueError(f"{what} must be from 0 to 1, but one is {found}. {advice}".strip())


def check_raw(scores: Any, squash: Op, loss: str, other: str) -> None:
    """Refuse scores that have all been through `squash`, which the loss applies itself."""
    if maker(scores) == squash.name:
        raise ValueError(
            f"{loss} takes raw scores, but these come from {squash.name}, which it would apply "
            f"twice. Leave the {squash.name} out, or use {other}."
        )


def check_order(prediction: Any, target: Any) -> None:
    """Refuse `loss(y, model(X))`, which is the order that scikit-learn and Keras take."""
    is_output = maker(target) and not holds_value(prediction)
    if is_output and np.isin(prediction, (0, 1)).all():
        raise ValueError(
            "the prediction is plain zeros and ones, and the target was computed from Values. "
            "The prediction comes first: loss(model(X), y)."
        )


def _mean_loss(loss: Op, prediction: Any, target: Any) -> Any:
    is_ready = type(prediction) is Value and type(target) is np.ndarray and target.dtype.kind == "f"
    if is_ready and target.shape == prediction.shape and target.size:
        return loss(prediction, target)
    check_paired(prediction, target, "the predictions X and the targets y")
    if isinstance(prediction, Value) or not isinstance(prediction, (list, tuple, Iterator)):
        prediction, target = as_array(prediction), as_array(target)
        _check_shapes(prediction.shape, target.shape)
        if target.shape != prediction.shape:
            target = target.reshape(prediction.shape)
        return loss(prediction, target)
    prediction = list(prediction)  # it may be an iterator, as from map(model, X)
    _check_shapes(shape_of(prediction), shape_of(target))
    terms = [loss(*pair) for pair in zip(scalars(prediction), scalars(target))]
    return average(terms) if len(terms) > 1 else terms[0]


def _check_shapes(prediction: tuple[int, ...], target: tuple[int, ...]) -> None:
    """A column matches a flat list. Nothing is broadcast: that would pair each with all."""
    if prediction != target and (*prediction, 1) != target and prediction != (*target, 1):
        is_one_for_a_row = target in (prediction[:-1], (*prediction[:-1], 1))
        advice = ". If the targets are class indices, the loss is nn.cross_entropy."
        raise ValueError(
            f"the predictions have shape {prediction} and the targets {target}, "
            f"but each prediction needs one target of its own{advice if is_one_for_a_row else ''}"
        )
    if 0 in prediction:
        raise ValueError("there are no predictions to take the mean loss of")

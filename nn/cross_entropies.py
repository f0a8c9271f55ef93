"""Cross-entropy over several classes, which lie along the last axis.

A target is the index of the true class, or a row of probabilities such as a one-hot row.
"""

from typing import Any

import numpy as np

from autodiff import Array, Flat, Value, log, log_softmax, maker, op, softmax, where

from .columns import check_paired
from .inputs import as_array
from .losses import check_order, check_probability, check_raw

ROUNDING = 0.02  # a row of targets such as [0.33, 0.33, 0.33] may miss 1 by this much


def cross_entropy(prediction: Any, target: Any) -> Any:
    """The mean over rows of −Σ yₖ ln softmax(z)ₖ, for raw scores z (logits)."""
    scores, target = _lined_up(prediction, target)
    check_raw(scores, softmax, "cross_entropy", "categorical_cross_entropy")
    return softmax_ce(scores, target)


def categorical_cross_entropy(prediction: Any, target: Any) -> Any:
    """The mean over rows of −Σ yₖ ln pₖ, for probabilities p, which are used as given."""
    probabilities, target = _lined_up(prediction, target)
    if maker(probabilities) == "sigmoid":
        raise ValueError(
            "these come from sigmoid, so they need not add up to 1, and the loss is least when all "
            "are 1. Use softmax in its place, or binary_cross_entropy for separate answers."
        )
    return categorical_ce(probabilities, target)


@op(symbol="softmaxCE")
def softmax_ce(z: Array, y: Array) -> Array:
    log_p, weight = _counted(log_softmax.forward(z), checked_targets(y, z))
    return 0 - (weight * log_p).sum() / _rows(z)


@softmax_ce.wrt("z")
def softmax_ce_dz(grad: Array, out: Array, z: Array, y: Array) -> Array:
    p = softmax(z)
    if y.ndim == z.ndim:
        p = p * y.sum(axis=-1, keepdims=True)  # 1, but for rounding
    return _each_row(grad, z) * (p - _as_rows(y, z))


@softmax_ce.wrt("y")
def softmax_ce_dy(grad: Array, out: Array, z: Array, y: Array) -> Array:
    return _each_row(grad, z) * -log_softmax(z) if y.ndim == z.ndim else np.zeros(y.shape)


@op(symbol="CE")
def categorical_ce(p: Array, y: Array) -> Array:
    check_probability(p, "a prediction", "For raw scores use cross_entropy.")
    counted, weight = _counted(p, checked_targets(y, p))
    return 0 - (weight * np.log(counted)).sum() / _rows(p)


@categorical_ce.wrt("p")
def categorical_ce_dp(grad: Array, out: Array, p: Array, y: Array) -> Array:
    y = _as_rows(y, p)
    return _each_row(grad, p) * -(y / where((p == 0) & (y == 0), 1, p))  # 0·ln 0 is flat


@categorical_ce.wrt("y")
def categorical_ce_dy(grad: Array, out: Array, p: Array, y: Array) -> Array:
    with np.errstate(divide="ignore"):  # a class that was ruled out is nothing to warn about
        return _each_row(grad, p) * -log(p) if y.ndim == p.ndim else np.zeros(y.shape)


@op
def one_hot(y: Array, *, classes: int) -> Array:
    rows = np.zeros((y.size, classes))
    rows[np.arange(y.size), y.ravel().astype(int)] = 1
    return rows.reshape(*y.shape, classes)


@one_hot.wrt("y")
def one_hot_dy(grad: Array, out: Array, y: Array, *, classes: int) -> Array:
    return np.zeros(y.shape)  # an index has no slope


def _counted(x: Array, y: Array) -> tuple[Array, Array]:
    """The entries whose target is not 0, and those targets. In the rest, 0·ln 0 would be nan."""
    if y.ndim == x.ndim:
        return x[y != 0], y[y != 0]
    return x.ravel()[np.arange(0, x.size, x.shape[-1]) + y.ravel().astype(int)], 1


def _as_rows(y: Array, scores: Array) -> Array:
    return y if y.ndim == scores.ndim else one_hot(y, classes=scores.shape[-1])


def _rows(scores: Array) -> int:
    return scores.size // scores.shape[-1]


def _each_row(grad: Array, scores: Array) -> Array:
    return grad / _rows(scores) if scores.ndim > 1 else grad


@Flat  # so that `compile` can look past it, and share the softmax with the rule
def checked_targets(y: Array, scores: Array) -> Array:
    if y.ndim == scores.ndim:
        check_probability(y, "a target", "Class indices come one to a row of predictions.")
        totals = y.sum(axis=-1)
        if (wrong := np.abs(totals - 1) > ROUNDING).any():
            found = np.extract(wrong, totals)[0]
            raise ValueError(
                f"each row of targets must add up to 1, but one adds up to {found:g}. "
                "For separate yes-or-no answers use binary_cross_entropy."
            )
    elif np.count_nonzero(wrong := y != np.minimum(np.floor(abs(y)), scores.shape[-1] - 1)):
        raise ValueError(
            f"a class is a whole number from 0 to {scores.shape[-1] - 1}, "
            f"but one is {np.extract(wrong, y)[0]:g}"
        )
    return y


def _is_one_output_for_each_row(prediction: Any) -> bool:
    """Whether it lists the scalars that one module gave in so many calls."""
    if not isinstance(prediction, list | tuple):
        return False
    calls = {x.group if isinstance(x, Value) and not x.shape else None for x in prediction}
    owners = [call.owner for call in calls if call and not isinstance(call.owner, str)]
    return len(owners) == len(prediction) and len(set(map(id, owners))) == 1


def rows_for_classes(rows: int) -> ValueError:
    return ValueError(
        f"the model has one output, so the loss would take the {rows} rows for {rows} classes. "
        "Give each class an output, or use binary_cross_entropy_with_logits."
    )


def _lined_up(prediction: Any, target: Any) -> tuple[Array, Array]:
    check_paired(prediction, target, "the predictions X and the targets y")
    check_order(prediction, target)
    is_column = _is_one_output_for_each_row(prediction)
    prediction, target = as_array(prediction), as_array(target)
    if is_column and target.size > 1:  # with one index for a target, the rows compete on purpose
        raise rows_for_classes(len(prediction))
    if prediction.size == 0:
        raise ValueError("there are no predictions to take the mean loss of")
    if not prediction.ndim or prediction.shape[-1] == 1:
        raise ValueError(
            f"predictions of shape {prediction.shape} have only one class. Give each class an "
            "output, or use binary_cross_entropy or binary_cross_entropy_with_logits."
        )
    rows = prediction.shape[:-1]
    if target.shape == (*rows, 1):
        target = target.reshape(rows)
    if target.shape not in (rows, prediction.shape):
        raise ValueError(
            f"predictions of shape {prediction.shape} need class indices of shape {rows} or "
            f"one-hot rows of shape {prediction.shape}, but the targets have shape {target.shape}"
        )
    return prediction, target

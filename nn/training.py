"""The training loop, over epochs and batches. steps.py has forward, loss, backward and update."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import pairwise
from numbers import Integral
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from autodiff import Array, Value

from . import losses
from .bar import Bar
from .columns import check_paired, columns_of, in_order
from .first_pass import check_inputs
from .inputs import as_array
from .layers import Linear, Sequential
from .module import Module, check_count, in_mode, modules_in
from .neurons import ScalarModule
from .optimizers import Adam, Optimizer
from .steps import Steps

QUIET_SECONDS = 2  # a run that is over sooner shows no progress bar


class History(NamedTuple):
    """Each epoch's mean loss over all rows, as measured before each update."""

    losses: list[float]

    def __repr__(self) -> str:
        course = f", loss {self.losses[0]:.6g} → {self.losses[-1]:.6g}" if self.losses else ""
        return f"History({len(self.losses)} epochs{course})"


def fit(
    model: Module,
    X: Any,
    y: Any,
    loss: Callable[[Any, Any], Any] = losses.mse_loss,
    optimizer: Optimizer | None = None,
    epochs: int = 100,
    batch_size: int | None = None,
    *,
    seed: int | None = 0,
    progress: bool = True,
) -> History:
    """Lower `loss(model(X), y)`, by default with Adam at a learning rate of 0.01.

    An epoch uses each row once: all in one update, or with `batch_size`, in batches that `seed`
    shuffles anew for each epoch. Another call with the same optimiser and seed goes on from there.
    The model is in training mode meanwhile, and afterwards in the mode that it came in.

    If the loss or a weight stops being finite, the model goes back to the best of up to 100
    checkpoints, and a FloatingPointError says so.
    """
    optimizer = _optimizer_for(model, optimizer)
    if isinstance(model, Module) and model.input_columns:
        X = in_order(X, model.input_columns)
    columns = columns_of(X)
    X, y = _examples(model, X, y, optimizer)
    check_count("epochs", epochs, least=0)
    size = len(X) if batch_size is None else batch_size
    check_count("batch_size", size)
    size = min(size, len(X))

    ends = _batch_ends(model, len(X), size)
    so_far = optimizer._progress or SimpleNamespace(passes=0, seed=None, shuffler=None)
    optimizer._progress = so_far  # so that two halves make the same run as one
    rng = _shuffler(so_far, seed) if len(ends) > 1 else None
    means: list[float] = []
    bar = Bar(epochs * len(ends), delay=QUIET_SECONDS if progress else math.inf)

    with (
        closing(bar),
        in_mode(model, training=True),
        np.errstate(all="ignore"),  # one clear error, in place of many overflow warnings
        closing(Steps(model, loss, optimizer, epochs, ends, columns)) as step,
    ):
        for epoch in range(1, epochs + 1):
            mean = 0.0
            for X_batch, y_batch in _batches(X, y, ends, rng) if rng else [(X, y)]:
                batch_loss = step(X_batch, y_batch)
                mean += batch_loss * (len(X_batch) / len(X))
                bar.advance(epoch, means[-1] if means else batch_loss)
            means.append(mean)
            step.end_epoch(mean, epoch == epochs)
    optimizer.zero_grad()
    return History(means)


def _shuffler(so_far: Any, seed: Any) -> Any:
    """The generator of the run so far, unless the seed is a new one."""
    is_number = seed is None or isinstance(seed, Integral)  # NumPy takes generators too
    if not (so_far.shuffler and is_number and so_far.seed == seed):
        so_far.seed, so_far.shuffler = seed if is_number else -1, np.random.default_rng(seed)
    return so_far.shuffler


def _batch_ends(model: Any, rows: int, size: int) -> list[int]:
    """A last row by itself has no variance, so for batch norm it joins the batch before."""
    is_lone = rows % size == 1 and any(hasattr(x, "running_var") for x in modules_in(model))
    return [*range(size, rows - is_lone, size), rows]


def _batches(X: Array, y: Array, ends: list[int], rng: Any) -> Iterator[tuple[Array, Array]]:
    order = rng.permutation(len(X))
    for start, end in pairwise([0, *ends]):
        yield X[order[start:end]], y[order[start:end]]


def _optimizer_for(model: Module, optimizer: Any) -> Optimizer:
    if optimizer is None:
        return Adam(model.parameters(), lr=0.01)
    if not isinstance(optimizer, Optimizer):
        raise TypeError(
            f"optimizer must be one such as nn.SGD(model.parameters(), lr=0.1), not {optimizer!r}"
        )
    if isinstance(model, Module) and set(model.parameters()).isdisjoint(optimizer.params):
        raise ValueError(
            "the optimizer holds none of this model's parameters, so the model would not learn. "
            "Make a new one from model.parameters()."
        )
    return optimizer


def _examples(model: Module, X: Any, y: Any, optimizer: Optimizer) -> tuple[Array, Array]:
    check_paired(X, y, "X and y")
    check_inputs(X, optimizer.params)
    X, y = _table("X", X), _table("y", y)
    if len(X) != len(y):
        raise ValueError(f"X has {len(X)} rows, but y has {len(y)}")
    first = model[0] if isinstance(model, Sequential) and len(model) else model
    if X.ndim == 1 and isinstance(first, ScalarModule | Linear):
        X = X[:, None]  # one input for each case
    return X, y


def _table(name: str, rows: Any) -> Array:
    """A plain array with a row for each case. Integers stay integers: they may be indices."""
    try:
        table = as_array(rows)
    except (TypeError, ValueError) as error:
        problem = str(error)
        if words := [x for x in np.asarray(rows, object).flat if isinstance(x, str)]:
            how = "pd.factorize(y)[0]" if name == "y" else "pd.get_dummies(X)"
            problem = (
                f"it has the text {str(words[0])!r}. Turn classes into numbers, as with {how}."
            )
        raise type(error)(f"{name} must hold numbers, in rows of one length: {problem}") from None
    if isinstance(table, Value):
        table = np.asarray(table.data)
    elif (given := np.asarray(rows)).dtype.kind in "iu":
        table = given
    if not table.ndim or not table.size:
        raise ValueError(f"{name} needs a row for each case, but has shape {table.shape}")
    if not (finite := np.isfinite(table)).all():
        row = np.argwhere(~finite)[0, 0]
        raise ValueError(f"{name} has a missing or infinite number in row {row}, counting from 0")
    return table

"""A network's loss as a function of two of its weights, with the rest held still."""

import re
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from numbers import Integral
from typing import Any

import numpy as np

import nn
from autodiff import Value, gradients, named, no_grad, nodes, op, subscript, viewed
from viz.inputs import cases, texts
from viz.lending import Loan, lending
from viz.network.naming import find_arcs
from viz.network.reading import Reading
from viz.plots.sampling import Function, argument_names

Index = tuple[int, ...]
Place = tuple[int, Index]  # a parameter's position, and an entry of it
Entry = tuple[Value, Index]


class Landscape:
    """`landscape(w1, w2)` is the mean loss of the model as it was when the landscape was made.

    A copy makes the predictions, so that no running mean of the model moves. But a penalty, or a
    closure in `forward`, reads the model's own weights: those follow the copy's during each call.
    """

    grid = 41  # points each way, since each costs a forward pass

    def __init__(self, model: Any, x: Any, y: Any, weights: Any, loss: Function) -> None:
        parameters, names = list(model.parameters()), _names(model)
        if not isinstance(weights, Sequence) or isinstance(weights, str) or len(weights) != 2:
            raise ValueError(f"weights must be a pair of the model's weights, not {weights!r:.80}")
        places = [_find(_as_drawn(weight, model), parameters, names) for weight in weights]
        if places[0] == places[1]:
            raise ValueError("weights must be two different weights, but both are the same one")
        self._loss = loss
        rows, self._y, order = cases(model, x, y)
        self._x = rows[..., order]
        self._then = {p: np.array(p.data) for p in parameters}
        self._model, copied = _copy(model, places, loss)
        own = [(parameters[i], index) for i, index in places]
        self._twins = list(zip(own, copied))
        self.start = tuple(float(self._then[p][index]) for p, index in own)
        self.labels = [f"{names[i]}{list(index) or ''}" for i, index in places]
        self._check_repeats()

        # As an op, the loss can be differentiated and descended like any other function.
        @op
        def mean_loss(w1: float, w2: float) -> float:
            with no_grad():
                return self._loss_at(w1, w2).item()

        mean_loss.wrt("w1")(lambda grad, out, w1, w2: grad * self._slope(0, w1, w2))
        mean_loss.wrt("w2")(lambda grad, out, w1, w2: grad * self._slope(1, w1, w2))
        self._op = mean_loss

    def __call__(self, w1: Any, w2: Any) -> Any:
        return self._op(w1, w2)

    def _loss_at(self, *point: float) -> Value:
        loans: list[Loan] = [  # the model may have been trained since. Bytes compare quickest
            (p, ..., x) for p, x in self._then.items() if np.array(p.data).tobytes() != x.tobytes()
        ]
        for twins, weight in zip(self._twins, point):
            loans += [(parameter, index, weight) for parameter, index in twins]
        with lending(loans):
            return self._loss(self._model(self._x), self._y)

    def _slope(self, which: int, *point: float) -> float:
        if any(isinstance(weight, Value) for weight in point):
            raise TypeError("loss_over has first derivatives only: take others of the model's loss")
        found = gradients(self._loss_at(*point))
        return sum(np.asarray(found[p])[index] for p, index in self._twins[which] if p in found)

    def _check_repeats(self) -> None:
        """The loss must be worked out afresh from the two weights, and from nothing that drifts."""
        first, second = (self._loss_at(*self.start) for _ in range(2))
        if not isinstance(first, Value) or first.size != 1:
            raise TypeError(f"loss(predictions, y) must return a scalar Value, not {first!r:.80}")
        if not np.isclose(first.item(), second.item(), rtol=1e-9, atol=0, equal_nan=True):
            raise ValueError(
                f"the loss is {first.item():.6g} and then {second.item():.6g} at the same weights, "
                "so it has no one landscape. Switch off dropout, by model.eval(), and other noise."
            )
        moving = {parameter for twins in self._twins for parameter, _ in twins}
        kept = set(nodes(first)) & set(nodes(second))
        if any(not moving.isdisjoint(node.inputs) for node in kept):
            raise ValueError(
                "part of the loss was computed from these weights beforehand, so it cannot follow "
                "them. Compute it inside: loss=lambda p, y: nn.mse_loss(p, y) + penalty(model)"
            )


def loss_over(model: Any, x: Any, y: Any, weights: Any, loss: Function = nn.mse_loss) -> Landscape:
    """The mean loss as a function of two weights, for `surface` and `descent`.

    A weight is one of `model.parameters()`, its name or its position, or an entry: `weight[1, 0]`.
    """
    return Landscape(model, x, y, weights, loss)


def axis_names(f: Function, labels: Sequence[str] | None, count: int) -> list[str]:
    """The names of the weights, then of the loss."""
    if labels is not None:
        return texts(labels, count + 1, "labels (each weight, then the loss)")
    if isinstance(f, Landscape):
        return [*f.labels, "J"]
    own = [re.sub(r"_?(\d+)$", lambda n: subscript(int(n[1])), x) for x in argument_names(f)]
    return [*(own if len(own) == count else ["w"] if count == 1 else ["w₁", "w₂"]), "J"]


def _names(model: Any) -> list[str]:
    """Of each parameter: its label, or else its path in the model."""
    by_path = model.named_parameters() if isinstance(model, nn.Module) else {}
    paths = {parameter: path for path, parameter in reversed(by_path.items())}
    return [p.label or paths.get(p, f"θ[{i}]") for i, p in enumerate(model.parameters())]


def _copy(model: Any, places: list[Place], loss: Function) -> tuple[Any, list[Entry]]:
    """A copy of the model, and where the weights are in it. An MLP is far faster as arrays."""
    is_ours = loss in vars(nn).values()  # another loss may count on lists
    if is_ours and isinstance(model, nn.MLP) and nn.has_array_form(model):
        copy = model.vectorized()
        linears = [part for part in copy if isinstance(part, nn.Linear)]
        entries: list[tuple[Any, Index]] = []
        for layer, linear in zip(model.layers, linears):
            for k, neuron in enumerate(layer.neurons):
                entries += [(linear.weight, (k, i)) for i in range(len(neuron.w))]
                entries += [] if neuron.b is None else [(linear.bias, (k,))]
        if len(entries) == len(model.parameters()):  # no weight is shared
            return copy, [entries[i] for i, _ in places]
    copy, parameters = deepcopy((model, list(model.parameters())))
    return copy, [(parameters[i], index) for i, index in places]


def _as_drawn(weight: Any, model: Any) -> Any:
    """An entry of an array may go by the name that `viz.network` gives it, such as w₁₁."""
    if isinstance(weight, str) and any(p.shape for p in model.parameters()):
        with suppress(TypeError, ValueError):
            [arc] = find_arcs(Reading(model, None).layers, weight, "weights")
            parameter, position = arc.entry
            return parameter, np.unravel_index(position, parameter.shape)
    return weight


def _find(weight: Any, parameters: list[Value], names: list[str]) -> Place:
    """A weight's position among the parameters, and its index within that one."""
    which, index = weight if isinstance(weight, tuple | list) else (weight, ())
    index = np.atleast_1d(index).tolist()
    if isinstance(which, Value) and which.op:
        which, pick = viewed(which)
        index = [pick(axis)[tuple(index)] for axis in np.indices(which.shape)]
    matches = [
        i
        for i, parameter in enumerate(parameters)
        if which is parameter or (isinstance(which, Integral) and which in (i, i - len(parameters)))
    ]
    if isinstance(which, str):
        with suppress(ValueError):
            matches = named(which, dict(enumerate(names)))
    if len(matches) != 1:
        raise ValueError(
            f"{which!r} names {len(matches)} of the model's {len(parameters)} parameters, not one. "
            f"Pass the parameter itself, its position or its name: {', '.join(names[:20])}."
        )
    shape = parameters[matches[0]].shape
    is_inside = all(isinstance(i, Integral) and i in range(-n, n) for i, n in zip(index, shape))
    if len(index) != len(shape) or not is_inside:
        example = f"{names[matches[0]]}{[0] * len(shape) or ''}"
        raise ValueError(f"in an array of shape {shape}, name one entry, such as {example}")
    return matches[0], tuple(int(i) % n for i, n in zip(index, shape))

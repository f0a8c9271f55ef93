"""Layers that give numbers the mean 0 and the variance 1, and then a learnt scale and shift.

They differ in which numbers go together: one feature of all cases, or all features of one case.
"""

from typing import Any

import numpy as np

from autodiff import Array, CompileError, Value, sqrt

from .inputs import as_array
from .module import check_count
from .standard import StandardLayer, number, parameter


class LayerNorm(StandardLayer):
    """Normalises each case by itself, over its last axes, which have `normalized_shape`."""

    def __init__(
        self,
        normalized_shape: Any,
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        *,
        dtype: Any = np.float64,
    ) -> None:
        sizes = normalized_shape if np.ndim(normalized_shape) else [normalized_shape]
        shape = self.normalized_shape = tuple(check_count("normalized_shape", n) for n in sizes)
        self.eps, self.elementwise_affine = number("eps", eps), bool(elementwise_affine)
        self.weight = parameter(np.ones(shape), dtype) if elementwise_affine else None
        self.bias = parameter(np.zeros(shape), dtype) if elementwise_affine and bias else None

    def forward(self, x: Any) -> Any:
        x, shape = as_array(x), self.normalized_shape
        if x.shape[-len(shape) :] != shape:
            raise ValueError(f"the layer takes a shape that ends in {shape}, not {x.shape}")
        axes = tuple(range(-len(shape), 0))
        x = (x - x.mean(axes, keepdims=True)) / sqrt(x.var(axes, keepdims=True) + self.eps)
        return _affine(x, self.weight, self.bias)


class BatchNorm1d(StandardLayer):
    """Normalises each feature over the batch. After `eval()`, it goes by the batches it has seen.

    It takes the shape (batch, features), or (batch, features, length).
    """

    _changes_in_training = True

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        *,
        dtype: Any = np.float64,
    ) -> None:
        n = self.num_features = check_count("num_features", num_features)
        self.eps, self.affine = number("eps", eps), bool(affine)
        self.momentum = None if momentum is None else number("momentum", momentum, most=1)
        self.weight = parameter(np.ones(n), dtype) if affine else None
        self.bias = parameter(np.zeros(n), dtype) if affine else None
        self.running_mean, self.running_var = np.zeros(n, dtype), np.ones(n, dtype)
        self.num_batches_tracked = np.array(0)

    def forward(self, x: Any) -> Any:
        x, n = as_array(x), self.num_features
        if x.ndim not in (2, 3) or x.shape[1] != n:
            raise ValueError(f"the layer takes (batch, {n}) or (batch, {n}, length), not {x.shape}")
        if x.ndim == 2:
            return self._normalized(x, axes=0)
        return self._normalized(x.swapaxes(1, 2), axes=(0, 1)).swapaxes(1, 2)

    def _normalized(self, x: Array, axes: Any) -> Array:
        if self.training:
            if (count := x.size // self.num_features) < 2:
                raise ValueError(
                    "BatchNorm1d needs more than one row while training, since one has no "
                    "variance. To predict, call model.eval() first."
                )
            mean, var = x.mean(axes), x.var(axes)
            self._track(_numbers(mean), _numbers(var) * count / (count - 1))  # unbiased
        else:
            mean, var = self.running_mean, self.running_var
        return _affine((x - mean) / sqrt(var + self.eps), self.weight, self.bias)

    def _track(self, mean: Array, var: Array) -> None:
        """Move towards this batch. Without a momentum, all batches count the same."""
        self.num_batches_tracked += 1
        share = 1 / self.num_batches_tracked if self.momentum is None else self.momentum
        self.running_mean += share * (mean - self.running_mean)
        self.running_var += share * (var - self.running_var)


def _affine(x: Array, weight: Array, bias: Array) -> Array:
    x = x if weight is None else x * weight
    return x if bias is None else x + bias


def _numbers(x: Array) -> Array:
    try:
        return x.data if isinstance(x, Value) else x
    except CompileError:
        raise CompileError(
            "BatchNorm1d changes its running statistics on every call while training, which a "
            "program cannot do. Call the function uncompiled, or call the layer's eval()."
        ) from None

"""Ways to turn gradients into updates, with PyTorch's formulas.

Each is written once for floats and arrays. A frozen weight is left alone.
"""

import math
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from numbers import Real
from typing import Any

from numpy import float64

from autodiff import Array, Value, is_usual, zero_grad

from .module import Module
from .roster import Roster


class Optimizer:
    """Moves each parameter once in a step. A subclass says how far, in `change`."""

    weight_decay, _decays = 0.0, False
    _progress: Any = None  # how far `fit` has come with it, so that another `fit` can go on
    _compiled: Any = None  # and the step that it compiled

    def __init__(
        self, params: Iterable[Value] | Module, lr: float, *, weight_decay: float = 0
    ) -> None:
        if isinstance(params, Value) or (callable(params) and not isinstance(params, Module)):
            raise TypeError("pass a list of the Values to train: [w], or model.parameters()")
        params = params.parameters() if isinstance(params, Module) else list(params)
        if not params:
            raise ValueError("there are no parameters to train")
        for p in params:
            if not isinstance(p, Value) or p.op is not None:
                raise TypeError(
                    f"only a leaf Value can be trained, not {p!r:.80}. "
                    "Make one with nn.Parameter(...), and compute the loss from that."
                )
            p._is_weight = True  # so that `p *= 0.1` is refused: it would leave the weight as it is
        self.params = list(dict.fromkeys(params))
        self.lr = _setting("lr", lr)
        # A subclass such as an AdamW may keep a `weight_decay` that it applies by itself.
        self._decays = bool(weight_decay) or type(self) in (SGD, RMSprop, Adam)
        if self._decays:
            self.weight_decay = _setting("weight_decay", weight_decay)
        self._roster = Roster(self.params)
        self.reset()

    def reset(self) -> None:
        """Forget past steps."""
        self.steps, self._progress = 0, None
        self.m: list[Array] = [0.0] * len(self.params)  # running sums or means of the gradient
        self.v: list[Array] = [0.0] * len(self.params)  # and of its square
        self.skipped.clear()

    @cached_property
    def skipped(self) -> Counter[int]:
        """How many steps the i-th parameter has missed by being frozen."""
        return Counter()

    @cached_property
    def _roster(self) -> Roster:
        return Roster(self.params)  # a copy of an optimiser starts its own

    def __getstate__(self) -> dict[str, Any]:
        return {name: x for name, x in vars(self).items() if name != "_roster"}

    def zero_grad(self) -> None:
        zero_grad(self.params)

    def step(self) -> None:
        self._roster.check(self.params)
        self.steps += 1
        for i, p in enumerate(self.params):
            if p.requires_grad:
                p.data -= self.change(i, self._with_decay(p.grad, p.data))
            else:
                self.skipped[i] += 1

    def _with_decay(self, grad: Array, w: Array) -> Array:
        """The gradient as it would be if the loss had a term ½·weight_decay·w²."""
        return grad + self.weight_decay * w if self._decays and self.weight_decay else grad

    def change(self, i: int, grad: Array) -> Array:
        """What to subtract from the i-th parameter."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.params)} parameters, lr={self.lr:g})"


class SGD(Optimizer):
    """Gradient descent: w ← w − η·m, where m ← momentum·m + g."""

    def __init__(
        self,
        params: Iterable[Value] | Module,
        lr: float,
        momentum: float = 0,
        *,
        weight_decay: float = 0,
    ) -> None:
        super().__init__(params, lr, weight_decay=weight_decay)
        self.momentum = _setting("momentum", momentum)

    def step(self) -> None:
        if self.momentum or self.weight_decay or type(self) is not SGD:  # it may have a `change`
            super().step()
            return
        self._roster.check(self.params)
        self.steps += 1
        lr, is_direct = self.lr, is_usual()
        for p in self.params:
            if is_direct and type(p._data) is float64 and p._requires_grad:
                p._data -= lr * p._grad  # a scalar needs none of the checks in `.data` and `.grad`
            elif p.requires_grad:
                p.data -= lr * p.grad

    def change(self, i: int, grad: Array) -> Array:
        if not self.momentum:
            return self.lr * grad
        self.m[i] = self.momentum * self.m[i] + grad
        return self.lr * self.m[i]


class RMSprop(Optimizer):
    """w ← w − η·g/(√v + ε), where v is a running mean of g²."""

    def __init__(
        self,
        params: Iterable[Value] | Module,
        lr: float = 0.01,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
    ) -> None:
        super().__init__(params, lr, weight_decay=weight_decay)
        self.alpha, self.eps = _setting("alpha", alpha, below=1), _epsilon(eps)

    def change(self, i: int, grad: Array) -> Array:
        v = self.v[i] = self.alpha * self.v[i] + (1 - self.alpha) * grad * grad
        return self.lr * grad / (v**0.5 + self.eps)


class Adam(Optimizer):
    """w ← w − η·m̂/(√v̂ + ε), where m̂ and v̂ are running means of g and g²."""

    def __init__(
        self,
        params: Iterable[Value] | Module,
        lr: float = 0.001,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
    ) -> None:
        super().__init__(params, lr, weight_decay=weight_decay)
        beta1, beta2 = (_setting("each of betas", beta, below=1) for beta in betas)
        self.betas, self.eps = (beta1, beta2), _epsilon(eps)

    def change(self, i: int, grad: Array) -> Array:
        beta1, beta2 = self.betas
        m = self.m[i] = beta1 * self.m[i] + (1 - beta1) * grad
        v = self.v[i] = beta2 * self.v[i] + (1 - beta2) * grad * grad
        t = self.steps - self.skipped.get(i, 0)
        m_hat, v_hat = m / (1 - beta1**t), v / (1 - beta2**t)  # both began at 0, so are too small
        return self.lr * m_hat / (v_hat**0.5 + self.eps)


def _setting(name: str, number: Any, below: float = math.inf) -> float:
    if not isinstance(number, Real):
        raise TypeError(f"{name} must be a plain number, not {number!r}")
    if not 0 <= float(number) < below:
        raise ValueError(f"{name} must be at least 0 and less than {below}, not {number}")
    return float(number)


def _epsilon(eps: Any) -> float:
    if not _setting("eps", eps):
        raise ValueError("eps must be more than 0, or a gradient of 0 would give 0/0")
    return float(eps)

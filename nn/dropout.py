"""Dropout: while training, each entry is left out by chance, so that none can be relied on."""

from typing import Any

from .inputs import as_array
from .standard import StandardLayer, new_generator, number


class Dropout(StandardLayer):
    """Zeroes each entry with probability `p`, and scales up the rest, until `eval()`."""

    _changes_in_training = True

    def __init__(self, p: float = 0.5) -> None:
        self.p = number("p", p, most=1)
        self.rng = new_generator()  # its own, so that a saved model goes on with the same masks

    def forward(self, x: Any) -> Any:
        x = as_array(x)
        if not self.training or self.p == 0:
            return x
        kept = self.rng.random(x.shape) >= self.p
        scale = 1 / (1 - self.p) if self.p < 1 else 0  # so that the mean stays what it was
        return x * (kept * x.dtype.type(scale))

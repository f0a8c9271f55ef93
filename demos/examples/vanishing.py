"""Vanishing gradients: a sigmoid's slope is at most 1/4, so each layer passes back only a part.

Both networks start from the same weights, scaled so that a ReLU layer keeps its signal's size.
"""

import numpy as np

import autodiff as ad
import nn
import viz
from demos.examples.saving import save

DEPTH, WIDTH = 12, 64


def gradient_sizes(activation: ad.Op, seed: int = 0) -> list[float]:
    """The size of the gradient of each layer's weights, from the last layer back to the first."""
    rng = np.random.default_rng(seed)
    weights = [ad.Value(rng.normal(0, np.sqrt(2 / WIDTH), (WIDTH, WIDTH))) for _ in range(DEPTH)]
    signal, target = rng.normal(size=(2, 100, WIDTH))
    for weight in weights:
        signal = activation(signal @ weight)
    nn.mse_loss(signal, target).backward()
    return [float(np.linalg.norm(weight.grad)) for weight in reversed(weights)]


def main() -> None:
    sizes = {"sigmoid": gradient_sizes(ad.sigmoid), "ReLU": gradient_sizes(ad.relu)}
    for name, (last, *_, first) in sizes.items():
        print(f"{name}: the first layer's gradient is {first / last:.2g} times the last layer's.")
    labels = ("layers back from the output", "size of the gradient")
    save(vanishing=viz.loss_curve(sizes, log=True, labels=labels, title="Vanishing gradients"))


if __name__ == "__main__":
    main()

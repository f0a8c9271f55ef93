"""Handwritten digits, 8 × 8 pixels each, from scikit-learn. A quarter are held out for the test."""

import random

import numpy as np
from matplotlib.figure import Figure

import nn
import viz
from demos.examples.saving import save


def data(seed: int) -> tuple[np.ndarray, ...]:
    """Training images and labels, then test images and labels."""
    try:
        from sklearn.datasets import load_digits
    except ImportError:
        raise SystemExit("The digits come with scikit-learn: pip install scikit-learn") from None
    X, y = load_digits(return_X_y=True)
    X = X / 16  # pixels from 0 to 1
    test, rest = np.split(np.random.default_rng(seed).permutation(len(X)), [len(X) // 4])
    return X[rest], y[rest], X[test], y[test]


def nudged(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The images, and four copies that are moved by half a pixel: the digit stays the same."""
    images = X.reshape(-1, 8, 8)
    framed = np.pad(images, [(0, 0), (1, 1), (1, 1)])
    corners = [(1, 1), (0, 1), (2, 1), (1, 0), (1, 2)]
    copies = [(images + framed[:, i : i + 8, j : j + 8]) / 2 for i, j in corners]
    return np.concatenate(copies).reshape(-1, 64), np.tile(y, len(copies))


def train(X: np.ndarray, y: np.ndarray, seed: int) -> nn.Sequential:
    random.seed(seed)
    model = nn.Sequential(nn.Linear(64, 128), nn.ReLU(), nn.Linear(128, 10))
    optimizer = nn.Adam(model.parameters(), lr=0.003)
    nn.fit(model, *nudged(X, y), nn.cross_entropy, optimizer, epochs=30, batch_size=64, seed=seed)
    return model


def gallery(X: np.ndarray, y: np.ndarray, guesses: np.ndarray) -> viz.Picture:
    """Test images under the network's reading of them, the mistakes first."""
    figure = Figure(figsize=(40 / 3, 7.5), dpi=144, layout="constrained")
    figure.suptitle("Held-out digits as the network reads them, mistakes first", fontsize=26)
    for axes, i in zip(figure.subplots(3, 7).flat, np.argsort(guesses == y, kind="stable")):
        axes.imshow(X[i].reshape(8, 8), cmap="gray_r")
        axes.set_axis_off()
        if guesses[i] == y[i]:
            axes.set_title(f"{guesses[i]}", fontsize=22)
        else:
            axes.set_title(f"{guesses[i]}, not {y[i]}", fontsize=22, color="crimson")
    return viz.Picture(figure)


def main(seed: int = 0) -> None:
    X, y, X_test, y_test = data(seed)
    guesses = train(X, y, seed)(X_test).data.argmax(axis=1)
    print(f"Right on {np.mean(guesses == y_test):.1%} of {len(y_test)} held-out images.")
    save(digits=gallery(X_test, y_test, guesses))


if __name__ == "__main__":
    main()

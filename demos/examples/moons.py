"""Two moons: a small ReLU network bends its boundary between two interlocking arcs."""

import random

import numpy as np

import nn
import viz
from demos.examples.saving import save


def moons(count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Noisy points on two half circles, the second turned over and shifted."""
    rng = np.random.default_rng(seed)
    y = np.arange(count) % 2
    angle = rng.uniform(0, np.pi, count)
    arc = np.column_stack([np.cos(angle), np.sin(angle)])
    return np.where(y[:, None], (1, 0.5) - arc, arc) + rng.normal(0, 0.12, arc.shape), y


def main() -> None:
    random.seed(0)
    X, y = moons(200, seed=0)
    model = nn.Sequential(
        nn.Linear(2, 16), nn.ReLU(), nn.Linear(16, 16), nn.ReLU(), nn.Linear(16, 1)
    )
    history = nn.fit(model, X, y, loss=nn.binary_cross_entropy_with_logits, epochs=200)

    X_new, y_new = moons(1000, seed=1)
    right = (model(X_new).data[:, 0] > 0) == y_new
    print(f"Right on {right.mean():.1%} of {len(right)} new points.")
    save(
        moons=viz.decision_boundary(model, X, y, title="Two moons"),
        moons_loss=viz.loss_curve(history, title="Binary cross-entropy while training"),
    )


if __name__ == "__main__":
    main()

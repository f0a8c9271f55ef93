"""The data that the network view comes with, each with settings under which it learns."""

import math
import random
from itertools import pairwise
from typing import Any

import numpy as np

import nn
from viz.playground.spreadsheets import text_of
from viz.scene import Style

_CLASSIFIER = {"hidden": "tanh", "output": "sigmoid", "loss": "bce", "optimizer": "adam"}
SETTINGS: dict[str, dict[str, Any]] = {
    "students": {"sizes": [2, 3, 1], "hidden": "sigmoid", "output": "identity", "loss": "mse"}
    | {"optimizer": "sgd", "rate": 1e-5},
    "xor": {"sizes": [2, 3, 1], **_CLASSIFIER, "rate": 0.05},
    "moons": {"sizes": [2, 4, 1], **_CLASSIFIER, "rate": 0.05, "seed": 2},
}


def example_data(name: str, style: Style) -> str:
    if name == "students":
        names = [style.say(f"lecture.terms.{key}") for key in ("attended", "hours", "score")]
        return text_of(names, ([*x, y] for x, y in zip(*nn.student_data())))
    if name == "xor":
        return text_of([], ([a, b, a ^ b] for a in (0, 1) for b in (0, 1)))
    return text_of([], _moons(60))


def _moons(count: int) -> list[list[float]]:
    noise, rows = random.Random(0), []
    for n in range(count):
        x, y = math.cos(angle := math.pi * n / (count - 1)), math.sin(angle)
        point = (1 - x, 0.5 - y) if n % 2 else (x, y)
        rows.append([*(round(at + noise.uniform(-0.15, 0.15), 2) for at in point), n % 2])
    return rows


def weights_of(model: nn.Module) -> list[Any]:
    """Its parameters as plain numbers and lists, which an address can hold."""
    return [np.asarray(p.data).tolist() for p in model.parameters()]


def student_weights() -> list[Any]:
    return weights_of(nn.student_network().vectorized())


def random_weights(sizes: list[int], seed: int) -> list[Any]:
    """Each layer's weights and then its biases, in two decimals, to be worked with by hand."""
    draw, weights = random.Random(seed), list[Any]()
    for nin, nout in pairwise(sizes):
        weights.append([[round(draw.uniform(-1, 1), 2) for _ in range(nin)] for _ in range(nout)])
        weights.append([0.0] * nout)
    return weights

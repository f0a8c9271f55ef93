"""The pictures of the manual. `python -m demos.gallery [FOLDER]` draws them into docs/gallery."""

import io
import random
import sys
from pathlib import Path

from PIL import Image

import nn
import viz
from autodiff import Value
from demos.commands.demo import NAMES
from demos.output import filling

DPI = 120  # 1600 × 900 pixels


def networks() -> dict[str, viz.Picture]:
    model = nn.student_network()
    X, y = nn.student_data()
    random.seed(0)
    large = nn.MLP(4, [8, 8, 1], activation="tanh")
    return {
        "network": viz.network(model, X[0], y[0], names=NAMES),
        "network-highlight": viz.network(model, X[0], y[0], highlight="w11", neuron_gradients=True),
        "network-korean": viz.network(
            _classifier(),
            [0.9, 0.2, 0.6],
            0,
            nn.categorical_cross_entropy,
            names=["출석", "과제", "퀴즈", "합격", "불합격"],
            lang="ko",
            theme="dark",
            digits=2,
        ),
        "network-large": viz.network(large, [0.5, -1, 0.25, 1], 1, focus="z2"),
    }


def graphs() -> dict[str, viz.Picture]:
    model = nn.student_network()
    X, y = nn.student_data()
    student = nn.mse_loss(model(X[0]), y[0])
    student.label = "L"
    return {
        "graph": viz.graph(student),
        "graph-local": viz.graph(_fork(), local=True, highlight="a"),
        "graph-blanks": viz.graph(_fork(), blanks=True, title="Fill in the gradients"),
        "graph-arrays": viz.graph(_layer()),
        "graph-cut": viz.graph(_long_chain(), depth=4),
    }


def _classifier() -> nn.MLP:
    hidden = [[0.5, -0.2, 0.1], [0.3, 0.8, -0.5], [-0.6, 0.1, 0.4], [0.2, -0.3, 0.9]]
    output = [[0.7, -0.4, 0.2, 0.5], [-0.3, 0.6, 0.1, -0.8]]
    biases = [[0.1, 0, -0.1, 0.2], [0, 0.1]]
    return nn.MLP.from_weights([hidden, output], biases, activation="tanh", output="softmax")


def _fork() -> Value:
    a, b = Value(2, "a"), Value(-3, "b")
    u = a * b
    v = u + a
    L = v**2
    u.label, v.label, L.label = "u", "v", "L"
    return L


def _layer() -> Value:
    W, x = Value([[1, -2], [0.5, 3]], "W"), Value([2, 0.5], "x")
    s = W @ x
    h = s.tanh()
    L = h.sum()
    s.label, h.label, L.label = "s", "h", "L"
    return L


def _long_chain() -> Value:
    w, h = Value(1.5, "w"), Value(0.1, "h")
    for _ in range(500):
        h = (w * h).tanh()
    h.label = "L"
    return h


def main(folder: str = "docs/gallery") -> None:
    pictures = networks() | graphs()
    with filling(Path(folder)) as scratch:
        for name, picture in pictures.items():
            image = Image.open(io.BytesIO(picture.render("png", dpi=DPI))).convert("RGB")
            few_colors = image.quantize(method=Image.Quantize.MAXCOVERAGE)  # a third of the bytes
            few_colors.save(scratch / f"{name}.png", optimize=True)
    print(f"Drew {len(pictures)} pictures into {folder}")


if __name__ == "__main__":
    main(*sys.argv[1:2])

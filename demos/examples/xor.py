"""XOR: no straight line separates its classes, but one hidden layer does."""

import random

import nn
import viz
from demos.examples.saving import save

X = [[0, 0], [0, 1], [1, 0], [1, 1]]
y = [0, 1, 1, 0]


def train(seed: int = 0) -> nn.MLP:
    random.seed(seed)
    model = nn.MLP(2, [4, 1], activation="tanh", output="sigmoid")
    optimizer = nn.SGD(model.parameters(), lr=1.0)
    for _ in range(500):
        loss = nn.binary_cross_entropy(model(X), y)  # forward
        optimizer.zero_grad()
        loss.backward()  # backward
        optimizer.step()  # update
    return model


def main() -> None:
    model = train()
    for (a, b), p in zip(X, model(X)):
        print(f"{a} xor {b}: {p:.3f}")
    save(xor=viz.decision_boundary(model, X, y, title="XOR, learnt by four hidden neurons"))


if __name__ == "__main__":
    main()

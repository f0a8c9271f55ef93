"""Chapter 6: the same input, other weights, another error."""

import nn
import viz
from demos.lecture import Chapter, publish

# Indexed [layer][node][input].
WEIGHTS_A = [[[2, 1], [1, 2]], [[1, 1]]]
WEIGHTS_B = [[[2, 1], [1, 0]], [[1, 1]]]  # A, with another second hidden node
WEIGHTS_C = [[[2, 1], [1, 2]], [[2, 1]]]  # A, with other output weights

X, Y = [[0, 3], [1, 1], [2, 0], [3, 1]], [3, 3, 5, 11]
OTHER_X, OTHER_Y = [1, 2], 13

ERROR = r"$e = \hat{y} - y$"
RELU = r"$\mathrm{ReLU}(s) = \max(0, s)$"


def chapter(lang: str) -> Chapter:
    c = Chapter(6, "error", lang)
    A, B, C = (nn.MLP.from_weights(w, activation="relu") for w in (WEIGHTS_A, WEIGHTS_B, WEIGHTS_C))

    def show(name: str, model: nn.MLP, x: list[int], target: float, changed: list[int]) -> None:
        prediction = model(x).data
        numbers = {"prediction": prediction, "target": target, "error": prediction - target}
        c.topic(name, viz.network(model, x, **c.half), x=x, weights=changed, **numbers)

    c.topic("sign-of-the-error", error=ERROR, relu=RELU)
    show("prediction-too-low", A, OTHER_X, OTHER_Y, WEIGHTS_A[1][0])
    show("output-weights-changed", C, OTHER_X, OTHER_Y, WEIGHTS_C[1][0])
    show("prediction-too-high", A, X[0], Y[0], WEIGHTS_A[0][1])
    show("hidden-weights-changed", B, X[0], Y[0], WEIGHTS_B[0][1])

    rows: list[list[object]] = []
    for x, y in zip(X, Y):
        a, b = A(x).data, B(x).data
        rows.append([x, y, a, (a - y) ** 2, b, (b - y) ** 2])
    loss_a, loss_b = (nn.mse_loss(model(X), Y).data for model in (A, B))
    rows.append([c.say("mean"), None, None, loss_a, None, loss_b])
    headers = [c.say("input"), c.say("target"), "A: ŷ", "A: e²", "B: ŷ", "B: e²"]
    c.topic("two-weight-sets-compared", viz.Table(headers, rows, lang=lang), a=loss_a, b=loss_b)
    return c


if __name__ == "__main__":
    publish([chapter], out="lecture-error", lang="en")

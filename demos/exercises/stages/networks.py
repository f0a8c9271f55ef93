"""The stages that use the engine: a neuron, and the training of the lecture's network."""

from functools import partial
from typing import Any

import numpy as np

from autodiff import number

from .bench import Bench, Scope, is_same, solved
from .values import BACKWARD, lines

# First one neuron, whose graph and numbers can be followed, and last the lecture's network.
NETWORKS = [
    "layers = [[Neuron([0.5], 1.0)]]\nX, Y, lr = [[2]], [5], 0.05",
    "layers = [[Neuron([0.5], 1.0)]]\nX, Y, lr = [[2], [-1]], [5, 3], 0.01",
    """layers = [[Neuron([0.3], 0.1, sigmoid), Neuron([-0.6], -0.2, sigmoid)],
          [Neuron([0.9, -0.4], 0.4, sigmoid), Neuron([0.2, 0.7], -0.3, sigmoid)],
          [Neuron([1.5, -2.0], 0.5)]]\nX, Y, lr = [[2], [-1], [0.5], [3]], [1, -2, 0, 4], 0.05""",
    """layers = [[Neuron([-0.8, 1.4], -5.2, sigmoid), Neuron([-0.2, -1.5], 3.9, sigmoid),
           Neuron([-0.8, 0.4], 0.7, sigmoid)], [Neuron([72.5, 73.7, 65.6], -10.0)]]
X, Y, lr = [[4, 5], [2, 1], [5, 8]], [90, 20, 95], 1e-5""",
]
is_near = partial(is_same, rtol=1e-6)  # a move is a difference of weights, so it has fewer digits


def neuron(bench: Bench) -> None:
    for steps in (["y = sigmoid(t)"], ["h = sigmoid(w)", "y = h * sigmoid(w)"]):
        bench.compare(lines(*steps, "L = y * k", BACKWARD))

    found = bench.run("found = list(Neuron([0.5, -1.5], 2.0).parameters())")["found"]
    bench.expect(len(found) == 3, f"There should be 3 parameters, not {len(found)}: w₁, w₂ and b.")
    for i, (p, data) in enumerate(zip(found, [0.5, -1.5, 2.0])):
        bench.expect_value(f"found[{i}]", p)
        bench.expect_same(f"found[{i}].data", p.data, data)

    for made, names, inputs in (
        ("[0.5, -1.5], 2.0", "w1, w2", "4, 3"),
        ("[-0.8, 1.4], -5.2, sigmoid", "w1, w2", "4, 5"),
        ("[0.5, 0.2, -0.3], 0.1, Value.tanh", "w1, w2, w3", "x, t, 2"),
    ):
        steps = [f"n = Neuron({made})", f"{names}, bias = n.parameters()", f"L = n([{inputs}])"]
        bench.compare(lines(*steps, BACKWARD))


def training(bench: Bench) -> None:
    for network in NETWORKS:
        _check_loss(bench, network)
        _check_steps(bench, network)
    code = f"{NETWORKS[1]}\ntrain(layers, X, Y, lr, 100)\nL = loss(layers, X, Y)"
    bench.expect_same("L.data", bench.run(code)["L"].data, solved(code)["L"].data)


def _check_loss(bench: Bench, network: str) -> None:
    for call in ("predict(layers, X[0])", "loss(layers, X, Y)"):
        scope, ours = bench.run(code := f"{network}\nL = {call}"), solved(code)
        scope |= _weights(scope)
        bench.options["around"] = "L"  # a whole network would be too much to read
        bench.expect_value("L", scope["L"])
        is_sum = is_same(scope["L"].data, ours["L"].data * len(ours["X"]))
        advice = " That is the sum over the rows: divide it by their number." if is_sum else ""
        bench.expect_same("L.data", scope["L"].data, ours["L"].data, advice)
    scope, ours = bench.run(code := f"{code}\n{BACKWARD}"), solved(code)
    got, expected = ([p.grad for p in _weights(x).values()] for x in (scope, ours))
    scope |= _weights(scope)
    lost = "The gradient does not reach every weight. Work with Values, never with their .data."
    bench.expect(is_same(got, expected), lost, "cut off", around="L")


def _check_steps(bench: Bench, network: str) -> None:
    start = _weights(solved(network))

    def moves(run: Any, steps: int) -> Any:
        weights = _weights(run(f"{network}\ntrain(layers, X, Y, lr, {steps})"))
        for p in weights.values():
            bench.expect_value("A weight", p)
        return np.array([p.data - start[name].data for name, p in weights.items()], float)

    one, two = moves(solved, 1), moves(solved, 2)
    bench.expect(not is_near(moves(bench.run, 2), one), "That took one step, and not two.")
    for steps, expected in enumerate((one, two), 1):
        moved = moves(bench.run, steps)
        for name, got, right in zip(start, moved, expected):
            if not is_near(got, right):
                mistake, advice = _mistake(steps, one, two, moved)
                text = f"{name} should have moved by {number(right, 6)}, not {number(got, 6)}."
                bench.fail(f"{text}\n  Likely mistake: {mistake}. {advice}", mistake)


def _weights(scope: Scope) -> Scope:
    """By their names in the lecture: w12 is the first neuron's second weight."""
    found = Scope()
    for i, neuron in enumerate((neuron for layer in scope["layers"] for neuron in layer), 1):
        *weights, bias = neuron.parameters()
        found |= {f"w{i}{j}": w for j, w in enumerate(weights, 1)} | {f"b{i}": bias}
    return found


def _mistake(steps: int, one: Any, two: Any, moved: Any) -> tuple[str, str]:
    """`one` and `two` are how far so many steps should move the weights."""
    if steps == 2 and any(map(is_near, moved, one + two)):
        return "not zeroed", "Gradients add up, so set each .grad to 0 before each backward()."
    if steps == 2:
        return "old loss", "The weights have moved, so each step needs a new loss and backward()."
    if not moved.any():
        return "no update", (
            "No weight has moved. Change p.data itself, since `p -= ...` only makes a new Value, "
            "and do it after backward(), while .grad still holds the gradient."
        )  # fmt: skip
    if is_near(moved, -one):
        return "sign", "The gradient points uphill, so subtract it."
    if is_near(moved, np.where(moved, one, 0)):
        return "weights left out", "Move every parameter of every neuron, in every layer."
    if is_near(moved, two):
        return "a step too many", "Take just `steps` steps."
    if is_near(moved, one * (ratio := moved[0] / one[0])):
        return "step size", f"Each moves {number(ratio)} times as far as −lr × its gradient."
    return "wrong step", "One step is one backward() on the loss of all rows, then the update."

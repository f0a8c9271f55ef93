"""Seeded graphs full of forks, for a backward walk that is right on the usual few."""

import random
from collections.abc import Callable, Iterator, Mapping

from autodiff import Value, gradients, nodes

OPS: dict[str, Callable[[Value, Value], Value]] = {
    "{} + {}": lambda a, b: a + b,
    "{} - {}": lambda a, b: a - b,
    "{} * {}": lambda a, b: a * b,
    "{} / 2": lambda a, _: a / 2,
    "sin({})": lambda a, _: a.sin(),
    "tanh({})": lambda a, _: a.tanh(),
}


def first_wrong(
    backward: Callable[[Value], Mapping[Value, float]], x: Value, usual: dict[str, Value]
) -> Iterator[str]:
    """The first of the `usual` graphs of x, or the smallest of 600, that `backward` gets wrong."""
    for formula, loss in usual.items():
        given, right = backward(loss)[x], gradients(loss)[x]
        if not abs(given - right) < 1e-9:
            yield f"For L = {formula}, at x = {x:g}: dL/dx should be {right:g}, but is {given:g}."
            return
    chance = random.Random(0)
    for size in sorted([*range(2, 14)] * 50):
        made = {"x": Value(0.5), "y": Value(-0.75)}
        lines = {made["x"]: "x = 0.5", made["y"]: "y = -0.75"}
        for name in "abcdefghijkl"[: size - 1] + "L":
            form, (a, b) = chance.choice(list(OPS)), chance.choices(list(made)[-5:], k=2)
            made[name] = OPS[form](made[a], made[b])
            lines[made[name]] = f"{name} = {form.format(a, b)}"
        got, expected, used = backward(made["L"]), gradients(made["L"]), nodes(made["L"])
        for name, node in made.items():
            right, given = expected.get(node, 0), got.get(node, 0)
            if not abs(given - right) <= 1e-9 * (1 + abs(right)):
                graph = "; ".join(lines[node] for node in used)
                yield f"For {graph}: dL/d{name} should be {right:g}, but is {given:g}."
                return

"""The stages that build the engine. Each goes from the plainest case to the hardest."""

import re
from contextlib import ExitStack
from inspect import isfunction, ismethod
from typing import Any
from unittest.mock import patch

import numpy as np

from autodiff import is_foreign

from .bench import Bench

# No two are alike, and none is 0 or 1, so that no wrong rule is right by chance.
LEAVES = {"a": 2.0, "b": -3.0, "c": 7.0, "d": -5.0, "x": 3.0, "w": -2.5, "k": 4.0, "t": 0.8}
BACKWARD = "L.backward()"


def lines(*steps: str) -> str:
    """These steps, after a line that makes the leaves that they use."""
    used = [name for name in LEAVES if re.search(rf"\b{name}\b", " ".join(steps))]
    leaves = ", ".join(f"Value({LEAVES[name]})" for name in used)
    return "\n".join([f"{', '.join(used)} = {leaves}", *steps] if used else steps)


def alone_and_forked(bench: Bench, *formulas: str) -> None:
    """Each under an upstream gradient that is not 1, and then used twice."""
    for formula in formulas:
        bench.compare(lines(f"L = {formula}"))
        bench.compare(lines(f"y = {formula}", "L = y * k", BACKWARD))
    for formula in formulas:
        bench.compare(lines(f"y = {formula}", f"z = {formula}", "L = y * k + z", BACKWARD))


def remembering(bench: Bench) -> None:
    scope = bench.run('a, b = Value(2.5), Value(-3)\nL = Value(-7.5, (a, b), "*")')
    a, b, L = scope["a"], scope["b"], scope["L"]
    for field in ("data", "grad", "_prev", "_op"):
        bench.expect(hasattr(a, field) and hasattr(L, field), f"A Value should have .{field}.")
    for name, data in {"a": 2.5, "b": -3, "L": -7.5}.items():
        bench.expect_same(f"{name}.data", scope[name].data, data)
        bench.expect_same(f"{name}.grad", scope[name].grad, 0)
    is_kept = isinstance(L._prev, set | frozenset | list | tuple)
    is_kept = is_kept and sorted(map(id, L._prev)) == sorted(map(id, (a, b)))
    bench.expect(is_kept, f"L._prev should hold a and b themselves, but is {L._prev!r:.80}.")
    bench.expect(not a._prev, "a was made from nothing, so a._prev should be empty.")
    bench.expect(L._op == "*", f"L._op should be '*', but is {L._op!r}.")
    bench.so_far = scope, bench.options


def adding_and_multiplying(bench: Bench) -> None:
    for steps in (["L = a + b"], ["L = a * b"], ["y = a * b", "L = y + c"], ["L = x * x"]):
        bench.compare(lines(*steps))


def one_step(bench: Bench) -> None:
    for op in "*+":
        scope = bench.run(lines(f"L = a {op} b", "L.grad = 1.0", "L._backward()"))
        bench.expect(
            scope["a"].grad or scope["b"].grad,
            f"L._backward() sends nothing back. In the method for {op}, set out._backward to a "
            "function that reads out.grad and gives each input its share.",
        )
        bench.compare(bench.code)
    for op, last in ("**", "+*", "*+"):
        start = lines(f"y = a {op} b", f"L = y {last} d", "L.grad = 1.0", "L._backward()")
        scope = bench.run(start)
        bench.expect(
            not scope["a"].grad,
            "L._backward() has reached a. It should go one step only: to y and d.",
        )
        bench.compare(f"{start}\ny._backward()")


def walking(bench: Bench) -> None:
    """Forks wait for the next stage, so where there is one, only the order of the calls counts."""
    tree = ("y = a * b", "z = y + c", "L = z * d")
    _expect_order(bench, *tree)
    bench.compare(lines(*tree, BACKWARD))
    bench.compare(lines("y = a * x", "z = Value(3.0) * Value(2.0)", "L = y * z", BACKWARD))
    # A set gives its members in any order, so the short way is tried on either side, and often.
    for _ in range(8):
        for last in ("L = z + h", "L = h + z"):
            _expect_order(bench, "h = a * b", "y = h * c", "z = y + d", last)
        _expect_order(bench, "h = a * b", "y = h * c", "z = h + d", "L = y * z")


def _expect_order(bench: Bench, *steps: str) -> None:
    scope = bench.run(lines(*steps))
    made = {name: x for name, x in scope.items() if name != "Value" and is_foreign(x) and x._prev}
    calls: list[str] = []

    def listen(step: Any, *own: Any) -> Any:
        """A closure has its `own` node, and a method is told which."""

        def listening(*given: Any) -> Any:
            calls.extend(name for name, x in made.items() if x is (own or given)[0])
            return step(*given)

        return listening

    with ExitStack() as patches:
        if isfunction(method := getattr(scope["Value"], "_backward", None)):
            patches.enter_context(patch.object(scope["Value"], "_backward", listen(method)))
        for node in made.values():
            if not ismethod(node._backward):
                node._backward = listen(node._backward, node)
        bench.run(BACKWARD, scope)
    bench.code = lines(*steps, BACKWARD)
    for name, node in reversed(made.items()) if calls else ():
        users = [user for user, x in made.items() if any(node is y for y in x._prev)]
        if name not in calls:
            fault = f"{name} is left out"
        elif calls.count(name) > 1:
            fault = f"{name} must go back only once, or what lies behind it is counted again"
        elif late := [user for user in users if calls.index(user) > calls.index(name)]:
            fault = f"{name} must wait for {late[0]}, which has yet to send it a share"
        else:
            continue
        order = f"_backward() was called on {', '.join(calls)}, in that order."
        bench.expect(False, f"{fault}. {order}", "wrong order", highlight=node)


def forks(bench: Bench) -> None:
    for steps in (
        ["y = x * w", "z = x * k", "L = y + z"],
        ["y = w * x", "z = k * x", "L = y + z"],
        ["y = x + w", "z = x + k", "L = y * z"],
        ["y = w + x", "z = k + x", "L = y * z"],
        ["L = x * x"],
        ["L = x + x"],
        ["h = a * b", "y = h * h", "z = y + h", "L = z * h"],
    ):
        bench.compare(lines(*steps, BACKWARD))


def arithmetic(bench: Bench) -> None:
    alone_and_forked(bench, "x ** 3", "w ** 2", "x ** -1", "x ** 0.5", "x + 2", "x * 5", "x + 0.5")
    alone_and_forked(bench, "-x", "x - w", "x - 7", "x / w", "x / 2")
    alone_and_forked(bench, "2 + x", "5 * x", "7 - x", "2 / x")


def functions(bench: Bench) -> None:
    alone_and_forked(bench, "t.tanh()", "w.tanh()", "t.exp()", "w.exp()")


def arrays(bench: Bench) -> None:
    def case(formula: str, **shapes: tuple[int, ...]) -> None:
        """G makes each entry's upstream gradient differ, and so shows up a wrong axis."""
        numbers = np.random.default_rng(0)

        def leaf(name: str, shape: tuple[int, ...]) -> str:
            entries = numbers.permutation(np.arange(2.0, 14))[: int(np.prod(shape))] / 2
            entries = entries.reshape(shape).tolist()
            return f"{name} = Value(np.array({entries}))" if shape else f"{name} = Value({entries})"

        start = [*(leaf(name, shape) for name, shape in shapes.items()), f"Y = {formula}"]
        shape = np.shape(bench.compare("\n".join([*start, "L = Y"]))["L"].data)
        end = ["Z = Y * G", "L = Z.sum()"] if shape else ["L = Y * G"]
        bench.compare("\n".join([*start, leaf("G", shape), *end, BACKWARD]))

    matrix = (2, 3)
    case("A.sum()", A=matrix)
    for shape in (matrix, (3,), (2, 1), (1, 3), ()):
        for formula in ("A + B", "B + A", "A * B", "B * A"):
            case(formula, A=matrix, B=shape)
    case("A + B", A=(2, 2), B=(2,))
    case("A * B", A=(2, 1), B=(1, 3))
    case("A + B", A=(2, 2, 3), B=(3,))
    case("A * B", A=(2, 2, 3), B=(2, 1))
    case("A * B", A=(2, 2, 3), B=(1, 2, 1))
    for formula in ("(A + B) * A", "A - B", "B - A", "A / B", "B / A"):
        case(formula, A=matrix, B=matrix)
        case(formula, A=matrix, B=(3,))
    for formula in ("1 - A / 2", "A ** 2", "A.tanh()", "A.exp()", "A.sum() * A.sum()"):
        case(formula, A=matrix)
    case("A @ B", A=(2, 2), B=(2, 2))
    case("A @ B", A=matrix, B=(3, 1))
    case("A @ B + A @ B", A=matrix, B=(3, 2))

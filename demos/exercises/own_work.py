"""Answers that get the right numbers without doing the exercise."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from functools import partial
from itertools import cycle, islice
from types import FrameType

import numpy as np

import autodiff
from autodiff import Array, Op, Value

from .cases import Case
from .marks import Failure

ENGINE = {f.__module__ for f in (autodiff.gradients, autodiff.grad, autodiff.tangents)}
TRIES = 12


def imported(what: str, module: str) -> Failure:
    advice = "Write it in this file, as your own work: an import does not count."
    return Failure(f"{what} comes from {module}. {advice}", "imported")


@contextmanager
def watching(note: Callable[[FrameType], None]) -> Iterator[None]:
    """`note` gets the frame of each Python function that is called in the block."""
    before = sys.getprofile()
    sys.setprofile(lambda frame, event, _: note(frame) if event == "call" else None)
    try:
        yield
    finally:
        sys.setprofile(before if callable(before) else None)  # cProfile's cannot be put back


def shortcut(op: Op, input: str, examples: list[Case]) -> str:
    """What the rule for `input` does in place of a formula, if anything."""
    random, votes = np.random.default_rng(0), 0
    rule = op.rules[list(examples[0].inputs).index(input)]

    def result(example: Case, x: Array) -> tuple[Array, Callable[[], Array]]:
        """The forward's, and a call of the rule alone, on copies that it may write to."""
        node = example.given(input, Value(x)).through(op)
        grad = np.random.default_rng(0).uniform(1, 3, node.shape)
        given = deepcopy([node.data, *node.arguments])
        return node.data, partial(rule, grad, *given, **node.settings)

    for example in islice(cycle(examples), TRIES):
        with suppress(Exception):  # check_op explains errors better
            x = np.clip(example.inputs[input], -3, 3)
            x = x + random.uniform(0.01, 0.2, x.shape)
            outs, slopes = zip(*(result(example, x * (1 + 1e-9 * k)) for k in range(6)))
            (_, slope), calls = result(example, x), list[FrameType]()
            with watching(calls.append):
                slope()
            if any(_is_the_engines(call, op) for call in calls):
                return "leaves the work to the engine"
            # A small step magnifies rounding, and beside a huge x it is lost altogether.
            noise = _jitter([slope() for slope in slopes]) / max(_jitter(outs), np.finfo(float).eps)
            if noise > 50 or any(map(_takes_a_complex_step, calls)):
                votes += 1
            else:
                large, huge = (np.max(abs(result(example, x * by)[1]())) for by in (1e3, 1e15))
                votes += large > 1e-3 and huge == 0
    return "measures the slope with a small step" if votes >= TRIES / 3 else ""


def _is_the_engines(call: FrameType, op: Op) -> bool:
    """Its walk, or a rule of the built-in op that has the same name."""
    module = str(call.f_globals.get("__name__"))
    is_built_in = module.startswith("autodiff.ops")
    return module in ENGINE or (is_built_in and call.f_code.co_name.startswith(f"{op.name}_d"))


def _takes_a_complex_step(call: FrameType) -> bool:
    """As in f(x + 1e-20j).imag / 1e-20, which is exact, so that only its code gives it away."""
    code = call.f_code
    known = [*code.co_consts, *call.f_locals.values(), *map(call.f_globals.get, code.co_names)]
    sizes = [abs(x) for x in known if isinstance(x, float | complex)]
    return "imag" in code.co_names and any(0 < size <= 1e-3 for size in sizes)


def _jitter(results: Sequence[Array]) -> float:
    """How far results at evenly spaced, very close inputs are from a straight line."""
    return np.max(abs(np.diff(results, 2, axis=0))) / np.max(np.abs(results), initial=1)

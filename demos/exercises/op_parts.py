"""The parts of an exercise that is an op: its forward, then each of its rules."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from autodiff import Array, Op, Report, Value, check_op, gradients, number, numeric_slope

from .cases import Case
from .key import Key
from .marks import Failure, Note, Part
from .own_work import imported, shortcut
from .running import SOLUTIONS_PACKAGE


def op_parts(name: str, exercise: ModuleType, work: ModuleType) -> list[Part]:
    answer = Answer(Key(name, exercise), work)
    rules = [Part(f"rule for {x}", partial(answer.rule, x), blocks=False) for x in answer.key.ruled]
    return [Part("forward", answer.forward), *rules]


class Answer:
    """A student's op, held against the key."""

    op: Op

    def __init__(self, key: Key, work: ModuleType) -> None:
        self.key, self.work = key, work

    def forward(self) -> Iterator[Any]:
        name = self.key.name
        if not isinstance(op := getattr(self.work, name, None), Op):
            raise Failure(f"There is no op called {name}. Write `@op` above `def {name}`.")
        self.op, home = op, op.forward.__module__
        if home != self.work.__name__ or home.startswith(SOLUTIONS_PACKAGE):
            raise imported(name, home)
        for case in self.key.cases():
            with _trying(case):
                got = case.through(op)
            if not case.agrees(got):
                yield f"The forward is wrong at {name}({case})\n{_against(case.out, got, 9)}"
                for input in [] if np.isfinite(got).all() else self.key.free[:1]:
                    found = self._checked(input, self.key.examples[0]).findings
                    yield from (x for x in found if "overflow" in x.mistakes)
                return

    def rule(self, input: str) -> Iterator[Any]:
        key, op, position = self.key, self.op, self.key.signature.position(input)
        theirs = op.signature.inputs[position]  # the student may have given it another name
        if not (rule := op.rules[position]):
            raise Failure(f"The rule for {theirs} is missing:\n{op.signature.sketch(theirs)}")
        title = f"The rule {rule.__name__}, for input {theirs},"
        if rule.__module__ != self.work.__name__:
            raise imported(title, rule.__module__)
        if input in key.free and (how := shortcut(op, input, key.examples)):
            raise Failure(f"{title} {how}. Work out its formula.")

        try:
            for n, case in enumerate(key.cases() if input in key.free else []):
                if wrong := _wrong_slope(op, case, input, n < len(key.examples)):
                    raise Failure(f"{title} is wrong{wrong}")
        except Exception:
            self._passed_check(input, key.examples)  # which may be able to name the mistake
            raise
        # check_op is slow. Where many cases have found nothing, one run will do.
        is_tried = key.more and input in key.free
        report = self._passed_check(input, key.examples[-1:] if is_tried else key.examples)
        if report.first_order_only:
            yield Note(f"the gradient is right, but first order only: {report.notes[-1]}")

    def _passed_check(self, input: str, examples: list[Case]) -> Report:
        for example in examples:
            if not (report := self._checked(input, example)):
                raise Failure("\n".join(map(str, report.findings)), *report.mistakes)
        return report

    def _checked(self, input: str, example: Case) -> Report:
        """check_op on this rule alone. An input that has a default needs none."""
        alone = Op(self.key.where_meant(self.op.forward))
        position = self.key.signature.position(input)
        alone.rules[position] = self.op.rules[position]
        alone.signature.defaults |= dict.fromkeys(alone.signature.inputs)
        inputs = (Value(x).data if k in self.key.free else x for k, x in example.inputs.items())
        return check_op(alone, *inputs, **example.settings)


def _wrong_slope(op: Op, case: Case, input: str, is_example: bool) -> str:
    """Try one random direction, and only if that is off look for the entry to blame."""
    x, random = np.asarray(case.inputs[input], float), np.random.default_rng(0)
    with _trying(case):
        out = case.given(input, leaf := Value(x)).through(op)
        upstream = random.integers(11, 30, out.shape) / 10
        got = np.asarray(gradients(out, upstream)[leaf])
    slack = 1e-6 * np.max(abs(got), initial=1, where=np.isfinite(got))

    def true_slope(direction: Array, claimed: float) -> float | None:
        """None if it is as claimed, and on a kink, where any number will do."""

        def along(t: float) -> Any:
            return np.vdot(upstream, case.given(input, x + t * direction).through(op))

        slope = numeric_slope(along, 0, claimed)
        if np.isnan(slope) or abs(slope - claimed) <= 1e-5 * abs(slope) + slack:
            return None
        h = 1e-6 + 3e-5 * np.max(abs(x * direction))  # a rule may find its kink with np.isclose
        bend = abs(along(h) - 2 * along(0) + along(-h)) / h
        return slope if bend < 1e-3 * (1 + abs(slope)) else None

    direction = random.uniform(0.5, 1, x.shape) * random.choice([-1, 1], x.shape)
    if true_slope(direction, float(np.vdot(got, direction))) is not None:
        for index in np.ndindex(x.shape):
            direction = np.zeros(x.shape)
            direction[index] = 1
            if (slope := true_slope(direction, float(got[index]))) is not None:
                where = f" in entry {list(index)}" if index else ""
                at = f"at {case}, with upstream grad = {upstream.tolist()}"
                return f"{where}\n  {at}\n{_against(slope, got[index], 6)}"
    return f"\n  at {case}, it gives nan." if is_example and np.isnan(got).any() else ""


def _against(expected: Any, got: Any, digits: int) -> str:
    def whole(x: Any) -> str:
        return f"[{', '.join(map(whole, x))}]" if np.iterable(x) else number(x, digits)

    return f"  expected {whole(expected)}\n  got      {whole(got)}"


@contextmanager
def _trying(case: Case) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        error.add_note(f"  with {case}")
        raise

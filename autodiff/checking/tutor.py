"""check_op: try an op's rules on many inputs, and say what is likely to be wrong with them."""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

import numpy as np

from ..define import Op
from .calls import NEGLIGIBLE, Call, Comparison, compare, experimenting, largest, upstream_for
from .diagnosis import MUTATES, OVERFLOW, diagnose, mutates
from .extremes import extreme_calls, is_moderate, overflows_needlessly
from .families import Family, take_arrays
from .report import Report, explained, rule_name
from .samples import Sampler
from .second_order import check_second_order

MOST = 40  # slopes measured for one input of one call
DATA = ("target", "label", "mask", "cond", "keep", "index", "indices", "class")  # need no rule


def check_op(op: Op, /, *examples: Any, **settings: Any) -> Report:
    """Check each rule of `op` against the slope of its forward. The report is true on a pass.

    Without `examples`, one for each input, it finds shapes and numbers that the op accepts.
    """
    if not isinstance(op, Op):
        raise TypeError(
            f"check_op takes a function decorated with @op, but got {op!r:.60}. "
            "For a function written with ops, use gradcheck(f, *args)."
        )
    with experimenting():
        return Tutor(op, examples, settings).check()


class Tutor:
    """One run of `check_op`. Each stage runs only if those before it found nothing."""

    def __init__(self, op: Op, examples: tuple[Any, ...], settings: dict[str, Any]) -> None:
        self.op, self.names = op, op.signature.inputs
        self.report = Report(op.name)
        self.has_examples = bool(examples)
        sampler = Sampler(op)
        self.inputs = sampler.inputs
        self.families = sampler.near(examples, settings) if examples else sampler.anywhere(settings)
        self.forward_errors = sampler.errors
        self.is_elementwise = any(sampler.is_elementwise(x.calls[0]) for x in self.families[:1])
        self.negligible = dict.fromkeys(self.inputs, 0.0)

    def check(self) -> Report:
        for stage in (self.forward, self.first_order, self.extremes, self.second_order):
            if self.report:
                stage()
        return self.report

    def forward(self) -> None:
        """The forward must run, leave its inputs alone, and have a rule for each that matters."""
        for error in self.forward_errors:
            if "read-only" in str(error):
                return self.report.fail(f"The forward changes its input.\n  {error}", MUTATES)
        for i, name in enumerate(self.names):
            if i not in self.inputs and self._needs_rule(i):
                self.report.fail(
                    f"There is no rule for the input {name}. If it is a constant, put it after "
                    f"a *, as a setting. If not, write:\n\n{self.op.signature.sketch(name)}"
                )
        if not self.families:
            where = "the examples" if self.has_examples else "any input that was tried"
            why = "".join(f"\n  {explained(error)}" for error in self.forward_errors[:1])
            self.report.fail(
                f"The forward gives no finite result for {where}.{why}\n  If the forward is right, "
                f"give inputs that suit it: check_op({', '.join([self.op.name, *self.names])})."
            )
        elif self.forward_errors and not take_arrays(self.families):
            self.report.notes.append("the forward takes scalars only. np.* functions take arrays.")
        return None

    def _needs_rule(self, i: int) -> bool:
        """Conditions, indices and targets need none, nor does an input with a default."""
        name = self.names[i]
        if not self.inputs:
            return True
        if name.startswith(DATA) or name in self.op.signature.defaults:
            return False
        for call in (call for family in self.families for call in family.calls):
            x = call.args[i]
            is_ours = not self.has_examples and isinstance(x, np.generic | np.ndarray)
            if is_ours or np.asarray(x, object if type(x) is list else None).dtype.kind == "f":
                here, there = (call.given(i, x + shift).output_or_nan() for shift in (0.31, 0.32))
                if here.shape == there.shape and np.any(abs(here - there) > 0):
                    return True
        return False

    def first_order(self) -> None:
        for _, alike in groupby(self.families, lambda family: id(family.calls[0].settings)):
            self._set_aside_unsupported(list(alike))
            if not self.report:
                return
        self._set_aside_accidents()
        for i in self.inputs:
            if any(mutates(family.calls[0], i) for family in self.families):
                self.report.fail(f"{rule_name(self.op, i)} changes its inputs.", MUTATES)
                return
        for i in self.inputs:
            self._compare_all(i, [family.calls for family in self.families])
        if self.report and not self.report.compared:
            self.report.fail("No slope could be measured. Is the forward random, or all jumps?")

    def _set_aside_unsupported(self, families: list[Family]) -> None:
        """An op may be meant for some shapes only, as long as its rules refuse others loudly."""
        raised = [(family, self._errors(family)) for family in families]
        working = [family for family, errors in raised if not errors]
        broken = [(family, errors) for family, errors in raised if errors]
        for family, errors in broken:
            writes = any("read-only" in str(error) for _, error in errors.values())
            if writes or not family.guessed or not take_arrays(working):
                for i, (call, error) in errors.items():
                    self._fail_with_error(i, [call, *family.calls[:2]], error)
                return
        if broken:
            example = broken[0][0].shapes
            self.report.notes.append(f"the forward accepts {example}, but a rule raises there.")
            self.families = [x for x in self.families if not any(x is y for y, _ in broken)]

    def _set_aside_accidents(self) -> None:
        """`x @ y`, written for vectors, happens to accept squares: no fault of its rules."""
        if self.is_elementwise or len(self.names) < 2:
            return
        right: list[Family] = []
        wrong: list[Family] = []
        for family in self.families:
            is_wrong = family.may_fit_by_accident and any(
                compare(call, i, self.negligible[i], MOST).wrong.any()
                for i in self.inputs
                for call in family.calls
            )
            (wrong if is_wrong else right).append(family)
        if wrong and take_arrays(right):
            self.families = right
            self.report.notes.append(
                f"the rules are wrong for {wrong[0].shapes}. If the op is meant for such "
                "shapes, give them as examples. If not, let the forward refuse them."
            )

    def _errors(self, family: Family) -> dict[int, tuple[Call, Exception]]:
        """Run each rule once on each call, and note how large its gradients are."""
        errors = {}
        for i in self.inputs:
            for call in family.calls:
                try:
                    got = call.gradient(i, upstream_for(call.output()))
                except Exception as error:
                    errors[i] = call, error
                    break
                self.negligible[i] = max(self.negligible[i], NEGLIGIBLE * min(largest(got), 1e4))
        return errors

    def _fail_with_error(self, i: int, calls: list[Call], error: Exception) -> None:
        where = calls[0].written(self.names)
        text = f"{rule_name(self.op, i)} raises at {where}\n  {explained(error)}"
        if "read-only" in str(error):
            self.report.fail(text, MUTATES)
        elif isinstance(error, OverflowError):
            self.report.fail(text, OVERFLOW)
        else:
            if "truth value" in str(error) or "Python scalars" in str(error):
                text += "\n  For arrays, write where(condition, a, b) for `if`, and np.* for math.*"
            self.report.fail(text, diagnose(calls, i, []))

    def _compare_all(self, i: int, groups: list[list[Call]], slack: float = 1) -> None:
        """Report the first group of calls in which the rule for input `i` is wrong."""
        for k, calls in enumerate(groups):
            if failures := list(islice(self._failures(i, calls, slack), 4)):
                # One wrong number is always some factor times the right one, so find another.
                beside = failures[0].call.nudged([i], 1e-3)
                if len(failures) == 1 and beside.is_defined():
                    failures += self._failures(i, [beside], slack)
                text = f"{rule_name(self.op, i)} is wrong\n{failures[0].written(self.names)}"
                mistakes = diagnose([x.call for x in failures], i, failures)
                if not mistakes and not self.has_examples and k:
                    text += "\n  If the op is not meant for such inputs, give check_op examples."
                return self.report.fail(text, mistakes)
        return None

    def _failures(self, i: int, calls: list[Call], slack: float) -> Iterator[Comparison]:
        for call in calls:
            found = compare(call, i, slack * self.negligible[i], MOST)
            self.report.compared += int(found.measured.sum())
            if found.wrong.any():
                yield found

    def extremes(self) -> None:
        for family in self.families[:2]:
            calls = list(extreme_calls(family))
            for call in calls:
                if not call.is_defined() and overflows_needlessly(family, call):
                    text = f"The forward is not finite at {call.written(self.names)}"
                    return self.report.fail(f"{text}, though it should be.", OVERFLOW)
            calls = list(filter(is_moderate, calls))
            negligible = dict(self.negligible)
            errors = self._errors(family._replace(calls=calls))
            self.negligible = negligible
            for i in self.inputs:
                if i in errors:
                    self._fail_with_error(i, [errors[i][0]], errors[i][1])
                else:
                    self._compare_all(i, [calls], slack=1000)
            if not self.report:
                break
        return None

    def second_order(self) -> None:
        check_second_order(self.families, self.negligible, self.report)

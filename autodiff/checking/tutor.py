"""check_op: try an op's rules on many inputs, and say what is likely to be wrong with them."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby, islice, product
from typing import Any

import numpy as np

from .. import ops
from ..guards.errors import describe_call
from ..guards.slips import is_write
from ..modes import experimenting
from ..op import Op
from ..origins import line_that_raised
from ..transforms import grad
from .calls import Call, largest, repeats, upstream_for
from .comparing import NEGLIGIBLE, Comparison, compare
from .mistakes import MUTATES, OVERFLOW, likely_mistakes, mutates
from .overflow import far_from, is_moderate, overflows_needlessly
from .report import Report
from .trials import Trial, Trials

MOST = 40  # slopes measured for one input of one call
LARGE, MOST_IF_LARGE = 10_000, 6  # each slope costs two runs of the forward on all the entries
REPEATS = 3  # of each call, and there are dozens of calls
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
        tutor = Tutor(op, Trials(op, examples, settings), bool(examples))
        for stage in (tutor.forward, tutor.first_order, tutor.extremes, tutor.second_order):
            if tutor.report:
                stage()
    return tutor.report


class Tutor:
    """The stages of `check_op`. Each runs only if those before it found nothing."""

    def __init__(self, op: Op, trials: Trials, has_examples: bool) -> None:
        self.op, self.names, self.report = op, op.signature.inputs, Report(op.name)
        self.trials, self.inputs, self.has_examples = trials, trials.inputs, has_examples
        self.negligible: dict[int, float] = {}  # so small an error in each rule is only rounding

    @property
    def calls(self) -> list[Call]:
        return [call for trial in self.trials for call in trial]

    def forward(self) -> None:
        """The forward must run, leave its inputs alone, and have a rule for each that matters."""
        report, refusals = self.report, self.trials.refusals
        if error := next(filter(is_write, refusals), None):
            return report.fail(f"The forward changes its input.\n  {error}", MUTATES)
        if call := next((x for x in self.calls if not x.is_repeatable(REPEATS)), None):
            return report.fail_to_repeat("The forward", call.written(self.names))
        for i, name in enumerate(self.names):
            if not self.op.rules[i] and self._needs_rule(i):
                report.fail(
                    f"There is no rule for the input {name}. If it is a constant, put it after "
                    f"a *, as a setting. If not, write:\n\n{self.op.signature.sketch(name)}"
                )
            elif not self.op.rules[i]:
                report.notes.append(f"{name} has no rule, so it was taken for a constant.")
        if not self.trials:
            where = "the examples" if self.has_examples else "any input that was tried"
            why = "".join(f"\n  {_explained(error)}" for error in refusals[:1])
            report.fail(
                f"The forward gives no finite result for {where}.{why}\n  If the forward is right, "
                f"give inputs that suit it: check_op({', '.join([self.op.name, *self.names])})."
            )
        elif refusals and not any(_are_arrays(x, self.inputs[:1]) for x in self.trials):
            report.notes.append("the forward takes scalars only. np.* functions take arrays.")
        return None

    def _needs_rule(self, i: int) -> bool:
        """Conditions, indices and targets need none, nor does an input with a default."""
        if self.names[i].startswith(DATA) or self.names[i] in self.op.signature.defaults:
            return not self.inputs
        for call in self.calls:
            x, kinds = call.args[i], "f" if self.has_examples else "fi"
            if type(x) not in (list, int) and np.asarray(x).dtype.kind in kinds:
                here, there = (call.given(i, x + shift).output_or_nan() for shift in (0.31, 0.32))
                if here.shape == there.shape and np.any(abs(here - there) > 0):
                    return True
        return not self.inputs

    def first_order(self) -> None:
        """Wrong numbers come before errors, since they tell more about the mistake."""
        by_settings = [list(x) for _, x in groupby(self.trials, lambda x: id(x[0].settings))]
        refused = [trial for alike in by_settings for trial in self._leave_out_refused(alike)]
        unmeasured = []
        for i in self.inputs:
            # Where the slope is 0 throughout, rounding goes by the size of the output.
            sizes = (
                max(largest(x.gradient(i)), (largest(x.output()) or 1) / 100) for x in self.calls
            )
            self.negligible[i] = NEGLIGIBLE * min(max(sizes, default=0), 1e4)
            if any(mutates(trial[0], i) for trial in self.trials):
                self.report.fail(f"{self._rule(i)} changes its inputs.", MUTATES)
            elif call := next(
                (x for x in self.calls if not repeats(partial(x.gradient, i), 1)), None
            ):
                self.report.fail_to_repeat(self._rule(i), call.written(self.names))
            elif not self._compare(i, self.trials):
                unmeasured.append(self.names[i])
        if self.report and refused:
            self._fail_if_raises(refused[0])
        if self.report and (unmeasured or not self.inputs):
            self.report.fail_to_measure(unmeasured or self.names)

    def _leave_out_refused(self, trials: list[Trial]) -> list[Trial]:
        """Drop the trials on which a rule raises, and return those that it should have taken.

        An error is no wrong number, so rules may refuse some shapes if they take other arrays. But
        they must take the examples and, if the op is elementwise in all its inputs, any shape.
        """
        taken: list[Trial] = []
        refused: list[Trial] = []
        for trial in trials:
            raises = any(call.raises(i) for call in trial for i in self.inputs)
            (refused if raises else taken).append(trial)
        is_first_refused = bool(refused) and refused[0] is self.trials[0]
        self.trials[:] = [x for x in self.trials if not any(x is y for y in refused)]
        must_take_all = self.trials.is_elementwise and all(self.op.rules)
        if (
            (self.has_examples and is_first_refused)
            or not any(_are_arrays(x, self.inputs[:1]) for x in taken)
            or (must_take_all and any(_are_arrays(x, self.inputs) for x in taken))
        ):
            return refused
        for call, *_ in refused[:1]:
            shapes = describe_call(self.op.name, call.args, call.settings)
            self.report.notes.append(f"a rule raises on {shapes}, which was left out.")
        return []

    def _fail_if_raises(self, trial: Trial) -> None:
        """Report the first error of each rule."""
        for i in self.inputs:
            for call in trial:
                if error := call.raises(i):
                    self._fail_with_error(i, error, [call, *trial[:2]])
                    break

    def _fail_with_error(self, i: int, error: Exception, calls: list[Call]) -> None:
        text = f"{self._rule(i)} raises at {calls[0].written(self.names)}\n  {_explained(error)}"
        if is_write(error):
            self.report.fail(text, MUTATES)
        elif isinstance(error, OverflowError):
            self.report.fail(text, OVERFLOW)
        else:
            self.report.fail(text, likely_mistakes(calls, i, []))

    def _compare(self, i: int, trials: list[Trial], slack: float = 1) -> int:
        """Report the first trial in which the rule for input `i` is wrong. Count the slopes."""
        before = self.report.compared

        def wrong(calls: list[Call]) -> Iterator[Comparison]:
            for call in calls:
                most = MOST_IF_LARGE if call.entries(i).size > LARGE else MOST
                found = compare(call, i, slack * self.negligible[i], most)
                self.report.compared += int(found.measured.sum())
                if found.wrong.any():
                    yield found

        if failures := next(filter(None, (list(islice(wrong(x), 4)) for x in trials)), None):
            # One wrong number is always some factor times the right one, so find another.
            beside = failures[0].call.nudged([i], 1e-3)
            if len(failures) == 1 and beside.is_defined():
                failures += wrong([beside])
            text = f"{self._rule(i)} is wrong\n{failures[0].written(self.names)}"
            if failures[0].call is not trials[0][0] and not self.has_examples:
                text += (
                    "\n  If the op is not meant for such inputs, let the forward refuse them, "
                    "or give check_op examples."
                )
            self.report.fail(text, likely_mistakes([x.call for x in failures], i, failures))
        return self.report.compared - before

    def extremes(self) -> None:
        """Where the answer is an ordinary number, neither the forward nor a rule may overflow."""
        roaming = self.trials.roaming
        for near, *_ in self.trials[:2]:
            calls = list(far_from(near, roaming))
            if far := next((x for x in calls if overflows_needlessly(near, x, roaming)), None):
                text = f"The forward is not finite at {far.written(self.names)}"
                return self.report.fail(f"{text}, though it should be.", OVERFLOW)
            self._fail_if_raises(calls := list(filter(is_moderate, calls)))
            for i in self.inputs if self.report else ():
                self._compare(i, [calls], slack=1000)
            if not self.report:
                break
        return None

    def second_order(self) -> None:
        """Check each rule as a function. It may have no derivative, but not a wrong one."""
        calls = [trial[0] for trial in self.trials] + self.trials[0][1:5]
        names = (*self.names, "grad")
        for i, call, j in product(self.inputs, calls, (*self.inputs, len(self.names))):
            try:
                found = compare(_rule_as_function(call, i), j, 1000 * self.negligible[i], most=3)
            except Exception as error:
                return self._first_order_only(i, f"cannot take Values.\n  {_explained(error)}")
            if not np.isfinite(found.got[found.wrong]).all():
                why = f"has a derivative of nan or inf at {call.written(names)}."
                return self._first_order_only(i, why)
            self.report.compared += int(found.measured.sum())
            if found.wrong.any():
                return self.report.fail(
                    f"{self._rule(i)} is right, but its own derivative with respect to "
                    f"{names[j]} is wrong\n{found.written(names)}\n"
                    "  Check the ops that it calls, and that it detaches nothing."
                )
        return None

    def _first_order_only(self, i: int, why: str) -> None:
        self.report.first_order_only = True
        self.report.notes.append(f"there are no second derivatives. {self._rule(i)} {why}")

    def _rule(self, i: int) -> str:
        return f"The rule {self.op.rules[i].__name__}, for input {self.names[i]},"


def _are_arrays(trial: Trial, positions: list[int]) -> bool:
    arguments = (trial[0].args[i] for i in positions)
    return all(np.ndim(x[0] if type(x) is list else x) for x in arguments)


def _rule_as_function(call: Call, i: int) -> Call:
    """The gradient of input `i`, as a function of all the inputs and then the upstream gradient."""

    def weighted(*args: Any) -> Any:
        return ops.sum(call.f(*args[:-1], **call.settings) * args[-1])

    def gradient(*args: Any) -> Any:
        found = grad(weighted, i)(*args)
        return ops.concatenate(found, axis=None) if type(found) is list else found

    return Call(gradient, (*call.args, upstream_for(call.output())), {})


def _explained(error: Exception) -> str:
    """The error and the user's line that raised it, to go under a heading that names the rule."""
    message = re.sub(r"^the rule .*?\): ", "", str(error))  # as `blame_rule` put it
    lines = [f"{type(error).__name__}: {message}", *getattr(error, "__notes__", [])]
    if line := line_that_raised(error):
        lines.append(f"at {line}")
    return "\n".join(lines).strip().replace("\n", "\n  ")

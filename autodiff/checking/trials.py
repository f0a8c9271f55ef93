"""The calls on which `check_op` tries an op.

Nothing is guessed about what the op is for. It is offered each usual shape, range and setting, and
wherever its forward gives finite numbers, its rules have to be right.
"""

import inspect
import math
from collections.abc import Iterator, Mapping
from itertools import islice, product
from typing import Any

import numpy as np

from ..data import frozen
from ..lists import each
from ..op import Op
from ..value import Value, holds_value, numbers_of
from .calls import Call, as_float64, largest

Trial = list[Call]  # of one shape and one choice of settings
Range = tuple[float, float]

RANGES = [(1.1, 3), (-3, -1.1), (0.05, 0.95), (-0.95, -0.05), (-2, 2), (-9, 9), (-0.03, 0.03)]
RANGES += [SHARES := (0.1, 0.9)]  # whose rows are scaled to add up to 1, as probabilities do
# A shape for each input, simplest first. The last serves any further inputs.
ALIKE = [[()], [(3,)], [(2, 3)], [(3, 3)]]  # on a square, a wrong axis or transpose is silent
BROADCAST = [*ALIKE[:3], [(2, 3), (3,)], [(3,), ()], [(2, 1), (3,)], [(), (3,)]]
USUAL = [
    *BROADCAST[:5], [(4,)], [(3, 3)], [(4, 4)], [(5,), (3,)], [(2, 3), (2,)], [(3, 3), (3,)],
    [(3,), (3, 4), (4,)], [(2, 3), (3, 4), (4,)], [(2, 3), (4, 3), (4,)], [(2, 3, 4)],
]  # fmt: skip
UNUSUAL = [(), (2,), (4,), (6,), (12,), (2, 2), (4, 4), (6, 6), (2, 2, 2), (2, 4, 4), (2, 2, 4, 4)]
SETTINGS = [0.7, 2, 0, (2, 3), float]  # for one that has no default
OFF: Any = [None, 0, np.inf, -np.inf]  # defaults that say nothing of an input's range
MASKS = ("cond", "mask", "keep")


class Trials(list[Trial]):
    """All that the forward takes of what it is offered: around the examples, or else anywhere."""

    def __init__(self, op: Op, examples: tuple[Any, ...], settings: Mapping[str, Any]) -> None:
        self.op, self.random = op, np.random.default_rng(0)
        self.refusals: list[Exception] = []  # what the forward raised
        self.inputs = [i for i, rule in enumerate(op.rules) if rule]
        # Some inputs take any number. The others, as `delta=1.0`, stay near the one that they have.
        defaults: list[Any] = [op.signature.defaults.get(name) for name in op.signature.inputs]
        self.roaming = [i for i in self.inputs if np.isin(defaults[i], OFF).all()]
        self.is_elementwise = False
        self += self._around(examples, settings) if examples else self._anywhere(settings)

    def _around(self, examples: tuple[Any, ...], settings: Mapping[str, Any]) -> list[Trial]:
        operands, settings = self.op.signature.bind(examples, settings)
        example = Call(self.op, tuple(map(self._argument, self.op.positions, operands)), settings)
        if not self._takes(example):
            return []
        self.inputs = [i for i in self.inputs if example.args[i] is not None]
        self.roaming, self.is_elementwise = self.inputs[:1], self._is_elementwise(example)
        shapes = self._shapes(BROADCAST) if self.is_elementwise else []
        others = [self._filled(self._resized(example, each_input)) for each_input in shapes]
        return [[example, *self._filled(example)], *filter(None, others)]

    def _anywhere(self, given: Mapping[str, Any]) -> list[Trial]:
        signature = self.op.signature
        free = [name for name in signature.settings if name not in given]
        unknown = [name for name in free if name not in signature.defaults]
        options = [SETTINGS[1:] if self._says_int(name) else SETTINGS for name in unknown[:3]]
        for chosen in product(*options):
            _, settings = signature.bind(signature.inputs, {**dict(zip(unknown, chosen)), **given})
            if found := self._with(settings):
                varied = ({**settings, name: x} for name in free for x in _others(name, settings))
                return found + [trial for each in varied for trial in self._offer(ALIKE, each)]
        return []

    def _with(self, settings: Mapping[str, Any]) -> list[Trial]:
        """The usual shapes and numbers. Unusual ones follow if those would show nothing."""
        ones = self._blank([()] * len(self.op.rules), settings)
        self.is_elementwise = self._is_elementwise(ones)
        found = self._offer(BROADCAST if self.is_elementwise else USUAL, settings)
        if all(any(map(trial[0].raises, self.inputs)) for trial in found):
            pairs = product(UNUSUAL, repeat=min(len(self.op.rules), 2))
            found += self._offer(list(map(list, pairs)), settings)
        size = max((largest(call.output()) for trial in found for call in trial), default=0)
        if any(self._has_slope(call, size) for trial in found for call in trial):
            return found
        # Where an op is flat, most wrong rules are right. So scan the number line.
        line = [i / 100 for i in range(1, 1000)] + [10 ** (i / 20) for i in range(-300, 180)]
        points = sorted(line + [-x for x in line])
        steep = [x for x in points if self._has_slope(ones.filled(self.roaming, [x]), size)]
        ranges = [(x, x + 1e-4 * abs(x)) for x in steep[len(steep) // 16 :: len(steep) // 8 or 1]]
        return self._offer(BROADCAST if ranges else [], settings, ranges) + found

    def _offer(self, table: Any, settings: Any, ranges: list[Range] = RANGES) -> list[Trial]:
        blanks = (self._blank(shapes, settings) for shapes in self._shapes(table))
        return [trial for blank in blanks if (trial := self._filled(blank, ranges))]

    def _filled(self, blank: Call, ranges: list[Range] = RANGES) -> Trial:
        """A call in each range, and then some in which each input has a range of its own."""
        choices = [[span] * len(self.roaming) for span in ranges]
        if len(self.roaming) > 1:
            choices += self.random.choice(ranges, (20, len(self.roaming))).tolist()
        # An example of all ones would hide a missing transpose, so the others move, if they may.
        staying = [i for i in self.inputs if i not in self.roaming]
        shaken = blank.nudged(staying, 0.2, decimals=2)
        start = shaken if staying and shaken.is_defined() else blank
        calls = (self._drawn(start, spans) for spans in choices)
        return list(islice(filter(self._takes, calls), len(ranges) + 2))

    def _drawn(self, call: Call, spans: list[Range]) -> Call:
        for i, (low, high) in zip(self.roaming, spans):
            digits = 2 - math.floor(math.log10(high - low))  # short numbers are easy to read
            draws = self.random.uniform(low, high, call.entries(i).size).round(digits)
            call = call.at(i, np.where(draws == 0, high, draws))
            if (low, high) == SHARES and isinstance(x := call.args[i], np.ndarray):
                call = call.at(i, (x / x.sum(axis=-1, keepdims=True)).ravel())
        return call

    def _shapes(self, table: Any) -> list[tuple[Any, ...]]:
        n = len(self.op.rules)
        return list(dict.fromkeys(tuple((row + row[-1:] * n)[:n]) for row in table))

    def _blank(self, shapes: Any, settings: Mapping[str, Any]) -> Call:
        """Ones to draw numbers into and, for each input without a rule, a constant."""
        signature = self.op.signature

        def argument(i: int, name: str, shape: Any) -> Any:
            x: Any
            if i in self.roaming:
                x, count = np.ones(shape)[()], 3 + len(shape) % 2
            elif name in signature.defaults or self._says_int(name):
                return self._argument(i, signature.defaults.get(name, 2))
            else:  # one-hot rows serve as masks, as indices and as classes
                x = np.eye(shape[-1])[np.full(shape[:-1], -1)] if shape else np.float64(1)
                x, count = frozen(x.astype(bool if name.startswith(MASKS) else int)), 1
            return [x] * count if i in signature.lists else x

        arguments = map(argument, self.op.positions, signature.inputs, shapes)
        return Call(self.op, tuple(arguments), settings)

    def _argument(self, i: int, x: Any) -> Any:
        """What the op's forward is to get for `x`, an example or a default."""
        is_list = self.op.signature.is_list(i, x)
        if not self.op.rules[i] or x is None:
            x = np.array(x) if type(x) is list and not is_list else x
            return each(lambda item: frozen(numbers_of(item)), x)
        if is_list:
            return as_float64([Value(item) for item in x])
        return as_float64(Value(x) if holds_value(x) or type(x) is list else x)

    def _resized(self, call: Call, shapes: Any) -> Call:
        for i in self.inputs:
            call = call.given(i, as_float64(np.resize(call.entries(i), shapes[i])))
        return call

    def _is_elementwise(self, call: Call) -> bool:
        """Whether the forward gives for three entries at once what it gives for each."""
        if any(type(call.args[i]) is list for i in self.inputs):
            return False
        row = self._resized(call, [(3,)] * len(call.args)).nudged(self.inputs, 0.01)
        columns = [x if i in self.inputs else [x] * 3 for i, x in enumerate(row.args)]
        out, singly = row.output_or_nan(), [row._replace(args=x) for x in zip(*columns)]
        return out.shape == (3,) and all(
            np.allclose(one.output_or_nan(), x, equal_nan=True) for one, x in zip(singly, out)
        )

    def _says_int(self, name: str) -> bool:
        return inspect.signature(self.op.forward).parameters[name].annotation in (int, "int")

    def _takes(self, call: Call) -> bool:
        try:
            out = call.output()
        except Exception as error:
            self.refusals.append(error)
            return False
        return bool(out.size and np.isfinite(out).all())

    def _has_slope(self, call: Call, size: float) -> bool:
        """Whether the output moves noticeably and, unlike a staircase's, at the least nudge."""
        if not call.is_defined():
            return False
        out = call.output()
        least = {1e-4: 1e-9 * max(size, largest(out)), 1e-12: 0, -1e-12: 0}
        beside = ((call.nudged(self.inputs, by).output_or_nan(), x) for by, x in least.items())
        return all(new.shape == out.shape and largest(new - out) > x for new, x in beside)


def _others(name: str, settings: Mapping[str, Any]) -> Iterator[Any]:
    """Other values for a setting, which expose a rule that ignores it."""
    setting = settings[name]
    if name == "axis":
        yield from (axis for axis in (0, -1) if axis != setting)
    elif isinstance(setting, int):
        yield not setting if isinstance(setting, bool) else setting + 1
    elif isinstance(setting, float):
        yield float(f"{0.7 * setting:.3g}") or 0.3

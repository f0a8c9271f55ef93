"""The Python for each node of a graph: floats for scalars, NumPy for arrays."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from .. import ops
from ..backward import nodes
from ..data import FLOATS, same_bits
from ..lists import flat
from ..modes import changed
from ..op import Op
from ..ops.logic import Flat
from ..origins import is_ours
from ..value import Value
from .calls import function_for, masked, scalar_types
from .listing import NAMES, Line, Listing
from .pieces import are_ints, as_one_read
from .plain import Replay
from .recorder import cast, pick
from .recording import Recording

# Their forward functions would only call the op again.
PRIMITIVES = {op for op in vars(ops).values() if isinstance(op, Op)}
PRIMITIVES -= {ops.weighted_sum, ops.softmax, ops.log_softmax}
REQUIRED = object()  # the default of a setting that has none
LITERALS = (float, int, bool, str, type(None))
FOR_SCALARS = re.compile(r"\w\(|\b(if|and|or|not)\b")  # a template with a call or a keyword


class Translator:
    """Adds a line to `.listing` for each node, and notes the `.parameters` that it meets."""

    def __init__(self, recording: Recording, variables: dict[Value, str]) -> None:
        self.recording, self.variables, self.listing = recording, variables, Listing()
        self.name = self.listing.name("loss_and_gradients")
        self.arguments = [self.listing.name(name) for name in recording.argument_names]
        self.parameters: list[Value] = []
        self.lines: dict[Value, Line] = {}
        self.function_for = cache(function_for)  # calls of one kind share a function
        self.arrays: dict[Any, np.ndarray] = {}

    def line_of(self, root: Value) -> Line:
        self.translate(root)
        return self.lines[root]

    def translate(self, *roots: Value) -> None:
        """Give a line to each node behind `roots` that has none yet, oldest first."""
        is_parameter = self.recording.is_parameter
        for node in nodes(*roots, through=lambda n: n not in self.lines and not is_parameter(n)):
            if node not in self.lines:
                line = self.lines[node] = self.new_line(node)
                line.label = line.label or node.label

    def new_line(self, node: Value) -> Line:
        if self.recording.is_parameter(node):
            return self.parameter(node)
        if node in self.recording.stand_ins.paths:
            return self.argument(node)
        op = node.op
        if op is None:
            return self.operand(node._data)
        if isinstance(op, Replay) and op.python:
            return self.operator(node, op)
        if isinstance(op, Replay) or not is_ours(op.forward):  # it may do anything
            return self.call(node, op, None if type(op.forward) is np.ufunc else node.shape)
        if op in (ops.getitem, pick) and node.arguments[0].ndim:
            return self.indexing(node)
        if op is cast and node.dtype == float:
            return self.apply("{}.astype(float)" if node.shape else "float({})", *node.operands)
        if op is cast and node.shape:
            return self.apply("{}.astype({})", *node.operands, node.dtype.name)
        if (node.shape or op is ops.sum) and (line := self.quicker(node, op)):
            return line
        if node.shape or np.ndarray in map(type, flat(node.arguments)):
            line = self.on_arrays(node, op)
        else:
            line = self.on_floats(node, op)
        return line or self.inlined(node, op) or self.call(node, op)

    # Where the numbers come from

    def parameter(self, node: Value) -> Line:
        self.parameters.append(node)
        wish = node.label or self.variables.get(node) or f"p{len(self.parameters)}"
        if self.recording.is_row(node) and not node.label and node.inputs[0].label:
            wish = f"{node.inputs[0].label}_etc"
        return Line(self.listing.name(wish))

    def argument(self, node: Value) -> Line:
        position, *keys = self.recording.stand_ins.paths[node]
        line = self.listing.add(self.arguments[position])
        for key in keys:
            line = self.apply("{}[{}]", line, key)
        example = self.recording.stand_ins.examples[node]
        return line if type(example) is float else self.as_python(line, node)

    def operand(self, x: Any) -> Line:
        """The line of a node, or a constant as it is written."""
        if isinstance(x, Value):
            return self.lines[x]
        if isinstance(x, Line):
            return x
        if type(x) is list and x:
            return self.apply(f"[{_slots(x)}]", *x)
        if type(x) is tuple:
            return self.apply("({},)" if len(x) == 1 else f"({_slots(x)})", *x)
        if type(x) is slice:
            return self.apply("slice({}, {}, {})", x.start, x.stop, x.step)
        if isinstance(x, np.floating | np.bool):
            x = x.item()
        return self.listing.add(repr(x)) if type(x) in LITERALS else self.constant("constant", x)

    # The ways to write an op

    def quicker(self, node: Value, op: Op) -> Line | None:
        """For the commonest ops on arrays, NumPy has a spelling that takes half the time."""
        x, axis = node.arguments[0], node.settings.get("axis")
        if op is ops.transpose and node.settings["axes"] is None:
            return self.apply("{}.T", *node.operands)
        if op is ops.reshape and x.ndim:
            return self.apply(f"{{}}.reshape({', '.join(map(str, node.shape))})", *node.operands)
        if op is ops.matmul and x.ndim == node.arguments[1].ndim == 2:
            right = node.arguments[1]
            # BLAS multiplies many rows by a narrow matrix twice as fast if that is not transposed.
            pays = not right.flags.c_contiguous and len(x) > 6 * right.shape[1]
            return self.apply("{}.dot({}.copy())" if pays else "{}.dot({})", *self.given(node))
        if op is ops.relu:
            maximum = self.constant("maximum", np.maximum)
            zeros = self.constant("zeros", np.zeros_like(x))
            return self.apply("{}({}, {})", maximum, *node.operands, zeros)
        if op is ops.sum and x.ndim == 2 and node.ndim == 1 and axis in (0, (0,)):
            ones = self.constant("ones", np.ones(len(x), x.dtype))
            return self.apply("{}.dot({})", ones, *node.operands)
        if op is ops.sum and x.ndim and not node.shape and x.flags.c_contiguous:
            vdot, ones = self.constant("vdot", np.vdot), self.constant("ones", np.ones_like(x))
            return self.as_python(self.apply("{}({}, {})", vdot, ones, *node.operands), node)
        if op is ops.where and _is_masking(node):
            mask, kept, _ = self.given(node)
            return self.apply("{}({}, {})", self.constant("masked", masked), kept, mask)
        return None

    def operator(self, node: Value, op: Replay) -> Line:
        """A program's scalars are Python's, and here it may matter that one was NumPy's."""
        if op.name in ("and", "or") and node.dtype == bool:
            return self.apply(op.python, *node.operands)
        operands = [
            self.apply("{}({})", self.constant(f"np_{type(x).__name__}", type(x)), operand)
            if isinstance(x, np.floating | np.bool)
            else operand
            for operand, x in zip(node.operands, node.arguments)
        ]
        return self.as_python(self.apply(op.python, *operands), node)

    def on_floats(self, node: Value, op: Op) -> Line | None:
        operands, python = node.operands, op.python
        if op is ops.power and _is_whole(operands[1]):
            operands = operands[0], int(operands[1])
        elif op is ops.power:
            python = "pow(x, n)"  # math's raises where Python's own would turn complex
        return self.filled(python, op, operands) if python else None

    def on_arrays(self, node: Value, op: Op) -> Line | None:
        if not op.python or FOR_SCALARS.search(op.python) or list in map(type, node.arguments):
            return None
        operands = self.given(node)
        if op is ops.power and _is_whole(operands[1]):
            operands[1] = int(operands[1])
        if op is ops.multiply and _is_one_number(operands[0], beside=node.operands[1]):
            operands[0] = operands[0].flat[0]  # as the gradient of a sum or a mean is
        return self.as_python(self.filled(op.python, op, operands), node)

    def inlined(self, node: Value, op: Op) -> Line | None:
        """The inside of an op, if that can be recorded. Its rules may then share its work."""
        if isinstance(op, Flat) or op in PRIMITIVES:
            return None
        inside = None
        with suppress(Exception), self.recording.tracing(), changed(in_rule=True):
            inside = op.forward(*self.given(node), **node.settings)
        return self.line_of(inside) if isinstance(inside, Value) else None

    def call(self, node: Value, op: Op, held_to: Any = None) -> Line:
        function = self.function_for(op, tuple(map(scalar_types, node.arguments)), held_to)
        defaults = {} if isinstance(op, Replay) else op.signature.defaults
        settings = {k: x for k, x in node.settings.items() if x is not defaults.get(k, REQUIRED)}
        given = self.given(node)
        slots = ["{}"] * len(given) + [key + "={}" for key in settings]
        name = f"np_{op.name}" if op.name in NAMES and not op.is_users else op.name  # not math's
        text = f"{self.listing.provide(name, function)}({', '.join(slots)})"
        return self.as_python(self.apply(text, *given, *settings.values()), node)

    def indexing(self, node: Value) -> Line:
        array, index = node.operands
        if node.dtype == float and not node.shape and are_ints(index):
            # X[i][j] is read as X.item(i, j), which is quicker and gives a Python number.
            array, index = as_one_read(node, stop_at=self.recording.is_parameter)
            return self.apply(f"{{}}.item({_slots(index)})", array, *index)
        parts = [self.index_part(part) for part in index]
        comma = "," if len(index) == 1 and type(index[0]) is tuple else ""
        line = self.apply(f"{{}}[{_slots(parts) or '()'}{comma}]", array, *parts)
        return self.as_python(line, node)

    def index_part(self, part: Any) -> Any:
        if type(part) is slice:
            ends = ["" if n is None else str(int(n)) for n in (part.start, part.stop, part.step)]
            return self.listing.add(":".join(ends).removesuffix(":"))
        return self.listing.add("...") if part is ... else part

    # Their common parts

    def given(self, node: Value) -> list[Any]:
        """The operands, in the form in which the forward function was given their numbers."""
        return list(map(self.as_given, node.operands, node.arguments))

    def as_given(self, operand: Any, argument: Any) -> Any:
        if type(argument) is list:
            return list(map(self.as_given, operand, argument))
        if isinstance(operand, Value) and operand.shape and operand.dtype != argument.dtype:
            return self.apply("{}.astype('float32')", operand)  # a list beside a float32 array
        return operand

    def as_python(self, line: Line, node: Value) -> Line:
        is_one_float = not node.shape and node.dtype in FLOATS
        return self.apply("float({})", line) if is_one_float else line

    def filled(self, python: str, op: Op, operands: Sequence[Any]) -> Line:
        text, positions = _template(python, op.signature.inputs)
        lines = [self.operand(operands[i]) for i in positions]
        return lines[0] if text == "{}" else self.listing.add(text, lines)

    def constant(self, name: str, x: Any) -> Line:
        """A function or an object that the program can use. Equal arrays are one."""
        if type(x) is np.ndarray:
            x = self.arrays.setdefault((x.shape, x.dtype, x.strides, x.tobytes()), x)
        return self.listing.add(self.listing.provide(name, x))

    def apply(self, text: str, *items: Any) -> Line:
        """`text` with an item in each {}."""
        return self.listing.add(text, map(self.operand, items))


@cache
def _template(python: str, inputs: tuple[str, ...]) -> tuple[str, list[int]]:
    """An op's `python=` with {} for each operand, and which of the op's inputs each of those is."""
    slot = re.compile(rf"\b(?:{'|'.join(inputs)})\b")
    return slot.sub("{}", python), [inputs.index(name) for name in slot.findall(python)]


def _slots(items: Sequence[Any]) -> str:
    return ", ".join(["{}"] * len(items))


def _is_masking(node: Value) -> bool:
    """Whether it is where(mask, x, 0), as in the rule of relu, with a mask for each entry."""
    (mask, x, _), other = node.arguments, node.operands[2]
    is_zero = isinstance(other, np.floating) and str(other) == "0.0"
    return is_zero and x.ndim > 0 and np.shape(mask) == node.shape and mask.dtype == bool


def _is_whole(n: Any) -> bool:
    return isinstance(n, float | int) and abs(n) < 2**31 and n == int(n)


def _is_one_number(x: Any, beside: Any) -> bool:
    """Whether `x` is a constant array whose first entry, broadcast, would do as well."""
    if (
        type(x) is not np.ndarray
        or not x.size
        or (x.shape, x.dtype) != (beside.shape, beside.dtype)
    ):
        return False
    return same_bits(x, np.full_like(x, x.flat[0]))

"""Writing a recorded graph as Python: floats for scalars, NumPy for arrays."""

from contextlib import suppress
from typing import Any

import numpy as np

from .. import ops
from ..backward import nodes
from ..define import Op
from ..ops.logic import Flat
from ..support.modes import changed
from ..value import Value, flat
from .calls import function_for, is_ours, kind_of_call
from .listing import Line, Listing
from .recorder import WHOLE, cast
from .recording import Recording
from .templates import ATOM, LOOSEST, UNARY, Template, parse

# Their forward functions would only call the op again.
PRIMITIVES = {op for op in vars(ops).values() if isinstance(op, Op)} - {ops.weighted_sum}
FLOAT = Template("float({})", needs=(LOOSEST,))
FLOATS = Template("{}.astype(float)", needs=(ATOM,))
ITEM = Template("{}.item()", needs=(ATOM,))


class Writer:
    """Has `.source`, which defines the function `.name`, to be run in `.listing.namespace`.

    That function takes the arguments and then `.parameters`. It returns the loss, and then the
    gradient of each of `.learners`.
    """

    def __init__(self, recording: Recording) -> None:
        self.recording, self.listing = recording, Listing()
        self.lines: dict[Value, Line] = {}
        self.parameters: list[Value] = []
        self.provided: dict[Any, str] = {}
        self.variables = {b.was: b.name for b in recording.bindings if isinstance(b.was, Value)}
        self.name = self.listing.name("loss_and_gradients")
        self.arguments = [self.listing.name(name) for name in recording.argument_names]

        self.listing.lines.append("forward")
        loss = self.write(recording.loss)
        if recording.loss.shape:
            loss = self.listing.add(ITEM, [loss])
        loss.label = loss.label or "loss"

        self.listing.lines.append("backward")
        grads = recording.gradients()
        self.learners = [node for node in self.parameters if node in grads]
        self.gradients = [grads[node] for node in self.learners]
        self.write_all([grad for grad in grads.values() if isinstance(grad, Value)])
        for node in reversed(recording.graph):
            if isinstance(grad := grads.get(node), Value):
                self.lines[grad].gradient_of.append(self.lines[node])
        self.results = [loss, *map(self.operand, self.gradients)]
        inputs = [*self.arguments, *(self.lines[node].text for node in self.parameters)]
        self.source = self.listing.source(self.name, inputs, self.results)

    def write(self, root: Value) -> Line:
        self.write_all([root])
        return self.lines[root]

    def write_all(self, roots: list[Value]) -> None:
        """Give a line to each node behind `roots` that has none yet, oldest first."""
        is_parameter = self.recording.is_parameter
        for node in nodes(*roots, through=lambda n: n not in self.lines and not is_parameter(n)):
            if node not in self.lines:
                line = self.lines[node] = self.line_for(node)
                line.label = line.label or node.label

    def line_for(self, node: Value) -> Line:
        if self.recording.is_parameter(node):
            self.parameters.append(node)
            wish = node.label or self.variables.get(node) or f"p{len(self.parameters)}"
            return Line(Template(self.listing.name(wish)))
        if node in self.recording.stand_ins.paths:
            return self.argument(node)
        if node.op is None:
            return self.operand(node._data)
        if node.op in (ops.getitem, WHOLE[ops.getitem]) and node.arguments[0].ndim:
            return self.indexing(node)
        if node.op is ops.transpose and node.shape and node.settings["axes"] is None:
            return self.apply("{}.T", list(node.operands), "")
        scalar = not node.shape and not any(type(x) is np.ndarray for x in flat(node.arguments))
        return (
            self.from_template(node, node.op, scalar)
            or (scalar and self.from_forward(node, node.op))
            or self.call(node, node.op)
        )

    def argument(self, node: Value) -> Line:
        first, *keys = self.recording.stand_ins.paths[node]
        line = self.listing.add(Template(self.arguments[first]))
        for key in keys:
            line = self.apply("{}[", [line, key], "]")
        example = self.recording.stand_ins.examples[node]
        if type(example) in (int, float) or (node.shape and example.dtype == node.dtype):
            return line
        return self.listing.add(FLOATS if node.shape else ITEM, [line])

    def indexing(self, node: Value) -> Line:
        array, index = node.operands
        if not node.shape and _is_fixed(index, array):
            # X[i][j] is read as X.item(i, j), which is quicker and gives a Python number.
            while array.op is node.op and array.operands and not self.recording.is_parameter(array):
                if not all(type(part) is int for part in array.operands[1]):
                    break
                array, index = array.operands[0], (*array.operands[1], *index)
            return self.apply("{}.item(", [array, *index], ")")
        line = self.apply("{}[", [array, *(index or [()])], "]")
        return line if node.shape else self.as_python(line, node)

    def from_template(self, node: Value, op: Op, scalar: bool) -> Line | None:
        operands = list(node.operands)
        whole = op is ops.power and type(operands[1]) is not Value and _is_whole(operands[1])
        if whole:
            operands[1] = int(operands[1])
        if op is cast and node.dtype == float:
            return self.listing.add(FLOAT if scalar else FLOATS, [self.operand(operands[0])])
        template = parse(op.python, op.signature.inputs, scalar and not whole)
        if template is None or not (scalar or (template.suits_arrays and is_ours(op))):
            return None
        lines = [self.operand(operands[i]) for i in template.positions]
        if template.text == "{}":
            return lines[0]
        line = self.listing.add(template, lines)
        return line if scalar or node.shape else self.as_python(line, node)

    def from_forward(self, node: Value, op: Op) -> Line | None:
        """Write out the inside of a scalar op, if its forward function can be recorded."""
        if isinstance(op, Flat) or op in PRIMITIVES:
            return None
        inside = None
        with suppress(Exception), self.recording.tracing(), changed(in_rule=True):
            inside = op.forward(*_given(node), **node.settings)
        return self.write(inside) if isinstance(inside, Value) and inside.dtype == float else None

    def call(self, node: Value, op: Op) -> Line:
        kind = kind_of_call(node, op)
        if kind not in self.provided:
            self.provided[kind] = self.listing.provide(op.name, function_for(*kind))
        given = _given(node)
        defaults = op.signature.defaults
        settings = {
            k: x for k, x in node.settings.items() if k not in defaults or x is not defaults[k]
        }
        slots = ["{}"] * len(given) + [f"{name}={{}}" for name in settings]
        template = Template(
            f"{self.provided[kind]}({', '.join(slots)})", needs=(LOOSEST,) * len(slots)
        )
        line = self.listing.add(template, map(self.operand, [*given, *settings.values()]))
        return line if node.shape else self.as_python(line, node)

    def as_python(self, line: Line, node: Value) -> Line:
        return self.listing.add(FLOAT, [line]) if node.dtype == float else line

    def apply(self, opening: str, items: list[Any], closing: str) -> Line:
        """`items` between brackets. If `opening` has a slot, the first item goes there."""
        first = (ATOM,) * opening.count("{}")
        rest = (LOOSEST,) * (len(items) - len(first))
        template = Template(opening + ", ".join(["{}"] * len(rest)) + closing, needs=first + rest)
        return self.listing.add(template, map(self.operand, items))

    def operand(self, x: Any) -> Line:
        if isinstance(x, Value):
            return self.lines[x]
        if isinstance(x, Line):
            return x
        if type(x) in (list, tuple) and x:
            ends = "[]" if type(x) is list else ("(", ",)" if len(x) == 1 else ")")
            return self.apply(ends[0], list(x), ends[1])
        if isinstance(x, np.generic):
            x = x.item()
        if type(x) in (float, int, bool, str, type(None)) or x is ... or (type(x) is tuple):
            text = "..." if x is ... else repr(x)
            return self.listing.add(Template(text, UNARY if text[0] == "-" else ATOM))
        if id(x) not in self.provided:
            self.provided[id(x)] = self.listing.provide("constant", x)
        return self.listing.add(Template(self.provided[id(x)]))


def _is_fixed(index: Any, array: Any) -> bool:
    return (
        isinstance(array, Value)
        and len(index) == array.ndim > 0
        and all(type(i) is int for i in index)
    )


def _is_whole(n: Any) -> bool:
    return isinstance(n, float | int) and abs(n) < 2**31 and n == int(n)


def _given(node: Value) -> list[Any]:
    """The operands, with each list input as a list, even if it holds only constants."""
    return [list(x) if type(a) is list else x for x, a in zip(node.operands, node.arguments)]

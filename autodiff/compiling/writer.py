"""Writing a recorded graph as Python: floats for scalars, NumPy for arrays."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from .. import ops
from ..backward import nodes
from ..define import Op
from ..ops.logic import Flat
from ..support.modes import CompileError, changed
from ..value import Value, flat
from .listing import Line, Listing
from .recorder import WHOLE, cast
from .recording import Recording
from .templates import ATOM, LOOSEST, UNARY, Template, parse

BUILT_IN = {op for op in vars(ops).values() if isinstance(op, Op)} | {*WHOLE.values(), cast}
FLOAT = Template("float({})", needs=(LOOSEST,))


class Writer:
    """Has `.source`, which defines the function `.name`, to be run in `.listing.namespace`.

    That function takes the arguments and then `.parameters`. It returns the loss, and then the
    gradient of each of `.learners`.
    """

    def __init__(self, recording: Recording) -> None:
        self.recording, self.listing = recording, Listing()
        self.lines: dict[Value, Line] = {}
        self.parameters: list[Value] = []
        self.functions: dict[Any, str] = {}
        self.variables = {b.was: b.name for b in recording.bindings if isinstance(b.was, Value)}
        self.name = self.listing.name("loss_and_gradients")
        self.arguments = [self.listing.name(name) for name in recording.argument_names]

        self.listing.lines.append("forward")
        loss = self.write(recording.loss)
        if recording.loss.shape:
            loss = self.listing.add(Template("{}.item()", needs=(ATOM,)), [loss])
        loss.label = loss.label or "loss"

        self.listing.lines.append("backward")
        grads = recording.gradients()
        self.learners = [node for node in self.parameters if node in grads]
        self.gradients = [grads[node] for node in self.learners]
        self.write_all([grad for grad in grads.values() if isinstance(grad, Value)])
        for node in reversed(recording.graph):
            if isinstance(grad := grads.get(node), Value) and self.lines[grad].gradient_of is None:
                self.lines[grad].gradient_of = self.lines[node]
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
        if node.op in (ops.getitem, WHOLE[ops.getitem]):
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
            line = self.listing.add(
                Template("{}[{}]", needs=(ATOM, LOOSEST)), [line, self.operand(key)]
            )
        example = self.recording.stand_ins.examples[node]
        if type(example) in (int, float) or (node.shape and example.dtype == node.dtype):
            return line
        convert = "{}.astype(float)" if node.shape else "{}.item()"
        return self.listing.add(Template(convert, needs=(ATOM,)), [line])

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
        if op is cast and scalar and np.dtype(node.settings["dtype"]) == float:
            return self.listing.add(FLOAT, [self.operand(operands[0])])
        template = parse(op.python, op.signature.inputs, scalar and not whole)
        if template is None or not (scalar or (template.suits_arrays and op in BUILT_IN)):
            return None
        # Beside float32, the argument of a constant array is its narrowed form.
        given = [a if type(x) is np.ndarray else x for x, a in zip(operands, node.arguments)]
        lines = [self.operand(given[i]) for i in template.positions]
        if template.text == "{}":
            return lines[0]
        line = self.listing.add(template, lines)
        return line if scalar or node.shape else self.as_python(line, node)

    def from_forward(self, node: Value, op: Op) -> Line | None:
        """Write out the inside of a scalar op, if its forward function can be recorded."""
        if isinstance(op, Flat) or (op in BUILT_IN and op is not ops.weighted_sum):
            return None
        inside = None
        given = [list(x) if type(a) is list else x for x, a in zip(node.operands, node.arguments)]
        with suppress(Exception), self.recording.tracing(), changed(in_rule=True):
            inside = op.forward(*given, **node.settings)
        return self.write(inside) if isinstance(inside, Value) and inside.dtype == float else None

    def call(self, node: Value, op: Op) -> Line:
        types = tuple(map(_scalar_types, node.arguments))
        key = (op, types, node.shape if op not in BUILT_IN else None)
        if key not in self.functions:
            self.functions[key] = self.listing.provide(op.name, _callable(*key))
        given = [a if type(x) is np.ndarray else x for x, a in zip(node.operands, node.arguments)]
        given = [list(x) if type(a) is list else x for x, a in zip(given, node.arguments)]
        defaults = op.signature.defaults
        settings = {
            k: x for k, x in node.settings.items() if k not in defaults or x is not defaults[k]
        }
        slots = ["{}"] * len(given) + [f"{name}={{}}" for name in settings]
        template = Template(
            f"{self.functions[key]}({', '.join(slots)})", needs=(LOOSEST,) * len(slots)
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
        if type(x) in (list, tuple) and x:
            ends = "[]" if type(x) is list else ("(", ",)" if len(x) == 1 else ")")
            return self.apply(ends[0], list(x), ends[1])
        if isinstance(x, np.generic):
            x = x.item()
        if type(x) in (float, int, bool, str, type(None)) or x is ... or (type(x) is tuple):
            text = repr(x)
            return self.listing.add(Template(text, UNARY if text[0] == "-" else ATOM))
        if id(x) not in self.functions:
            self.functions[id(x)] = self.listing.provide("constant", x)
        return self.listing.add(Template(self.functions[id(x)]))


def _is_fixed(index: Any, array: Any) -> bool:
    return (
        isinstance(array, Value)
        and len(index) == array.ndim > 0
        and all(type(i) is int for i in index)
    )


def _is_whole(n: Any) -> bool:
    return isinstance(n, float | int) and abs(n) < 2**31 and n == int(n)


def _scalar_types(argument: Any) -> Any:
    """The NumPy type that a forward function expects in place of each Python number."""
    if type(argument) is list:
        types = tuple(map(_scalar_types, argument))
        return types if any(types) else None
    return type(argument) if isinstance(argument, np.generic) else None


def _converted(x: Any, kind: Any) -> Any:
    if type(kind) is tuple:
        return list(map(_converted, x, kind))
    return x if kind is None else kind(x)


def _callable(op: Op, types: tuple[Any, ...], shape: Any) -> Callable[..., Any]:
    """The op's forward function, with only as much around it as this call needs."""
    if op in BUILT_IN and not any(types):
        return op.forward
    convert = any(types)

    def call(*arguments: Any, **settings: Any) -> Any:
        out = op.run(tuple(map(_converted, arguments, types)) if convert else arguments, settings)
        if shape is not None and out.shape != shape:
            raise CompileError(
                f"{op.name} returned shape {out.shape}, but {shape} when it was recorded. A shape "
                "that depends on data cannot be compiled: mask with where(mask, x, 0) instead."
            )
        return out

    return call

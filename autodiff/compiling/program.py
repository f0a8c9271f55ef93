"""A recording, written out as one Python function with a forward pass and a backward pass."""

import linecache
import weakref
from itertools import count

from .. import ops
from ..value import Value
from .pieces import scatter_all
from .recording import Recording
from .translator import Translator

# An array from one of these is new, so it can become a `.grad` without being copied.
FRESH = {ops.add, ops.subtract, ops.multiply, ops.divide, ops.negative}
FRESH |= {ops.matmul, ops.sum, ops.scatter, scatter_all}
_serial = count(1)


class Program:
    """`function` takes the arguments and the numbers of `parameters`, and changes nothing.

    It returns the loss and the gradient of each of `learners`. Each of `rows` is a parameter whose
    numbers are those of several scalar leaves.
    """

    def __init__(self, recording: Recording, variables: dict[Value, str]) -> None:
        python, grads = Translator(recording, variables), recording.grads
        listing = python.listing

        listing.lines.append("forward")
        loss = python.line_of(recording.loss)
        if recording.loss.shape:
            loss = python.apply("{}.item()", loss)
        loss.label = loss.label or "loss"

        listing.lines.append("backward")
        python.translate(*(grad for grad in grads.values() if isinstance(grad, Value)))
        for node in reversed(recording.graph):  # so that the gradient of z is called d_z
            if isinstance(grad := grads.get(node), Value):
                python.lines[grad].gradient_of.append(python.lines[node])

        results = {p: python.operand(grads[p]) for p in python.parameters if p in grads}
        self.parameters, self.learners = python.parameters, list(results)
        self.rows = {p: p.inputs for p in self.parameters if recording.is_row(p)}
        fresh = {line: p for p, line in results.items() if line.operands and grads[p].op in FRESH}
        self.owners = set(fresh.values())  # nothing else holds their gradient

        inputs = [*python.arguments, *(python.lines[p].text for p in self.parameters)]
        self.source = listing.source(python.name, inputs, [loss, *results.values()])
        # With its lines in the cache, pdb and tracebacks can show the program.
        file = f"<compiled {recording.name} #{next(_serial)}>"
        linecache.cache[file] = (len(self.source), None, self.source.splitlines(True), file)
        weakref.finalize(self, linecache.cache.pop, file, None)
        exec(compile(self.source, file, "exec"), listing.namespace)
        self.function = listing.namespace.pop(python.name)

"""A written program, ready to run: guards before it, and `.grad` updates after it."""

import linecache
import math
import weakref
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import numpy as np

from .. import ops
from ..value import Value
from .arguments import CONTAINERS, SWITCHES
from .bindings import UNBOUND
from .recording import Recording
from .writer import Writer

_serial = count(1)
# An array from one of these is new, so it can become a `.grad` without being copied.
FRESH = {
    ops.add,
    ops.subtract,
    ops.multiply,
    ops.divide,
    ops.negative,
    ops.matmul,
    ops.sum,
    ops.scatter,
}


class Program:
    """`run(args)` returns the loss, or None if this program is not the one for these arguments.

    `run` is generated code too: at 2-3-1 size, loops over the guards would cost more than the
    arithmetic.
    """

    run: Callable[[tuple[Any, ...]], Any]

    def __init__(self, recording: Recording) -> None:
        writer = Writer(recording)
        self.source, self._bindings = writer.source, recording.bindings
        file = f"<compiled {recording.name} #{next(_serial)}>"
        # With its lines in the cache, pdb and tracebacks can show the program.
        linecache.cache[file] = (len(self.source), None, self.source.splitlines(True), file)
        weakref.finalize(self, linecache.cache.pop, file, None)
        program = _define(self.source, file, writer.listing.namespace, writer.name)
        entry = _Entry(recording, writer, program)
        self.run = _define(entry.source, "<guards of a compiled function>", entry.namespace, "run")

    def is_current(self) -> bool:
        return all(binding.now is binding.was for binding in self._bindings)


def _define(source: str, file: str, namespace: dict[str, Any], name: str) -> Any:
    exec(compile(source, file, "exec"), namespace)
    return namespace.pop(name)


class _Entry:
    """Writes `run`. Objects reach it through its namespace, so no text of the user's is in it."""

    def __init__(self, recording: Recording, writer: Writer, program: Callable[..., Any]) -> None:
        self.namespace = {"program": program, "replay": recording.replay, "isfinite": math.isfinite}
        self.names: dict[int, str] = {}
        results = ["loss", *(f"g{i}" for i in range(len(writer.learners)))]
        scalars = [g for g, node in zip(results[1:], writer.learners) if not node.shape]
        inputs = ["*args", *map(self._data, writer.parameters)]
        body = [
            *self._argument_guards(recording),
            *self._binding_guards(recording),
            *(
                f"if {self._name(p)}._data.dtype != {self._name(p.dtype)}: return None"
                for p in writer.parameters
                if p.shape
            ),
            "try:",
            f"    {', '.join(results)}, = program({', '.join(inputs)})",
            f"    finite = isfinite(sum(({', '.join(['loss', *scalars])},)))",
            "except (ArithmeticError, ValueError):",
            "    finite = False",
            "if not finite: return replay(args)",
            *self._deposits(writer, results[1:]),
            "return float(loss)",
        ]
        self.source = "\n    ".join(["def run(args):", *body])

    def _name(self, x: Any) -> str:
        name = self.names.setdefault(id(x), f"k{len(self.names)}")
        self.namespace[name] = x
        return name

    def _data(self, parameter: Value) -> str:
        data = f"{self._name(parameter)}._data"
        return data if parameter.shape else f"float({data})"

    def _argument_guards(self, recording: Recording) -> Iterator[str]:
        variables: dict[tuple[Any, ...], str] = {(): "args"}
        for path, example in recording.stand_ins.parts:
            x = variables[path]
            differs = f"type({x}) is not {self._name(type(example))}"
            keys: list[Any] = []
            if isinstance(example, dict):
                keys = list(example)
                differs += f" or list({x}) != {self._name(keys)}"
            elif type(example) in CONTAINERS:
                keys = list(range(len(example)))
                differs += f" or len({x}) != {len(example)}"
            elif type(example) in SWITCHES:
                differs += f" or {x} != {self._name(example)}"
            elif type(example) is np.ndarray:
                differs += (
                    f" or {x}.shape != {example.shape} or {x}.dtype != {self._name(example.dtype)}"
                )
            yield f"if {differs}: return None"
            if keys:
                items = [variables.setdefault((*path, key), f"a{len(variables)}") for key in keys]
                yield f"{', '.join(items)}, = {x}{'.values()' if isinstance(example, dict) else ''}"

    def _binding_guards(self, recording: Recording) -> Iterator[str]:
        for binding in recording.bindings:
            if isinstance(binding.home, dict):
                now = f"{self._name(binding.home)}.get({binding.name!r}, {self._name(UNBOUND)})"
            elif binding.was is UNBOUND:
                now = f"{self._name(binding)}.now"
            else:
                now = f"{self._name(binding.home)}.cell_contents"
            yield f"if {now} is not {self._name(binding.was)}: return None"

    def _deposits(self, writer: Writer, names: list[str]) -> Iterator[str]:
        given = set()
        for node, grad, line, g in zip(
            writer.learners, writer.gradients, writer.results[1:], names
        ):
            p = self._name(node)
            if node.op is not None:  # computed before the call: the engine takes it from here
                yield f"{p}.backward({g})"
                continue
            is_own = (
                isinstance(grad, Value) and grad.op in FRESH and line.operands and line not in given
            )
            first = g if is_own or not node.shape else f"{g}.copy()"
            given.add(line)
            yield f"{p}._grad = {first} if {p}._grad is None else {p}._grad + {g}"

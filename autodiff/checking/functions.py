"""gradcheck: the gradient of a whole function, held against its measured slopes."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from ..backward import gradients, nodes
from ..data import Array
from ..lists import each, flat
from ..modes import experimenting
from ..value import Value, as_value
from .calls import Call, as_float64, largest, upstream_for
from .comparing import compare
from .mistakes import proportion
from .report import Report
from .tutor import check_op

REPEATS = 60  # enough to see one entry dropped with a probability of 0.1


def gradcheck(f: Callable[..., Any], *args: Any) -> Report:
    """Check the gradient of `f(*args)` in every entry of `args`. The report is true on a pass.

    `f` gets fresh float64 Values, so no `.data` or `.grad` changes. Booleans and text pass as
    they are.
    """
    inputs = [i for i, x in enumerate(args) if not _is_constant(x)]
    if not callable(f) or not inputs:
        raise TypeError("gradcheck takes a function and numbers to try it at: gradcheck(f, 2.0)")

    def converted(convert: Callable[[Any], Any], arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(each(convert, x) if i in inputs else x for i, x in enumerate(arguments))

    def on_values(*numbers: Any) -> Value:
        return as_value(f(*converted(as_value, numbers)))

    report = Report(getattr(f, "__name__", "f").replace("<lambda>", "f"))
    names = _names(f, len(args))
    with experimenting():
        call = Call(on_values, tuple(map(_numbers, args)), {})
        fresh = converted(Value, call.args)
        out = on_values(*fresh)
        graph = nodes(out)
        variables = {x for x in flat(fresh) if isinstance(x, Value)}
        given = {x for x in flat(args) if isinstance(x, Value)}
        if variables.isdisjoint(graph) and not given.isdisjoint(graph):
            raise ValueError("f must compute with its own arguments, which are copies of these")
        if not call.is_defined():
            report.fail(f"The result is not finite at {call.written(names)}, so it has no slope.")
            return report
        if not call.is_repeatable(REPEATS):
            report.fail_to_repeat(report.name, call.written(names))
            return report

        # A gradient of 0 may be a sum of terms that cancel, all but for their rounding.
        grads = gradients(out, upstream_for(out._data))
        terms = [largest(grads[x]) for x in grads if not variables.isdisjoint(x.inputs)]
        unmeasured, is_flat = [], True
        for i in inputs:
            found = compare(call, i, 1e-14 * max(terms, default=0))
            report.compared += int(found.measured.sum())
            is_flat = is_flat and not found.got.any()
            if found.wrong.any():
                text = f"The gradient of {names[i]} is wrong\n{found.written(names)}"
                report.fail(text, proportion([found]))
            elif not found.measured.all():
                unmeasured.append(_entries(names[i], ~found.measured))
            elif found.got.size and found.call is not call:
                report.notes.append(f"{names[i]} is at a kink or a jump, which was stepped around.")
    if not report or is_flat:  # where all is flat, a wrong rule gives 0 like the right one
        _blame(report, graph)
    if report and variables.isdisjoint(graph):
        report.fail_to_check("The result is not computed from any argument.")
    elif report and (unmeasured or not report.compared):
        report.fail_to_measure(unmeasured or names)
    return report


def _entries(name: str, chosen: Array) -> str:
    return name if chosen.all() else f"{chosen.sum()} of the {chosen.size} entries of {name}"


def _blame(report: Report, graph: list[Value]) -> None:
    """Add what `check_op` finds in each op of the graph that is not the engine's own."""
    for op, node in {node.op: node for node in graph}.items():
        if op and node.operands and not str(op.__module__).startswith("autodiff."):
            report.findings += check_op(op, *node.operands, **node.settings).findings


def _is_constant(x: Any) -> bool:
    is_mask = isinstance(x, bool) or getattr(x, "dtype", None) == np.dtype(bool)
    return is_mask or x is None or isinstance(x, str) or callable(x)


def _numbers(x: Any) -> Any:
    """A list of arrays or of Values stays a list. Any other is a way to write an array."""
    if _is_constant(x):
        return x
    if isinstance(x, list | tuple) and any(isinstance(item, Value | np.ndarray) for item in x):
        return as_float64(list(x))
    return as_float64(Value(x))


def _names(f: Callable[..., Any], count: int) -> list[str]:
    code = getattr(inspect.unwrap(f), "__code__", None)
    named = list(code.co_varnames[inspect.ismethod(f) : code.co_argcount]) if code else []
    return (named + [f"argument {i}" for i in range(len(named), count)])[:count]

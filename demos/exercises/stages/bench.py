"""Running a few lines on a student's engine, and holding what comes out against the solution's."""

import sys
from contextlib import suppress
from textwrap import indent
from types import FrameType, ModuleType
from typing import Any, NoReturn

import numpy as np

import autodiff
from autodiff import digits_apart, is_foreign, number

from ..marks import Failure
from ..own_work import imported, watching
from ..running import explained
from ..solutions import engine as solution

Scope = dict[str, Any]  # the variables that some lines leave behind

THEIRS = ("Value", "sigmoid", "Neuron", "predict", "loss", "train")
AN_ENGINES = {"__add__", "__mul__", "__pow__", "tanh", "exp", "backward", "_backward", "grad"}

# What an error usually means here, by some words of it.
MEANINGS = {
    "'NoneType' object is not callable": "Write out._backward = _backward, with no () after it.",
    "'NoneType'": "Is a `return` missing?",
    "'Value' object is not iterable": "A tuple of one needs its comma: (self,).",
    "object has no attribute 'data'": "A plain number has no .data. Make a Value of it first.",
    "object has no attribute 'grad'": "A plain number has no .grad. Make a Value of it first.",
    "unsupported operand": "For a number on the left, Python looks for __radd__ and the like.",
    "RecursionError": "A method seems to call itself without end.",
    "unhashable type": "A class that defines == needs __hash__ too, to go in a set.",
    "converted to Python scalars": "math and float() take one number. Use NumPy's functions.",
    "broadcast": "A share has the shape of the result, and must be summed to that of its input.",
}


class Bench:
    """Its methods raise a Failure at the first thing that is wrong, and keep that graph to draw."""

    def __init__(self, work: ModuleType) -> None:
        self.work, self.notes = work, list[str]()
        self.code, self.scope = "", Scope()  # the lines that were run last
        self.options: dict[str, Any] = {}  # for drawing their L
        self.so_far = Scope(), Scope()  # the scope and the options of the last that were right

    def run(self, code: str, scope: Scope | None = None) -> Scope:
        """Run `code` on their engine, or go on in `scope`. It names its last node L."""
        self.code, self.scope = code, scope or _scope_in(self.work)
        self.options = {"blanks": "backward" not in code}
        allowed = {self.work.__name__.partition(".")[0], "numpy", *sys.stdlib_module_names}
        sources = [
            (name, getattr(kind, "__module__", ""))
            for name in THEIRS
            if (x := self.scope.get(name))
            for kind in getattr(x, "__mro__", [x])
        ]

        def watch(call: FrameType) -> None:
            """Their code must not hand the work on to another engine."""
            if call.f_code.co_name in AN_ENGINES and call.f_back:
                module, caller = (x.f_globals.get("__name__", "") for x in (call, call.f_back))
                if caller in (self.work.__name__, __name__):
                    sources.append((call.f_code.co_name, module))

        try:
            with watching(watch):
                exec(code, self.scope)
        except NotImplementedError as error:
            self.scope = {}
            raise Failure(f"Next: {error}.") from None
        except Exception as error:
            text = explained(error, getattr(self.work, "__file__", ""))
            meaning = next((f"\n{why}" for words, why in MEANINGS.items() if words in text), "")
            self.fail(text + meaning, blanks=True, title="Your graph, when the error came")
        finally:
            for name, module in sources:
                if module.partition(".")[0] not in allowed:
                    raise imported(name, module)
        return self.scope

    def fail(self, text: str, *mistakes: str, **options: Any) -> NoReturn:
        self.options |= options
        raise Failure(f"With\n{indent(self.code, '    ')}\n{text}", *mistakes)

    def expect(self, holds: Any, otherwise: str, mistake: str = "", **options: Any) -> None:
        if not holds:
            options["title"] = otherwise.partition(". ")[0].removesuffix(".")
            if mistake:
                self.fail(f"  Likely mistake: {mistake}. {otherwise}", mistake, **options)
            self.fail(otherwise, **options)

    def expect_value(self, name: str, x: Any) -> None:
        if not is_foreign(x):
            advice = " Is a `return` missing?" if x is None else ""
            self.expect(False, f"{name} should be a Value, but is {x!r:.60}.{advice}")
        self.expect(not is_foreign(x.data), f"{name}.data should be a number, but is a Value.")

    def expect_same(self, what: str, got: Any, expected: Any, advice: str = "") -> None:
        if not is_same(got, expected):
            self.expect(False, _differing(what, expected, got) + advice)

    def compare(self, code: str) -> Scope:
        """Each Value that `code` names must be as the solution has it."""
        scope = self.run(code)
        wanted = {name: x for name, x in solved(code).items() if isinstance(x, solution.Value)}
        for name, x in wanted.items():
            self.expect_value(name, scope[name])
            if not is_same(scope[name].data, x.data):
                self.expect(x._prev, f"{name}.data has changed. An op leaves its inputs alone.")
                scope["L"], self.options["blanks"] = scope[name], True
                self.expect_same(f"{name}.data", scope[name].data, x.data)
        for name, x in wanted.items():
            ours, theirs = _behind(x), _behind(scope[name])
            for input in (input for input in reversed(wanted) if id(wanted[input]) in ours):
                lost = f"{name} was made from {input}, but following _prev does not lead there."
                self.expect(id(scope[input]) in theirs, lost, "cut off")
        for name, x in reversed(wanted.items()) if "backward" in code else ():
            if not is_same(scope[name].grad, x.grad):
                self._name_the_mistake()
                self.fail(_differing(f"{name}.grad", x.grad, scope[name].grad))
        self._expect_true_names()
        self.so_far = scope, self.options
        return scope

    def _name_the_mistake(self) -> None:
        """`check_engine` can tell where a gradient first goes wrong, and why."""
        with suppress(TypeError, ValueError):
            report = _in_sight_of(self.scope, autodiff.check_engine)
            if report.node is not None:
                found = report.findings[0]
                if len(found.mistakes) > 1:
                    found.mistakes.pop("not zeroed", None)  # these leaves are new
                if "missing seed" in found.mistakes:
                    self.options["title"] = "The pass must start from L.grad = 1"
                self.fail(str(found), *found.mistakes)

    def _expect_true_names(self) -> None:
        rebuilt = autodiff.Rebuilt(self.scope["L"])
        for twin, doubt in rebuilt.doubts.items():
            op = rebuilt.theirs[twin]._op
            self.expect(op, "A node has no _op. Give each the name of the op that made it.")
            self.expect(doubt != "misfit", f"A node's _op is {op!r}, but another op made it.")
            if doubt == "unknown":
                self.notes.append(f"pictures would mark {op!r} as unchecked: they do not know it.")

    def picture(self) -> Any:
        """The graph that went wrong or, where there is none, the last that was right."""
        import viz  # late, since a class is marked without pictures

        so_far = self.so_far[0], self.so_far[1] | {"title": "Your engine so far"}
        for scope, options in ((self.scope, self.options), so_far):
            with suppress(TypeError, ValueError):  # a graph may be too broken to draw
                if is_foreign(scope.get("L")):
                    return _in_sight_of(scope, viz.graph, **options)
        return None


def solved(code: str) -> Scope:
    exec(code, scope := _scope_in(solution))
    return scope


def _scope_in(engine: ModuleType) -> Scope:
    return {"__name__": __name__, "np": np} | {k: x for k, x in vars(engine).items() if k in THEIRS}


def _in_sight_of(scope: Scope, call: Any, **options: Any) -> Any:
    """Make the call on L from where these variables are in sight, so that they name the nodes."""
    return eval("_call(L, **_options)", scope | {"_call": call, "_options": options})


def _behind(node: Any) -> set[int]:
    found, unexplored = set[int](), [node]
    for x in unexplored:
        new = [y for y in x._prev if is_foreign(y) and id(y) not in found]
        found.update(map(id, new))
        unexplored += new
    return found


def is_same(got: Any, expected: Any, rtol: float = 1e-8) -> bool:
    with suppress(TypeError, ValueError):
        is_close = abs(np.subtract(got, expected)) <= rtol * np.abs(expected) + 1e-12
        return np.shape(got) == np.shape(expected) and bool(is_close.all())
    return False


def _differing(what: str, expected: Any, got: Any) -> str:
    if np.shape(got) != np.shape(expected):
        return f"{what} should have shape {np.shape(expected)}, but has {np.shape(got)}."
    with suppress(TypeError, ValueError):
        digits = digits_apart(expected, got, 6)
        return f"{what} should be {number(expected, digits)}, but is {number(got, digits)}."
    return f"{what} should be {number(expected)}, but is {got!r:.60}."

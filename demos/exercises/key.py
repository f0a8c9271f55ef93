"""What an op must return: on its exercise's examples and, given a reference, on many more cases."""

import json
import runpy
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, wraps
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from autodiff import Array, Op, Value, gradients

from .cases import Case, grown
from .catalog import COURSE, SOLUTIONS


class Key:
    """The reference is the course's solution, the file's `reference`, or else its solved op."""

    def __init__(self, name: str, exercise: ModuleType) -> None:
        stub = getattr(exercise, name, None)
        if not isinstance(stub, Op) or not exercise.EXAMPLES:
            raise ValueError(f"The exercise itself needs an op called {name}, and EXAMPLES.")
        self.name, self.signature = name, stub.signature
        self.ruled = [x for x, rule in zip(self.signature.inputs, stub.rules) if rule]
        # The inputs that may hold any numbers: no label, no list of arrays, none that may be None.
        given = [x for x in self.ruled if all(y.get(x) is not None for y in exercise.EXAMPLES)]
        self.free = [x for x in given if self.signature.position(x) not in self.signature.lists]
        self.is_the_courses = Path(exercise.__file__ or "").resolve().parent == COURSE.resolve()

        # As the forward of a twin of the stub, the reference gets its inputs as an answer does.
        self.reference = Op(stub.forward)
        self.reference.rules = stub.rules
        if self.is_the_courses and (solution := SOLUTIONS / f"{name}.py").exists():
            vars(exercise)["reference"] = runpy.run_path(str(solution))[name]
        self.reference.forward = getattr(exercise, "reference", stub)
        self.examples = list(map(self._case, exercise.EXAMPLES))
        for case in self.examples if hasattr(exercise, "reference") else []:
            if not case.agrees(out := case.through(self.reference)):
                raise ValueError(f"The reference gives {out} for the example {case}.")

    def _case(self, example: dict[str, Any]) -> Case:
        if missing := set(self.signature.inputs) - example.keys():
            raise ValueError(f"An example of the exercise lacks {', '.join(sorted(missing))}.")
        settings = {x: example[x] for x in self.signature.settings if x in example}
        case = Case({x: example[x] for x in self.signature.inputs}, settings)
        try:
            out = example["out"] if "out" in example else case.through(self.reference)
        except Exception as error:
            error.add_note(f"The example {case} has no `out`, so that had to be computed.")
            raise
        return case._replace(out=out)

    def truth(self, case: Case) -> Array:
        """The reference's result, or nan where it refuses, as a stub always does."""
        with suppress(Exception), np.errstate(all="ignore"):
            return np.asarray(case.through(self.reference), float)
        return np.array(np.nan)

    @cached_property
    def has_reference(self) -> bool:
        return all(case.agrees(self.truth(case)) for case in self.examples)

    def where_meant(self, forward: Callable[..., Any]) -> Callable[..., Any]:
        """A forward that refuses what the lecturer's reference refuses, or overflows on."""

        @wraps(forward)
        def guarded(*inputs: Any, **settings: Any) -> Any:
            plain = (np.asarray(x) if isinstance(x, np.ndarray) else x for x in inputs)
            ours = {name: x for name, x in settings.items() if name in self.signature.settings}
            truth = self.truth(Case(dict(zip(self.signature.inputs, plain)), ours))
            if not np.isfinite(truth).all():
                raise ValueError("the exercise is not meant for these inputs")
            return forward(*inputs, **settings)

        return guarded if not self.is_the_courses and self.has_reference else forward

    def cases(self) -> Iterator[Case]:
        yield from self.examples
        yield from self.more  # which take time to find, so only if they are reached

    @cached_property
    def more(self) -> list[Case]:
        """Beyond the examples. The playground's site has them written out, and no solutions."""
        if self.is_the_courses and (written := SOLUTIONS / f"{self.name}.json").exists():
            return list(map(self._case, json.loads(written.read_bytes())))
        if not self.free or not self.has_reference:
            return []
        signature = self.signature
        defaults = {x: y for x, y in signature.defaults.items() if x in signature.settings}
        cases = grown(self.examples, self.free, defaults, self.truth)
        return [case for case in cases if self.is_the_courses or self._is_fair(case)]

    def _is_fair(self, case: Case) -> bool:
        """Not where the lecturer's own rules give nan, as 0/0 does at a vector of zeros."""
        leaves = {x: Value(case.inputs[x]) for x in self.free}
        with suppress(Exception), np.errstate(all="ignore"):  # the rules may be stubs
            out = Case(case.inputs | leaves, case.settings).through(self.reference)
            found = gradients(out, np.ones(out.shape))
            return all(np.isfinite(found[leaf]).all() for leaf in leaves.values())
        return True

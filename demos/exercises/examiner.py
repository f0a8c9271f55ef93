"""Runs a student's work in this process, and takes it through the parts of an exercise."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from .marks import Failure, Mark, Note, Part, blank, record
from .op_parts import op_parts
from .running import explained, load, run


def parts_of(name: str, original: Path, work: ModuleType) -> list[Part]:
    """The exercise's parts, with its POINTS: a total to share out, or a number for each part."""
    exercise = load(original, "exercise")
    if hasattr(exercise, "EXAMPLES"):
        parts = op_parts(name, exercise, work)
    elif hasattr(exercise, "parts"):
        parts = list(exercise.parts(work))
    else:
        parts = [Part(name, lambda: exercise.check(work))]
    points = getattr(exercise, "POINTS", {})
    if not isinstance(points, dict):
        whole = sum(part.points for part in parts)
        points = {part.name: points * part.points / whole for part in parts}
    if unknown := points.keys() - (names := [part.name for part in parts]):
        raise ValueError(f"POINTS names {sorted(unknown)}, but the parts are {names}.")
    return [part._replace(points=points.get(part.name, part.points)) for part in parts]


def marked(
    parts: list[Part],
    work: ModuleType,
    file: Path | None = None,
    keep: Callable[[Mark], object] = lambda mark: None,
) -> Mark:
    """Go through the parts, after running `file` in `work` if that is given.

    `keep` gets the mark after each change, since the student's code may never come back.
    """
    keep(mark := blank(parts))
    crash = list(_found_by(lambda: map(Note, run(file, work)), work)) if file else []
    for found in crash:  # it fails the file, but what was defined by then still earns its points
        record(mark, found)
    has_crashed = bool(mark["problems"])
    for part, entry in zip(parts, mark["parts"]):
        entry["passed"] = False
        keep(mark)
        with np.errstate(all="ignore"):  # a nan or an inf is shown where it matters
            for found in _found_by(part.problems, work):
                is_explained = has_crashed and part is parts[0] and not isinstance(found, Note)
                record(mark, crash[0] if is_explained else found)
                keep(mark)
        if not entry["problems"]:
            entry |= {"passed": True, "points": part.points}
        elif part.blocks:
            break
    return mark


def _found_by(look: Callable[[], Iterable[Any]], work: ModuleType) -> Iterator[Any]:
    """Its messages, and last the error that ended it."""
    try:
        yield from look()
    except (KeyboardInterrupt, GeneratorExit):
        raise
    except Failure as failure:
        yield failure
    except BaseException as error:  # exit() too
        yield explained(error, getattr(work, "__file__", ""))

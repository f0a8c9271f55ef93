"""Runs a student's work in this process, and takes it through the parts of an exercise."""

from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import numpy as np

from .marks import Failure, Mark, Part, blank, record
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
    mark = blank(parts)
    for part, entry in zip(parts, mark["parts"]):
        entry["passed"] = False
        keep(mark)
        try:
            if file and part is parts[0]:
                mark["notes"] += run(file, work)
            with np.errstate(all="ignore"):  # a nan or an inf is shown where it matters
                for found in part.problems():
                    record(mark, found)
                    keep(mark)
        except KeyboardInterrupt:
            raise
        except Failure as failure:
            record(mark, failure)
        except BaseException as error:  # exit() too
            record(mark, explained(error, getattr(work, "__file__", "")))
        if not entry["problems"]:
            entry |= {"passed": True, "points": part.points}
        elif part.blocks:
            break
    return mark

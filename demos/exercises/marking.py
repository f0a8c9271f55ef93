"""Marking files, each in a process of its own, so that none can stop or affect the others."""

import json
import multiprocessing
import os
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import wait
from pathlib import Path
from threading import Lock
from types import ModuleType
from typing import Any
from unittest.mock import patch

from .catalog import Exercise, answered_by
from .marks import Mark, blank, record, total
from .running import SOLUTIONS_PACKAGE, explained
from .students import Student, own_name, students_of
from .submissions import Submission

# A fork of a server that has NumPy loaded starts far sooner than a new Python.
PROCESSES: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
PRELOADED = ["demos.cli", __name__, "demos.exercises.examiner", "demos.exercises.stages"]
STARTING = Lock()  # start() also polls the other processes, and that is not safe across threads
ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # a student's random.py in this folder is not Python's
    "PYTHONUTF8": "1",
    "MPLBACKEND": "agg",  # plt.show() does not wait
    "OPENBLAS_NUM_THREADS": "1",  # every core is busy already
}
OWN_EXAMPLES = "marked against its own examples. To use the original's, add --exercise."


def answers_in(file: Submission, only: list[Exercise], strictly: bool) -> list[Submission]:
    """The file, once for each exercise that it answers."""
    if not file.path:
        return [file]
    try:
        found = answered_by(file.path, own_name(file.names[-1]), only, strictly)
    except LookupError as error:
        return [replace(file, why_not=str(error))]
    return [replace(file, exercise=exercise, exercises=found) for exercise in found]


def mark_all(
    files: list[Submission], only: list[Exercise], timeout: float, picture: Path | None
) -> Iterator[Mark]:
    """Mark each file against the exercise that it answers or, if there is `only` one, against that.

    If the part that fails can draw itself, it does so in `picture`.
    """
    students = students_of(files)
    with_an_answer = {student for student, file in zip(students, files) if not file.skipped}

    def mark(file: Submission, student: Student) -> Mark:
        exercise = file.path and (only[0] if len(only) == 1 else file.exercise)
        if file.path and exercise:
            found = _examined(file.path, exercise, timeout, picture)
            is_copy = exercise.is_handout or (exercise.path == file.path and not only)
            found["notes"] += [OWN_EXAMPLES] if is_copy else []
        else:
            found = blank([], file.why_not)
        return {
            "file": file.file,
            "exercise": exercise and exercise.name,
            "passed": not found["problems"],
            **found,
            "points": total(found["parts"], "points"),
            "possible": total(found["parts"], "possible"),
            **student._asdict(),
            "is_answer": bool(file.exercise),
            # A student who handed in nothing but a PDF must not go unnoticed.
            "skipped": file.skipped and (not student.student or student in with_an_answer),
        }

    PROCESSES.set_forkserver_preload(PRELOADED)
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    with patch.dict(os.environ, ENVIRONMENT), ThreadPoolExecutor(cores) as pool:
        yield from pool.map(mark, files, students)


def _examined(file: Path, exercise: Exercise, timeout: float, picture: Path | None) -> Mark:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        log = Path(scratch, "marks.jsonl")
        job = exercise.name, exercise.path.resolve(), file.resolve(), log, picture
        process = PROCESSES.Process(target=_examine, args=job)
        with STARTING:
            process.start()
        has_ended = wait([process.sentinel], timeout)
        with STARTING:
            process.kill()
            process.join()
        mark, is_done = blank(), False
        with suppress(OSError, ValueError):  # the last line may be cut short
            for line in log.read_bytes().splitlines():
                mark, is_done = json.loads(line)
    if not is_done and has_ended:
        record(mark, f"Python stopped, with status {process.exitcode}, before the file was marked.")
    elif not is_done:
        record(mark, f"It did not finish in {timeout:g} seconds. Is there an endless loop?")
    return mark


def _examine(name: str, original: Path, file: Path, log: Path, picture: Path | None) -> None:
    """In the new process. Each line of `log` is the mark so far, and whether it is final."""
    from .examiner import marked, parts_of

    def keep(mark: Mark, is_done: bool = False) -> None:
        with log.open("a") as lines:
            print(json.dumps([mark, is_done]), file=lines)

    os.chdir(log.parent)  # whatever the file writes goes here
    sys.argv = [file.name]
    sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    for stream in (1, 2):
        os.dup2(sys.stdout.fileno(), stream)
    try:
        parts = parts_of(name, original, work := ModuleType("submission"))
    except Exception as error:
        keep(blank([], f"{original.name} does not run. {explained(error, original)}"), True)
        return
    for hidden in ("exercise", SOLUTIONS_PACKAGE):
        sys.modules[hidden] = None  # type: ignore[assignment]  # makes importing it fail
    keep(mark := marked(parts, work, file, keep), True)
    for part, entry in zip(parts, mark["parts"]):
        if picture and part.picture and entry["passed"] is False and (drawn := part.picture()):
            drawn.save(picture)
    os._exit(0)  # without waiting for threads that the file started

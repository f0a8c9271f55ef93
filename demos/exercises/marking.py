"""Marking files, each in a process of its own, so that none can stop or affect the others."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from .catalog import Exercise, answered_by, course

Mark = dict[str, Any]  # one entry of `arcgrad exercise check --json`


def submissions(paths: Iterable[Path]) -> list[Path]:
    """The files themselves, and the Python files anywhere in the folders, but for hidden ones."""
    found: list[Path] = []
    for path in (path.expanduser() for path in paths):
        if path.is_dir():
            files = sorted(path.rglob("*.[pP][yY]"))
            found += [file for file in files if not _is_hidden(file.relative_to(path))]
        elif not path.exists() and Path(f"{path}.py").is_file():  # `check cube`, after `start cube`
            found.append(Path(f"{path}.py"))
        else:
            found.append(path)
    return list(dict.fromkeys(found))


def _is_hidden(path: Path) -> bool:
    return any(part.startswith((".", "__")) for part in path.parts)


def mark_all(files: list[Path], exercise: Exercise | None, timeout: float) -> Iterator[Mark]:
    """Mark each file against `exercise` or, without one, against the exercise that it answers."""
    exercises = course()
    chosen = [exercise or answered_by(file, exercises) for file in files]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        yield from pool.map(mark, files, chosen, [timeout] * len(files))


def mark(file: Path, exercise: Exercise | None, timeout: float) -> Mark:
    if not file.is_file():
        found: Mark = {"problems": ["There is no such file."]}
    elif exercise is None:
        problem = (
            f"Cannot tell which exercise {file.name} answers. Put the exercise's name in the "
            "file's name, as in kim_cube.py, or add --exercise NAME."
        )
        found = {"problems": [problem]}
    else:
        found = _examined(file, exercise, timeout)
    notes = found.get("notes", [])
    if exercise and exercise.path == file:
        notes.append("marked against its own examples. To use the original's, add --exercise.")
    return {
        "file": str(file),
        "exercise": exercise and exercise.name,
        "passed": not found["problems"],
        "mistakes": found.get("mistakes", []),
        "problems": found["problems"],
        "notes": notes,
    }


def _examined(file: Path, exercise: Exercise, timeout: float) -> Mark:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        result = Path(scratch, "result.json")
        command = [sys.executable, "-X", "utf8", "-m", "demos.exercises.examiner", exercise.name]
        try:
            status = subprocess.run(
                [*command, exercise.path.resolve(), file.resolve(), result],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=scratch,  # whatever the file writes goes here
                env={**os.environ, "MPLBACKEND": "agg"},  # so plt.show() does not wait
                timeout=timeout,
            ).returncode
            problem = f"Python stopped, with status {status}, before the file was marked."
        except subprocess.TimeoutExpired:
            problem = f"It did not finish in {timeout:g} seconds. Is there an endless loop?"
        try:
            return json.loads(result.read_bytes())
        except (OSError, ValueError):
            return {"problems": [problem]}

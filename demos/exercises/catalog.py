"""Which exercises there are, and which one a file answers. Files are read here, but never run."""

import ast
import re
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .sources import cells_of

COURSE = Path(__file__).with_name("course")
SOLUTIONS = COURSE.with_name("solutions")


class Exercise(NamedTuple):
    """A file whose docstring starts `name: title`, and that has `EXAMPLES`, `check` or `parts`."""

    name: str
    title: str
    path: Path
    number: int
    examples: str  # as they are written, if it is an op
    is_handout: bool  # so that it lacks the reference


@cache
def course() -> dict[str, Exercise]:
    """The exercises that come with arcgrad, from easy to hard."""
    found = filter(None, map(read, sorted(COURSE.glob("*.py"))))
    return {exercise.name: exercise for exercise in sorted(found, key=lambda x: x.number)}


def read(path: Path) -> Exercise | None:
    return _exercise_in(parsed(path), path)


def _exercise_in(tree: ast.Module, path: Path) -> Exercise | None:
    heading = re.match(r"(\w+): *(.*)", ast.get_docstring(tree) or "")
    defined = definitions(tree)
    if not heading or defined.keys().isdisjoint({"EXAMPLES", "check", "parts"}):
        return None
    number = getattr(getattr(defined.get("NUMBER"), "value", None), "value", None)
    examples = ast.unparse(defined["EXAMPLES"]) if "EXAMPLES" in defined else ""
    place = number if isinstance(number, int) else 1000
    return Exercise(heading[1], heading[2], path, place, examples, "IS_HANDOUT" in defined)


def find(name: str) -> Exercise:
    """A lecturer's own exercise by its file, or one of the course by its name or number."""
    path, key = Path(name).expanduser(), re.sub(r"[- ]", "_", name.strip().lower())
    if path.is_file():
        if exercise := read(path):
            return exercise
        raise LookupError(
            f"{path} is not an exercise. That is a Python file with a list of EXAMPLES, and a "
            'docstring that starts with the name of its op: """mish: a smooth activation'
        )
    for known in course().values():
        if key == known.name:
            _refuse_namesake(read(Path(f"{key}.py")), f"{key}.py")
        if key in (known.name, str(known.number)):
            return known
    kind = "file" if path.suffix else "exercise"
    raise LookupError(f"there is no {kind} {name!r}. Choose from: {', '.join(course())}.")


def _refuse_namesake(own: Exercise | None, file: str) -> None:
    known = own and course().get(own.name)
    if own and known and own.title != known.title and own.examples != known.examples:
        raise LookupError(
            f"{file} holds an exercise called {own.name}, and the course has another. Say which "
            f"is meant: --exercise {own.name}.py for a file, or --exercise {known.number}."
        )


def answered_by(path: Path, file_name: str, only: list[Exercise], strictly: bool) -> list[Exercise]:
    """Go by the file's name, as in kim_cube.py, then by what it defines, then by its docstring.

    A week's notebook may define several ops, and then answers each.

    A copy of a lecturer's own exercise carries its examples, so it can stand for that exercise.
    But not `strictly`, for whoever edits them could pass with anything.
    """
    tree = parsed(path)
    own, defined = _exercise_in(tree, path), definitions(tree)
    ops = {name for name, x in defined.items() if getattr(x, "decorator_list", None)}
    words = f"_{re.sub('[^a-z0-9]+', '_', file_name.lower())}_"

    def evidence(x: Exercise) -> tuple[bool, ...]:
        is_named, is_headed = f"_{x.name.lower()}_" in words, bool(own and own.name == x.name)
        return is_named, x.name in ops, x.name in defined, is_headed

    if not only:
        _refuse_namesake(own, file_name)
    known = only or [*course().values(), *([own] if own and own.name not in course() else [])]
    best = max(known, key=evidence)
    if not any(evidence(best)):
        raise LookupError(
            f"{file_name} answers none of {', '.join(x.name for x in only)}."
            if only
            else f"Cannot tell which exercise {file_name} answers. Put the exercise's name in the "
            "file's name, as in kim_cube.py, or add --exercise NAME."
        )
    if strictly and best is own:
        raise LookupError(f"{best.name} is not in the course. Give its original: --exercise FILE.")
    # In kim_gelu.py, another op is a helper, unless the lecturer has asked for that one too.
    others = [x for x in known if x.name in ops and (only or evidence(x)[0] == evidence(best)[0])]
    return list(dict.fromkeys([best, *(x for x in others if not (strictly and x is own))]))


def parsed(path: Path) -> ast.Module:
    """As much of the file as can be read. The examiner will say what is wrong with the rest."""
    tree = ast.Module([], [])
    with suppress(OSError, ValueError), warnings.catch_warnings(action="ignore"):
        for cell in cells_of(path):
            with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
                tree.body += ast.parse(cell).body
    return tree


def definitions(tree: ast.Module) -> dict[str, ast.stmt]:
    found: dict[str, ast.stmt] = {}
    for statement in tree.body:
        match statement:
            case (
                ast.FunctionDef(name=name)
                | ast.Assign(targets=[ast.Name(id=name)])
                | ast.AnnAssign(target=ast.Name(id=name))
            ):
                found[name] = statement
    return found

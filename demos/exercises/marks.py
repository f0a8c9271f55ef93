"""What a mark is made of."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

Mark = dict[str, Any]  # one entry of `arcgrad exercise check --json`


class Note(str):
    """A message that costs no points."""


class Failure(Exception):
    """Ends a part, with a message for the student and the names of the likely mistakes."""

    def __init__(self, text: str, *mistakes: str) -> None:
        super().__init__(text)
        self.mistakes = mistakes


class Part(NamedTuple):
    """One thing that earns points: all of them, or none if it has any problem.

    `problems` is called only in its turn, after the student's file has run. It gives messages
    and Notes, or raises a Failure.
    """

    name: str
    problems: Callable[[], Iterable[Any]]
    points: float = 1
    picture: Callable[[], Any] | None = None  # draws what went wrong
    blocks: bool = True  # if it fails, the later parts are not reached


def blank(parts: Iterable[Part] = (), *problems: str) -> Mark:
    """No points yet. A part's `passed` is None until it is reached."""
    entries: list[Mark] = [
        {"name": x.name, "passed": None, "points": 0, "possible": x.points, "problems": []}
        for x in parts
    ]
    return {"mistakes": [], "problems": list(problems), "notes": [], "parts": entries}


def record(mark: Mark, found: Any) -> None:
    """Add a Note to the mark, or a problem to it and to the part that was reached last."""
    reached = [part for part in mark["parts"] if part["passed"] is not None]
    key = "notes" if isinstance(found, Note) else "problems"
    for holder in [mark] if key == "notes" else [mark, *reached[-1:]]:
        holder[key] = list(dict.fromkeys([*holder[key], str(found)[:2000]]))
    mark["mistakes"] = list(dict.fromkeys([*mark["mistakes"], *getattr(found, "mistakes", ())]))


def messages(mark: Mark) -> list[str]:
    return [*mark["problems"], *(f"Note: {note}" for note in mark["notes"])]


def total(parts: Iterable[Mark], key: str) -> float:
    return round(sum(part[key] for part in parts), 6)

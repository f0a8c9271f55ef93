"""A typed formula as tokens, each of which remembers where it stood."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
SPELLINGS = {
    **dict.fromkeys("−–—‐", "-"),
    **dict.fromkeys("×·⋅∙∗✕", "*"),
    **{"÷": "/", "**": "^", "≤": "<=", "≥": ">="},
}
TOKEN = re.compile(
    rf"""(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-−+]?\d+)?)
       | (?P<raised>⁻?[{RAISED}]+)
       | (?P<name>[^\W\d{RAISED}](?:[^\W{RAISED}]|[\u0300-\u036f'′])*)
       | (?P<sign>\*\*|//|[<>=!]=|[^\s\ufeff\u200b])""",
    re.VERBOSE,
)
CONTEXT = 30  # characters shown on each side of a mistake


class Mistake(ValueError):
    """Something wrong in what was typed. Its text is one line that points at the place."""


class Token(NamedTuple):
    kind: str  # number, raised, name, sign or end
    text: str
    start: int


class Tokens:
    """A row of tokens, read from left to right."""

    def __init__(self, text: str) -> None:
        self.text = re.sub(r"\s", " ", unicodedata.normalize("NFC", text))
        self._tokens = [*_split(self.text), Token("end", "", len(self.text))]
        self._read = 0

    def peek(self, ahead: int = 0) -> Token:
        return self._tokens[min(self._read + ahead, len(self._tokens) - 1)]

    def take(self) -> Token:
        token = self.peek()
        self._read += 1
        return token

    def take_if(self, *signs: str) -> Token | None:
        return self.take() if self.peek().text in signs else None

    def at_assignment(self) -> bool:
        return self.peek().kind == "name" and self.peek(1).text == "="

    def mistake(self, problem: str, at: Token | None = None) -> Mistake:
        start = (at or self.peek()).start
        before, after = self.text[:start], self.text[start:]
        before = before if len(before) <= CONTEXT else f"…{before[-CONTEXT:]}"
        after = after if len(after) <= CONTEXT else f"{after[:CONTEXT]}…"
        return Mistake(f"{before}▶{after}   {problem}")


def _split(text: str) -> Iterator[Token]:
    for match in TOKEN.finditer(text):
        kind, typed = str(match.lastgroup), match.group()
        if kind != "name":  # full-width signs and digits, and raised digits, become plain
            typed = unicodedata.normalize("NFKC", typed)
            typed = SPELLINGS.get(typed, typed).replace("−", "-")
        yield Token(kind, typed, match.start())

"""A typed formula as tokens, each of which remembers where it stood."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from demos.formula.latex import as_shown, is_latex

SPELLINGS = {
    **dict.fromkeys("−–—‐‑‒", "-"),
    **dict.fromkeys("⋅∙•", "·"),
    **dict.fromkeys("÷⁄∕", "/"),
    **dict.fromkeys([":=", "≔"], "="),
    **dict.fromkeys("’′", "'"),
    **{"∗": "*", "\u2062": "*", "✕": "×", "**": "^", "≤": "<=", "≥": ">=", "∑": "Σ", "∥": "‖"},
    **{"∘": "⊙", "〖": "{", "〗": "}"},  # the last two are Word's invisible brackets
}
RAISED = "".join(
    c
    for c in map(chr, [*range(0xB2, 0x2E5), *range(0x1D2C, 0x1DC0), *range(0x2070, 0x2080)])
    if unicodedata.decomposition(c).startswith("<super>") and c != "º"
)
FRACTIONS = "¼½¾⅐-⅞"
ITALICS = "ℎ\U0001d400-\U0001d7ff"  # the letters that Word sets an equation in
TOKEN = re.compile(
    rf"""(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-−–+]?\d+)?)
       | (?P<fraction>[{FRACTIONS}])
       | (?P<raised>[{RAISED}]+)
       | (?P<name>[^\W\d{RAISED}Σ](?:[^\W{RAISED}{FRACTIONS}Σ]|[\u0300-\u036f'′’₊₋])*)
       | (?P<sign>\*\*|//|[<>=!:]=|\.\.\.|\.[*/^]|\\frac|[^\s\ufeff\u200b\u2061])""",
    re.VERBOSE,
)
CONTEXT = 30  # characters shown on each side of a mistake


class Mistake(ValueError):
    """Something wrong in what was typed. Its text is one line that points at the place."""


class Token(NamedTuple):
    kind: str  # number, fraction, name, sign or end
    text: str
    start: int


class Tokens:
    """A row of tokens, read from left to right."""

    def __init__(self, text: str) -> None:
        # Typeset mathematics leaves out signs and brackets that a typed formula must have.
        self.is_latex = is_latex(text)
        self.is_typeset = self.is_latex or bool(re.search(f"[{RAISED}{FRACTIONS}{ITALICS}]", text))
        text = as_shown(text) if self.is_latex else text
        text = re.sub(r"""^\s*(?:[“„"`](.*)[”“"`]|['‘](.*)['’])\s*$""", r"\1\2", text)
        text = re.sub(f"[{ITALICS}]", lambda found: _plain(found[0]), text)
        self.text = unicodedata.normalize("NFC", text)
        self.all = [*_split(self.text), Token("end", "", len(self.text))]
        self.position = 0

    def peek(self, ahead: int = 0) -> Token:
        return self.all[min(self.position + ahead, len(self.all) - 1)]

    def take(self) -> Token:
        token = self.peek()
        self.position += 1
        return token

    def take_if(self, *signs: str) -> Token | None:
        return self.take() if self.peek().text in signs else None

    def at_assignment(self) -> bool:
        return self.peek().kind == "name" and self.peek(1).text == "="

    def is_spaced(self, ahead: int = 0) -> bool:
        """Whether a space stands before this token."""
        start = self.peek(ahead).start
        return self.text[start - 1 : start].isspace()

    def may_be_decimal(self, comma: Token) -> bool:
        """Whether this is a comma with nothing but digits on both sides, as in 0,5."""
        before, after = self.text[max(comma.start - 20, 0) : comma.start], self.text[comma.start :]
        return bool(re.search(r"(?<![\w.])\d+$", before) and re.match(r",\d+(?![\d.])", after))

    def split(self, texts: list[str]) -> None:
        """Put these in place of the next token."""
        self.all[self.position : self.position + 1] = [self.peek()._replace(text=x) for x in texts]

    def mistake(self, problem: str, at: Token | None = None) -> Mistake:
        start = (at or self.peek()).start
        before, after = self.text[:start], self.text[start:]
        before = before if len(before) <= CONTEXT else f"…{before[-CONTEXT:]}"
        after = after if len(after) <= CONTEXT else f"{after[:CONTEXT]}…"
        return Mistake(re.sub(r"\s", " ", f"{before}▶{after}   {problem}"))


def _split(text: str, offset: int = 0) -> Iterator[Token]:
    for match in TOKEN.finditer(text):
        kind, typed, start = str(match.lastgroup), match.group(), offset + match.start()
        if typed == "ᵀ":
            yield Token("sign", typed, start)
        elif kind == "raised":  # x⁻ⁿ is x^{-n}
            yield from (Token("sign", sign, start) for sign in "^{")
            yield from _split(_plain(typed), start)
            yield Token("sign", "}", start)
        elif kind == "name":
            yield Token(kind, re.sub("[′’]", "'", typed), start)
        else:  # full-width signs and digits become plain
            typed = SPELLINGS.get(typed) or SPELLINGS.get(_plain(typed), _plain(typed))
            yield Token(kind, re.sub("[−–]", "-", typed), start)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)

"""Pieces of a formula, which know when they need brackets."""

import re
from typing import Any, NamedTuple

import numpy as np

from .notation import LATEX, TEXT, Text

# How tightly each kind of term binds. LOOSE is for ∂L/∂x and a @ b, which misread in a product.
CASES, LOGIC, COMPARISON, SUM, LOOSE, NEGATIVE, PRODUCT, POWER, ATOM = range(9)


class Term(NamedTuple):
    text: str
    binding: int = ATOM


ONE = Term("1")  # the 1 that a local derivative starts from, not a number that happens to be 1


def bracketed(term: Term, binding: int, notation: Text) -> str:
    """The term, in brackets unless it binds at least this tightly."""
    return term.text if term.binding >= binding else notation.group(term.text)


def number_term(x: Any, notation: Text, digits: int) -> Term:
    text = notation.number(x, digits)
    if np.ndim(x):
        return Term(text)
    if x < 0:
        return Term(text, NEGATIVE)
    return Term(text, PRODUCT if "e" in TEXT.number(x, digits) else ATOM)  # 1e−6 is 1 × 10⁻⁶


def name_term(name: str, notation: Text) -> Term:
    """A label such as `y − ŷ` has to stay in one piece."""
    return Term(notation.name(name), LOOSE if notation.is_compound(name) else ATOM)


def derivative_term(of: str, by: str, notation: Text) -> Term:
    return Term(notation.derivative(of, by), POWER if notation is LATEX else LOOSE)


def signed(x: Any, notation: Text, digits: int) -> str:
    """A number that is to follow + or ×, in brackets if it is negative."""
    return bracketed(number_term(x, notation, digits), PRODUCT, notation)


def stand_side_by_side(left: Term, right: Term) -> bool:
    """Whether a product needs no dot, as in 2x and σ(1 − σ). `rate(1 − x)` would read as a call."""
    if right.binding == SUM:
        return left.binding != LOOSE and not re.search(r"[^\W\d]{2}}?$", _unspelt(left))
    starts_with_letter = re.match(r"√|{*[a-df-zα-ωŷ](?![a-z])", _unspelt(right), re.IGNORECASE)
    return left.text.isdecimal() and right.binding >= POWER and bool(starts_with_letter)


def _unspelt(term: Term) -> str:
    """With each LaTeX macro for a symbol as one letter, so that both notations agree."""
    return re.sub(r"\\(?!text|left|right)[a-zA-Z]+ ?", "α", term.text.replace(r"\sqrt", "√"))

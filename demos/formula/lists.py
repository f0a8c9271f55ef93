"""What the commas, spaces and line breaks between square brackets mean."""

from collections.abc import Callable
from typing import Any

from autodiff import holds_value
from demos.formula.tokens import Token, Tokens

DECIMAL_COMMA = "write a decimal with a point, as in 0.5, and put a space after any other comma"
NUMPY_WIDTH = 75  # characters


def read_list(tokens: Tokens, item: Callable[[], Any]) -> list[Any]:
    """Python's [1, 2], or NumPy's [1 2]."""
    items, commas, spaces = list[Any](), list[Token](), list[Token]()
    while tokens.peek().text not in ("]", "", ")", "}"):
        start = tokens.peek().start
        items.append(item())
        if comma := tokens.take_if(","):
            commas.append(comma)
        elif tokens.peek().text in ("]", ""):
            break
        elif tokens.peek().text == ";" or (
            type(items[-1]) is not list and _ends_row(tokens, start)
        ):
            raise tokens.mistake("put each row in brackets of its own: [[1, 2], [3, 4]]")
        elif tokens.is_spaced():
            spaces.append(tokens.peek())
        else:
            break
    is_mixed = spaces or any(tokens.text[c.start + 1 :][:1].isspace() for c in commas)
    for comma in filter(tokens.may_be_decimal, commas):  # [0,5, 1,5] and [0,5 1,5], or [1,000]
        digits = tokens.text[comma.start + 1 : comma.start + 3]
        if is_mixed or (digits.isdigit() and digits[0] == "0"):
            raise tokens.mistake(DECIMAL_COMMA, comma)
    if spaces and (commas or holds_value(items)):  # [x -1] may be x − 1
        raise tokens.mistake("put a comma here, or spaces on both sides of a sign", spaces[0])
    return items


def _ends_row(tokens: Tokens, start: int) -> bool:
    """Whether a line break follows, other than where NumPy would have found its line full."""
    item, line_break, _ = tokens.text[start : tokens.peek().start].partition("\n")
    line = tokens.text[tokens.text.rfind("\n", 0, start) + 1 : start] + item
    width = len(line[max(line.find("["), 0) :])
    return bool(line_break) and not NUMPY_WIDTH - len(item) - 6 <= width <= NUMPY_WIDTH

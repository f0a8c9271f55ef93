"""A whole formula, and the values that go with it."""

import re
from collections.abc import Collection, Mapping

from autodiff import Op, Value
from demos.formula.lists import DECIMAL_COMMA
from demos.formula.parser import Parser
from demos.formula.tokens import Mistake, Tokens
from demos.formula.vocabulary import Names, lowered

RESULT_NAMES = ("L", "f", "out")


def variables_in(text: str) -> dict[str, Value]:
    """The leaves that a text such as `w=2 x=[1, 2] b=-1/3` defines."""
    tokens, variables = Tokens(text), dict[str, Value]()
    parser = Parser(tokens, Names({}), in_formula=False)
    while tokens.peek().kind != "end":
        if not tokens.at_assignment():
            if variables and (tokens.peek().kind == "number" or tokens.peek().text == "-"):
                raise tokens.mistake("put several numbers in brackets: x=[1, 2]")
            raise tokens.mistake("expected name=value, as in x=3. Put the formula in quotes.")
        name, _ = tokens.take(), tokens.take()
        if name.text in variables:
            raise tokens.mistake(f"{name.text} is given twice", name)
        variables[name.text] = parser.apply(Value, name, parser.read(), name.text)
        if (comma := tokens.take_if(",", ";")) and tokens.may_be_decimal(comma):
            raise tokens.mistake("write a decimal with a point, or a list in brackets: [1, 5]")
    return variables


def evaluate(formula: str, given: Mapping[str, Value], ops: Collection[Op] = ()) -> Value:
    """Compute a formula. It may name its result and its steps: `z = w*x; f(w) = z^2`.

    A variable that was given as mu takes the label μ, if that is what the formula calls it.
    """
    return _evaluated(Tokens(formula), Names(given, ops))


def variables_of(text: str, known: Mapping[str, Value], ops: Collection[Op]) -> dict[str, Value]:
    """Those that a formula names, in its order. One that is not `known` starts at 1."""
    _evaluated(Tokens(text), names := Names(known, ops, invents=True))
    return {leaf.label: leaf for leaf in names.used}


def _evaluated(tokens: Tokens, names: Names) -> Value:
    parser = Parser(tokens, names, in_formula=True)
    while True:
        start, name = tokens.position, _heading(tokens)
        is_step = tokens.position == start + 2  # `z =`, and not `f(x) =`, which cannot be called
        result = parser.read()
        if tokens.may_be_decimal(tokens.peek()):
            raise tokens.mistake(DECIMAL_COMMA)
        if isinstance(result, Value) and result.op and not result.label:
            unused = (x for x in RESULT_NAMES if names.find(x) is None)
            result.label = lowered(name) or next(unused, "")
        names.variables[name] = result
        end = tokens.peek()
        tokens.take_if(".", ",", ";")  # or the end of the sentence that it stood in
        if tokens.peek().kind == "end":
            break
        if not is_step or not (end.text == ";" or tokens.at_assignment()):
            raise tokens.mistake(f"unexpected {end.text}", end)
    if isinstance(result, list | tuple):
        raise Mistake("the formula must be one number, not a list. Try sum([...]).")
    if not isinstance(result, Value):
        raise Mistake('the formula has no gradient to draw. Try: "x^2" x=3')
    return result


def _heading(tokens: Tokens) -> str:
    """Take `f =` or `f(x, y) =`, and return the f."""
    rest = tokens.all[tokens.position :]
    kinds = "".join("n" if token.kind == "name" else token.text[:1] for token in rest)
    heading = re.match(r"n(\([n,;|]*\))?=", kinds)
    if not heading or rest[heading.end() - 1].text != "=":
        return ""
    tokens.position += heading.end()
    return rest[0].text

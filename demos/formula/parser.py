"""A recursive-descent parser that computes as it reads. One method for each level of binding."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any

import autodiff
from autodiff import Value
from demos.formula import vocabulary
from demos.formula.tokens import Mistake, Token, Tokens
from demos.formula.vocabulary import CONSTANTS, FUNCTIONS, MODULES, WORDS, Function

RESULT_NAMES = ("L", "f", "out")


def variables_in(text: str) -> dict[str, Value]:
    """The leaves that a text such as `w=2 x=[1, 2] b=-1/3` defines."""
    tokens = Tokens(text)
    variables: dict[str, Value] = {}
    while tokens.peek().kind != "end":
        if not tokens.at_assignment():
            raise tokens.mistake("expected name=value, as in x=3. Put the formula in quotes.")
        name, _ = tokens.take(), tokens.take()
        if name.text in variables:
            raise tokens.mistake(f"{name.text} is given twice", name)
        parser = _Parser(tokens, None)
        variables[name.text] = parser.apply(Value, name, parser.read(), name.text)
        tokens.take_if(",", ";")
    return variables


def evaluate(formula: str, variables: Mapping[str, Value]) -> Value:
    """Compute a formula. It may start by naming its result, as in `loss = (w*x - y)^2`."""
    tokens = Tokens(formula)
    name = next((name for name in RESULT_NAMES if name not in variables), "")
    if tokens.at_assignment():
        name, _ = tokens.take().text, tokens.take()
    result = _Parser(tokens, variables).read()
    if tokens.peek().kind != "end":
        raise tokens.mistake(f"unexpected {tokens.peek().text}")
    if isinstance(result, list | tuple):
        raise Mistake("the formula must be one number, not a list. Try sum([...]).")
    if not isinstance(result, Value):
        raise Mistake('the formula has no gradient to draw. Try: "x^2" x=3')
    if result.op:
        result.label = name
    return result


class _Parser:
    def __init__(self, tokens: Tokens, variables: Mapping[str, Value] | None) -> None:
        """Without `variables`, what is read is the value of one."""
        self.tokens, self.variables = tokens, variables or {}
        self.in_formula = variables is not None

    def read(self) -> Any:
        try:
            return self.comparison()
        except RecursionError:
            raise self.tokens.mistake("this is nested too deeply") from None

    def comparison(self) -> Any:
        left = self.sum()
        if sign := self.tokens.take_if(*vocabulary.COMPARISONS):
            return self.apply(vocabulary.COMPARISONS[sign.text], sign, left, self.sum())
        return left

    def sum(self) -> Any:
        return self.chain(vocabulary.SUMS, self.product)

    def product(self) -> Any:
        return self.chain(vocabulary.PRODUCTS, self.signed)

    def chain(self, signs: Mapping[str, Function], operand: Callable[[], Any]) -> Any:
        left = operand()
        while sign := self.tokens.take_if(*signs):
            left = self.apply(signs[sign.text], sign, left, operand())
        return left

    def signed(self) -> Any:
        """As on a blackboard, −x² is −(x²)."""
        sign = self.tokens.take_if("-", "+", "√")
        if not sign:
            return self.power()
        x = self.signed()
        if sign.text == "-":  # an axis or an index must stay a whole number
            return -x if type(x) is int else self.apply(autodiff.negative, sign, x)
        return x if sign.text == "+" else self.apply(autodiff.sqrt, sign, x)

    def power(self) -> Any:
        base = self.suffixed()
        if sign := self.tokens.take_if("^"):
            return self.apply(autodiff.power, sign, base, self.signed())
        following = self.tokens.peek()
        starts_operand = following.kind in ("name", "number") or following.text in ("(", "√")
        if starts_operand and not self.tokens.at_assignment():
            advice = "a * is missing here: write 2*x, not 2x"
            raise self.tokens.mistake(advice if self.in_formula else "expected a comma or name=")
        return base

    def suffixed(self) -> Any:
        """An atom, and then any of: x², x[0], x.T, x.tanh()."""
        tokens, x = self.tokens, self.atom()
        while True:
            if tokens.peek().kind == "raised":
                exponent = tokens.take()
                x = self.apply(autodiff.power, exponent, x, float(exponent.text))
            elif bracket := tokens.take_if("["):
                x = self.apply(vocabulary.item, bracket, x, self.items(bracket, "]", self.index))
            elif tokens.take_if("."):
                name = tokens.take()
                if name.text == "T":
                    x = self.apply(autodiff.transpose, name, x)
                else:
                    x = self.call(name, x)
            else:
                return x

    def atom(self) -> Any:
        tokens = self.tokens
        if tokens.at_assignment() and not self.in_formula:
            raise tokens.mistake("a value is missing here")
        token = tokens.take()
        if token.kind == "number":
            is_whole = token.text.isdigit() and len(token.text) < 16
            return int(token.text) if is_whole else float(token.text)
        if token.kind == "name":
            return self.named(token)
        if token.text == "[":
            return self.items(token, "]", self.comparison)
        if token.text == "(":
            items = self.items(token, ")", self.comparison)
            return items[0] if len(items) == 1 else tuple(items)
        if token.text == "|":
            inside = self.sum()
            self.close(token, "|")
            return self.apply(autodiff.abs, token, inside)
        found = f", not {token.text}" if token.text else ""
        raise tokens.mistake(f"expected a number, a name or ({found}", token)

    def named(self, name: Token) -> Any:
        tokens, text = self.tokens, name.text
        is_call = tokens.peek().text == "("
        if text in self.variables and not (is_call and text in FUNCTIONS):
            return self.variables[text]
        if text in MODULES and tokens.take_if("."):
            return self.atom()
        if text in CONSTANTS or text in WORDS:
            return {**CONSTANTS, **WORDS}[text]
        if is_call or (text.lower() in FUNCTIONS and text != "σ"):
            return self.call(name)
        if not self.in_formula:
            raise tokens.mistake("a value is a number, or a list such as [1, 2]", name)
        if len(text) > 1 and all(letter in self.variables for letter in text):
            raise tokens.mistake(f"{text} has no value. Did you mean {'*'.join(text)}?", name)
        raise tokens.mistake(f"{text} has no value: add one, as in {text}=1", name)

    def call(self, name: Token, *first: Any) -> Any:
        tokens, function = self.tokens, FUNCTIONS.get(name.text.lower())
        if function is None:
            close = get_close_matches(name.text.lower(), FUNCTIONS, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"Choose from: {' '.join(FUNCTIONS)}"
            raise tokens.mistake(f"there is no function {name.text!r}. {hint}", name)
        bracket = tokens.take_if("(")
        if not bracket:
            raise tokens.mistake(f"{name.text} is a function: write {name.text}(x)", name)
        arguments = self.items(bracket, ")", self.argument)
        inputs = [x for keyword, x in arguments if not keyword]
        settings = {keyword: x for keyword, x in arguments if keyword}
        return self.apply(function, name, *first, *inputs, **settings)

    def argument(self) -> tuple[str, Any]:
        keyword = ""
        if self.tokens.at_assignment():
            keyword, _ = self.tokens.take().text, self.tokens.take()
        return keyword, self.comparison()

    def index(self) -> Any:
        def part() -> Any:
            return None if self.tokens.peek().text in (":", ",", "]") else self.comparison()

        parts = [part() if self.tokens.peek().text == ":" else self.comparison()]
        while len(parts) < 3 and self.tokens.take_if(":"):
            parts.append(part())
        return parts[0] if len(parts) == 1 else slice(*parts)

    def items(self, opening: Token, closing: str, item: Callable[[], Any]) -> list[Any]:
        found = []
        while self.tokens.peek().text not in (closing, ""):
            found.append(item())
            if not self.tokens.take_if(","):
                break
        self.close(opening, closing)
        return found

    def close(self, opening: Token, closing: str) -> None:
        if self.tokens.peek().kind == "end":
            raise self.tokens.mistake(f"this {opening.text} is never closed", opening)
        if not self.tokens.take_if(closing):
            raise self.tokens.mistake(f"expected {closing}, not {self.tokens.peek().text}")

    def apply(self, function: Function, at: Token, /, *inputs: Any, **settings: Any) -> Any:
        try:
            return vocabulary.differentiable(function(*inputs, **settings))
        except (ArithmeticError, LookupError, MemoryError, TypeError, ValueError) as error:
            raise self.tokens.mistake(" ".join(str(error).split()), at) from None

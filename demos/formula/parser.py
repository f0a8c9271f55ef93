"""A recursive-descent parser that computes as it reads. One method for each level of binding.

What has two likely meanings is never guessed: the mistake points at it and gives both spellings.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

import numpy as np

import autodiff
from demos.formula import vocabulary
from demos.formula.lists import DECIMAL_COMMA, read_list
from demos.formula.tokens import Token, Tokens
from demos.formula.vocabulary import CONSTANTS, METHODS, Function, Names, are_arrays, function_name

CLOSING = {"(": ")", "{": "}", "[": "]", "|": "|", "‖": "‖"}
OPENERS = ("(", "{", "√", "Σ", r"\frac")
NORMS = {"_1": 1, "₁": 1, "_2": None, "₂": None, "_F": None}
AS_IN_NUMPY = "write it as in NumPy: * / ^ go entry by entry, @ multiplies matrices, .T transposes"
HOW_FAR = "brackets are needed, to show how far {} reaches"


class Parser:
    def __init__(self, tokens: Tokens, names: Names, in_formula: bool) -> None:
        """Outside a formula, what is read is the value of a variable."""
        self.tokens, self.names, self.in_formula = tokens, names, in_formula
        self.is_typeset = tokens.is_typeset and in_formula
        self.inside = "" if in_formula else "["  # the nearest open bracket. Values are a list too
        self.in_setting = False  # where (2,1) is a shape, and no decimal
        self.has_dot_product = False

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
        tokens, left = self.tokens, self.product()
        while not self.at_signed_item() and (sign := tokens.take_if(*vocabulary.SUMS)):
            left = self.apply(vocabulary.SUMS[sign.text], sign, left, self.product())
        return left

    def at_signed_item(self) -> bool:
        """[1 -2] is two numbers, as NumPy and MATLAB have it, and [1 - 2] is one."""
        tokens = self.tokens
        is_list = self.inside == "[" and not (self.is_typeset and tokens.peek(1).kind != "number")
        return is_list and tokens.is_spaced() and not tokens.is_spaced(1)

    def product(self) -> Any:
        tokens, sign = self.tokens, None
        start, left = tokens.position, self.signed()  # where the latest factor starts
        while True:
            at = tokens.peek()
            if tokens.take_if(*vocabulary.PRODUCTS):
                sign, start, right = at.text, tokens.position, self.signed()
                self.has_dot_product |= sign == "·" and are_arrays(left, right)
                left = self.apply(vocabulary.PRODUCTS[sign], at, left, right)
            elif not self.at_operand():
                return left
            elif self.needs_no_sign(tokens.all[start : tokens.position], at):
                if sign == "/":
                    raise tokens.mistake(HOW_FAR.format("the division"))
                start, right = tokens.position, self.signed()
                left = self.apply(vocabulary.side_by_side, at, left, right)
            elif self.inside == "[" and tokens.is_spaced():
                return left  # the next item of a list
            else:
                raise tokens.mistake("a * is missing here")

    def needs_no_sign(self, factor: list[Token], following: Token) -> bool:
        """Even typed, 2x and (1 − y)ln(p) are products. But e^2x, 1_000, or x(1) of an array?"""
        if following.kind in ("number", "fraction") or following.text.startswith("_"):
            return False
        is_number = [x.kind for x in factor if x.text != "-"] == ["number"]
        is_clear = is_number or factor[-1].text == ")"
        return self.is_typeset or (is_clear and self.in_formula and self.inside != "[")

    def at_operand(self) -> bool:
        token = self.tokens.peek()
        if token.text in ("|", "‖"):
            return token.text != self.inside
        if token.kind == "sign":
            return token.text in OPENERS or (token.text == "[" and self.is_typeset)
        return token.kind != "end" and not self.tokens.at_assignment()

    def signed(self) -> Any:
        """As on a blackboard, −x² is −(x²), and Σ takes all of the product that follows it."""
        sign = self.tokens.take_if("-", "+", "√", "Σ")
        if not sign:
            return self.power()
        if sign.text == "Σ":
            if self.tokens.peek().text.startswith(("_", "^", *"ᵢⱼₖₙ")):
                raise self.tokens.mistake("leave out the index, and give arrays: Σ(w * x)")
            return self.apply(autodiff.sum, sign, self.product())
        if sign.text == "√":
            if self.tokens.peek().text == "[":
                raise self.tokens.mistake("write another root as a power: x^(1/3)")
            return self.apply(autodiff.sqrt, sign, self.unbracketed(sign))
        x = self.signed()
        if sign.text == "+":
            return x
        return -x if type(x) is int else self.apply(autodiff.negative, sign, x)  # an axis, say

    def unbracketed(self, before: Token) -> Any:
        """The x of √x, ln x or e^x. A product may follow, as in x²y or sin x cos x, but √2x?"""
        tokens, first = self.tokens, self.tokens.peek()
        x = self.signed()
        is_plain = first.text in CLOSING or (before.text == "^" and first.kind == "number")
        is_followed = self.is_typeset and self.at_operand() and not self.at_function()
        is_followed |= before.kind == "name" and tokens.peek().text == "/"
        if is_followed and not is_plain and not (before.text == "^" and tokens.is_spaced()):
            raise tokens.mistake(HOW_FAR.format(before.text))
        return x

    def at_function(self) -> bool:
        text = self.tokens.peek().text
        return self.names.find(text) is None and self.names.is_function(text)

    def power(self) -> Any:
        base = self.suffixed()
        if sign := self.tokens.take_if("^"):
            return self.raised(base, sign, lambda: self.unbracketed(sign))
        return base

    def raised(self, base: Any, sign: Token, read_exponent: Callable[[], Any]) -> Any:
        tokens = self.tokens
        following = [tokens.peek(ahead).text for ahead in range(5)]
        if self.names.find("T") is None and (following[0] == "T" or following[:3] == [*"{T}"]):
            tokens.position += 1 if following[0] == "T" else 3
            return self.apply(autodiff.transpose, sign, base)
        if following[:2] + following[3:] in ([*"{()}"], [*"{[]}"]):
            raise tokens.mistake("this looks like an index: write x1 for a name, or x^2", sign)
        exponent = read_exponent()
        if type(exponent) is int and np.ndim(base) == 2 and tokens.text[sign.start] != "*":
            if exponent == -1:
                raise tokens.mistake(
                    "there is no matrix inverse. For each entry's, write 1/W", sign
                )
            if exponent > 1 and tokens.is_latex and len(set(np.shape(base))) == 1:
                raise tokens.mistake(
                    "write W @ W for a matrix's square, W**2 for each entry's", sign
                )
        return self.apply(autodiff.power, sign, base, exponent)

    def suffixed(self) -> Any:
        """An atom, and then any of: x², x^{2}, x[0], xᵀ, x.T, x.tanh()."""
        tokens, x = self.tokens, self.atom()
        while True:
            is_apart = tokens.is_spaced() and (self.inside == "[" or self.is_typeset)
            if tokens.peek(1).text == "{" and (sign := tokens.take_if("^")):
                x = self.raised(x, sign, self.braced)
            elif not is_apart and are_arrays(x) and (bracket := tokens.take_if("[")):
                x = self.apply(vocabulary.item, bracket, x, self.items(bracket, self.index))
            elif sign := tokens.take_if("ᵀ"):
                x = self.apply(autodiff.transpose, sign, x)
            elif tokens.peek().text in (".*", "./", ".^", "'"):  # in MATLAB, * is not NumPy's
                raise tokens.mistake(AS_IN_NUMPY)
            elif tokens.peek(1).kind != "name" or not tokens.take_if("."):
                return x
            elif (name := tokens.take()).text == "T":
                x = self.apply(autodiff.transpose, name, x)
            else:
                x = self.call(name, METHODS, x)

    def atom(self) -> Any:
        tokens = self.tokens
        if tokens.at_assignment() and not self.in_formula:
            raise tokens.mistake("a value is missing here")
        if self.is_typeset and tokens.peek().kind == "name":
            tokens.split(self.names.pieces(tokens.peek().text))
        token = tokens.take()
        if token.kind == "number":
            is_whole = token.text.isdigit() and len(token.text) < 16
            return int(token.text) if is_whole else float(token.text)
        if token.kind == "fraction":
            above, below = token.text.split("\N{FRACTION SLASH}")
            return int(above) / int(below)
        if token.kind == "name" or token.text in CONSTANTS:
            return self.named(token)
        if token.text == r"\frac":
            return self.apply(autodiff.divide, token, self.braced(), self.braced())
        if token.text in ("(", "{"):
            return self.bracketed(token)
        if token.text == "[":
            with self.within(token):
                items = read_list(tokens, self.comparison)
            return items[0] if self.is_typeset and len(items) == 1 else items  # −[y ln p + …]
        if token.text in ("|", "‖"):
            return self.between_bars(token)
        if token.text in ("...", "…"):
            raise tokens.mistake("some numbers were left out here. Give them all", token)
        found = f", not {token.text}" if token.text else ""
        raise tokens.mistake(f"expected a number, a name or ({found}", token)

    def braced(self) -> Any:
        if opening := self.tokens.take_if("{"):
            return self.bracketed(opening)
        raise self.tokens.mistake(r"expected {, as in \frac{a}{b}")

    def bracketed(self, opening: Token) -> Any:
        tokens, first = self.tokens, self.tokens.position
        items = self.items(opening, self.comparison)
        if len(items) == 1:
            return items[0]
        for token in [] if self.in_setting else tokens.all[first : tokens.position]:
            if tokens.may_be_decimal(token):
                raise tokens.mistake(DECIMAL_COMMA, token)
        return tuple(items)

    def between_bars(self, opening: Token) -> Any:
        """|x|, and the norm: ‖x‖, ||x|| or ‖x‖₁."""
        tokens, is_double = self.tokens, self.tokens.peek().text == "|"
        with self.within(opening):
            x = self.sum()
        if opening.text == "|" and is_double and getattr(x, "op", None) is autodiff.abs:
            [x] = x.operands
        elif opening.text == "|":
            return self.apply(autodiff.abs, opening, x)
        if not (which := tokens.take_if(*NORMS)) and tokens.peek().text.startswith("_"):
            raise tokens.mistake("the norms are ‖x‖_1, ‖x‖_2 and ‖W‖_F. For ‖x‖_∞ write max(|x|)")
        if which and which.text in ("_2", "₂") and np.ndim(x) == 2 and min(np.shape(x)) > 1:
            raise tokens.mistake(
                "there is no spectral norm. For that of all entries, write ‖W‖", which
            )
        return self.apply(autodiff.norm, opening, x, ord=NORMS[which.text] if which else None)

    def named(self, name: Token) -> Any:
        tokens, text = self.tokens, name.text
        is_call, is_function = tokens.peek().text == "(", self.names.is_function(text)
        if self.names.find(text) is not None and not (is_call and is_function):
            return self.names.use(text)
        if self.names.find(text) is not None and self.is_typeset:
            ways = f"write {text}*(…) for a product, or rename the variable"
            raise tokens.mistake(f"{text} is both a variable and a function: {ways}", name)
        if text.endswith("'") and are_arrays(self.names.find(text[:-1])):
            raise tokens.mistake(AS_IN_NUMPY, name)
        if text in vocabulary.MODULES and tokens.take_if("."):
            name = tokens.take()
            if text == "torch" and name.text in ("std", "var"):
                raise tokens.mistake(
                    f"PyTorch divides by n − 1: write {name.text}(x, ddof=1)", name
                )
            is_method = function_name(name.text) in METHODS
            return self.call(name, METHODS) if is_method else self.named(name)
        if text in (fixed := CONSTANTS | vocabulary.WORDS):
            return fixed[text]
        if text in vocabulary.CONTAINERS and is_call:
            return self.call(name, {function_name(text): autodiff.identity})
        if is_call or (is_function and (self.at_operand() or text not in ("σ", "sigma"))):
            return self.call(name, self.names.functions)
        if not self.in_formula:
            raise tokens.mistake("a value is a number, or a list such as [1, 2]", name)
        if len(pieces := self.names.pieces(text)) > 1:
            raise tokens.mistake(f"{text} has no value. Did you mean {'*'.join(pieces)}?", name)
        if self.names.invents:
            return self.names.use(text)
        raise tokens.mistake(f"{text} has no value: add one, as in {text}=1", name)

    def call(self, name: Token, known: dict[str, Function], *first: Any) -> Any:
        tokens, called = self.tokens, function_name(name.text)
        function = known.get(called)
        if function is None:
            close = get_close_matches(called, known)
            close.sort(key=lambda other: sorted(other) != sorted(called))  # tahn is tanh, not tan
            hint = f"Did you mean {close[0]}?" if close else f"Choose from: {' '.join(known)}"
            raise tokens.mistake(f"there is no function {name.text!r}. {hint}", name)
        if sign := tokens.take_if("^"):  # sin²(x)
            exponent = self.atom()
            if type(exponent) is not int or exponent < 1:
                raise tokens.mistake(f"write a power after the bracket: {name.text}(x)^2", sign)
            return self.apply(autodiff.power, sign, self.call(name, known, *first), exponent)
        if bracket := tokens.take_if("(", "{"):
            inputs, settings = self.arguments(bracket, function, list(first))
        elif self.is_typeset and self.at_operand() and not first:
            inputs, settings = [self.unbracketed(name)], {}
        else:
            raise tokens.mistake(f"{name.text} is a function: write {name.text}(x)", name)
        if called == "mean" and self.has_dot_product and not are_arrays(*inputs[:1]):
            raise tokens.mistake(f"· has left one number only. {vocabulary.WHICH_PRODUCT}", name)
        return self.apply(function, name, *inputs, **settings)

    def arguments(
        self, bracket: Token, function: Function, inputs: list[Any]
    ) -> tuple[list[Any], dict[str, Any]]:
        tokens, was_in_setting = self.tokens, self.in_setting
        arity = len(function.rules) if isinstance(function, autodiff.Op) else np.inf
        settings: dict[str, Any] = {}

        def argument() -> None:
            keyword = tokens.at_assignment() and (tokens.take().text, tokens.take())[0]
            self.in_setting = bool(keyword) or len(inputs) >= arity
            if keyword in vocabulary.BOOKKEEPING:
                while tokens.peek().text not in (",", ")", ""):
                    tokens.take()
            elif keyword:
                settings[keyword] = self.comparison()
            else:
                inputs.append(self.comparison())

        self.items(bracket, argument)
        self.in_setting = was_in_setting
        return inputs, settings

    def index(self) -> Any:
        def part() -> Any:
            return None if self.tokens.peek().text in (":", ",", "]") else self.comparison()

        self.inside = "("  # a space separates nothing here
        parts = [part() if self.tokens.peek().text == ":" else self.comparison()]
        while len(parts) < 3 and self.tokens.take_if(":"):
            parts.append(part())
        return parts[0] if len(parts) == 1 else slice(*parts)

    def items(self, opening: Token, item: Callable[[], Any]) -> list[Any]:
        found = []
        with self.within(opening):
            while self.tokens.peek().text not in (CLOSING[opening.text], ""):
                found.append(item())
                if not self.tokens.take_if(","):
                    break
        return found

    @contextmanager
    def within(self, opening: Token) -> Iterator[None]:
        """Read what is inside a bracket, and then its closing one."""
        tokens, closing = self.tokens, CLOSING[opening.text]
        outside, self.inside = self.inside, opening.text
        yield
        self.inside = outside
        if tokens.peek().kind == "end":
            raise tokens.mistake(f"this {opening.text} is never closed", opening)
        if not tokens.take_if(closing):
            raise tokens.mistake(f"expected {closing}, not {tokens.peek().text}")

    def apply(self, function: Function, at: Token, /, *inputs: Any, **settings: Any) -> Any:
        try:
            return vocabulary.differentiable(function(*inputs, **settings))
        except (ArithmeticError, LookupError, MemoryError, TypeError, ValueError) as error:
            raise self.tokens.mistake(" ".join(str(error).split()), at) from None

"""An op's inputs and settings, read from its forward function, and checks on its rules."""

import inspect
from collections.abc import Callable, Mapping
from inspect import Parameter
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from ..data import frozen
from ..value import Value, holds_value
from .spellings import advice_on_keyword


class Signature:
    """Positional parameters are inputs. Keyword-only parameters are settings."""

    def __init__(self, forward: Callable[..., Any]) -> None:
        if not callable(forward):
            raise TypeError('@op goes above a function, bare or with keywords: @op(symbol="×")')
        self.op = forward.__name__
        parameters = inspect.signature(forward).parameters.values()
        if any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in parameters):
            raise TypeError(
                f"{self.op} takes *args or **kwargs, but each input of an op needs a name for its "
                f"rule. For any number of inputs take a list: def {self.op}(xs: list)"
            )
        inputs = [p for p in parameters if p.kind is not p.KEYWORD_ONLY]
        self.inputs = tuple(p.name for p in inputs)
        self.settings = tuple(p.name for p in parameters if p.kind is p.KEYWORD_ONLY)
        self.defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
        self.lists = {i for i, p in enumerate(inputs) if _says_list(p.annotation)}
        self.untyped = {i for i, p in enumerate(inputs) if p.annotation is p.empty}
        # A call with just this many operands, and no keywords, needs no binding.
        self.plain_arity = -1 if self.settings else len(inputs)

    def is_list(self, position: int, x: Any) -> bool:
        """Whether `x` is a list input. Without an annotation, [1, 2] is a way to write an array."""
        if position in self.untyped and isinstance(x, list):
            return any(isinstance(item, Value | np.ndarray) for item in x)
        return position in self.lists

    def bind(
        self, operands: tuple[Any, ...], keywords: Mapping[str, Any]
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """Sort a call into inputs and settings. As in `sum(x, 0)`, one setting may go unnamed."""
        given = dict(zip(self.inputs + self.settings[:1], operands))
        if len(given) < len(operands):
            raise self._miscalled(f"it got {len(operands)} positional arguments")
        for name in keywords:
            if name in given or (name not in self.settings and name not in self.inputs):
                advice = "" if name in given else advice_on_keyword(name)
                raise self._miscalled(f"it got an unexpected or repeated argument {name!r}{advice}")
        given = {**self.defaults, **given, **keywords}
        try:
            settings = {name: self._setting(name, given[name]) for name in self.settings}
            return tuple([given[name] for name in self.inputs]), settings
        except KeyError as missing:
            raise self._miscalled(f"{missing} is missing") from None

    def _setting(self, name: str, setting: Any) -> Any:
        if setting is None or isinstance(setting, int | type):
            return setting
        if holds_value(setting):
            raise TypeError(
                f"{name} is a setting of {self.op}, so it cannot be a Value. Pass a plain number, "
                "or make it an input: put it before the * and give it a rule."
            )
        return frozen(setting)

    def _miscalled(self, problem: str) -> TypeError:
        return TypeError(f"the op is called as {self.op}({self._parameters()}), but {problem}")

    def position(self, name: str) -> int:
        """Where the input that `.wrt(name)` speaks of stands."""
        if name in self.inputs:
            return self.inputs.index(name)
        if not isinstance(name, str):
            raise TypeError(f"wrt takes the name of an input:\n\n{self.sketch(self.inputs[0])}")
        from difflib import get_close_matches

        likely = get_close_matches(name, self.inputs, cutoff=0)[0]
        kind = "is a setting, not an input," if name in self.settings else "is not an input"
        raise ValueError(
            f"{name!r} {kind} of {self.op}({self._parameters()}). "
            f"Did you mean {likely!r}?\n\n{self.sketch(likely)}"
        )

    def check_rule(self, rule: Callable[..., Any], name: str) -> None:
        expected = ("grad", "out", *self.inputs)
        if type(rule) is FunctionType and _names(rule.__code__) == (expected, self.settings):
            return  # as for our own rules, on which `inspect` would spend a fifth of the import
        signature = inspect.signature(rule)
        try:
            bound = signature.bind(*expected, **dict.fromkeys(self.settings))
            # A parameter named x that would be handed y is a slip that no later check could see.
            fits = all(
                parameter == given or parameter not in expected or expected.count(parameter) > 1
                for parameter, given in bound.arguments.items()
            )
        except TypeError:
            fits = False
        if not fits:
            raise TypeError(
                f"the rule {rule.__name__}{signature} has the wrong signature. A rule takes the "
                f"upstream gradient, the op's output, then all of its inputs and settings:\n\n"
                f"{self.sketch(name)}"
            )

    def sketch(self, name: str) -> str:
        """The rule for `name` as it should be written, less its arithmetic."""
        return (
            f'    @{self.op}.wrt("{name}")\n'
            f"    def {self.op}_d{name}(grad, out, {self._parameters()}):\n"
            f"        return grad * ...  # times ∂out/∂{name}\n"
        )

    def _parameters(self) -> str:
        return ", ".join([*self.inputs, *(["*", *self.settings] if self.settings else [])])


def _names(code: CodeType) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A function's positional parameters, and its keyword-only ones."""
    names, count = code.co_varnames, code.co_argcount
    return names[:count], names[count : count + code.co_kwonlyargcount]


def _says_list(annotation: Any) -> bool:
    return annotation is list or (
        annotation is not Parameter.empty and str(annotation).partition("[")[0] == "list"
    )

"""@op: a forward function, plus one gradient rule for each input.

    @op(symbol="×")
    def multiply(x, y):
        return x * y

    @multiply.wrt("x")
    def multiply_dx(grad, out, x, y):
        return grad * y

Every op obeys one law: plain numbers or arrays in, plain out; any Value in, a Value out. So a
rule called with numbers gives a gradient, and the same rule called with Values gives a graph,
which can be differentiated again, printed as a formula or written out as a program.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial, update_wrapper
from typing import Any, TypeVar, overload

from numpy import float64

from .data import NUMBERS, Array, as_result
from .guards import errors
from .guards.outside import guard_outside
from .guards.settings import kept
from .guards.signatures import Signature
from .modes import MODE, USUAL
from .operands import read
from .origins import is_users
from .tracing import call_in_mode
from .value import Value

Function = Callable[..., Any]
Rule = TypeVar("Rule", bound=Function)
Operands = tuple[Any, ...]
Settings = Mapping[str, Any]


class Op:
    """A differentiable function. Make one with `@op`, and give it its rules with `.wrt`."""

    def __init__(
        self, forward: Function, symbol: str = "", python: str = "", latex: str = ""
    ) -> None:
        update_wrapper(self, forward, updated=())
        self.forward = forward
        self.name = forward.__name__
        self.symbol = symbol or self.name
        self.python, self.latex = python, latex
        self.signature = Signature(forward)
        self.rules: list[Any] = [None] * len(self.signature.inputs)  # None: no rule, so far
        self.positions = range(len(self.rules))
        self.is_users = is_users(forward.__module__)
        self.is_arithmetic = False  # true of + − × ÷ and **, set in ops/arithmetic.py

    def wrt(self, name: str) -> Callable[[Rule], Rule]:
        """Decorate the rule for one input: `rule(grad, out, *inputs)` returns its gradient."""
        position = self.signature.position(name)

        def attach(rule: Rule) -> Rule:
            self.signature.check_rule(rule, name)
            self.rules[position] = rule
            return rule

        return attach

    def __call__(self, *operands: Any, **settings: Any) -> Any:
        """Run the forward function on plain numbers. If a Value took part, make a node."""
        if self.is_arithmetic and len(operands) == 2 and not settings and MODE.get() is USUAL:
            # The whole idea, for two scalars: take their numbers, compute, and remember.
            a, b = operands
            x = float64(a) if type(a) in NUMBERS else a._data if isinstance(a, Value) else None
            y = float64(b) if type(b) in NUMBERS else b._data if isinstance(b, Value) else None
            if type(x) is type(y) is float64 and (isinstance(a, Value) or isinstance(b, Value)):
                return Value(self.forward(x, y), "", self, operands, (x, y))

        # The same for any op, with keywords, arrays and lists.
        if settings or len(operands) != self.signature.plain_arity:
            operands, settings = self.signature.bind(operands, settings)
        if MODE.get() is not USUAL:  # under no_grad(), say
            return call_in_mode(self, operands, settings)
        return self.apply(operands, settings)

    def apply(self, operands: Operands, settings: Settings) -> Any:
        """Take the operands' numbers, compute, and remember."""
        operands, arguments, has_value = read(self, operands)
        out = self.run(arguments, settings)
        return self.record(out, operands, arguments, settings) if has_value else out

    def run(self, arguments: Operands, settings: Settings) -> Array:
        """The forward function, with the op and the shapes named in any error."""
        try:
            out = self.forward(*arguments, **settings) if settings else self.forward(*arguments)
            return out if type(out) is float64 else as_result(out)
        except Exception as error:
            errors.blame_forward(error, self, arguments, settings)
            raise

    def record(
        self, out: Array, operands: Operands, arguments: Operands, settings: Settings
    ) -> Value:
        """Make the node that holds `out`, and all that its rules will need."""
        if type(out) is not float64:
            out.setflags(False)  # read-only
        node = Value(out, "", self, operands, arguments)
        if settings:
            node.settings = kept(settings)
        if self.is_users:
            guard_outside(node)
        return node

    def __reduce__(self) -> str:
        return self.forward.__qualname__  # pickled by name, as functions are

    def __repr__(self) -> str:
        return f"<op {self.name}>"


@overload
def op(forward: Function, /) -> Op: ...
@overload
def op(*, symbol: str = "", python: str = "", latex: str = "") -> Callable[[Function], Op]: ...
def op(forward: Any = None, /, *, symbol: str = "", python: str = "", latex: str = "") -> Any:
    r"""Turn a function of numbers and arrays into an op. Keyword-only parameters are settings.

    `symbol` is what pictures and formulas call it, and `latex` (r"\sqrt{$x}") is how it is
    typeset. `python` ("x * y") is how `compile` writes a built-in op; yours it always calls.
    """
    if forward is None:
        return partial(op, symbol=symbol, python=python, latex=latex)
    return Op(forward, symbol, python, latex)

"""Value: a number or an array that remembers the op it came from.

Read this first, then op.py (how an op makes a node) and backward.py (the chain rule).
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import count
from typing import TYPE_CHECKING, Any

from numpy import float64, ndarray

from . import memory, views
from .data import NUMBERS, ZERO, Array, as_data, is_objects
from .groups import GROUP
from .guards import errors
from .lists import flat
from .methods import Methods
from .modes import MODE, USUAL, refuse_while_tracing
from .origins import Source, users_line

if TYPE_CHECKING:
    from .op import Op

clock = count(0.0)  # stamps each node, so that sorting by stamp puts inputs before their results


class Value(Methods, metaclass=memory.lean):  # type: ignore[metaclass]
    """A node of the computation graph: a leaf that you made, or the result of an op.

    Arithmetic is here. `.exp()`, `.sum()`, indexing and the like are in methods.py.
    """

    __slots__ = (
        *("label", "op", "operands", "arguments", "group", "_data", "_grad", "_born"),
        *("__dict__", "__weakref__"),  # so that you can keep attributes of your own: p.m = 0
    )
    settings: Mapping[str, Any] = {}  # the op's keyword arguments, such as axis
    source: Source | None = None  # the user's line that made this node, under trace_source()
    _requires_grad = True

    def __init__(
        self,
        data: Any,
        label: str = "",
        _op: Op | None = None,
        _operands: tuple[Any, ...] = (),
        _arguments: tuple[Any, ...] = (),
        requires_grad: bool = True,
    ) -> None:
        if not isinstance(label, str):
            raise errors.bad_label(label)
        self.label = label
        self.op = _op  # what made this node; None for a leaf
        self.operands = _operands  # what the op was called with: Values, constants, lists of them
        self.arguments = _arguments  # the same as plain numbers, just as the forward pass saw them
        self.group = GROUP.get()  # the box that pictures draw around it
        self._data: Array = data
        self._grad: Array = ZERO
        if _op is None:
            self._take(data)
            if requires_grad is not True:
                self.requires_grad = requires_grad
        self._born = next(clock)

    def _take(self, data: Any) -> None:
        """Keep a copy of the user's numbers."""
        if type(data) in NUMBERS:
            self._data = float64(data)  # unlike Python's float, it follows IEEE rules as arrays do
        elif not holds_value(data):
            self._data = as_data(data, copy=True)
        else:  # Value([a, b]) is no leaf: it stays connected to a and b
            data = data.tolist() if is_objects(data) else data
            node = ops.identity(data) if isinstance(data, Value) else ops.stack(data)
            self.op, self.operands, self.arguments = node.op, node.operands, node.arguments
            self.settings, self._data = node.settings, node._data
        if MODE.get().sources:
            self.source = users_line()

    # Each operator calls an op, which makes the new node

    # fmt: off
    def __add__(self, other: Any) -> Value: return ops.add(self, other)
    def __sub__(self, other: Any) -> Value: return ops.subtract(self, other)
    def __mul__(self, other: Any) -> Value: return ops.multiply(self, other)
    def __truediv__(self, other: Any) -> Value: return ops.divide(self, other)
    def __pow__(self, other: Any) -> Value: return ops.power(self, other)
    def __neg__(self) -> Value: return ops.negative(self)
    def __radd__(self, other: Any) -> Value: return ops.add(other, self)
    def __rsub__(self, other: Any) -> Value: return ops.subtract(other, self)
    def __rmul__(self, other: Any) -> Value: return ops.multiply(other, self)
    def __rtruediv__(self, other: Any) -> Value: return ops.divide(other, self)
    def __rpow__(self, other: Any) -> Value: return ops.power(other, self)
    # fmt: on

    @property
    def inputs(self) -> tuple[Value, ...]:
        """The Values that feed this node, one for each arc."""
        return tuple([item for item in flat(self.operands) if isinstance(item, Value)])

    # The backward pass

    def backward(self, seed: Any = None, *, break_at: Any = None) -> None:
        """Give every Value behind this one its `.grad`, which is ∂self/∂value.

        An array needs a `seed`: the gradient to start from. `break_at` (a Value, a label, an op
        or a predicate on nodes) stops in your debugger before the rules of each node it matches.
        """
        if break_at is None and MODE.get() is USUAL:
            backward.backward(self, seed)
        else:
            from .stepping.intercepting import intercepted

            intercepted(self, seed, break_at)

    @property
    def _backward(self) -> Callable[[], None]:
        """`node._backward()` is one step of the pass, by hand: it sends `.grad` to the inputs."""

        def send_back() -> None:
            for input, contribution in backward.arcs(self, as_data(self.grad)):
                input._grad = input._grad + contribution

        return send_back

    @_backward.setter
    def _backward(self, function: Any) -> None:
        raise errors.own_backward()

    def zero_grad(self) -> None:
        refuse_while_tracing("zeroing .grad", "Call it outside.")
        self._grad = ZERO

    # The numbers

    @property
    def data(self) -> Any:
        """A float or an array. Edit a leaf's freely: past forward passes keep what they saw."""
        if MODE.get().tracer:
            refuse_while_tracing("reading .data")
        return float(self._data) if type(self._data) is float64 else memory.data_of(self)

    @data.setter
    def data(self, data: Any) -> None:
        if MODE.get().tracer:
            refuse_while_tracing("setting .data")
        if self.op is not None:
            raise errors.read_only(self.op.name)
        if data is not self._data:  # as it is after `p.data -= step` on an array
            is_scalar = type(data) in NUMBERS and type(self._data) is float64
            self._data = float64(data) if is_scalar else memory.new_data(self, data)

    @property
    def grad(self) -> Any:
        """The gradient, shaped like `.data`. A leaf adds it up over backward passes."""
        if MODE.get().tracer:
            refuse_while_tracing("reading .grad")
        if self._grad is ZERO and (part := views.part_of_leafs_grad(self)) is not None:
            return part  # as for W[0].grad, where W[0] is a new node
        if type(self._data) is float64:
            return float(self._grad) + 0.0  # never −0
        return self._grad if type(self._grad) is ndarray else memory.grad_of(self)

    @grad.setter
    def grad(self, grad: Any) -> None:
        if MODE.get().tracer:
            refuse_while_tracing("setting .grad", "Do it outside.")
        if self.op is not None:
            views.start_by_hand(self, grad)
        if grad is None:
            self._grad = ZERO
        elif type(grad) in NUMBERS and type(self._data) is float64:
            self._grad = float(grad)
        elif grad is not self._grad:
            self._grad = memory.new_grad(self, grad)

    @property
    def requires_grad(self) -> bool:
        """Set it to False to freeze a weight: it then gets no gradient, and no update."""
        return self._requires_grad

    @requires_grad.setter
    def requires_grad(self, wanted: bool) -> None:
        refuse_while_tracing("setting .requires_grad", "Do it outside.")
        if wanted not in (True, False) or (self.op is not None and not wanted):
            raise errors.cannot_freeze(self, wanted)
        self._requires_grad = bool(wanted)
        if not wanted:
            self.zero_grad()


def as_value(x: Any) -> Value:
    return x if isinstance(x, Value) else Value(x)


def numbers_of(x: Any) -> Array:
    """A Value's own numbers, with no copy and no guard. Anything else stays as it is."""
    return x._data if isinstance(x, Value) else x


def holds_value(x: Any) -> bool:
    """Whether `x` is a Value, or nested lists, tuples or arrays with one inside."""
    if isinstance(x, (list, tuple)):
        return any(map(holds_value, x))
    return isinstance(x, Value) or (is_objects(x) and holds_value(x.tolist()))


# These come last because they are made of Values, and Value's methods are made of them.
from . import backward, ops  # noqa: E402

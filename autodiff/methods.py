"""All else that a Value can do: each method only calls an op, or answers Python or NumPy."""

# mypy: disable-error-code="attr-defined, arg-type, return-value"
from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from . import objects
from .data import ZERO, Array, Shape
from .guards import errors, spellings
from .guards.lost_updates import no_lost_update
from .modes import MODE, refuse_while_tracing
from .numerals import FEW, number
from .views import part_of_leafs_grad

if TYPE_CHECKING:
    from .op import Op
    from .value import Value

MOST_ENTRIES = 30  # that a repr shows


def _like(function: Any) -> Any:
    """The method `v.f(...)` that means `np.f(v, ...)`."""

    def method(self: Value, *args: Any, **kwargs: Any) -> Any:
        return self.__array_function__(function, (), (self, *args), kwargs)

    method.__name__, method.__doc__ = function.__name__, f"As np.{function.__name__}."
    return method


class Methods:
    """The part of Value that a reader of the core can do without."""

    __slots__ = ()
    _data: Array
    _was_argument = False  # of `grad` or its like, which is as good a sign as having a `.grad`
    _is_weight: bool | None = None  # None where nothing says whether this leaf is one
    _guards: tuple[Any, ...] = ()  # see guards/untaken.py and guards/outside.py
    _in_branch = False
    _is_variable = False  # true of what `grad` and its kin pass to a function

    @property
    def shape(self) -> Shape:
        return self._data.shape

    @property
    def ndim(self) -> int:
        return self._data.ndim

    @property
    def size(self) -> int:
        return self._data.size

    @property
    def dtype(self) -> np.dtype:
        if not self.shape and objects.is_numpys_mean(sys._getframe(1)):
            return np.dtype(object)
        return self._data.dtype

    def item(self) -> float:
        """The one number that this Value holds."""
        refuse_while_tracing("reading .item()")
        return float(self._data.item())

    def detach(self) -> Value:
        """The same numbers, with no way back for the gradient."""
        leaf = Value(ops.stop_gradient(self))
        leaf._is_weight = False
        return leaf

    @property
    def _prev(self) -> set[Value]:
        """As in micrograd, for drawing code written against it."""
        return set(self.inputs)

    @property
    def _op(self) -> str:
        """As in micrograd, for drawing code written against it."""
        if self.op is ops.power and self.operands and not isinstance(self.operands[1], Methods):
            return f"**{number(self.arguments[1], 6)}".replace("−", "-")
        if self.op is None:
            return ""
        return {"multiply": "*", "relu": "ReLU"}.get(self.op.name, self.op.symbol)

    # fmt: off
    def __matmul__(self, other: Any) -> Value: return ops.matmul(self, other)
    def __rmatmul__(self, other: Any) -> Value: return ops.matmul(other, self)
    def __floordiv__(self, other: Any) -> Value: return ops.floor_divide(self, other)
    def __rfloordiv__(self, other: Any) -> Value: return ops.floor_divide(other, self)
    def __mod__(self, other: Any) -> Value: return ops.mod(self, other)
    def __rmod__(self, other: Any) -> Value: return ops.mod(other, self)
    def __pos__(self) -> Value: return self
    def __abs__(self) -> Value: return ops.abs(self)
    def __getitem__(self, index: Any) -> Value: return ops.getitem(self, _parts(index))

    def __iadd__(self, other: Any) -> Value: return no_lost_update(self, "+", other) + other
    def __isub__(self, other: Any) -> Value: return no_lost_update(self, "-", other) - other
    def __imul__(self, other: Any) -> Value: return no_lost_update(self, "*", other) * other
    def __itruediv__(self, other: Any) -> Value: return no_lost_update(self, "/", other) / other
    def __ipow__(self, other: Any) -> Value: return no_lost_update(self, "**", other) ** other
    def __imatmul__(self, other: Any) -> Value: return no_lost_update(self, "@", other) @ other

    def __lt__(self, other: Any) -> Any: return ops.less(self, other)
    def __le__(self, other: Any) -> Any: return ops.less_equal(self, other)
    def __gt__(self, other: Any) -> Any: return ops.greater(self, other)
    def __ge__(self, other: Any) -> Any: return ops.greater_equal(self, other)
    def __eq__(self, other: Any) -> Any: return self._compare(ops.equal, other)
    def __ne__(self, other: Any) -> Any: return self._compare(ops.not_equal, other)
    def __and__(self, other: Any) -> Any: return ops.logical_and(self, other)
    def __or__(self, other: Any) -> Any: return ops.logical_or(self, other)
    def __invert__(self) -> Any: return ops.logical_not(self)
    __rand__, __ror__, __hash__ = __and__, __or__, object.__hash__

    def square(self) -> Value: return ops.square(self)
    def sqrt(self) -> Value: return ops.sqrt(self)
    def exp(self) -> Value: return ops.exp(self)
    def log(self) -> Value: return ops.log(self)
    def log1p(self) -> Value: return ops.log1p(self)
    def exp2(self) -> Value: return ops.exp2(self)
    def expm1(self) -> Value: return ops.expm1(self)
    def log2(self) -> Value: return ops.log2(self)
    def log10(self) -> Value: return ops.log10(self)
    def sin(self) -> Value: return ops.sin(self)
    def cos(self) -> Value: return ops.cos(self)
    def tan(self) -> Value: return ops.tan(self)
    def arcsin(self) -> Value: return ops.arcsin(self)
    def arccos(self) -> Value: return ops.arccos(self)
    def arctan(self) -> Value: return ops.arctan(self)
    def sinh(self) -> Value: return ops.sinh(self)
    def cosh(self) -> Value: return ops.cosh(self)
    def tanh(self) -> Value: return ops.tanh(self)
    def sigmoid(self) -> Value: return ops.sigmoid(self)
    def relu(self) -> Value: return ops.relu(self)
    def abs(self) -> Value: return ops.abs(self)
    def reciprocal(self) -> Value: return ops.reciprocal(self)
    def sign(self) -> Value: return ops.sign(self)
    def floor(self) -> Value: return ops.floor(self)
    def ceil(self) -> Value: return ops.ceil(self)
    __floor__, __ceil__ = floor, ceil
    def conjugate(self) -> Value: return self  # np.var asks each entry of an array for it
    def arctan2(self, other: Any) -> Value: return ops.arctan2(self, other)
    def hypot(self, other: Any) -> Value: return ops.hypot(self, other)
    def maximum(self, other: Any) -> Value: return ops.maximum(self, other)
    def minimum(self, other: Any) -> Value: return ops.minimum(self, other)
    def clip(self, min: Any = None, max: Any = None) -> Value: return ops.clip(self, min, max)
    def dot(self, other: Any) -> Value: return ops.dot(self, other)
    def matmul(self, other: Any) -> Value: return ops.matmul(self, other)

    def sum(self, axis: Any = None, **how: Any) -> Value: return ops.sum(self, axis=axis, **how)
    def mean(self, axis: Any = None, **how: Any) -> Value: return ops.mean(self, axis=axis, **how)
    def max(self, axis: Any = None, **how: Any) -> Value: return ops.max(self, axis=axis, **how)
    def min(self, axis: Any = None, **how: Any) -> Value: return ops.min(self, axis=axis, **how)
    def prod(self, axis: Any = None, **how: Any) -> Value: return ops.prod(self, axis=axis, **how)
    def var(self, axis: Any = None, **how: Any) -> Value: return ops.var(self, axis=axis, **how)
    def std(self, axis: Any = None, **how: Any) -> Value: return ops.std(self, axis=axis, **how)
    def norm(self, ord: Any = None, **how: Any) -> Value: return ops.norm(self, ord=ord, **how)
    def argmax(self, axis: Any = None, **how: Any) -> Any: return ops.argmax(self, axis, **how)
    def argmin(self, axis: Any = None, **how: Any) -> Any: return ops.argmin(self, axis, **how)
    def softmax(self, *axis: Any, **how: Any) -> Value: return ops.softmax(self, *axis, **how)
    def log_softmax(self, *axis: Any, **how: Any) -> Value:
        return ops.log_softmax(self, *axis, **how)
    def logsumexp(self, axis: Any = None, **how: Any) -> Value:
        return ops.logsumexp(self, axis=axis, **how)

    def reshape(self, *shape: Any) -> Value: return ops.reshape(self, _packed(shape))
    def transpose(self, *axes: Any) -> Value: return ops.transpose(self, _order(self, axes))
    def expand_dims(self, axis: Any) -> Value: return ops.expand_dims(self, axis)
    def broadcast_to(self, shape: Any) -> Value: return ops.broadcast_to(self, shape)
    @property
    def T(self) -> Value: return ops.transpose(self)
    # fmt: on

    argsort, astype, copy = _like(np.argsort), _like(np.astype), _like(np.copy)
    cumsum, diagonal, trace = _like(np.cumsum), _like(np.diagonal), _like(np.trace)
    repeat, squeeze, swapaxes = _like(np.repeat), _like(np.squeeze), _like(np.swapaxes)
    ravel = flatten = _like(np.ravel)

    def _compare(self, equality: Op, other: Any) -> Any:
        """Two scalar Values are equal only if they are one node, so that `v in nodes` works."""
        if isinstance(other, Methods):
            if self.shape == other.shape == () and not MODE.get().in_rule:
                return NotImplemented
        elif not isinstance(other, int | float | list | tuple) and not hasattr(other, "__array__"):
            return NotImplemented
        return equality(self, other)

    # Guards against losing a gradient without a word

    def _refuse_conversion(self, *_: Any, **__: Any) -> NoReturn:
        objects.keep_our_message(sys._getframe(1))
        objects.refuse_conversion()

    __float__ = __int__ = __index__ = __round__ = _refuse_conversion

    def __xor__(self, other: Any) -> NoReturn:
        raise TypeError("in Python a power is written x ** 2, not x ^ 2")

    def __setitem__(self, index: Any, new: Any) -> NoReturn:
        raise errors.item_assignment()

    # Python's and NumPy's protocols

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return objects.as_objects(self, dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **kwargs: Any) -> Any:
        function = ufunc if method == "__call__" else getattr(ufunc, method)
        return protocol.call(function, args, kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return protocol.call(function, args, kwargs)

    __pandas_priority__ = 5000  # `series * v` comes to us, as `array * v` does

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a scalar Value has no length and no items")
        return self.shape[0]

    def __iter__(self) -> Iterator[Value]:
        return (self[i] for i in range(len(self)))

    def __bool__(self) -> bool:
        refuse_while_tracing("branching on a Value", errors.USE_WHERE)
        return bool(self._data)

    def __dir__(self) -> list[str]:
        """Without the absent names, each of which a debugger would list as an error."""
        absent = spellings.ATTRIBUTES.keys() - vars(self).keys()
        return [name for name in super().__dir__() if name not in absent]

    def __reduce__(self) -> tuple[Any, ...]:
        return pickling.take_apart(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Value:
        return pickling.deep_copy(self, memo)

    def __format__(self, spec: str) -> str:
        if not spec:
            return repr(self)
        return np.array2string(np.asarray(self._data), formatter={"all": lambda x: format(x, spec)})

    def __repr__(self) -> str:
        label = f"{self.label!r}, " if self.label else ""
        op = f"op={self.op.name}, " if self.op else ""
        # Ahead of the numbers, since a debugger has room for only the start.
        shape = f"shape={self.shape}, " if self.ndim > 1 or self.size > FEW else ""
        frozen = "" if self.requires_grad else ", requires_grad=False"
        part = part_of_leafs_grad(self) if self._grad is ZERO else None
        grad = self._grad if part is None else part
        numbers = f"{shape}data={_entries(self._data)}, grad={_entries(grad)}"
        return f"{type(self).__name__}({label}{op}{numbers}{frozen})"


for _name in spellings.ATTRIBUTES:
    setattr(Methods, _name, spellings.Absent(_name))


def _entries(x: Any) -> str:
    """A number or an array on one line. Of a large array, only the corners."""
    text = np.array2string(
        np.asarray(x) + 0.0,  # never −0
        separator=", ",
        threshold=MOST_ENTRIES,
        edgeitems=2,
        formatter={"all": lambda entry: number(entry, 6).replace("−", "-")},
    )
    return " ".join(text.split())


def _parts(index: Any) -> list[Any]:
    return list(index) if type(index) is tuple else [index]


def _packed(sizes: tuple[Any, ...]) -> Any:
    """NumPy's methods take `(2, 3)` and `2, 3` alike."""
    return sizes[0] if len(sizes) == 1 else sizes


def _order(x: Methods, axes: tuple[Any, ...]) -> Any:
    """Two axes are a new order to NumPy and a swap to PyTorch. Take them where the two agree."""
    if len(axes) == 2 and (x.ndim != 2 or axes[0] in (0, -2)):
        raise errors.ambiguous_transpose(*axes)
    return _packed(axes or (None,))


# These come last because they are made of Values, and Value is made of these methods.
from .value import Value  # noqa: E402, I001
from . import ops, pickling, protocol  # noqa: E402

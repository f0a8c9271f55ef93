"""Module: anything that holds weights and can be called."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from numbers import Integral
from reprlib import recursive_repr
from typing import Any, Self
from weakref import ref

from autodiff import Group, Value, holds_value, zero_grad

from .columns import Columns, in_order
from .parts import ATOMS, Contents, attributes, contents, walk
from .weights import check_none_lost, check_replacement, is_weight

# Each module that has given its parameters(), with their ids: an optimiser finds its model here.
LISTED: "dict[int, tuple[ref[Module], list[int]]]" = {}


class Parameter(Value):
    """A weight: a leaf Value, with its own copy of the numbers."""

    __slots__ = ()
    _is_weight = True

    def __init__(self, data: Any, label: str = "", *, requires_grad: bool = True) -> None:
        data = Value(data).data if holds_value(data) else data
        super().__init__(data, label, requires_grad=requires_grad)


class Module:
    """Keep weights and other modules in attributes, and write `forward` (or `__call__`).

    Each leaf Value that is kept there is a parameter, also inside containers and your own objects.
    Keep constants and state as plain numbers, arrays or detached Values.
    """

    input_columns: Columns = ()  # those of the DataFrame that it was fitted on
    training = True  # Dropout and BatchNorm1d go by this, and your own `forward` can too
    _changes_in_training = False  # true of those two

    def __call__(self, *inputs: Any, **options: Any) -> Any:
        with Group(self):  # so that a picture can draw this call as one box
            return self.forward(*self._as_fitted(inputs), **options)

    def __init_subclass__(cls) -> None:
        if call := vars(cls).get("__call__"):
            cls.__call__ = _grouped(call)  # type: ignore[method-assign]

    def forward(self, *inputs: Any, **options: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a method: def forward(self, x)")

    def parameters(self) -> list[Value]:
        """Every weight, once, in the order in which the attributes were set."""
        weights: dict[Value, None] = {}
        results: set[Value] = set()
        _collect(self._parts(), weights, results, {id(self)})
        if results:
            check_none_lost(self, results)
        key, forget = id(self), LISTED.pop
        LISTED[key] = ref(self, lambda _: forget(key, None)), [*map(id, weights)]
        return list(weights)

    def named_parameters(self) -> dict[str, Value]:
        """Every weight by its path, as in "0.weight". A shared one is there under each path."""
        return {path: item for path, item in self.named_parts() if is_weight(item)}

    def named_parts(self) -> Iterator[tuple[str, Any]]:
        """Everything that this module holds, at any depth, by its path: modules and arrays too."""
        return ((path, item) for path, _, _, item in walk(self, self._parts()))

    def zero_grad(self) -> None:
        zero_grad(self.parameters())

    def train(self, mode: bool = True) -> Self:
        """Set `.training` here and in every part."""
        if not isinstance(mode, bool):
            raise TypeError("train() only switches the mode. To train, call nn.fit(model, X, y).")
        modules = modules_in(self)
        for module in modules:
            _switch(module, mode)
        for part in modules[1:]:
            if type(part).train is not Module.train:  # such as one that keeps a layer in eval()
                part.train(mode)
        return self

    def eval(self) -> Self:
        """Get ready to predict: no dropout, and batch norm goes by its running statistics."""
        return self.train(False)

    @property
    def requires_grad(self) -> bool:
        """Whether any weight is trained. Setting it freezes, or thaws, all of them."""
        return any(p.requires_grad for p in self.parameters())

    @requires_grad.setter
    def requires_grad(self, wanted: bool) -> None:
        for p in self.parameters():
            p.requires_grad = wanted

    def __setattr__(self, name: str, new: Any) -> None:
        check_replacement(self, name, new)
        super().__setattr__(name, new)

    @recursive_repr()
    def __repr__(self) -> str:
        """Its layers and its own weights, as in `Net(fc=Linear(3, 4), gain=weight(4,))`."""
        shown = []
        for name, part in self._parts():
            items = part if type(part) in (list, tuple) else [part]
            if is_weight(part):
                shown.append(f"{name}=weight{part.shape or ''}")
            elif items and all(isinstance(item, Module) for item in items):
                shown.append(f"{name}={part!r}")
        return f"{type(self).__name__}({', '.join(shown)})"

    def _parts(self) -> Contents:
        """What this module holds, under the names that go into paths."""
        return attributes(self).items()

    def _as_fitted(self, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
        if self.input_columns and inputs:
            return in_order(inputs[0], self.input_columns), *inputs[1:]
        return inputs


def _grouped(call: Any) -> Any:
    @wraps(call)
    def grouped(module: Module, *inputs: Any, **options: Any) -> Any:
        with Group(module):
            return call(module, *module._as_fitted(inputs), **options)

    return grouped


def _collect(
    inside: Contents, weights: dict[Value, None], results: set[Value], seen: set[int]
) -> None:
    """`walk` without its paths, which would take most of the time. Loops call this every step."""
    for _, item in inside:
        if isinstance(item, Value):
            if item.op is not None:
                results.add(item)
            elif item._is_weight is not False:
                weights[item] = None
        elif type(item) not in ATOMS and id(item) not in seen:
            seen.add(id(item))
            if isinstance(item, Module) and type(item).parameters is not Module.parameters:
                weights.update(dict.fromkeys(item.parameters()))
            elif (deeper := contents(item)) is not None:
                _collect(deeper, weights, results, seen)


def modules_in(model: Any) -> list[Module]:
    """The model and all its parts that are modules, once each. A plain function has none."""
    if not isinstance(model, Module):
        return []
    parts = [model, *(part for _, part in model.named_parts() if isinstance(part, Module))]
    return list({id(part): part for part in parts}.values())


@contextmanager
def in_mode(model: Any, *, training: bool) -> Iterator[None]:
    """Switch the model for one `with` block, and then put each part back as it was."""
    before = [(module, module.training) for module in modules_in(model)]
    try:
        if not training:
            for module, mode in before:  # not by `eval`: a user's method of that name may do more
                _switch(module, False if mode is True else mode)
        elif before and model.training is False:  # or else a part that is in eval() is meant to be
            model.train()
        yield
    finally:
        for module, mode in before:
            _switch(module, mode)


def _switch(module: Module, mode: bool) -> None:
    """The usual mode leaves no attribute behind, so files and compiled programs stay the same."""
    if module.training is not mode:
        vars(module).pop("training", None)
    if module.training is not mode:
        module.training = mode


def blank(kind: type, **attributes: Any) -> Any:
    """A module made of given parts, with no random weights drawn."""
    module: Any = object.__new__(kind)
    vars(module).update(attributes)
    return module


def check_count(name: str, count: Any, least: int = 1) -> int:
    if isinstance(count, bool) or not isinstance(count, Integral):
        raise TypeError(f"{name} must be a whole number, not {count!r}")
    if int(count) < least:
        raise ValueError(f"{name} must be at least {least}, not {count}")
    return int(count)

"""All that a function can reach, and so all that its program may have taken for a constant.

The walk goes from the function into its variables, and from there into containers, objects,
classes and other functions. It leaves a watch on each. An attribute is followed only if some code
on the way names it, so that `trainer.steps += 1` between calls costs nothing.
"""

import dis
import gc
import io
import pickle
import random
import sys
import weakref
from array import array
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from functools import partial
from types import (
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np

from ..op import Op
from ..origins import is_library, is_ours, is_users
from ..value import Value
from .watches import MISSING, Attribute, Items, Variables, Watch, numbers

ATOMS = (int, float, complex, str, bytes, range, type(None), np.generic, np.ufunc, CodeType)
# Code that uses one of these may read attributes that it does not name.
REFLECTION = {"getattr", "vars", "__dict__", "attrgetter", "asdict", "astuple"}
LISTING = {"parameters", "named_parameters", "named_parts"}  # these read all that holds weights
UNCALLED = {"__init__", "__post_init__", "__new__", "__init_subclass__", "__setattr__", "__repr__"}
NUMPY_GENERATORS = ("numpy.random._", "numpy.random.mtrand")
# No watch can tell what these will return.
OUTSIDE_MODULES = {"time", "datetime", "secrets", "uuid"}
OUTSIDE_BUILTINS = {"open", "input", "eval", "exec", "globals"}
OUTSIDE_NAMES = {"getenv", "loadtxt", "read_text", "read_bytes", "read_csv"}
OUTSIDE_NAMES |= {"urandom", "default_rng", "Random", "RandomState"}
LARGEST = 2**25  # bytes: a larger array is not copied
HEAP_TYPE, IMMUTABLE_TYPE = 1 << 9, 1 << 8  # CPython's flags on a class


class Reach:
    def __init__(self, *roots: Any) -> None:
        self.watches: list[Watch] = []
        self.generators: list[Watch] = []  # these matter only if the function itself moves them
        self.outside = self.iterator = ""  # such as a clock and a generator: they have no watch
        self.names: set[str] = set()  # all that the code in reach names
        self.users_names: set[str] = set()
        self.variables: dict[Value, str] = {}  # what that code calls each Value
        self._seen: dict[int, Any] = {}
        self._unexplored: list[tuple[str, Any]] = []
        self._objects: list[Any] = []
        self._tables: dict[int, Variables] = {}
        self._attributes: set[tuple[int, str]] = set()
        self._generator("Python's random generator", random)
        if legacy := sys.modules.get("numpy.random"):
            self._generator("NumPy's random generator", legacy)
        self.add(*roots)

    def add(self, *roots: Any) -> None:
        self._unexplored += [("an argument", root) for root in roots]
        while self._unexplored:
            while self._unexplored:
                name, x = self._unexplored.pop()
                if not isinstance(x, ATOMS) and id(x) not in self._seen:
                    self._seen[id(x)] = x
                    self._explore(name, x)
            for x in self._objects:  # again, since more of their attributes may be named by now
                self._look_into(x)

    def holds(self) -> bool:
        return all(watch.holds() for watch in self.watches)

    def undo(self) -> list[str]:
        """Put back all that has changed, and return its names."""
        changed = [watch for watch in self.watches + self.generators if not watch.holds()]
        names = [watch.name for watch in changed]
        for watch in changed:
            watch.undo()
        return names

    # Each kind of thing

    def _explore(self, name: str, x: Any) -> None:
        if x is np.load or (callable(x) and getattr(x, "__module__", None) in OUTSIDE_MODULES):
            self.outside = name
        elif isinstance(x, Value):
            self.variables[x] = name
            self._objects.append(x)
        elif isinstance(x, FunctionType):
            self._function(x)
        elif isinstance(x, Op):
            name = f"the op {x.name}"  # a student may replace its forward function or a rule
            self.watches += [Attribute(name, x, "forward"), Attribute(name, x, "rules")]
            self.watches.append(Items(name, x.rules))
            self._unexplored += [(name, f) for f in (x.forward, *x.rules) if not is_ours(f)]
        elif isinstance(x, type | ModuleType):
            self._objects.append(x)
        elif type(x) is random.Random or type(x).__module__.startswith(NUMPY_GENERATORS):
            self._generator(name, x)
        elif isinstance(x, np.ndarray) and not x.dtype.hasobject:
            if x.nbytes > LARGEST:
                self.outside = f"the large array {name}"
            else:
                self.watches += numbers(name, x)
        elif isinstance(x, weakref.ref | ContextVar):
            read = x if isinstance(x, weakref.ref) else partial(x.get, None)
            self.watches.append(Watch(name, read))
            self._unexplored.append((name, read()))
        elif isinstance(x, bytearray | array) or _is_table(x):
            self.watches.append(Watch(name, partial(_pickled, x)))
        else:
            self._object(name, x)

    def _object(self, name: str, x: Any) -> None:
        kind = type(x)
        if isinstance(x, random.Random):  # such as SystemRandom
            self.outside = name
        if isinstance(x, Iterator) and not (
            isinstance(x, io.IOBase) and (x.closed or x.writable())
        ):
            self.iterator = name
        if isinstance(x, list | dict | set | deque | np.ndarray):
            self.watches.append(items := Items(name, x))
            self._unexplored += [(name, item) for item in items.was]
        elif not _is_python(kind) or isinstance(x, tuple | frozenset):
            # A tuple, a method, a partial, a property: they hold what they were made with.
            inside = (y for y in gc.get_referents(x) if y is not getattr(x, "__dict__", None))
            self._unexplored += [(name, y) for y in inside if not isinstance(y, ModuleType)]
        if _is_python(kind):
            self.watches.append(Attribute(name, x, "__class__"))
        if _is_python(kind) or hasattr(x, "__dict__"):
            self._objects.append(x)

    def _function(self, f: FunctionType) -> None:
        blocks = list(_blocks(f.__code__))
        names = {name for code in blocks for name in code.co_names}
        self.names |= names
        self._unexplored += [(f.__name__, f.__defaults__), (f.__name__, f.__kwdefaults__)]
        for name, cell in zip(f.__code__.co_freevars, f.__closure__ or ()):
            if name != "__class__":
                self._attribute(name, cell, "cell_contents")
        if not is_users(f.__globals__.get("__name__")):
            return
        strings = {x for code in blocks for x in code.co_consts if type(x) is str}
        self.names |= strings
        self.users_names |= names
        self.outside = min(names & OUTSIDE_NAMES, default=self.outside)
        self._attribute(f.__name__, f, "__code__")
        if f.__defaults__:
            self._attribute(f.__name__, f, "__defaults__")
        self._objects.append(f)
        # `co_names` would not do: in `model.loss(x)`, it would take the script's `loss` for a part.
        for step in (step for code in blocks for step in dis.get_instructions(code)):
            if step.opname.endswith("_GLOBAL"):
                self._variable(f.__globals__, step.argval)
                if step.argval in OUTSIDE_BUILTINS and step.argval not in f.__globals__:
                    self.outside = step.argval
            elif step.opname == "IMPORT_NAME":
                self._unexplored.append((step.argval, sys.modules.get(step.argval)))
            elif step.opname == "PUSH_EXC_INFO":
                self.users_names.add("except")

    def _generator(self, name: str, x: Any) -> None:
        if hasattr(x, "getstate"):
            get, put = x.getstate, x.setstate
        elif hasattr(x, "get_state"):
            get, put = partial(x.get_state, legacy=False), x.set_state
        else:
            bits = getattr(x, "bit_generator", x)
            get, put = partial(getattr, bits, "state"), partial(setattr, bits, "state")
        self.generators.append(
            Watch(name, lambda: pickle.dumps(get()), lambda state: put(pickle.loads(state)))
        )

    # Attributes

    def _look_into(self, x: Any) -> None:
        """Watch the attributes of an object, a class or a module that code in reach may read."""
        kind = x if isinstance(x, type) else type(x)
        if isinstance(x, ModuleType):
            names = self.users_names & vars(x).keys()
            if self._reflects and is_users(x.__name__):
                names |= self.names | {name for name in vars(x) if not name.startswith("__")}
            for name in sorted(names):
                self._variable(vars(x), name)
        elif isinstance(x, Value) and is_library(kind.__module__):  # there are many: watch little
            for name in {"label", "requires_grad", *vars(x)}:
                if name in self.users_names or self._reflects:
                    self._attribute(name, x, name)
        elif _is_engines(kind):  # such as a compiled function, whose programs are its own affair
            for name in self.users_names.intersection(getattr(x, "__dict__", ())):
                self._attribute(name, x, name)
        else:
            classes = [k for k in kind.__mro__ if _is_python(k) and not _is_engines(k)]
            is_known = any(is_users(k.__module__) or is_library(k.__module__) for k in classes)
            for k in classes if is_known else ():
                self._look_into_class(k, is_called=x is kind and is_users(kind.__module__))
            if x is not kind:
                self._look_into_instance(x, classes, whole=not is_known)

    def _look_into_class(self, kind: type, is_called: bool) -> None:
        self._table(kind)
        for name, item in list(vars(kind).items()):
            if not (name.startswith("__") and name.endswith("__")):
                is_read = self._may_read(name, item)
            else:  # no code names an operator
                is_read = hasattr(item, "__get__") and (is_called or name not in UNCALLED)
            if is_read and not isinstance(item, MemberDescriptorType | GetSetDescriptorType):
                self._variable(kind, name)
        if not is_users(kind.__module__):  # a library's helpers may read whatever it has set
            code = getattr(vars(kind).get("__init__"), "__code__", None)
            self.names.update(code.co_names if code else ())

    def _look_into_instance(self, x: Any, classes: list[type], whole: bool) -> None:
        """Another library's code is not followed, so its objects are watched `whole`."""
        for name, slot in (pair for k in classes for pair in vars(k).items()):
            is_slot = isinstance(slot, MemberDescriptorType)
            if is_slot and (whole or self._may_read(name, getattr(x, name, None))):
                self._attribute(name, x, name)
        if type(getattr(x, "__dict__", None)) is dict:
            self._table(x)
            for name, item in list(vars(x).items()):
                if whole or self._may_read(name, item):
                    self._variable(x, name)

    def _may_read(self, name: str, item: Any) -> bool:
        if name in self.names:
            return True
        if name.startswith("__") or (isinstance(item, FunctionType) and not self._reflects):
            return False
        return self._reflects or (not LISTING.isdisjoint(self.users_names) and _has_weights(item))

    @property
    def _reflects(self) -> bool:
        return not REFLECTION.isdisjoint(self.users_names)

    def _table(self, holder: Any) -> Variables:
        if id(holder) not in self._tables:
            self._tables[id(holder)] = table = Variables(holder)
            self.watches.append(table)
        return self._tables[id(holder)]

    def _variable(self, holder: Any, name: str) -> None:
        table = self._table(holder)
        if name not in table.watched:
            table.watched[name] = table.table.get(name, MISSING)
            self._unexplored.append((name, table.watched[name]))

    def _attribute(self, name: str, holder: Any, key: str) -> None:
        if (id(holder), key) not in self._attributes:
            self._attributes.add((id(holder), key))
            self.watches.append(watch := Attribute(name, holder, key))
            self._unexplored.append((name, watch.was))


def _blocks(code: CodeType) -> Iterator[CodeType]:
    """A function's code, and that of the lambdas and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _blocks(constant)


def _has_weights(x: Any) -> bool:
    """Whether it may hold some, as a history, an optimiser or a progress bar does not."""
    if isinstance(x, Mapping | Sequence) and not isinstance(x, ATOMS):
        items = x.values() if isinstance(x, Mapping) else x
        return not x or not all(isinstance(item, (*ATOMS, np.ndarray)) for item in items)
    is_holder = isinstance(x, Value | SimpleNamespace) or hasattr(type(x), "named_parts")
    return is_holder or is_users(type(x).__module__)


def _is_python(kind: type) -> bool:
    """Whether a class statement made it, so that its attributes can be set."""
    return bool(kind.__flags__ & HEAP_TYPE) and not kind.__flags__ & IMMUTABLE_TYPE


def _is_engines(kind: type) -> bool:
    return kind.__module__.startswith("autodiff.")


def _is_table(x: Any) -> bool:
    """A DataFrame, a tensor or the like, whose numbers lie where the walk cannot go."""
    kind = type(x)
    return hasattr(kind, "__array__") and kind is not np.ndarray and not is_users(kind.__module__)


def _pickled(x: Any) -> bytes:
    try:
        return pickle.dumps(x)
    except (TypeError, pickle.PicklingError):  # a data set on disk, say
        return np.asarray(x).tobytes()

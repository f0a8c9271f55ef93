"""The story of one leaf: what the user's code does with it between backward passes."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..data import Array, public
from ..origins import Source, users_line
from ..value import Value

MOVES, GAPS = 12, 100  # after this many updates, or gaps in which its gradient was used, we know


class Move(NamedTuple):
    """One update, as sums over the entries, so that those of several weights add up."""

    step: float  # step · step
    grad: float  # grad · grad
    rise: float  # step · grad, which is negative downhill
    turn: float  # grad · the grad of the update before
    size: float  # weight · weight, before the step
    lean: float  # weight · grad, before the step
    entries: int

    @property
    def rate(self) -> float:
        """The learning rate, if this was plain gradient descent."""
        return -self.rise / (self.grad or math.nan)

    @property
    def jump(self) -> float:
        """The step, as a multiple of the weights. Tiny weights are meant to grow."""
        return (self.step / max(self.size, 0.1 * self.entries)) ** 0.5


class Weight:
    """A leaf that may be a weight. Its story goes gap by gap, from one pass to the next."""

    def __init__(self, leaf: Value, name: str = "", is_declared: bool = False) -> None:
        self.leaf = self.first_leaf = leaf
        self.name = name or leaf.label
        # It is a Parameter, a module holds it, or it is called w, b or the like.
        self.is_declared = is_declared or type(leaf) is not Value
        self.is_replaced = False  # each update makes a new leaf
        self.start = self.data = self.after_first = leaf._data.copy()
        self.moves: list[Move] = []
        self.is_followed = True  # there is more to learn
        self.passes = self.gaps = self.writes = 0
        self.restarts = 0  # how often a new leaf that had learnt nothing took its place
        self.is_fed = False  # it has had a gradient other than 0
        self.is_stale = False  # its gradient holds some that an update has already used
        self.stale_moves = 0
        self.empty_updates = 0  # that found its gradient zeroed
        self.wasted = 0  # gradients that were zeroed with no update at all
        self.read_at: Source | None = None
        self.cleared_at: Source | None = None
        self.updated_at: Source | None = None
        self.written_at: Source | None = None  # in the loop, be it an update or not
        self.previous: Array = np.zeros_like(self.start)  # the gradient of the last update
        self._open_gap()

    def _open_gap(self) -> None:
        self.given: Array = None  # the gradient as the passes left it
        self.used: Array = None  # and as the update found it: clipped, perhaps
        self.is_read_empty = False  # whether the last read came after the gradient was zeroed
        self.touched_at: Source | None = None

    @property
    def update(self) -> Any:
        """Where it is updated. An edit in place, or of a copy, shows only as a read of `.grad`."""
        return self.updated_at or self.read_at

    @property
    def model(self) -> str:
        """The `net` of `net.first.weight`, and nothing for a plain variable."""
        return self.name.partition(".")[0] if "." in self.name else ""

    @property
    def holder(self) -> str:
        """The `net.first` of it."""
        return self.name.rpartition(".")[0]

    @property
    def is_old(self) -> bool:
        return self.passes >= MOVES

    @property
    def is_kept(self) -> bool:
        """Whether this very leaf is trained, pass after pass."""
        return self.passes > 1 and self.is_trained and not self.is_replaced

    @property
    def may_be_replaced(self) -> bool:
        """Inputs are new in each pass too, but nobody reads their gradients."""
        return self.is_followed and bool(self.read_at or type(self.leaf) is not Value)

    @property
    def is_trained(self) -> bool:
        """An input may be overwritten too, but nobody reads its gradient."""
        return bool(self.moves) and (self.is_declared or self.read_at is not None)

    @property
    def has_moved(self) -> bool:
        return bool(self.moves) or not _same(self.leaf._data, self.start)

    # What the user's code does

    def read_grad(self) -> None:
        is_full = self._touch_grad()
        self.read_at = self.touched_at if is_full else users_line()
        self.is_read_empty = not is_full and self.touched_at is not None

    def write_grad(self) -> None:
        self._touch_grad()
        self.cleared_at = self.cleared_at or self.touched_at or users_line()

    def _touch_grad(self) -> bool:
        """Whether it holds a gradient. The last line to find one is the line that zeroed it."""
        if self.given is None:
            self.given = public(self.leaf._grad)
        if is_full := _any(self.leaf._grad):
            self.is_fed, self.touched_at = True, users_line()
        return is_full

    def write_data(self) -> None:
        if self.passes and not self.written_at:
            self.written_at = users_line()
        if self.given is None:
            return  # no update, since nobody has looked at the gradient
        self.updated_at, self.writes = self.updated_at or users_line(), self.writes + 1
        if self.used is None:
            self.used = public(self.leaf._grad)

    def replace(self, leaf: Value) -> None:
        """`w = Value(w.data - lr * w.grad)` is an update too, but `w = Value(0.0)` undoes one."""
        old = self.leaf._data
        if is_undone := not _same(old, self.data) and not _same(old, leaf._data):
            self.updated_at = self.update
        self.restarts += is_undone or not self.read_at
        self.leaf, self.is_replaced = leaf, True

    def pass_on(self, leaf: Value, grad: Array) -> None:
        """For `grad(f)`, which keeps nothing in `.grad`."""
        self.leaf, self.is_replaced = leaf, True
        with np.errstate(all="ignore"):
            self.settle()
        self.given, self.read_at = public(grad), users_line()

    def settle(self) -> None:
        """Close the gap: see if the weight moved, and if the gradient is still there."""
        data, grad = self.leaf._data, self.leaf._grad
        if has_moved := not _same(data, self.data):
            self._note_move(data - self.data)
            self.data = data.copy()
            if len(self.moves) == 1:
                self.after_first = self.data
        if self.given is not None:
            self.gaps += 1
            # With weight decay, even an update that finds no gradient moves the weight.
            if self.is_read_empty and not (has_moved and (self.used is None or _any(self.used))):
                self.empty_updates += 1
                self.cleared_at = self.touched_at
            if self.touched_at and not (has_moved or self.updated_at or _any(grad)):
                self.wasted += 1
            is_kept = _any(grad) and (_same(grad, self.given) or _same(grad, self.used))
            self.is_stale = is_kept and (has_moved or self.is_stale)
        self._open_gap()
        self.is_followed = len(self.moves) < MOVES and self.gaps < GAPS

    def _note_move(self, step: Array) -> None:
        grad, data = self.given, self.data
        if grad is None or not _any(grad):
            return
        move = Move(
            step=_dot(step, step),
            grad=_dot(grad, grad),
            rise=_dot(step, grad),
            turn=_dot(grad, self.previous),
            size=_dot(data, data),
            lean=_dot(data, grad),
            entries=data.size,
        )
        self.moves.append(move)
        self.previous = grad
        self.stale_moves += self.is_stale


def together(weights: list[Weight]) -> list[Move]:
    """The first update of all these weights as one, then the second, and so on."""
    count = max((len(weight.moves) for weight in weights), default=0)
    alike = ([weight.moves[k] for weight in weights if k < len(weight.moves)] for k in range(count))
    return [Move(*map(sum, zip(*moves))) for moves in alike]


# NumPy takes long over one number, and scalar networks have thousands.


def _any(x: Any) -> bool:
    return bool(x if isinstance(x, float) else np.asarray(x).any())


def _same(a: Any, b: Any) -> bool:
    return bool(a == b) if isinstance(a, float) and isinstance(b, float) else np.array_equal(a, b)


def _dot(a: Array, b: Array) -> float:
    return float(a) * float(b) if isinstance(a, float) else float(np.vdot(a, b))

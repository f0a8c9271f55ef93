"""What an op does in an unusual mode: under no_grad(), trace_source() or a tracer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .makers import remember_maker
from .modes import MODE
from .origins import users_line
from .value import Value, holds_value

if TYPE_CHECKING:
    from .op import Op, Operands, Settings


def call_in_mode(op: Op, operands: Operands, settings: Settings) -> Any:
    mode = MODE.get()
    if mode.tracer and holds_value(operands):
        return mode.tracer.trace(op, operands, settings)
    node = op.apply(operands, settings)
    if isinstance(node, Value):
        if mode.sources:
            node.source = users_line()
        if not mode.recording:  # under no_grad() a result forgets where it came from
            remember_maker(node)
            node.operands = node.arguments = ()
    return node


class Tracer:
    """Records everything, comparisons included, for a formula or a compiled program.

    While one is set in the mode, each op that is given a Value hands its call to `trace`.
    """

    def trace(self, op: Op, operands: Operands, settings: Settings) -> Any:
        return op.apply(operands, settings)

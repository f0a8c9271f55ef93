"""Running a loss function, and then its rules, on Values."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .. import ops
from ..backward import Gradients, nodes, start
from ..guards.passes import LATEST
from ..modes import changed
from ..ops.shapes import stack_darrays
from ..value import Value, clock
from .arguments import StandIns, loss_of, name_of, parameter_names
from .pieces import PieceByPiece
from .recorder import Recorder


class Recording:
    """The graph of one call, from the arguments and parameters to the loss and its gradients."""

    def __init__(self, f: Callable[..., Any], args: tuple[Any, ...]) -> None:
        self.f, self.name = f, name_of(f)
        self.argument_names = parameter_names(f, args)
        self.began = next(clock)
        self.stand_ins = StandIns(args)
        self.recorder = Recorder()

    def run(self) -> None:
        """The forward pass, then the backward pass from the same rules as ever, as more graph."""
        with self.tracing():
            self.loss = loss_of(self.f, self.stand_ins.args)
        self.graph = self.graph_of(self.loss)

        self.recorder.simplifying, learners = True, self.learners(self.graph)
        # As `backward` notes them, for the optimiser.
        LATEST.weights = {p._born: p.group for p in nodes(*learners) if p._is_weight}
        pullback = PieceByPiece(self.graph, learners, as_values=True)
        with self.tracing():
            self.grads: Gradients = pullback(self.loss, start(self.loss))

    @contextmanager
    def tracing(self) -> Iterator[None]:
        # The program that runs next gives the warnings.
        with np.errstate(all="ignore"), changed(recording=True, tracer=self.recorder):
            yield

    def is_parameter(self, node: Value) -> bool:
        return node._born < self.began or self.is_row(node)

    def is_row(self, node: Value) -> bool:
        """Whether it is a new stack of scalar weights. To a program, that is one parameter."""
        if node.op is not ops.stack or node._born < self.began or node.ndim != 1:
            return False
        return node.op.rules[0] is stack_darrays and all(
            isinstance(w, Value) and w._born < self.began and w.op is None and w.requires_grad
            for w in node.operands[0]
        )

    def graph_of(self, loss: Value) -> list[Value]:
        return nodes(loss, through=lambda node: not self.is_parameter(node))

    def learners(self, graph: list[Value]) -> list[Value]:
        """The parameters that are weights and not frozen, or were computed from such."""
        learning: set[Value] = set()
        for node in nodes(*filter(self.is_parameter, graph)):
            if learning.intersection(node.inputs) if node.op else node.requires_grad:
                learning.add(node)
        return [node for node in graph if node in learning]

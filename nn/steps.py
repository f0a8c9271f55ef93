"""The steps of `fit`: the first is checked, the next few are plain, and later ones are compiled."""

from __future__ import annotations

import math
from typing import Any

import autodiff
from autodiff import Array, Value

from . import shortcuts
from .checkpoints import Checkpoints, copies
from .columns import Columns
from .first_pass import check_pass, check_reached, held_by
from .module import Module
from .optimizers import Optimizer
from .packed import Packed, can_pack

PLAIN_STEPS = 10  # so that a short run is spared the time that compiling takes
PATIENCE = 25  # steps, within which a gradient must reach each weight


class Steps:
    """Trains on a batch: plainly, then by a program, and where it can with the weights packed.

    When it goes from one way to the next depends neither on the length of the run nor on breaks
    in it, so neither does any rounding.
    """

    def __init__(
        self,
        model: Any,
        loss: Any,
        optimizer: Optimizer,
        epochs: int,
        ends: list[int],
        columns: Columns,
    ) -> None:
        self.model, self.loss, self.optimizer = model, loss, optimizer
        self.checkpoints, self.progress = Checkpoints(model, optimizer, epochs), optimizer._progress
        self.size, self.batches, self.columns = ends[0], len(ends), columns
        self.idle = {p for p in optimizer.params if p.requires_grad}  # in no pass so far
        self.has_begun = False
        self.predict: Any = shortcuts.plainly
        self.plain_steps = PLAIN_STEPS
        self.compiled: Any = None
        self.programs: dict[int, Any] = {}  # for each size of batch, if packed weights suit it
        self.packed: Packed | None = None

    def __call__(self, X: Array, y: Array) -> float:
        """Take a step, and return the loss before it."""
        first = None if self.has_begun else self.begin(X, y)
        self.progress.passes += 1
        due = self.plain_steps * (1 if len(X) == self.size else self.batches)  # a last one is rare
        is_compiled = self.compiled and self.progress.passes > due and not shortcuts.is_debugged()
        if is_compiled and (loss := self.packed_step(X, y)) is not None:
            return loss
        self.close()

        self.optimizer.zero_grad()
        if is_compiled:
            loss = self.compiled(X, y)
        else:
            node = self.noted(self.predict(self.model, X), y) if first is None else first
            node.backward()
            loss = node.item()
        if not math.isfinite(loss):
            raise self.checkpoints.restore(f"the loss is {loss}", self.checkpoints.epoch)
        self.optimizer.step()
        return loss

    def packed_step(self, X: Array, y: Array) -> float | None:
        """None if the step has to be taken weight by weight."""
        if len(X) not in self.programs:
            self.close()
            self.programs[len(X)] = self.packable_program(X, y)
        if not (program := self.programs[len(X)]):
            return None
        self.packed = self.packed or Packed(program, self.optimizer)
        return self.packed.step(program.function, X, y)

    def packable_program(self, X: Array, y: Array) -> Any:
        if autodiff.is_watched() or not shortcuts.has_our_methods(self.optimizer):
            return None
        program = self.compiled.program_for(X, y)
        return program if program and can_pack(program, self.optimizer) else None

    def close(self) -> None:
        """Bring the model and the optimiser up to date."""
        if self.packed:
            self.packed.unpack()
            self.packed = None

    def end_epoch(self, loss: float, is_last: bool) -> None:
        if self.idle and (is_last or self.checkpoints.epoch * self.batches >= PATIENCE):
            check_reached(self.model, self.idle)
            self.idle.clear()
        self.checkpoints.end_epoch(loss, self.weights)
        if is_last:
            self.close()
            self.checkpoints.check_weights()

    def weights(self) -> dict[Value, Array]:
        return self.packed.numbers() if self.packed else copies(self.optimizer.params)

    def begin(self, X: Array, y: Array) -> Value:
        """The first loss. A run that is refused leaves the model as it was."""
        is_built_in = self.loss in shortcuts.OUR_LOSSES and self.checkpoints.is_pure
        predict = shortcuts.way_to_predict(self.model, X) if is_built_in else None
        try:
            held, start = held_by(self.model), Value(0.0)
            prediction = (predict or self.predict)(self.model, X)
            first = self.noted(prediction, y)
            check_pass(self.model, self.optimizer.params, start, held, prediction, first, len(X))
            if not math.isfinite(first.item()):
                raise FloatingPointError(
                    f"the loss is {first.item()} before any update, so the learning rate is not "
                    "the cause. autodiff.find_nan(loss(model(X), y)) names the op that is."
                )
        except Exception:
            self.checkpoints.restore_state(self.checkpoints.first)
            raise
        self.has_begun = True
        if isinstance(self.model, Module) and self.columns not in ((), self.model.input_columns):
            self.model.input_columns = self.columns
        if predict and shortcuts.has_our_rules({x.op for x in autodiff.nodes(first) if x.op}):
            self.compiled = shortcuts.compiled(predict, self.model, self.loss, self.optimizer)
            self.predict = predict
            self.plain_steps = 1 if predict is shortcuts.quickly else PLAIN_STEPS
        return first

    def noted(self, prediction: Any, y: Array) -> Value:
        """The loss. The weights that it is made of are no longer idle."""
        loss = self.loss(prediction, y)
        if not isinstance(loss, Value) or loss.size != 1:
            raise TypeError(f"the loss must be a Value with one number in it, not {loss!r:.80}")
        if self.idle:
            self.idle.difference_update(autodiff.nodes(loss))
        return loss

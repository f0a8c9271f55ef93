"""Refusing a step by an optimiser whose weights are not those that the loss is made of."""

from typing import Any
from weakref import WeakValueDictionary, ref

import numpy as np

from autodiff import LATEST, Value, has_gradient, is_watched

from .module import LISTED, Module

ROSTERS: "WeakValueDictionary[float, Roster]" = WeakValueDictionary()  # one for each optimiser
REMAKE = "Make the optimizer after the model, and a new one when a layer is replaced or added."


class Roster:
    """An optimiser's weights, and the models that they came from, as those were at the time."""

    def __init__(self, params: list[Value]) -> None:
        self.params, self.made, self.earlier = params, Value(0.0)._born, LATEST.weights
        mine = set(map(id, params))
        models = [model() for model, ids in LISTED.copy().values() if not mine.isdisjoint(ids)]
        self.models = [
            (ref(model), {p for p in model.parameters() if p.requires_grad})
            for model in models
            if model is not None
        ]
        self.strangers: set[Value] = set()  # bare Values that have turned up in those models
        self.approved: dict[float, Any] | None = None
        self.steps, self.idled_at = 0, -1
        ROSTERS[self.made] = self

    def check(self, params: list[Value]) -> None:
        """In a loop each pass reaches the same weights, so only a change needs a look."""
        self.steps += 1
        reached = LATEST.weights
        is_new = reached != self.approved or self.strangers
        if reached is not self.earlier and is_new and not is_watched():
            self.params = params
            held = {p._born for roster in _rosters() for p in roster.params}
            self._check_models(held)
            self._check_pass(reached, held)

    def _check_models(self, held: set[float]) -> None:
        """A bare Value may be noise or state. It is taken for a weight once it outlasts a step."""
        earlier, self.strangers = self.strangers, set()
        for model, had in [(model(), had) for model, had in self.models]:
            for path, p in model.named_parameters().items() if model is not None else ():
                is_state = not p._is_weight and not np.any(p.data)  # as from a reset()
                if p in had or p._born in held or not has_gradient(p) or is_state:
                    continue
                self.strangers.add(p)
                if p._is_weight or p in earlier:
                    raise RuntimeError(
                        f"{type(model).__name__}.{path} is a weight that the optimizer does not "
                        f"know, so it would never be updated. {REMAKE} Keep state in plain arrays."
                    )

    def _check_pass(self, reached: dict[float, Any], held: set[float]) -> None:
        newer = [group for born, group in reached.items() if born > self.made and born not in held]
        if any(group and isinstance(group.owner, Module) for group in newer):
            raise RuntimeError(
                "the forward pass makes new weights, which the optimizer cannot know, so they "
                "would never be updated. Make each layer once, in __init__."
            )
        mine = [p for p in self.params if p.requires_grad]
        is_orphaned = bool(self.models) and all(model() is None for model, _ in self.models)
        idle = [
            p
            for p in mine
            if not has_gradient(p)
            or (p._born not in reached and (is_orphaned or not np.any(p.grad)))
        ]
        is_idle = bool(mine) and len(idle) == len(mine)
        is_mixed = not self.models and any(p._born in reached for p in mine)
        if newer and (is_idle or (is_mixed and len(idle) == len(newer))):  # one for one
            raise RuntimeError(
                "the loss is computed from weights that were made after the optimizer, in place "
                f"of its own, so they would never be updated. {REMAKE}"
            )
        # One of several optimisers may rest while the others work, but not twice in a row alone.
        now = sum(roster.steps for roster in _rosters())
        if is_idle and (held.isdisjoint(reached) or now == self.idled_at + 1):
            raise RuntimeError(
                "none of this optimizer's weights has a gradient, so nothing would learn. Is it "
                "this model's? Was the prediction made under no_grad(), or from .data or detach()? "
                "Does zero_grad() come between backward() and step()?"
            )
        self.approved, self.idled_at = (None, now) if is_idle else (reached, -1)
        self.earlier, self.made = reached, max([self.made, *reached])  # they are new no longer


def _rosters() -> list[Roster]:
    """A loop over ROSTERS itself would fail if another thread made an optimiser meanwhile."""
    return [roster for alive in ROSTERS.valuerefs() if (roster := alive()) is not None]

"""Refusing a step by an optimiser whose weights are no longer those that the loss is made of."""

from weakref import WeakSet, ref

from autodiff import LATEST, Value, has_gradient, is_watched

from .module import LISTED

ROSTERS: "WeakSet[Roster]" = WeakSet()  # one for each optimiser that is alive
REMAKE = "Make the optimizer after the model, and a new one when a layer is replaced or added."


class Roster:
    """An optimiser's weights, and the models that they came from, as those were at the time."""

    def __init__(self, params: list[Value]) -> None:
        self.params, self.made, self.earlier = params, Value(0.0)._born, LATEST.weights
        listed, mine = [(x, x.parameters()) for x in list(LISTED.values())], set(params)
        self.models = [(ref(x), set(had)) for x, had in listed if not mine.isdisjoint(had)]
        self.approved: list[float] | None = None
        ROSTERS.add(self)

    def check(self, params: list[Value]) -> None:
        """In a loop each pass reaches the same weights, so only a change needs a look."""
        reached = LATEST.weights
        if reached != self.approved and reached is not self.earlier and not is_watched():
            self.params = params
            self._check(set(reached or ()))
            self.approved = reached

    def _check(self, reached: set[float]) -> None:
        held = {p._born for roster in ROSTERS for p in roster.params}
        for model, had in [(model(), had) for model, had in self.models]:
            for path, p in model.named_parameters().items() if model is not None else ():
                if p not in had and p._born not in held and has_gradient(p):
                    raise RuntimeError(
                        f"{type(model).__name__}.{path} is newer to the model than the optimizer, "
                        f"so it would never be updated. {REMAKE}"
                    )
        mine = [p for p in self.params if p.requires_grad]
        is_orphaned = bool(self.models) and all(model() is None for model, _ in self.models)
        idle = [p for p in mine if p._born not in reached and (is_orphaned or not has_gradient(p))]
        if idle and any(born > self.made for born in reached - held):
            raise RuntimeError(
                "the loss is computed from weights that were made after the optimizer, in place "
                f"of its own, so they would never be updated. {REMAKE}"
            )
        if idle and len(idle) == len(mine) and reached.isdisjoint(held):
            raise RuntimeError(
                "no gradient has reached any weight of this optimizer, so nothing would learn. "
                f"Was the prediction made under no_grad(), or from .data or detach()? {REMAKE}"
            )

"""Refusing a backward pass that could not train what it is meant to."""

from typing import Any

from ..groups import owners


class Latest:
    """The latest pass, by its nodes' stamps. An optimiser holds its own weights against it."""

    def __init__(self) -> None:
        self.root = -1.0
        self.weights: dict[float, Any] = {}  # with the group that each was made in


LATEST = Latest()


def check_pass(graph: list[Any], leaves: list[Any]) -> None:
    """`leaves` are those that are not frozen."""
    cuts = [node for node in graph if node.op is not None and not node.operands]
    if cuts and (not leaves or _is_penalty_alone(graph, leaves, cuts)):
        raise RuntimeError(
            "no weight would get a gradient from the prediction, which was computed under "
            "no_grad(). Compute it outside the `with no_grad():` block too."
        )
    if not leaves:
        raise RuntimeError(
            "no weight would get a gradient: every leaf behind this Value is frozen. "
            "Set requires_grad = True on those that should learn."
        )


def _is_penalty_alone(graph: list[Any], leaves: list[Any], cuts: list[Any]) -> bool:
    """Whether a model ran only under no_grad(), and its weights are just added to that loss."""
    recorded = {id(owner) for node in graph if node.operands for owner in owners(node.group)}
    unrecorded = {id(x): x for cut in cuts for x in owners(cut.group) if id(x) not in recorded}
    models = [x for x in unrecorded.values() if hasattr(x, "parameters")]
    theirs = {p for model in models for p in model.parameters()}.intersection(leaves)
    if not theirs:
        return False
    learning = theirs.union(leaf for leaf in leaves if leaf._is_weight)
    blind = set(cuts)  # what rests on the prediction
    for node in graph:
        learns, is_blind = (not x.isdisjoint(node.inputs) for x in (learning, blind))
        if learns and is_blind and node.op.name != "add":
            return False  # the prediction has a say in a gradient, as a target does
        if learns or is_blind:
            (learning if learns else blind).add(node)
    return True

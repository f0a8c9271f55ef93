"""What the graph of `fit`'s first passes show: whether the run would train what its user thinks."""

from typing import Any

from autodiff import Value, nodes

from .cross_entropies import categorical_ce, rows_for_classes, softmax_ce
from .inputs import shape_of
from .module import Module
from .weights import is_weight


def check_inputs(X: Any, trained: list[Value]) -> None:
    """`fit` takes only the numbers of X, so no gradient would go back through it."""
    if not {p for p in trained if p.requires_grad}.isdisjoint(nodes(*_values(X))):
        raise ValueError(
            "X was computed from weights that the optimizer holds, but only once, so they would "
            "never be trained. Put that step into the model: nn.Sequential(encoder, head)."
        )


def check_pass(
    model: Any,
    trained: list[Value],
    start: Value,
    before: dict[Value, str],
    prediction: Any,
    loss: Value,
    rows: int,
) -> None:
    """`start` was made just before the pass, when the model held the Values in `before`."""
    graph = nodes(loss, start)
    age = next(i for i, node in enumerate(graph) if node is start)
    old, new, optimized = graph[:age], graph[age + 1 :], {p for p in trained if p.requires_grad}
    _check_classes(new, prediction, rows)
    results = [node for node in old if node.op is not None]
    if not optimized.isdisjoint(nodes(*results)):
        held = before | held_by(model)
        name = next((held[x] for x in results if x in held), "a Value that the loss uses")
        raise ValueError(
            f"{name} was computed from weights before the forward pass, so it would not follow "
            "them as they train. Compute it in forward, or keep its .detach() if it is state."
        )
    if optimized.isdisjoint(old):
        raise ValueError(
            "no gradient reaches a weight that the optimizer can move, so nothing would learn. "
            "Are they all frozen, or does the model use their .data, detach() or no_grad()?"
        )
    unused = optimized.difference(old, before)
    if unused and (unused := unused.difference(held_by(model))):
        raise ValueError(
            f"the optimizer holds {_first(unused, trained)}, which neither the model nor the loss "
            "uses, so it would never be trained. If a weight was replaced, make a new optimizer."
        )
    if isinstance(model, Module) and set(model.parameters()).intersection(before) <= set(trained):
        _check_none_hidden(old, prediction, {*before, *trained})


def _check_none_hidden(old: list[Value], prediction: Any, known: set[Value]) -> None:
    """The whole model is to be trained, but it may use weights that it did not hold."""
    graph = nodes(*_values(prediction))
    leaves = {n for n in graph if is_weight(n) and n.requires_grad} - known
    if not leaves:
        return
    owners = {id(n.group.owner): n.group.owner for n in graph if n.group is not None}
    theirs = {x for owner in owners.values() for _, x in _parts(owner) if is_weight(x)}
    made = {
        p for p in leaves.difference(old) if type(p)._is_weight or (p._is_weight and p in theirs)
    }
    if made:
        raise ValueError(
            f"the forward pass makes {_first(made, graph)}, which the optimizer cannot know, so "
            "it would never be trained. Make it, or its layer, in __init__. If the model makes it "
            "only once, call the model before fit."
        )
    if hidden := leaves.intersection(old):
        raise ValueError(
            f"the model uses {_first(hidden, old)}, which is not among its parameters(), so it "
            "would never be trained. Keep it, or its layer, in an attribute of the model. "
            "If it is to stay as it is, set its .requires_grad = False."
        )


def _check_classes(new: list[Value], prediction: Any, rows: int) -> None:
    """One score for each row looks just like one row of scores."""
    scores = [node.arguments[0] for node in new if node.op in (softmax_ce, categorical_ce)]
    if any(z.shape == (rows,) for z in scores) and shape_of(prediction) == (rows,):
        raise rows_for_classes(rows)


def held_by(model: Any) -> dict[Value, str]:
    return {x: path for path, x in _parts(model) if isinstance(x, Value)}


def check_reached(model: Any, idle: set[Value]) -> None:
    """No pass used these weights. Some of a list may rest, as the rows of an embedding do."""
    parts = _parts(model)
    modules = {"", *(path for path, x in parts if isinstance(x, Module))}
    attributes: dict[str, list[Value]] = {}
    for path, x in parts:
        if is_weight(x):
            while (above := path.rpartition(".")[0]) not in modules:
                path = above
            attributes.setdefault(path, []).append(x)
    for path, weights in attributes.items():
        if idle.issuperset(weights):
            raise ValueError(
                f"no gradient has reached {path}, so it is not being trained. Does forward leave "
                "it out, or go through .data, detach() or no_grad()? If it is to stay as it is, "
                "set its .requires_grad = False, or leave it out of the optimizer."
            )


def _parts(model: Any) -> list[tuple[str, Any]]:
    return list(model.named_parts()) if isinstance(model, Module) else []


def _values(x: Any) -> list[Value]:
    if isinstance(x, list | tuple | dict):
        return [v for item in (x.values() if isinstance(x, dict) else x) for v in _values(item)]
    return [x] if isinstance(x, Value) else []


def _first(weights: set[Value], order: list[Value]) -> str:
    p = next(p for p in order if p in weights)
    return f"the weight {p.label}" if p.label else f"a weight of shape {p.shape}"

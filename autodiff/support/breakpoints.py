"""What `backward(break_at=...)` stops at."""

import unicodedata
from typing import Any

from ..backward import Matcher, nodes
from ..define import Op
from ..value import Value, flat
from .naming import names

Names = dict[Value, str]


def matching(root: Value, target: Any, named: Names | None = None) -> list[Value]:
    """The nodes behind `root` that a Value, a name, an op or a predicate picks out."""
    if isinstance(target, str):
        return _called(target, named or names(root))
    if not isinstance(target, Value) and not callable(target):
        raise TypeError(f"expected a Value, a label, an op or a predicate, got {target!r}")
    if not isinstance(target, Value | Op):
        return [node for node in nodes(root) if node.op and target(node)]  # leaves have no rules
    found = [node for node in nodes(root) if node is target or node.op is target]
    if not found:
        raise ValueError(f"{target!r} is not part of this graph")
    return found


def _called(target: str, named: Names) -> list[Value]:
    found = (
        [node for node, name in named.items() if name == target]
        or [node for node, name in named.items() if _as_typed(name) == _as_typed(target)]
        or [node for node in named if node.op and target in (node.op.name, node.op.symbol)]
    )
    if not found:
        known = [*dict.fromkeys(reversed(named.values()))][:20]
        ops = sorted({node.op.name for node in named if node.op})
        raise ValueError(
            f"no node or op is called {target!r}. Names include {', '.join([*known, *ops])}"
        )
    return found


def _as_typed(name: str) -> str:
    """Keyboards have no z₁ or ŷ, so z1 and yhat will do."""
    return unicodedata.normalize("NFKD", name).replace("\N{COMBINING CIRCUMFLEX ACCENT}", "hat")


def one_node(root: Value, target: Value | str, named: Names | None = None) -> Value:
    """A Value as it is, or the one node behind `root` that has this name."""
    if isinstance(target, Value):
        return target
    if not isinstance(target, str):
        raise TypeError(
            f"expected a Value or its name, got {type(target).__name__}: {target!r:.60}"
        )
    found = matching(root, target, named)
    if len(found) > 1:
        raise ValueError(f"{len(found)} nodes are called {target!r}. Pass the Value itself.")
    return found[0]


def matcher(root: Value, target: Any) -> Matcher:
    """Stop once at each matching node. A leaf has no rules, so stop at each rule that feeds it."""
    chosen = set(matching(root, target))
    last = None

    def stop_at(node: Value, input: Any) -> bool:
        nonlocal last
        first_rule, last = node is not last, node
        leaves = (x for x in flat((input,)) if isinstance(x, Value) and x.op is None)
        return (first_rule and node in chosen) or not chosen.isdisjoint(leaves)

    return stop_at

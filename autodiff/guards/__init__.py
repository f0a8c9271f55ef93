"""What keeps a gradient from being silently wrong: checks, and the words of their errors."""

from functools import partial
from typing import Any


def guarded_rules(node: Any) -> list[Any]:
    """The rules of a node's op, each called by way of that node's guards."""
    rules = node.op.rules
    for guard in node._guards:
        rules = [rule and partial(guard, rule) for rule in rules]
    return rules

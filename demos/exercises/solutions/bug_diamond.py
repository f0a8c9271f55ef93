"""A solution to bug_diamond."""

from autodiff import Value, nodes


def backward(root: Value) -> dict[Value, float]:
    """Return ∂root/∂node for every node behind `root`."""
    grads = {root: 1.0}
    for node in reversed(nodes(root)):  # youngest first: all that used a node come before it
        if node.op is None:
            continue  # a leaf has no inputs to pass anything to
        for rule, input in zip(node.op.rules, node.operands):
            if isinstance(input, Value):
                contribution = rule(grads[node], node.data, *node.arguments)
                grads[input] = grads.get(input, 0.0) + contribution
    return grads

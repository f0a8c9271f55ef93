"""A solution to bug_fork."""

from autodiff import Value, nodes


def backward(root: Value) -> dict[Value, float]:
    """Return ∂root/∂node for every node behind `root`."""
    grads = {root: 1.0}
    for node in reversed(nodes(root)):
        if node.op is None:
            continue  # a leaf has no inputs to pass anything to
        for rule, input in zip(node.op.rules, node.operands):
            if isinstance(input, Value):
                contribution = rule(grads[node], node.data, *node.arguments)
                grads[input] = grads.get(input, 0.0) + contribution  # the arcs of a fork add up
    return grads

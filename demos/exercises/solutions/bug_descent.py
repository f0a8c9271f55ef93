"""A solution to bug_descent."""

from autodiff import Value


def descend(w: Value, lr: float, steps: int) -> list[float]:
    """Gradient descent on J = (w − 2)². Return w after each step."""
    path = []
    for _ in range(steps):
        loss = (w - 2) ** 2
        w.zero_grad()  # or backward() would add to the last step's gradient
        loss.backward()
        w.data -= lr * w.grad
        path.append(w.data)
    return path

"""What the engine says when something is wrong: the cause, then what to do."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..data import Shape
from ..modes import MODE
from ..numerals import number
from .slips import advice_on_slip

USE_WHERE = (
    "Write where(condition, a, b), maximum(a, b) or minimum(a, b), and & | ~ for and/or/not."
)
SCALE_INSIDE = "A weight must be a leaf: write Value(w * 0.01), not Value(w) * 0.01."
USE_STACK = (
    "To fill an array, as in out[i] = v, collect the pieces in a list and write "
    "out = np.stack(pieces), which also stands in for np.array(pieces)."
)
USE_OPS = (
    "To get formulas, higher derivatives and compile, write the rule with arithmetic, "
    "ops (np.exp, not math.exp) and where(condition, a, b) in place of `if`."
)


def cut_graph() -> TypeError:
    return TypeError(
        "turning a Value into a plain number or array would cut the graph. To print, round or "
        f"plot it, use v.item() or v.data. {USE_STACK} "
        "Write X @ v for X.dot(v), table.to_numpy() @ v with pandas, np.exp(v) for math.exp(v), "
        "np.column_stack for np.c_, np.atleast_2d(v) for np.array(v, ndmin=2), "
        "and just v for float(v) or np.asarray(v)."
    )


def own_backward() -> AttributeError:
    return AttributeError(
        "_backward cannot be set: backward() would never call it. To add an operation, write its "
        "forward function and a rule for each input:\n\n"
        "    @op\n    def cube(x):\n        return x**3\n\n"
        '    @cube.wrt("x")\n    def cube_dx(grad, out, x):\n        return grad * 3 * x**2\n'
    )


def cannot_freeze(node: Any, wanted: Any) -> Exception:
    if wanted not in (True, False):
        return TypeError(f"requires_grad is True or False, not {wanted!r:.60}")
    return ValueError(
        f"only a leaf can be frozen, and this Value is the result of {node.op.name}. "
        "To block the gradient here, go on with v.detach()."
    )


def ambiguous_transpose(first: Any, second: Any) -> ValueError:
    return ValueError(
        f"transpose({first}, {second}) swaps two axes in PyTorch, but in NumPy it lists all axes "
        f"in their new order. To swap, write v.swapaxes({first}, {second}), or v.T for a matrix. "
        "For a new order, pass one tuple."
    )


def item_assignment() -> TypeError:
    return TypeError(
        "a Value's items cannot be assigned. Build a new Value: v = np.where(mask, new, v) for "
        "v[mask] = new, or np.stack or np.concatenate of the pieces. To edit a leaf, write "
        "v.data[index] = ..."
    )


def read_only(op: str) -> AttributeError:
    return AttributeError(
        f"this Value is the result of {op}, so its .data is read-only. "
        "Edit a leaf and run the forward pass again, or make a leaf with v.detach(). "
        + SCALE_INSIDE
    )


def bad_label(label: Any) -> TypeError:
    return TypeError(
        f"Value(data, label) takes a string as its label, not {type(label).__name__}. "
        "For an array write Value([1, 2]); to add an operation use @op."
    )


def not_a_value(x: Any) -> TypeError:
    return TypeError(f"expected a Value, such as a loss, but got {type(x).__name__}: {x!r:.60}")


def not_recorded() -> RuntimeError:
    return RuntimeError(
        "this Value was computed under no_grad(), so it has no graph to go back through. "
        "Compute it outside the `with no_grad():` block."
    )


def no_seed(shape: Shape) -> ValueError:
    return ValueError(
        f"a backward pass starts from one number, but this Value has shape {shape}. "
        "Sum it, as in v.sum().backward(), or pass a seed of that shape: v.backward(seed)."
    )


def wrong_shape(what: str, got: Shape, expected: Shape) -> ValueError:
    return ValueError(f"{what} must have this Value's shape {expected}, not {got}")


def prefix(error: Exception, context: str, advice: str = "") -> None:
    """Say where an error arose, and keep its type and traceback."""
    if len(error.args) == 1 and error.args[0] == str(error):
        error.args = (f"{context}: {error}\n{advice}".strip(),)
    else:
        error.add_note(f"in {context}\n{advice}".strip())


def blame_forward(
    error: Exception, op: Any, arguments: tuple[Any, ...], settings: Mapping[str, Any]
) -> None:
    shapes = {x.shape for x in arguments if isinstance(x, np.ndarray)}
    advice = advice_on_slip(error, op.forward, arguments, settings)
    if not advice and len(shapes) > 1 and isinstance(error, ValueError):
        advice = "If the shapes are at fault, make them agree with .reshape(...), .T or [:, None]."
    prefix(error, describe_call(op.name, arguments, settings), advice)


def blame_rule(error: Exception, node: Any, position: int) -> None:
    """Name the op, its rule and the user's line, in an error from the backward walk."""
    name, rule = node.op.signature.inputs[position], node.op.rules[position]
    advice = f"The node was made at {node.source}\n" if node.source else ""
    if rule is None:
        raise NotImplementedError(
            f"{node.op.name} has no gradient rule for its input {name}, which is a Value here. "
            f"Pass a plain number or array (v.data), or write the rule:\n\n"
            f"{node.op.signature.sketch(name)}\n{advice}"
        ) from None
    if MODE.get().in_rule:
        advice += USE_OPS
    else:
        given = (np.ones_like(node._data), node._data, *node.arguments)
        advice += advice_on_slip(error, rule, given, node.settings)
    call = describe_call(node.op.name, node.arguments, node.settings)
    prefix(error, f"the rule {rule.__name__}, for input {name} of {call}", advice)


def describe_call(op: str, arguments: tuple[Any, ...], settings: Mapping[str, Any]) -> str:
    """As in `matmul(shape (2, 3), shape (4,))` or `sum(shape (3,), axis=2, keepdims=False)`."""
    named = [f"{name}={setting!r:.40}" for name, setting in settings.items()]
    return f"{op}({', '.join([*map(_describe, arguments), *named])})"


def _describe(x: Any) -> str:
    if isinstance(x, list):
        return f"[{', '.join(map(_describe, x))}]" if len(x) <= 4 else f"list of {len(x)}"
    if getattr(x, "shape", ()):
        return f"shape {x.shape}"
    return number(x) if isinstance(x, float | np.floating) else f"{x!r:.40}"

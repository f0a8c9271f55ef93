"""A matrix product close up: which row meets which column, to give which entry."""

from contextlib import suppress

import numpy as np

import autodiff
from autodiff import Formula, Quantity, Step, Value, equation
from viz.graph.cards import Card, column, row, written
from viz.graph.grids import has_numbers, heat_map, numbers
from viz.scene import Style

MOST_COLUMNS = 14  # of numbers, in all three matrices together


def product_of(step: Step) -> Value | None:
    """What a rule computes, if it ends in `@`. A user's rule will do too."""
    node = step.node
    with suppress(Exception), autodiff.enable_grad():  # a rule need not take Values
        made = step.rule(Value(step.upstream), node.data, *node.arguments, **node.settings)
        if made.op is autodiff.matmul and made.shape == step.input.shape:
            return made
    return None


def can_show(node: Value) -> bool:
    return node.op is autodiff.matmul and all(x.ndim <= 2 and x.size for x in node.arguments)


def close_up(
    node: Value, formula: str, result: str, is_backward: bool, style: Style
) -> tuple[str, Card]:
    """A caption and a card, about the largest entry: the least likely to be a sum of zeros."""
    (left, right), colors = node.arguments, style.colors
    left, right = np.atleast_2d(left), right.reshape(len(right), -1)
    matrices = left, right, (product := autodiff.matmul(left, right))
    i, j = divmod(int(np.abs(product).argmax()), product.shape[1])
    terms = [Quantity(a) * Quantity(b) for a, b in zip(left[i], right[:, j])]
    working = equation(Formula.sum(terms), product[i, j], digits=style.digits)
    caption = style.say("backprop.product", row=i + 1, column=j + 1, working=working)

    factors = formula.split(" @ ")
    names = [*factors, result] if len(factors) == 2 else ["", "", result]
    fits = sum(x.shape[1] for x in matrices) <= MOST_COLUMNS
    draw = numbers if fits and all(has_numbers(x.shape, x.size) for x in matrices) else heat_map
    cards = []
    for n, (x, lit) in enumerate(zip(matrices, [(i, None), (None, j), (i, j)])):
        is_gradient = is_backward and isinstance((*node.operands, node)[n], Value)
        grid = draw(f"{n}", x, colors.gradient if is_gradient else colors.value, style, lit)
        name = written(f"{n}/name", names[n], colors.ink, style.math)
        cards.append(column([name, grid, written(f"{n}/shape", str(x.shape), colors.muted)], gap=3))
    times, equals = written("times", "@", colors.ink), written("equals", "=", colors.ink)
    return caption, row([cards[0], times, cards[1], equals, cards[2]], gap=8)

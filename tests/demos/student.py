"""A student who reads a problem as printed, and works it in decimals without the engine."""

import re
from decimal import ROUND_HALF_UP, Decimal

UNIT = Decimal("0.001")
SUBSCRIPTS = "₁₂₃₄"


def as_the_sheet_says(x):
    assert abs(x / UNIT % 1) != Decimal("0.5"), "a tie"
    return x.quantize(UNIT, ROUND_HALF_UP)


def not_at_all(x):
    return x


def number(text):
    return Decimal(text.replace("−", "-"))


def calculate(formula, variables):
    for sign, python in {"−": "-", "·": "*", "²": "**2", "w₁": "w1", "w₂": "w2"}.items():
        formula = formula.replace(sign, python)
    names = {name.replace("₁", "1").replace("₂", "2"): x for name, x in variables.items()}
    return eval(formula, {"relu": lambda x: max(x, 0)}, names)


def solve(letter, given, rounding):
    """The answers by name, each to 3 decimal places. `rounding` is what is done on the way."""
    facts = dict(fact.split(" = ") for fact in given)
    if letter in "FG":
        return descend(facts) if letter == "F" else backpropagate(facts)
    lists = {k: [number(x) for x in re.findall(r"[−\d.]+", v)] for k, v in facts.items()}
    if letter in "BD":
        exponentials = [rounding(z.exp()) for z in lists["z"]]
        p = [rounding(each / sum(exponentials)) for each in exponentials]
        found = {f"p{k}": share for k, share in zip(SUBSCRIPTS, p)}
        if letter == "D":
            found = {"L": -rounding(p[lists["y"].index(1)].ln())}
    else:
        losses = [
            (y - p) ** 2
            if letter == "A"
            else -(y * rounding(p.ln()) + (1 - y) * rounding((1 - p).ln()))
            for y, p in zip(lists["y"], lists["ŷ"], strict=True)
        ]
        found = {f"L{k}": loss for k, loss in zip(SUBSCRIPTS, losses)}
        found = {"L": losses[0]} if letter == "C" else found | {"J": sum(losses) / len(losses)}
    return {name: as_the_sheet_says(x) for name, x in found.items()}


def descend(facts):
    """A central difference is exact for a parabola."""
    formula, lr = facts.pop("J"), number(facts.pop("η"))
    weights = {name: number(text) for name, text in facts.items()}
    found, moved = {}, {}
    for name, w in weights.items():
        above, below = (calculate(formula, weights | {name: w + h}) for h in (1, -1))
        slope = found["J′(w)" if name == "w" else f"∂J/∂{name}"] = (above - below) / 2
        moved[name] = found[f"{name}⁺"] = w - lr * slope
    return found | {"J⁺": calculate(formula, moved)}


def backpropagate(facts):
    """An arc's gradient is how L responds when the number on that one arc is nudged."""
    h = Decimal("0.001")

    def loss(tail, head, nudge):
        known = {}
        for name, formula in facts.items():
            seen = known | {tail: known[tail] + nudge} if name == head else known
            known[name] = calculate(formula, seen)
        return known["L"]

    found = {}
    for tail in facts:
        heads = [head for head in facts if tail in re.findall(r"[a-z]+", facts[head])]
        shares = [(loss(tail, head, h) - loss(tail, head, -h)) / (2 * h) for head in heads]
        found |= {f"{tail} → {head}": share for head, share in zip(heads, shares)}
        if len(heads) > 1:
            found[f"∂L/∂{tail}"] = sum(shares)
    return found

"""Causes in the step: it is none, or it goes the wrong way, or too far."""

import math
from itertools import pairwise

from ...numerals import number
from ...origins import Source
from ..findings import Finding, course, listed
from ..runs import FEW, Run
from ..watcher import Watcher
from ..weights import Weight, together


def wrong_update(run: Run) -> list[Finding]:
    """`p.data -= lr * p.data`, or `p.data = -lr * p.grad`."""
    weights = [x for x in run.weights if len(x.moves) >= FEW]
    if any(x.read_at for x in run.weights):
        wrong = list(filter(_is_overwritten, weights))
        evidence = "becomes a multiple of its gradient, whatever it was."
    else:
        wrong = list(filter(_is_scaled, weights))
        evidence = "is multiplied by a number, and no .grad is ever read."
    if not wrong:
        return []
    fix = "Take the gradient's share off the weight: `p.data -= lr * p.grad`."
    line = wrong[0].update or wrong[0].written_at or run.source
    return [Finding("wrong update", line, f"In each update, {listed(wrong[:1])} {evidence}", fix)]


def _is_scaled(weight: Weight) -> bool:
    return _is_steady([move.step / (move.size or math.nan) for move in weight.moves])


def _is_overwritten(weight: Weight) -> bool:
    """Under a penalty of w² alone, it is a multiple of its gradient before the update too."""
    before = [move.lean / (move.grad or math.nan) for move in weight.moves]
    after = [x - move.rate for x, move in zip(before, weight.moves)]
    return _is_steady(after) and not _is_steady(before, within=0.1)


def _is_steady(numbers: list[float], within: float = 1e-4) -> bool:
    return all(math.isclose(a, b, rel_tol=within) for a, b in pairwise(numbers))


def wrong_sign(run: Run, watcher: Watcher) -> list[Finding]:
    """Ascent is fine where the root is meant to rise, and in an attack on a model's input."""
    if len(run.moves) < 2 or run.is_attack:
        return []
    by_line: dict[Source, list[Weight]] = {}
    for weight in run.trained:
        by_line.setdefault(weight.update or run.source, []).append(weight)
    for line, weights in by_line.items():
        uphill = [x for x in weights if sum(move.rise > 0 for move in x.moves) > 0.7 * len(x.moves)]
        if 2 * len(uphill) > len(weights) and together(uphill)[0].rise > 0:
            may_be_gain = len(run.name) == 1 and not run.shape and run.late < 10 * abs(run.early)
            if not run.is_loss or may_be_gain or _is_opponent(weights, run):
                return []
            evidence = (
                f"{listed(uphill)} moved with the gradient, which points uphill. "
                f"The loss went {course(run.losses)}."
            )
            fix = "Step against the gradient, with a positive rate: `p.data -= lr * p.grad`."
            return [Finding("wrong sign", line, evidence, fix)]
    is_worse = not math.isfinite(run.late) or run.late < min(1.5 * run.early, *run.losses[:8]) < 0
    if run.shape < 0 and is_worse and not _is_game(run, watcher):
        evidence = (
            "This is the negative of a loss, so lowering it makes the predictions worse. "
            f"It went {course(run.losses)}."
        )
        fix = "Put a minus sign before it, as in cross-entropy: −ln p."
        return [Finding("wrong sign", run.traced.source or run.source, evidence, fix)]
    return []


def climbs(run: Run, watcher: Watcher) -> list[Finding]:
    """The last resort, for a loss that ends above its start though no cause has shown."""
    if len(run.losses) < 4 * FEW or not (run.is_loss and run.moves) or run.is_sequel:
        return []
    has_risen = min(run.losses[-len(run.losses) // 4 :]) > max(run.losses[:4]) > 0
    if not has_risen or not run.shape or run.is_attack or _is_game(run, watcher):
        return []
    evidence = f"The loss ends higher than it began: {course(run.losses)}."
    fix = "Move each weight against its own gradient, `p.data -= lr * p.grad`, in small steps."
    return [Finding("wrong sign", run.trained[0].update or run.source, evidence, fix)]


def _is_opponent(rising: list[Weight], run: Run) -> bool:
    """Whether these climb while the others descend, as a second model or a multiplier does."""
    others = set(run.trained) - set(rising)
    if not others:
        return False
    if all(x.model for x in rising):
        return {x.model for x in rising}.isdisjoint(x.model for x in others)
    return not all(x.is_declared for x in rising) and not run.shape


def _is_game(run: Run, watcher: Watcher) -> bool:
    """Whether another loss pulls at the same weights meanwhile, as in a GAN."""
    others = [x for x in watcher.runs if x.began < run.ended and run.began < x.ended]
    return any(x is not run and not set(x.trained).isdisjoint(run.trained) for x in others)


def diverges(run: Run, watcher: Watcher) -> list[Finding]:
    if not run.moves or run.first.size != 1 or run.moves[0].rise >= 0:
        return []
    how = _explodes(run) or ("" if _is_game(run, watcher) else _bounces(run) or _wrecks(run))
    if not how:
        return []
    lr, *later = (move.rate for move in run.moves[:2])
    is_plain = later and _is_steady([lr, *later])  # so the rate can be read off
    rate = f" from {number(lr)} to {number(lr / 10)}" if is_plain else " tenfold"
    fix = (
        f"Lower the learning rate{rate}, and again until the loss falls. "
        "If the inputs are large, scale them to about ±1."
    )
    line = run.trained[0].update or run.source
    return [Finding("diverges", line, f"The loss went {course(run.losses)}. {how}", fix)]


def _explodes(run: Run) -> str:
    finite = run.losses[: run.nan.when - 1] if run.nan else run.losses
    start = max(map(abs, finite[: min(3, len(finite) // 3 + 1)]), default=0)
    end = max(finite[-2:], default=0) if run.nan else run.late
    if not end > 100 * start > 0:
        return ""
    # A loss that leaps once, late in the run, has only met harder data.
    when = next((i for i, loss in enumerate(finite) if loss > 3 * start), 0)
    grows = when <= 3 or max(finite) > 10 * finite[when]
    return "Each step goes downhill, but too far." if grows else ""


def _bounces(run: Run) -> str:
    """Unlike batches turn the gradient round too, but then each step still helps its own batch."""
    pairs, last = list(pairwise(run.moves))[-4:], run.losses[-8:]
    if run.is_sequel or len(pairs) < 3:
        return ""
    if any(b.turn >= -0.9 * math.sqrt(a.grad * b.grad) for a, b in pairs):
        return ""
    grows = last == sorted(last) and last[-1] > 2 * min(run.losses) > 0
    first = run.losses[0]
    if grows or (run.late > 0.95 * first > 0 and run.after_first_update() > (1 - 1e-9) * first):
        return "Each step jumps across the minimum, so that the gradient turns round every time."
    return ""


def _wrecks(run: Run) -> str:
    """One long step, from which the model does not recover."""
    moves, first = run.moves, run.losses[0]
    jump = max(move.jump for move in moves)
    if jump < 0.5 or not first > 0:
        return ""
    if run.nan and run.nan.when <= len(moves) + 1 and jump > 5:
        return f"An update was {number(jump, 2)} times as large as the weights."
    if run.late > 0.8 * first and (again := run.after_first_update()) > 1.5 * first:
        return (
            f"On the same data, the first update took it from {number(first)} to {number(again)}."
        )
    for key, layer in run.looks[-1].items():
        was = run.looks[0].get(key, layer)
        if jump > 2 and layer.share >= 0.95 and was.share < 0.75 and run.late > 0.1 * first:
            return (
                f"An update was {number(jump, 2)} times as large as the weights, and left "
                f"{layer.share:.0%} of the {layer.kind} outputs of layer {layer.depth} flat."
            )
    return ""

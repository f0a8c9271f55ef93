"""`training_step`: forward, loss, backward arc by arc, update and new loss, as a deck."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, Unpack

import numpy as np

import autodiff
import nn
from autodiff import Array, Decimals, Value, digits_apart, number
from viz.animation import Animation
from viz.deck import Deck
from viz.lending import lending
from viz.network.arithmetic import Arithmetic
from viz.network.chart import Writer
from viz.network.draw_network import labelled
from viz.network.naming import find_arcs
from viz.network.neurons import LOSS, Arc
from viz.network.panels import Panels
from viz.network.reading import Loss, Reading
from viz.network.story import Story
from viz.scene import Detail, Frame, Options, Style

SMALLEST_TEXT = 6  # too small for a hall, but the page can zoom
MOST_PARAMETERS = 120
MORE_DIGITS = 3  # that a weight's card may take, to show that it has moved


def training_step(
    model: nn.Module,
    x: Any,
    y: Any,
    lr: float = 0.01,
    loss: Loss = nn.mse_loss,
    names: Any = None,
    *,
    parameters: Any = None,
    **options: Unpack[Options],
) -> Deck:
    """One step of gradient descent on the network's picture. The model is left as it was.

    `parameters` are those that move: weights as `viz.network` takes them, or parts of the model.
    By default all do that are not frozen.

    On the page (.html), a click on an arc shows its formula and a click on a weight its paths.
    """
    style = Style.of(options)
    if not isinstance(lr, Real) or not 0 <= lr < math.inf:
        raise ValueError(f"lr must be a number that is 0 or more, not {lr!r}")
    if x is None or y is None:
        raise ValueError("a training step needs inputs x and targets y")
    with autodiff.trace_source():
        before = Reading(model, x, y, loss, names)
    if before.parameter_count > MOST_PARAMETERS:
        raise _too_large(before)
    moving, new = _moving(model, before, parameters), dict[Value, Array]()
    for arc in moving:
        weight, position = arc.entry
        numbers = new.setdefault(weight, np.array(weight.data))
        numbers.flat[position] = arc.weight - float(lr) * arc.gradient
    # A copy of the model would not do, since a penalty reads the model's own weights.
    with autodiff.trace_source(), lending((w, ..., new[w]) for w in new):
        after = Reading(model, x, y, loss, names)
    _refuse_stale(before, after, new)

    with np.errstate(all="ignore"):  # the readings have given any warning that is due
        story = Story(Arithmetic(before, style))
        details = dict(Panels(story.write))
        frames = [story.frame(n) for n in range(len(story.moments))]
        frames += _update(story, after, moving, float(lr), details)
    writer = Writer(
        before, style, before.rows == 1, symbols=True, weight_names=True, later=frames[-1].texts
    )
    scene = labelled(writer, "", [frame.caption for frame in frames], SMALLEST_TEXT)
    if scene is None:
        raise _too_large(before)
    return Animation(scene, frames, style, details)


def _moving(model: nn.Module, reading: Reading, chosen: Any) -> list[Arc]:
    """The arcs whose weights move. A weight that is shared moves on each of its arcs."""
    listed = set(model.parameters())
    free = [arc for arc in reading.arcs if arc.entry[0] in listed and not arc.is_frozen]
    arcs = free if chosen is None else find_arcs(reading.layers, chosen, "parameters")
    if stuck := [arc.name for arc in arcs if arc not in free]:
        raise ValueError(f"parameters has {', '.join(stuck)}, but a frozen weight cannot move")
    if not arcs:
        reason = "all of the model's are frozen" if chosen is None else "parameters is empty"
        raise ValueError(f"no weight would move: {reason}")
    entries = {arc.entry for arc in arcs}
    return [arc for arc in free if arc.entry in entries]


def _update(
    story: Story, after: Reading, moving: list[Arc], lr: float, details: Mapping[str, Detail]
) -> Iterator[Frame]:
    """What changes gets the digits that show it: on its card, in its caption and on its panel."""
    style, usual = story.write.style, story.write.style.digits
    moved = {arc.key: arc.weight for arc in after.arcs}
    texts, changed, finer = dict[str, str](), dict[str, Detail](), dict[str, int]()
    for arc in moving:
        digits = digits_apart(arc.weight, moved[arc.key], usual)
        if isinstance(usual, Decimals) or digits > usual + MORE_DIGITS:
            digits = usual
        finer[arc.key], texts[f"{arc.key}/weight/text"] = digits, number(moved[arc.key], digits)
        working = story.write.update(arc, lr, moved[arc.key], digits)
        for key in (arc.key, f"{arc.key}/weight"):
            changed[key] = replace(details[key], text=f"{details[key].text}\n{working}")
        caption = style.say("training.update", lr=number(lr, 6), working=working)
        yield Frame(caption, lit={arc.key}, texts=dict(texts), details=dict(changed))

    losses = story.reading.root.item(), after.root.item()
    old, new = (number(x, digits_apart(*losses, usual)) for x in losses)
    working = f"{after.loss_symbol}: {old} → {new}"
    caption = style.say(f"training.{verdict(*losses)}", working=working)
    texts = Writer(after, style).chart().texts() | texts | {f"{LOSS}/value/text": new}
    changed = dict(Panels(Arithmetic(after, style, finer)))
    yield Frame(caption, story.gradients, lit={LOSS}, texts=texts, details=changed)


def verdict(old: float, new: float) -> str:
    if not math.isfinite(new):  # the learning rate need not be to blame
        return "not_finite"
    return "same" if new == old else "better" if new < old else "worse"


def _refuse_stale(before: Reading, after: Reading, moved: Collection[Value]) -> None:
    """A node that both losses share was computed once, so it still has the old weights."""
    for node in before.gradients.keys() & after.gradients.keys():
        if any(weight in moved for weight in node.inputs):
            raise ValueError(
                "the loss uses a Value that was computed from the weights beforehand, so it would "
                "miss their update. Compute the penalty inside the loss function."
            )


def _too_large(reading: Reading) -> ValueError:
    return ValueError(
        f"a network of sizes {reading.sizes} has too many arcs ({reading.parameter_count:,}) to "
        "step through on a slide. viz.network draws a summary of any size."
    )

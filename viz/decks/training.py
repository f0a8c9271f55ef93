"""`training_step`: forward, loss, backward arc by arc, update and new loss, as a deck."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any, Unpack

import autodiff
import nn
from viz.decks.deck import Deck, animate
from viz.decks.story import Story
from viz.drawing import Options, Style
from viz.networks.chart import Writer
from viz.networks.picture import labelled
from viz.networks.reading import Loss, Reading

SMALLEST_TEXT = 7  # too small for a hall, but the page can zoom
MOST_PARAMETERS = 120


def training_step(
    model: nn.Module,
    x: Any,
    y: Any,
    lr: float = 0.01,
    loss: Loss = nn.mse_loss,
    names: Any = None,
    **options: Unpack[Options],
) -> Deck:
    """One step of gradient descent on the network's picture. The model is left as it was.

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

    with _updated(model, before, lr):
        after = Reading(model, x, y, loss, names)
        later = Writer(after, style).chart().texts()
        new_weights = {place: after.weight(place) for place in after.all_places()}
    writer = Writer(before, style, neuron_gradients=before.rows == 1, symbols=True, later=later)
    story = Story(writer, lr, new_weights, after.root.item())
    frames = list(story.frames())
    scene = labelled(writer, "", [frame.caption for frame in frames], SMALLEST_TEXT)
    if scene is None:
        raise _too_large(before)
    return animate(scene, frames, style, dict(story.details()))


@contextmanager
def _updated(model: nn.Module, reading: Reading, lr: float) -> Iterator[None]:
    """Move the model's own weights for a moment: a loss may refer to them, as a penalty does."""
    moving = [p for p in model.parameters() if p in reading.gradients]
    saved = [p.data * 1 for p in moving]  # × 1 copies an array
    try:
        for p in moving:
            p.data -= lr * reading.gradients[p]
        yield
    finally:
        for p, data in zip(moving, saved):
            if p.shape:
                p.data[...] = data  # in place, since the user may be holding this array
            else:
                p.data = data


def _too_large(reading: Reading) -> ValueError:
    return ValueError(
        f"a network of sizes {reading.sizes} has too many arcs ({reading.parameter_count:,}) to "
        "step through on a slide. viz.network draws a summary of any size."
    )

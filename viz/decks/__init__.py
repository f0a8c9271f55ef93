"""Decks: pictures in sequence, saved as slides, an animation or a page."""

from viz.decks.deck import Deck
from viz.decks.deck import animate as animate
from viz.decks.training import training_step

__all__ = ["Deck", "training_step"]

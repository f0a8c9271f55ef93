"""Decks: pictures in sequence, saved as slides, an animation or a page."""

from viz.decks.deck import Deck, animate
from viz.decks.training import training_step

__all__ = ["Deck", "animate", "training_step"]

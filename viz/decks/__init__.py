"""Decks: pictures in sequence, saved as slides, an animation or a page."""

from viz.decks.deck import Animation, Deck
from viz.decks.training import training_step

__all__ = ["Animation", "Deck", "training_step"]

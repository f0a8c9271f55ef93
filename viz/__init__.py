"""Pictures, decks and plots. Every number on them comes from the engine.

`viz.drawing` has the parts that they are made of, for diagrams and plots of your own.
"""

from viz.decks import Deck, training_step
from viz.drawing import Picture, languages, words
from viz.graphs import backprop, graph
from viz.networks import network
from viz.plots import *
from viz.plots import __all__ as _plots

__all__ = ["Deck", "Picture", "backprop", "graph", "languages", "network", "training_step", "words"]
__all__ += _plots

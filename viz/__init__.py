"""Pictures, decks and plots. Every number on them comes from the engine.

`viz.drawing` has the parts that they are made of, for diagrams and plots of your own.
"""

from viz.decks import Deck, training_step
from viz.drawing import Picture, languages, words
from viz.graphs import backprop, graph
from viz.networks import network
from viz.plots import (
    Buttons,
    Descent,
    Explorer,
    Slider,
    Stepper,
    Table,
    bars,
    decision_boundary,
    descent,
    explore,
    forward_table,
    function,
    loss_curve,
    loss_over,
    loss_table,
    plot,
    secant_table,
    secants,
    surface,
    tangents,
)

__all__ = [
    "Buttons",
    "Deck",
    "Descent",
    "Explorer",
    "Picture",
    "Slider",
    "Stepper",
    "Table",
    "backprop",
    "bars",
    "decision_boundary",
    "descent",
    "explore",
    "forward_table",
    "function",
    "graph",
    "languages",
    "loss_curve",
    "loss_over",
    "loss_table",
    "network",
    "plot",
    "secant_table",
    "secants",
    "surface",
    "tangents",
    "training_step",
    "words",
]

"""Pictures, decks and plots. Every number on them comes from the engine."""

from viz.decks import *
from viz.drawing import *
from viz.graphs import *
from viz.networks import *
from viz.plots import *

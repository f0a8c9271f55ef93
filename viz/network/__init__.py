"""A neural network, as a picture (draw_network) and a deck (training_step).

What is shown   reading fills in the neurons and their arcs; naming, with a user's names for them
What it says    chart and legend, written through stencils; arithmetic, for captions and panels
Where it goes   plans → layout, or else overview
How it moves    story
"""

from viz.network.draw_network import network

__all__ = ["network"]

"""Plots, tables and pages with sliders, for your own functions, data and weights."""

from viz.plots.barchart import bars
from viz.plots.curves import plot, secant_table, secants, tangents
from viz.plots.derivatives import function
from viz.plots.descents import Descent, descent
from viz.plots.explorer import Buttons, Explorer, Slider, Stepper, explore
from viz.plots.landscape import loss_over
from viz.plots.learning import decision_boundary, loss_curve
from viz.plots.surfaces import surface
from viz.plots.tables import Table, forward_table, loss_table

__all__ = [
    "Buttons",
    "Descent",
    "Explorer",
    "Slider",
    "Stepper",
    "Table",
    "bars",
    "decision_boundary",
    "descent",
    "explore",
    "forward_table",
    "function",
    "loss_curve",
    "loss_over",
    "loss_table",
    "plot",
    "secant_table",
    "secants",
    "surface",
    "tangents",
]

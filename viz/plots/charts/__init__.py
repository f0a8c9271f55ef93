"""Plots as plain data. One costs milliseconds, so a page with sliders can hold hundreds."""

from viz.plots.charts.marks import Bar, Dot, Label, Limits, Line, Mark, Panel, arrow
from viz.plots.charts.plot import Plot

__all__ = ["Bar", "Dot", "Label", "Limits", "Line", "Mark", "Panel", "Plot", "arrow"]

"""Plots as plain data. One costs milliseconds, so a page with sliders can hold hundreds."""

from viz.plots.charts.marks import Bar, Dot, Dots, Label, Line, Mark, Panel, Region, arrow
from viz.plots.charts.plot import Plot

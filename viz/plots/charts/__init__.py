"""Plots as plain data. One costs milliseconds, so a page with sliders can hold hundreds."""

from viz.plots.charts.marks import Bar as Bar
from viz.plots.charts.marks import Dot as Dot
from viz.plots.charts.marks import Label as Label
from viz.plots.charts.marks import Limits as Limits
from viz.plots.charts.marks import Line as Line
from viz.plots.charts.marks import Mark as Mark
from viz.plots.charts.marks import Panel as Panel
from viz.plots.charts.marks import arrow as arrow
from viz.plots.charts.plot import Plot as Plot

"""Pages with sliders. Python draws every combination, and the page shows the chosen one."""

from viz.plots.explorer.controls import Buttons as Buttons
from viz.plots.explorer.controls import Slider as Slider
from viz.plots.explorer.controls import Stepper as Stepper
from viz.plots.explorer.page import Explorer as Explorer
from viz.plots.explorer.page import explore as explore

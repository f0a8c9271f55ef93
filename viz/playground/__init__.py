"""The live playground. Start at playground.py.

What it knows    address holds the state, which typed and spreadsheets read from the student
What it shows    network_view (training, neurons, fits) or function_view (graphs, slices), and quiz
How it is shown  screen lays controls and pictures out as HTML, and page/ shows that and asks again

A host only carries requests and replies. widget.py is one, and demos/playground has the others.
"""

from viz.playground.controls import button, line, lines, menu
from viz.playground.function_view import FunctionView
from viz.playground.network_view import NetworkView
from viz.playground.page import script, style_sheet
from viz.playground.playground import Playground
from viz.playground.refusals import Refusal
from viz.playground.view import Controls, Host, Shown, View
from viz.playground.widget import play
from viz.scene.fonts import font_files

"""Tables, as text, Markdown, LaTeX, HTML or a picture."""

from viz.plots.tables.networks import forward_table as forward_table
from viz.plots.tables.networks import loss_table as loss_table
from viz.plots.tables.table import Table as Table

"""Tables, as text, Markdown, LaTeX, HTML or a picture."""

from viz.plots.tables.networks import forward_table, loss_table
from viz.plots.tables.table import Table

__all__ = ["Table", "forward_table", "loss_table"]

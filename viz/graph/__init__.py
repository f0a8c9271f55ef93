"""The computation graph: a picture and a deck (draw), and a table (trace).

What is shown   reading, with foreign → groups → outline → views
What it says    labels, with gates, which a pen writes on cards or grids; and captions
Where it goes   blocks → folding → nesting → placing → strands
How it is drawn layouts tries the ways, fitting suits the page, and scenery makes the shapes
How it moves    story makes the frames, with close_ups, and pages opens and closes groups
"""

from viz.graph.draw import backprop, graph
from viz.graph.trace import trace_table

__all__ = ["backprop", "graph", "trace_table"]

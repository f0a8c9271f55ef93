"""The playground as a page of its own, with typed formulas and ops. viz/playground has the rest.

server.py serves it from this machine, and site.py writes it out to run in the browser.
"""

from demos.playground.formula_view import FormulaView
from demos.playground.op_view import OpView
from demos.playground.workshop import Workshop
from viz.playground import NetworkView, Playground


def playground(workshop: Workshop) -> Playground:
    views = {"network": NetworkView(), "formula": FormulaView(), "op": OpView()}
    return Playground(views, workshop)

"""Formulas, found by running a rule on named Values and printing the graph that it makes."""

from .formula import Formula, working
from .local import RuleAtNode
from .notation import LATEX, TEXT, Text
from .terms import signed

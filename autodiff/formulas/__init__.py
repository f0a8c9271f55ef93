"""Formulas, found by running a rule on named Values and printing the graph that it makes."""

from .calculator import relation
from .composing import traced
from .entries import entry_of
from .equations import equation, equation_sides
from .formula import Formula, Product, Quantity, Sum
from .notation import LATEX, TEXT, Notation
from .printer import digits_of_constant
from .rules import RuleAtNode
from .symbols import working

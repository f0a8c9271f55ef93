"""Formulas as people type them, computed with the engine's ops. Nothing is ever executed."""

from demos.formula.reading import evaluate, variables_in, variables_of
from demos.formula.tokens import Mistake
from demos.formula.vocabulary import Names, lowered

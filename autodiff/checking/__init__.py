"""Checking gradients against finite differences: `check_op` for an op, `gradcheck` for a function.

Start at tutor.py, which runs the stages. trials.py offers inputs, comparing.py holds a rule against
the slopes that slopes.py measures, and mistakes.py names the mistake.
"""

from .comparing import numeric_slope
from .functions import gradcheck
from .report import Report
from .tutor import check_op

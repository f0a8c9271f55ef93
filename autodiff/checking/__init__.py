"""Checking gradients against finite differences: `check_op` for an op, `gradcheck` for a function.

slopes.py measures, samples.py finds inputs, diagnosis.py names the mistake, tutor.py runs them.
"""

from .functions import gradcheck
from .report import Report
from .tutor import check_op

__all__ = ["Report", "check_op", "gradcheck"]

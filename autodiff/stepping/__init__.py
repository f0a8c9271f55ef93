"""Watching a backward pass: why a gradient is what it is, where a nan began, and a prompt."""

from .explanation import Explanation, explain
from .paths import on_paths

__all__ = ["Explanation", "explain", "on_paths"]

"""The picture of a neural network. Start at picture.py."""

from viz.networks.picture import network

__all__ = ["network"]

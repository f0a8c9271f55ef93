"""The 2-3-1 network, which predicts a student's final score."""

from .neurons import MLP


def student_network() -> MLP:
    """The untrained network: sigmoid neurons z₁, z₂ and z₃, and a plain sum for ŷ."""
    return MLP.from_weights(
        weights=[[[-0.8, 1.4], [-0.2, -1.5], [-0.8, 0.4]], [[72.5, 73.7, 65.6]]],
        biases=[[-5.2, 3.9, 0.7], [-10]],
        activation="sigmoid",
    )


def student_data() -> tuple[list[list[float]], list[float]]:
    """Three students: X has their classes attended and project hours, and y their final scores."""
    return [[4, 5], [2, 1], [5, 8]], [90, 20, 95]

"""Neural networks: neurons and layers, losses, optimisers, training and saving.

Read neurons.py first, then losses.py and optimizers.py. layers.py does the same with arrays,
and convolution.py, recurrent.py, embedding.py, dropout.py and normalization.py go on from there.
"""

import sys
from typing import TYPE_CHECKING

from autodiff import on_demand

from .activations import Activation, ReLU, Sigmoid, Softmax, Tanh
from .cross_entropies import categorical_cross_entropy, cross_entropy
from .inputs import as_array, scalars
from .layers import Flatten, Linear, Sequential, linear
from .losses import binary_cross_entropy, binary_cross_entropy_with_logits, mse_loss
from .module import Module, Parameter, in_mode
from .neurons import MLP, Layer, Neuron, has_array_form, weight_label
from .optimizers import SGD, Adam, Optimizer, RMSprop
from .students import student_data, student_network

PYTORCHS = {
    "MSELoss": "nn.mse_loss(prediction, target)",
    "CrossEntropyLoss": "nn.cross_entropy(prediction, target)",
    "BCELoss": "nn.binary_cross_entropy(prediction, target)",
    "BCEWithLogitsLoss": "nn.binary_cross_entropy_with_logits(prediction, target)",
    "ModuleList": "a plain list",
    "ModuleDict": "a plain dict",
    "optim": "nn.SGD, nn.RMSprop or nn.Adam",
    "functional": "nn.mse_loss, autodiff.relu and so on",
}

# These load when they are first used, so that a script starts sooner.
if TYPE_CHECKING:
    from .anatomy import Anatomy, Stage
    from .convolution import Conv2d, MaxPool2d
    from .dropout import Dropout
    from .embedding import Embedding
    from .normalization import BatchNorm1d, LayerNorm
    from .recurrent import LSTMCell, RNNCell
    from .saving import load, save
    from .training import History, fit
else:
    __getattr__, __dir__ = on_demand(globals(), {
        "anatomy": "Anatomy Stage",
        "convolution": "Conv2d MaxPool2d",
        "dropout": "Dropout",
        "embedding": "Embedding",
        "normalization": "BatchNorm1d LayerNorm",
        "recurrent": "LSTMCell RNNCell",
        "saving": "load save",
        "training": "History fit",
    }, PYTORCHS)  # fmt: skip

# Pickles made by 0.1.0 name this module.
sys.modules["nn.classes"] = sys.modules["nn.cross_entropies"]

__all__ = [
    "MLP",
    "SGD",
    "Activation",
    "Adam",
    "Anatomy",
    "BatchNorm1d",
    "Conv2d",
    "Dropout",
    "Embedding",
    "Flatten",
    "History",
    "LSTMCell",
    "Layer",
    "LayerNorm",
    "Linear",
    "MaxPool2d",
    "Module",
    "Neuron",
    "Optimizer",
    "Parameter",
    "RMSprop",
    "RNNCell",
    "ReLU",
    "Sequential",
    "Sigmoid",
    "Softmax",
    "Stage",
    "Tanh",
    "as_array",
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "categorical_cross_entropy",
    "cross_entropy",
    "fit",
    "has_array_form",
    "in_mode",
    "linear",
    "load",
    "mse_loss",
    "save",
    "scalars",
    "student_data",
    "student_network",
    "weight_label",
]

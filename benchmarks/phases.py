"""Where an eager step spends its time."""

from time import perf_counter

import numpy as np

import nn
from benchmarks.engines.with_arcgrad import criterion_for, mlp, sequential
from benchmarks.problems import Network

NAMES = ("model", "loss", "backward", "update")


def shares(net: Network, is_scalar: bool) -> np.ndarray:
    """Each phase's median time over a second of steps, as a share of their sum."""
    model = mlp(net) if is_scalar else sequential(net)
    X, y = (net.X.tolist(), net.y.ravel().tolist()) if is_scalar else (net.X, net.y)
    criterion = criterion_for(net)
    optimizer = nn.SGD(model.parameters(), net.lr)
    clocks, end = [], perf_counter() + 1
    while (began := perf_counter()) < end:
        prediction, predicted = model(X), perf_counter()
        loss, scored = criterion(prediction, y), perf_counter()
        loss.backward()
        walked = perf_counter()
        optimizer.step()
        optimizer.zero_grad()
        clocks.append((began, predicted, scored, walked, perf_counter()))
    medians = np.median(np.diff(clocks), axis=0)
    return medians / medians.sum()

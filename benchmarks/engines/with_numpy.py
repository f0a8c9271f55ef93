"""Backpropagation written out by hand: the least that NumPy can do it in."""

import numpy as np

from benchmarks.problems import Network


def arrays(net: Network):
    weights, biases = [w.copy() for w in net.weights], [b.copy() for b in net.biases]
    relu, rows = net.activation == "relu", np.arange(len(net.X))

    def step():
        inputs = [net.X]
        for weight, bias in zip(weights[:-1], biases):
            z = inputs[-1] @ weight.T + bias
            inputs.append(np.maximum(z, 0) if relu else 1 / (1 + np.exp(-z)))
        z = inputs[-1] @ weights[-1].T + biases[-1]
        if net.classifies:
            e = np.exp(z - z.max(1, keepdims=True))
            grad = e / e.sum(1, keepdims=True)
            loss = -np.log(grad[rows, net.y]).mean()
            grad[rows, net.y] -= 1
            grad /= len(rows)
        else:
            error = z - net.y
            loss, grad = (error**2).mean(), error * (2 / error.size)
        for weight, bias, h in zip(weights[::-1], biases[::-1], inputs[::-1]):
            d_weight, d_bias = grad.T @ h, grad.sum(0)
            if h is not net.X:
                grad = (grad @ weight) * (h > 0 if relu else h * (1 - h))
            weight -= net.lr * d_weight
            bias -= net.lr * d_bias
        return loss

    return step

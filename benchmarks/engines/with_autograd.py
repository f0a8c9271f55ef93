import autograd.numpy as np
from autograd import value_and_grad
from autograd.scipy.special import expit, logsumexp

from benchmarks.problems import Network


def arrays(net: Network):
    params = [(weight.T.copy(), bias.copy()) for weight, bias in zip(net.weights, net.biases)]
    activation = (lambda z: np.maximum(z, 0)) if net.activation == "relu" else expit

    @value_and_grad
    def loss_and_gradients(params):
        h = net.X
        for weight, bias in params:
            z = np.dot(h, weight) + bias
            h = activation(z)
        if net.classifies:
            return np.mean(logsumexp(z, axis=1) - z[np.arange(len(z)), net.y])
        return np.mean((z - net.y) ** 2)

    def step():
        loss, grads = loss_and_gradients(params)
        for (weight, bias), (d_weight, d_bias) in zip(params, grads):
            weight -= net.lr * d_weight
            bias -= net.lr * d_bias
        return loss

    return step

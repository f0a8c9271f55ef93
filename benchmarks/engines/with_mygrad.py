import mygrad
from mygrad.nnet import relu, sigmoid, softmax_crossentropy

from benchmarks.problems import Network


def arrays(net: Network):
    weights = [mygrad.tensor(weight.T.copy()) for weight in net.weights]
    biases = [mygrad.tensor(bias) for bias in net.biases]
    activation = relu if net.activation == "relu" else sigmoid

    def step():
        h = net.X
        for weight, bias in zip(weights[:-1], biases):
            h = activation(h @ weight + bias)
        z = h @ weights[-1] + biases[-1]
        loss = softmax_crossentropy(z, net.y) if net.classifies else mygrad.mean((z - net.y) ** 2)
        loss.backward()
        for p in weights + biases:
            p.data -= net.lr * p.grad
        return loss.data

    return step

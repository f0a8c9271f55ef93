import autodiff
import nn
from benchmarks.problems import Network, scalar_code


def scalars(problem):
    return scalar_code(autodiff.Value, problem)


def neurons(net: Network, compiled: bool = False):
    return _trainer(mlp(net), net, net.X.tolist(), net.y.ravel().tolist(), compiled)


def arrays(net: Network, compiled: bool = False):
    return _trainer(sequential(net), net, net.X, net.y, compiled)


def compiled_neurons(net: Network):
    return neurons(net, compiled=True)


def compiled_arrays(net: Network):
    return arrays(net, compiled=True)


def fit_neurons(net: Network, steps: int):
    return _fit(mlp(net), net, steps)


def fit_arrays(net: Network, steps: int):
    return _fit(sequential(net), net, steps)


def cnn(net: Network):
    model = nn.Sequential(
        *(nn.Conv2d(1, 8, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(8, 16, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(*net.weights[-1].T.shape)),
    )
    for layer, weight, bias in zip((model[0], model[3], model[7]), net.weights, net.biases):
        layer.weight.data, layer.bias.data = weight, bias
    return _trainer(model, net, net.X, net.y, compiled=False)


def mlp(net: Network):
    return nn.MLP.from_weights(net.weights, net.biases, activation=net.activation)


def sequential(net: Network):
    layers = []
    for weight, bias in zip(net.weights, net.biases):
        layers += [nn.Linear.from_weights(weight, bias), nn.Activation(net.activation)]
    return nn.Sequential(*layers[:-1])


def criterion_for(net: Network):
    return nn.cross_entropy if net.classifies else nn.mse_loss


def _fit(model, net: Network, steps: int):
    optimizer = nn.SGD(model.parameters(), lr=net.lr)
    return nn.fit(model, net.X, net.y, criterion_for(net), optimizer, epochs=steps).losses[-1]


def _trainer(model, net: Network, X, y, compiled: bool):
    criterion, optimizer = criterion_for(net), nn.SGD(model.parameters(), lr=net.lr)

    def eager_step():
        optimizer.zero_grad()
        loss = criterion(model(X), y)
        loss.backward()
        optimizer.step()
        return loss.data

    if not compiled:
        return eager_step
    loss_and_gradients = autodiff.compile(lambda X, y: criterion(model(X), y))

    def compiled_step():
        optimizer.zero_grad()
        loss = loss_and_gradients(X, y)
        optimizer.step()
        return loss

    return compiled_step

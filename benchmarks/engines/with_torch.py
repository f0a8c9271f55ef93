import torch

from benchmarks.problems import Network

torch.set_num_threads(1)


def arrays(net: Network):
    layers = []
    for weight, bias in zip(net.weights, net.biases):
        linear = torch.nn.Linear(*weight.T.shape, dtype=torch.float64)
        linear.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias)})
        layers += [linear, torch.nn.ReLU() if net.activation == "relu" else torch.nn.Sigmoid()]
    model = torch.nn.Sequential(*layers[:-1])
    criterion = torch.nn.CrossEntropyLoss() if net.classifies else torch.nn.MSELoss()
    optimizer = torch.optim.SGD(model.parameters(), lr=net.lr)
    X, y = torch.tensor(net.X), torch.tensor(net.y)

    def step():
        optimizer.zero_grad()
        loss = criterion(model(X), y)
        loss.backward()
        optimizer.step()
        return loss.data

    return step

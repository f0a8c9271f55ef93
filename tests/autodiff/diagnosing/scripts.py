"""Training scripts that are right, and the edits that plant one mistake in each."""

from tests.autodiff.diagnosing import more_scripts

HEAD = """import math, random
import numpy as np
import autodiff as ad, nn
from autodiff import Value, op
random.seed(1); rng = np.random.default_rng(1)
"""

RIGHT = {
    "line": """
xs, ys = [0.0, 1.0, 2.0, 3.0], [1.0, 3.1, 4.9, 7.0]
w, b = Value(0.5), Value(0.0)
for step in range(60):
    loss = sum((w * x + b - y) ** 2 for x, y in zip(xs, ys)) / 4
    loss.backward()
    w.data -= 0.05 * w.grad
    b.data -= 0.05 * b.grad
    w.grad = b.grad = 0
""",
    "micrograd": """
class Neuron:
    def __init__(self, nin):
        self.w = [Value(random.uniform(-1, 1)) for _ in range(nin)]
        self.b = Value(random.uniform(-1, 1))
    def __call__(self, x):
        return sum((wi * xi for wi, xi in zip(self.w, x)), self.b).tanh()
    def parameters(self):
        return self.w + [self.b]
hidden, out = [Neuron(3) for _ in range(4)], Neuron(4)
params = [p for n in [*hidden, out] for p in n.parameters()]
xs = [[2.0, 3.0, -1.0], [3.0, -1.0, 0.5], [0.5, 1.0, 1.0], [1.0, 1.0, -1.0]]
ys = [1.0, -1.0, -1.0, 1.0]
for k in range(40):
    ypred = [out([n(x) for n in hidden]) for x in xs]
    loss = sum((yout - ygt) ** 2 for ygt, yout in zip(ys, ypred))
    for p in params: p.grad = 0.0
    loss.backward()
    for p in params:
        p.data += -0.05 * p.grad
""",
    "xor": """
X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
model = nn.MLP(2, [4, 1], activation="tanh")
optimizer = nn.SGD(model.parameters(), lr=0.1)
for epoch in range(80):
    optimizer.zero_grad()
    loss = nn.mse_loss(model(X), y)
    loss.backward()
    optimizer.step()
""",
    "arrays": """
X = rng.normal(size=(32, 3))
y = np.sin(X @ [1, -1, 0.5]).reshape(-1, 1)
W1, b1 = Value(rng.normal(size=(3, 16)) * 0.5), Value(np.zeros(16))
W2, b2 = Value(rng.normal(size=(16, 1)) * 0.3), Value(np.zeros(1))
params = [W1, b1, W2, b2]
for step in range(150):
    h = (X @ W1 + b1).relu()
    prediction = h @ W2 + b2
    loss = ((prediction - y) ** 2).mean()
    loss.backward()
    for p in params:
        p.data -= 0.05 * p.grad
        p.grad.fill(0)
""",
    "batches": """
class Net(nn.Module):
    def __init__(self):
        self.first, self.second = nn.Linear(2, 16), nn.Linear(16, 3)
    def forward(self, x):
        h = self.first(x).relu()
        return self.second(h)
y = np.arange(120) % 3
X = rng.normal(size=(120, 2)) * 1.2 + np.array([[0, 2], [2, -1], [-2, -1]])[y]
net = Net()
opt = nn.Adam(net.parameters(), lr=0.01)
for epoch in range(8):
    for rows in np.split(rng.permutation(120), 12):
        opt.zero_grad()
        loss = nn.cross_entropy(net(X[rows]), y[rows])
        loss.backward()
        opt.step()
    with ad.no_grad():
        print(nn.cross_entropy(net(X), y).item())
""",
    "logistic": """
X = rng.normal(size=(40, 2))
y = (X @ [2, -1] + rng.normal(size=40) > 0) * 1.0
w, b = Value(rng.normal(size=2)), Value(0.0)
for step in range(80):
    p = 1 / (1 + np.exp(-(X @ w + b)))
    loss = -(y * p.log() + (1 - y) * (1 - p).log()).mean()
    w.zero_grad(); b.zero_grad()
    loss.backward()
    w.data -= 0.5 * w.grad; b.data -= 0.5 * b.grad
""",
    "fit": """
X = rng.normal(size=(30, 2))
y = X[:, 0] * X[:, 1]
model = nn.Sequential(nn.Linear(2, 12), nn.Tanh(), nn.Linear(12, 1))
nn.fit(model, X, y, optimizer=nn.SGD(model.parameters(), lr=0.1), epochs=400)
""",
    "scalar fit": """
X = rng.normal(size=(6, 2))
y = X @ [1, -2]
model = nn.MLP(2, [4, 1])
nn.fit(model, X, y, optimizer=nn.SGD(model.parameters(), lr=0.03), epochs=400)
""",
    "deep": """
X = rng.normal(size=(24, 4))
y = np.tanh(X @ [1, -1, 1, 0.5])
layers = [nn.Linear(4, 4) for _ in range(7)]
model = nn.Sequential([*(x for layer in layers for x in (layer, nn.Tanh())), nn.Linear(4, 1)])
for layer in layers: layer.weight.data *= 2
nn.fit(model, X, y, optimizer=nn.SGD(model.parameters(), lr=0.05), epochs=120)
""",
    "own op": """
@op
def softsign(x):
    return x / (1 + np.abs(x))
@softsign.wrt("x")
def softsign_dx(grad, out, x):
    return grad / (1 + np.abs(x)) ** 2
X = rng.normal(size=(8, 2))
model = nn.MLP(2, [3, 1], activation=softsign)
nn.fit(model, X, X[:, 0], epochs=20)
""",
    "distance": """
points = np.array([[0.0, 0.0], [4.0, 0.0], [0.0, 3.0]])
centre = Value([1.0, 2.0])
for step in range(30):
    loss = ((centre - points) ** 2).sum(axis=1).sqrt().sum()
    centre.zero_grad()
    loss.backward()
    centre.data -= 0.1 * centre.grad
""",
    "grad": """
X = rng.normal(size=(20, 3))
y = X @ [1.0, 2.0, 3.0]
def error(w):
    return ((X @ w - y) ** 2).mean()
w = np.zeros(3)
for step in range(40):
    w = w - 0.1 * ad.grad(error)(w)
""",
    "new leaves": """
w = Value(5.0)
for step in range(30):
    loss = (w - 2) ** 2
    loss.backward()
    w = Value(w.data - 0.1 * w.grad)
""",
    "compiled": """
X = rng.normal(size=(20, 3))
w = Value(np.zeros(3))
step = ad.compile(lambda X, y: ((X @ w - y) ** 2).mean())
for _ in range(50):
    step(X, X @ [1.0, 2.0, 3.0])
    ad.descend([w], 0.1)
    ad.zero_grad([w])
""",
    "two loops": """
w = Value([4.0, -2.0])
for step in range(20):
    w.grad = 0
    ((w - 1) ** 2).sum().backward()
    w.data -= 0.1 * w.grad
for step in range(20):
    w.zero_grad()
    ((w - 3) ** 2).sum().backward()
    w.data -= 0.01 * w.grad
""",
    "multiplier": """
x, lam = Value(3.0), Value(0.0)
for step in range(60):
    L = x**2 + lam * (1 - x)
    x.grad = lam.grad = 0
    L.backward()
    x.data -= 0.1 * x.grad
    lam.data += 0.1 * lam.grad
""",
    "labels in turn": """
b = Value(0.5)
for step in range(40):
    b.grad = 0
    ((b - step % 2) ** 2).backward()
    b.data -= 0.01 * b.grad
""",
    "several models": """
X = rng.normal(size=(20, 2))
def train(model, lr):
    opt = nn.SGD(model.parameters(), lr)
    for _ in range(30):
        opt.zero_grad()
        nn.mse_loss(model(X), X @ [3, 1] * 10 ** len(done)).backward()
        opt.step()
    done.append(model)
done = []
for lr in (0.3, 0.1, 0.01):
    train(nn.Linear(2, 1), lr)
""",
}

# The script, a piece of it, what replaces that, the first finding, and a piece of its line.
# fmt: off
PLANTED = [
    ("line", "    w.grad = b.grad = 0\n", "", "never zeroed", "loss.backward()"),
    ("line", "w.grad = b.grad = 0", "w.grad = 0", "never zeroed", "loss.backward()"),
    ("micrograd", "    for p in params: p.grad = 0.0\n", "", "never zeroed", "loss.backward()"),
    ("xor", "optimizer.zero_grad()", "optimizer.zero_grad", "never zeroed", "loss.backward()"),
    ("arrays", "p.grad.fill(0)", "pass", "never zeroed", "loss.backward()"),
    ("batches", "    for rows in np.split(rng.permutation(120), 12):\n        opt.zero_grad()",
     "    opt.zero_grad()\n    for rows in np.split(rng.permutation(120), 12):",
     "never zeroed", "loss.backward()"),
    ("compiled", "ad.zero_grad([w])", "", "never zeroed", "step(X"),
    ("micrograd", "backward()\n", "backward()\n    for q in params: q.grad = 0\n",
     "zeroed too early", "q.grad = 0"),
    ("xor", "optimizer.step()", "model.zero_grad()\n    optimizer.step()",
     "zeroed too early", "model.zero_grad()"),
    ("batches", "opt.step()", "net.zero_grad()\n        opt.step()",
     "zeroed too early", "net.zero_grad()"),
    ("arrays", "p.data -=", "p.grad[...] = 0\n        p.data -=",
     "zeroed too early", "p.grad[...] = 0"),
    ("arrays", ".reshape(-1, 1)", "", "broadcast", "prediction - y"),
    ("logistic", "size=2))", "size=(2, 1)))", "broadcast", "y * p.log()"),
    ("grad", "np.zeros(3)", "np.zeros((3, 1))", "broadcast", "X @ w - y"),
    ("arrays", "h @ W2", "h.data @ W2", "no gradient", "h.data @ W2"),
    ("batches", "second(h)", "second(h.detach())", "no gradient", "h.detach()"),
    ("batches", "nn.Linear(16, 3)", "nn.Linear(16, 3)\n        self.third = nn.Linear(3, 3)",
     "no gradient", "self.third"),
    ("line", "w * x + b - y", "w * x - y", "no gradient", "Value(0.0)"),
    ("line", "loss.backward()", "loss.backward", "no gradient", ".grad"),
    ("arrays", ") * 0.5), Value(np.zeros(16))\nW2, b2 = Value(rng.normal(size=(16, 1)) * 0.3)",
     ") * 0), Value(np.zeros(16))\nW2, b2 = Value(np.zeros((16, 1)))", "no gradient", "W1, b1 ="),
    ("xor", "optimizer.step()", "optimizer.step", "never updated", "loss.backward()"),
    ("line", "    b.data -= 0.05 * b.grad\n", "", "never updated", "w.data -="),
    ("micrograd", "self.w + [self.b]", "self.w", "never updated", "p.data +="),
    ("micrograd", "p.data += -0.05 * p.grad", "p = p - 0.05 * p.grad", "never updated", "p = p -"),
    ("batches", "net.parameters()", "net.second.parameters()", "never updated", "opt.step()"),
    ("xor", "    optimizer.step()", "optimizer.step()", "never updated", "optimizer.step()"),
    ("xor", "for epoch in range(80):\n    optimizer.zero_grad()\n"
     "    loss = nn.mse_loss(model(X), y)",
     "loss = nn.mse_loss(model(X), y)\nfor epoch in range(80):\n    optimizer.zero_grad()",
     "stale loss", "loss = "),
    ("xor", "for epoch in range(80):\n    optimizer.zero_grad()\n    loss = nn.mse_loss(model(X)",
     "out = model(X)\nfor epoch in range(80):\n    optimizer.zero_grad()\n"
     "    loss = nn.mse_loss(out", "stale loss", "out = "),
    ("line", "for step in range(60):\n    loss =", "loss = 0\nfor step in range(60):\n    loss +=",
     "stale loss", "loss +="),
    ("line", "    loss =", "    w, b = Value(0.5), Value(0.0)\n    loss =", "rebuilt", "w, b ="),
    ("xor", "    optimizer.zero_grad()", "    model = nn.MLP(2, [4, 1])\n"
     "    optimizer = nn.Adam(model)\n    optimizer.zero_grad()", "rebuilt", "model = "),
    ("batches", "self.second(h)", "nn.Linear(16, 3)(h)", "rebuilt", "nn.Linear(16, 3)(h)"),
    ("arrays", "h @ W2 + b2", "np.sign(h @ W2 + b2)", "no gradient", "np.sign"),
    ("online neuron", "weights + [bias]", "weights", "never updated", "u.data -="),
    ("xor", "lr=0.1", "lr=1e-9", "never updated", "optimizer.step()"),
    ("xor", "lr=0.1", "lr=0", "never updated", "optimizer.step()"),
    ("line", "b.data -=", "b.data +=", "wrong sign", "b.data +="),
    ("micrograd", "+= -0.05", "+= 0.05", "wrong sign", "p.data +="),
    ("arrays", "p.data -=", "p.data +=", "wrong sign", "p.data +="),
    ("logistic", "loss = -(", "loss = (", "wrong sign", "loss = ("),
    ("grad", "w = w -", "w = w +", "wrong sign", "w = w +"),
    ("new leaves", "w.data -", "w.data +", "wrong sign", "w.data +"),
    ("line", "w.data -= 0.05", "w.data -= 0.5", "diverges", "w.data -="),
    ("new leaves", "0.1 *", "1.1 *", "diverges", "1.1 *"),
    ("arrays", "0.05 *", "2 *", "diverges", "p.data -="),
    ("micrograd", "-0.05", "-5", "diverges", "p.data +="),
    ("batches", "lr=0.01", "lr=20", "diverges", "opt.step()"),
    ("fit", "lr=0.1", "lr=3", "diverges", "nn.fit"),
    ("scalar fit", "lr=0.03", "lr=3", "diverges", "nn.fit"),
    ("several models", "0.1, 0.01", "0.1, 5", "diverges", "opt.step()"),
    ("xor", "for epoch in range(80):\n    optimizer.zero_grad()",
     "model(X[1]).backward()\nfor epoch in range(80):", "never zeroed", "loss.backward()"),
    ("two loops", "0.1 *", "1 *", "diverges", "1 *"),
    ("two loops", "-= 0.01", "+= 0.01", "wrong sign", "+= 0.01"),
    ("two loops", "w.zero_grad()", "pass", "never zeroed", "w - 3"),
    ("distance", "points) ** 2).sum(axis=1).sqrt().sum()",
     "points) ** 2).sum() + Value(24.0 - step).log()", "nan", ".log()"),
    ("distance", "[1.0, 2.0]", "[0.0, 0.0]", "nan", ".sqrt()"),
    ("logistic", "size=2))", "size=2) * 100)", "nan", "p.log()"),
    ("line", "3.1", "math.nan", "nan", "w * x + b - y"),
    ("arrays", "0.05 * p.grad", "0.05 * p.grad / abs(p.grad) * (p.grad > 0) / (p.grad > 0)",
     "nan", "p.data -="),
    ("arrays", "Value(np.zeros(16))", "Value(np.zeros(16) - 10)", "dead units", ".relu()"),
    ("scalar fit", "nn.fit(", "for n in model.layers[0].neurons: n.b.data = -9\nnn.fit(",
     "dead units", "nn.fit"),
    ("micrograd", "(-1, 1)) for", "(-50, 50)) for", "saturated units", ".tanh()"),
    ("fit", "nn.fit(model, X,", "nn.fit(model, X * 255,", "saturated units", "nn.fit"),
    ("deep", "nn.Tanh())), nn.Linear(4, 1)])\nfor layer in layers: layer.weight.data *= 2",
     "nn.Sigmoid())), nn.Linear(4, 1)])", "vanishing gradient", "nn.fit"),
    ("own op", ") ** 2", ")", "wrong rule", "return grad /"),
    ("own op", "return grad /", "return -grad /", "wrong rule", "return -grad /"),
]

# Edits that look like mistakes, and are none.
ON_PURPOSE = {
    "accumulation": ("batches", "        opt.zero_grad()\n", "", "opt.step()",
                     "if rows[0] % 3 == 0: opt.step(); opt.zero_grad()"),
    "frozen": ("batches", "opt =",
               "for p in net.first.parameters(): p.requires_grad = False\nopt ="),
    "frozen by hand": ("line", "for step", "b.requires_grad = False\nfor step"),
    "momentum": ("xor", "lr=0.1", "lr=0.05, momentum=0.9"),
    "momentum kept in .grad": ("arrays", "p.grad.fill(0)", "p.grad *= 0.5"),
    "noisy SGD": ("batches", "(120), 12)", "(120), 120)", "range(8)", "range(2)", "* 1.2", "* 3"),
    "noise in the step": ("line", "0.05 * w.grad", "0.05 * w.grad + rng.normal() * 0.1"),
    "weight decay": ("arrays", "0.05 * p.grad", "0.05 * (p.grad + 0.05 * p.data)"),
    "decay before the step": ("line", "    loss = ", "    w.data *= 0.99\n    loss = "),
    "annealed noise": ("line", "for step", "T = Value(0.1)\nfor step", "- y)", "- y + T)",
                       "    w.grad = ", "    T.data *= 0.9\n    T.grad = w.grad = "),
    "clipping": ("arrays", "p.data -=", "p.grad = np.clip(p.grad, -0.1, 0.1)\n        p.data -="),
    "zeroed once it is read": ("line", "w.data -= 0.05 * w.grad",
                               "g = w.grad; w.grad = 0; w.data -= 0.05 * g"),
    "ascent": ("logistic", "loss = -(", "fit = (", "loss.b", "fit.b", "w.data -", "w.data +",
               "b.data -", "b.data +"),
    "some dead units": ("arrays", "Value(np.zeros(16))", "Value(np.arange(16) % 4 * -10.0)"),
    "deep, with Adam": ("deep", "nn.SGD(model.parameters(), lr=0.05)", "None"),
    "inputs as Values": ("line", "w, b =", "xs, ys = [*map(Value, xs)], [*map(Value, ys)]\nw, b ="),
    "weighted errors": ("arrays", "params =", "W = Value(rng.random((32, 1)))\nparams =",
                        "((prediction", "(W * (prediction"),
    "targets called weights": ("arrays", "params =", "weights = Value(y)\nparams =",
                               "- y)", "- weights)"),
    "inputs called weights": ("arrays", "params =", "weights = Value(X)\nparams =",
                              "X @ W1", "weights @ W1"),
    "new leaves with the same numbers": ("line", "w.grad = b.grad = 0",
                                         "w, b = Value(w.data), Value(b.data)"),
    "a new teacher each time": ("teacher", "    X =", "    teacher = nn.Linear(3, 1)\n    X ="),
    "harder data later": ("arrays", "    h =", "    y = y + 30 * (step == 148)\n    h ="),
    "every node zeroed": ("line", "w, b =", "quarter = Value(0.25)\nw, b =", "/ 4", "* quarter",
                          "w.grad = b.grad = 0", "ad.zero_grad(ad.nodes(loss))"),
    "a weight that is no leaf": ("new leaves", "Value(w.data - 0.1 * w.grad)", "w - 0.1 * w.grad"),
    "an L that is to rise": ("new leaves", "loss = (w - 2) ** 2\n    loss", "L = w.sin()\n    L",
                             "w.data -", "w.data +"),
    "a slow rate": ("xor", "lr=0.1", "lr=0.001"),
}
# fmt: on
RIGHT |= more_scripts.RIGHT
PLANTED += more_scripts.PLANTED


def edited(name, *edits):
    script = RIGHT[name]
    for old, new in zip(edits[::2], edits[1::2]):
        assert old in script
        script = script.replace(old, new, 1)
    return script

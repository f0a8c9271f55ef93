"""More training scripts, in other styles. The tables are laid out as those of scripts.py."""

RIGHT = {
    "cubic": """
def main():
    a, b, c, d = (Value(random.gauss(0, 0.3)) for _ in range(4))
    x = np.linspace(-2, 2, 40)
    target = np.sin(x)
    for t in range(200):
        J = ((a + b * x + c * x**2 + d * x**3 - target) ** 2).sum()
        J.backward()
        with ad.no_grad():
            for v in (a, b, c, d):
                v.data = v.data - 1e-3 * v.grad
            for v in (a, b, c, d):
                v.grad = None
main()
""",
    "logistic by hand": """
X = np.array([[1.0, 2], [2, 1], [-1, -2], [-2, -1], [2, 3]]); y = np.array([1, 1, 0, 0, 1])
w = Value(np.zeros(2))
for epoch in range(300):
    p = ad.sigmoid(X @ w)
    loss = -(y * np.log(p) + (1 - y) * np.log(1 - p)).mean()
    w.zero_grad(); loss.backward()
    w.data -= 0.05 * w.grad
""",
    "missing ratings": """
R = np.array([[5.0, np.nan], [3, 1]]); known = ~np.isnan(R)
U, M = Value([[1.0], [0.5]]), Value([[0.3], [0.7]])
for i in range(30):
    loss = ((U @ M.T - np.nan_to_num(R)) ** 2)[known].sum()
    U.zero_grad(); M.zero_grad(); loss.backward()
    U.data -= 0.01 * U.grad; M.data -= 0.01 * M.grad
""",
    "svm with penalties": """
X = rng.normal(size=(40, 2)); y = np.sign(X[:, 0])
w = Value([0.5, -1.0])
for step in range(100):
    loss = np.maximum(0, 1 - y * (X @ w)).mean() + 0.01 * (w @ w) + 0.01 * (np.sign(w) * w).sum()
    w.zero_grad(); loss.backward()
    w.data -= 0.1 * w.grad
""",
    "polynomial": """
x = np.linspace(-1, 1, 30); y = 1 + 2 * x - 3 * x**2 + x**3
a, b, c, d = (Value(0.1) for _ in range(4))
for i in range(200):
    loss = ((a + b * x + c * x**2 + d * x**3 - y) ** 2).mean()
    for p in (a, b, c, d): p.grad = 0
    loss.backward()
    for p in (a, b, c, d): p.data -= 0.2 * p.grad
""",
    "dict and Adam": """
X = rng.uniform(-1, 1, (50, 2)); Y = (X[:, :1] * X[:, 1:] > 0) * 1.0
P = {"A": Value(rng.normal(size=(2, 10))), "a": Value(np.zeros(10)),
     "C": Value(rng.normal(size=(10, 1)) * 0.3), "c": Value(np.zeros(1))}
m, v = dict.fromkeys(P, 0), dict.fromkeys(P, 0)
def predict(X):
    return ad.sigmoid(ad.tanh(X @ P["A"] + P["a"]) @ P["C"] + P["c"])
def update(t):
    for k in P:
        g = P[k].grad
        m[k] = 0.9 * m[k] + 0.1 * g
        v[k] = 0.99 * v[k] + 0.01 * g * g
        P[k].data[...] -= 0.03 * m[k] / (1 - 0.9**t) / (np.sqrt(v[k] / (1 - 0.99**t)) + 1e-8)
for t in range(1, 120):
    for k in P: P[k].zero_grad()
    out = predict(X)
    cost = ad.mean(ad.square(Y - out))
    cost.backward()
    update(t)
""",
    "online neuron": """
data = [([random.gauss(0, 1), random.gauss(0, 1)]) for _ in range(30)]
data = [(x, float(x[0] + x[1] > 0)) for x in data]
weights, bias = [Value(0.0), Value(0.0)], Value(0.0)
for epoch in range(6):
    for x, t in data:
        z = weights[0] * Value(x[0]) + weights[1] * Value(x[1]) + bias
        o = (1 + (-z).exp()) ** -1
        e = 0.5 * (Value(t) - o) ** 2
        e.backward()
        for u in weights + [bias]:
            u.data -= 0.5 * u.grad
            u.grad = 0.0
""",
    "a pass for each row": """
rows = rng.normal(size=(25, 2)); answers = rows @ [2, -1] + 1
net = nn.MLP(2, [3, 1], activation="tanh")
for epoch in range(15):
    net.zero_grad()
    for row, answer in zip(rows, answers):
        miss = net(row) - answer
        (miss * miss / 25).backward()
    for p in net.parameters():
        p.data -= 0.1 * p.grad
""",
    "hinge": """
X = rng.normal(size=(16, 2)); y = np.sign(X[:, 0]); X[:, 0] += y
model = nn.MLP(2, [8, 8, 1])
def objective():
    scores = [model(list(map(Value, row))) for row in X]
    margins = [(1 + -yi * s).relu() for yi, s in zip(y, scores)]
    return sum(margins) * (1.0 / len(margins)) + 1e-4 * sum(p * p for p in model.parameters())
for k in range(25):
    total_loss = objective()
    model.zero_grad()
    total_loss.backward()
    rate = 0.3 - 0.2 * k / 25
    for p in model.parameters():
        p.data -= rate * p.grad
""",
    "bigram": """
text = np.array([ord(c) - 97 for c in "abacabadabacabaeabacabad"])
table = Value(rng.normal(size=(26, 26)))
for k in range(40):
    counts = table[text[:-1]].exp()
    probs = counts / counts.sum(1, keepdims=True)
    nll = -probs[np.arange(23), text[1:]].log().mean()
    table.grad = None
    nll.backward()
    table.data += -10 * table.grad
""",
    "rnn": """
class RNN:
    def __init__(self):
        self.U, self.R = Value(rng.normal(0, 0.5, (1, 6))), Value(rng.normal(0, 0.3, (6, 6)))
        self.V = Value(rng.normal(0, 0.5, (6, 1)))
    def __call__(self, xs):
        h = np.zeros((len(xs), 6))
        for t in range(xs.shape[1]):
            h = ad.tanh(xs[:, t : t + 1] @ self.U + h @ self.R)
        return (h @ self.V)[:, 0]
rnn = RNN()
opt = nn.RMSprop([rnn.U, rnn.R, rnn.V], lr=0.01)
for step in range(60):
    xs = rng.normal(size=(16, 12))
    loss = abs(rnn(xs) - xs[:, -2]).mean()
    loss.backward(); opt.step(); opt.zero_grad()
""",
    "gan": """
G = nn.Linear(1, 1)
D = nn.Sequential(nn.Linear(1, 8), nn.Tanh(), nn.Linear(8, 1))
g_opt, d_opt = nn.Adam(G, lr=0.02), nn.Adam(D, lr=0.02)
bce = nn.binary_cross_entropy_with_logits
for step in range(150):
    real, fake = rng.normal(3, 1, (16, 1)), G(rng.normal(size=(16, 1)))
    d_opt.zero_grad()
    d_loss = bce(D(real), np.ones(16)) + bce(D(fake.detach()), np.zeros(16))
    d_loss.backward(); d_opt.step()
    g_opt.zero_grad()
    g_loss = bce(D(fake), np.ones(16))
    g_loss.backward(); g_opt.step()
""",
    "autoencoder": """
X = rng.normal(size=(40, 2)) @ rng.normal(size=(2, 5))
encoder, decoder = nn.Linear(5, 2), nn.Linear(2, 5)
opt = nn.SGD(encoder.parameters() + decoder.parameters(), lr=0.03, momentum=0.8)
step = 0
while step < 80:
    step += 1
    code = encoder(X)
    loss = nn.mse_loss(decoder(code), X)
    opt.zero_grad()
    loss.backward()
    opt.step()
""",
    "teacher": """
teacher, student = nn.Linear(3, 1), nn.Linear(3, 1)
opt = nn.SGD(student, lr=0.1)
for step in range(40):
    X = rng.normal(size=(8, 3))
    opt.zero_grad()
    nn.mse_loss(student(X), teacher(X)).backward()
    opt.step()
""",
    "attack": """
model = nn.Sequential(nn.Linear(4, 6), nn.ReLU(), nn.Linear(6, 3))
image = Value(rng.normal(size=(1, 4)))
for step in range(20):
    loss = nn.cross_entropy(model(image), [1])
    image.zero_grad()
    loss.backward()
    image.data += 0.1 * np.sign(image.grad)
""",
    "saliency": """
X = rng.normal(size=(20, 3)); model = nn.Linear(3, 1)
nn.fit(model, X, X[:, 0], epochs=30, batch_size=6)
for row in X:
    x = Value(row)
    nn.mse_loss(model(x), row[:1]).backward()
    print(x.grad)
""",
    "slopes for a plot": """
for x0 in np.linspace(0.5, 30, 40):
    x = Value(x0)
    L = (x - 0.4) ** 2
    L.backward()
    print(x.grad, ad.grad(lambda x: (x - 0.4) ** 2)(x0))
""",
    "rosenbrock": """
x, y = Value(-1.0), Value(1.5)
for i in range(300):
    f = (1 - x) ** 2 + 100 * (y - x**2) ** 2
    x.grad = y.grad = 0
    f.backward()
    x.data, y.data = x.data - 0.001 * x.grad, y.data - 0.001 * y.grad
""",
    "profit": """
price = Value(1.0)
for day in range(50):
    revenue = price * (100 - 4 * price)
    price.grad = 0
    revenue.backward()
    price.data += 0.01 * price.grad
""",
    "bandit": """
logits = Value(np.zeros(3))
for step in range(150):
    log_p = logits.log_softmax()
    arm = rng.choice(3, p=np.exp(log_p.data))
    loss = -log_p[arm] * (rng.normal() + [-3.0, -2.0, -1.0][arm])
    logits.zero_grad(); loss.backward()
    logits.data -= 0.05 * logits.grad
""",
    "straight through": """
@op
def rounded(x):
    return np.round(x * 8) / 8
@rounded.wrt("x")
def rounded_dx(grad, out, x):
    return grad
@op
def swish(x):
    return x / (1 + np.exp(-x))
@swish.wrt("x")
def swish_dx(grad, out, x):
    s = 1 / (1 + np.exp(-x))
    return grad * (s + out * (1 - s))
X = rng.normal(size=(30, 3)); W = nn.Parameter(rng.normal(size=3))
opt = nn.Adam([W], lr=0.05)
for step in range(40):
    keep = rng.random(X.shape) > 0.1
    opt.zero_grad(); nn.mse_loss(swish(X * keep @ rounded(W)), abs(X[:, 0])).backward(); opt.step()
""",
    "houses": """
area = rng.uniform(50, 200, 30); price = 3 * area + rng.normal(0, 20, 30)
x = (area - area.mean()) / area.std()
slope, intercept = Value(0.0), Value(0.0)
for epoch in range(20):
    for i in range(0, 30, 5):
        error = sum((slope * a + intercept - p) ** 2 for a, p in zip(x[i:][:5], price[i:])) / 5
        if not math.isfinite(error.data): break
        error.backward()
        for p in (slope, intercept):
            p.data -= 0.02 * p.grad; p.zero_grad()
""",
    "pytree": """
X = rng.normal(size=(30, 2)); y = np.tanh(X[:, 0] - X[:, 1])
params = {"W": rng.normal(size=(2, 5)), "v": rng.normal(size=5) * 0.3}
def loss(params):
    return ad.mean((ad.tanh(X @ params["W"]) @ params["v"] - y) ** 2)
for step in range(60):
    value, grads = ad.value_and_grad(loss)(params)
    params = {k: params[k] - 0.1 * grads[k] for k in params}
""",
    "ratings": """
users = [[Value(random.gauss(0, 0.5)) for _ in range(2)] for _ in range(6)]
films = [[Value(random.gauss(0, 0.5)) for _ in range(2)] for _ in range(6)]
seen = [(random.randrange(5), random.randrange(5), random.randint(1, 5)) for _ in range(15)]
everything = [p for row in users + films for p in row]
for epoch in range(12):
    for u, f, stars in seen:
        loss = (sum(a * b for a, b in zip(users[u], films[f])) - stars) ** 2
        loss.backward()
        for p in everything:
            p.data -= 0.03 * p.grad; p.grad = 0
""",
    "deep by hand": """
X = rng.normal(size=(32, 8)); y = (X[:, :1] > 0) * 1.0
Ws = [Value(rng.normal(size=(8, 8)) * 0.5) for _ in range(6)] + [Value(rng.normal(size=(8, 1)))]
for step in range(80):
    h = X
    for W in Ws[:-1]:
        h = np.maximum(h @ W, 0)
    loss = nn.binary_cross_entropy_with_logits(h @ Ws[-1], y)
    loss.backward()
    for W in Ws:
        W.data -= 0.03 * W.grad; W.grad *= 0
""",
}

# fmt: off
PLANTED = [
    ("cubic", "v.grad = None", "pass", "never zeroed", "J.backward()"),
    ("cubic", "1e-3", "1e-2", "diverges", "v.data ="),
    ("cubic", "(a, b, c, d):\n                v.data", "(a, b, c):\n                v.data",
     "never updated", "v.data ="),
    ("cubic", "np.sin(x)", "np.sin(x)[:, None]", "broadcast", "J = "),
    ("dict and Adam", "[...] -=", "[...] +=", "wrong sign", "P[k].grad"),
    ("dict and Adam", "Y - out", "Y.ravel() - out", "broadcast", "cost ="),
    ("dict and Adam", "    update(t)", "    ad.zero_grad(P.values())\n    update(t)",
     "zeroed too early", "ad.zero_grad"),
    ("dict and Adam", "    update(t)", "", "never updated", "cost.backward()"),
    ("dict and Adam", "(2, 10)))", "(2, 10)) * 100)", "saturated units", "ad.tanh"),
    ("online neuron", "u.grad = 0.0", "u.gard = 0.0", "never zeroed", "e.backward()"),
    ("online neuron", "u.data -=", "u.data +=", "wrong sign", "u.data +="),
    ("online neuron", "(-z).exp()", "Value(-z.data).exp()", "no gradient", "z.data"),
    ("a pass for each row", "    net.zero_grad()\n", "", "never zeroed", "backward()"),
    ("a pass for each row", "    for p in", "    net.zero_grad()\n    for p in",
     "zeroed too early", "net.zero_grad()"),
    ("a pass for each row", "0.1 *", "3 *", "diverges", "p.data -="),
    ("hinge", "p.data -=", "p.data +=", "wrong sign", "p.data +="),
    ("hinge", "    model.zero_grad()\n", "", "never zeroed", "backward()"),
    ("bigram", "nll = -", "nll = ", "wrong sign", "nll = "),
    ("bigram", "(26, 26)))", "(26, 26)) * 400)", "nan", ".exp()"),
    ("rnn", "(h @ self.V)[:, 0]", "h @ self.V", "broadcast", "loss = "),
    ("rnn", "rnn.U, rnn.R,", "rnn.U,", "never updated", "opt.step()"),
    ("rnn", "opt.step(); opt.zero_grad()", "opt.zero_grad(); opt.step()",
     "zeroed too early", "opt.zero_grad()"),
    ("gan", "bce(D(fake), ", "bce(D(fake.detach()), ", "no gradient", "g_loss = "),
    ("gan", "    d_opt.zero_grad()\n", "", "never zeroed", "d_loss.backward()"),
    ("autoencoder", "encoder.parameters() + ", "", "never updated", "opt.step()"),
    ("autoencoder", "code = encoder(X)", "with ad.no_grad(): code = encoder(X)",
     "no gradient", "encoder"),
    ("autoencoder", "step = 0", "encoder, decoder = nn.Linear(5, 2), nn.Linear(2, 5)\nstep = 0",
     "never updated", "opt.step()"),
    ("autoencoder", "lr=0.03", "lr=2", "diverges", "opt.step()"),
    ("rosenbrock", "0.001 * x.grad, y.data - 0.001", "0.01 * x.grad, y.data - 0.01",
     "diverges", "x.data"),
    ("straight through", "(s + out * (1 - s))", "s", "wrong rule", "return grad * s"),
    ("houses", "(area - area.mean()) / area.std()", "area", "diverges", "p.data -="),
    ("houses", "\nx = ", "\narea[7] = np.nan\nx = ", "nan", "error = "),
    ("pytree", "0.1 *", "5 *", "diverges", "value_and_grad"),
    ("ratings", "; p.grad = 0", "", "never zeroed", "loss.backward()"),
    ("deep by hand", "np.maximum(h @ W, 0)", "1 / (1 + np.exp(-h @ W))",
     "vanishing gradient", "np.exp"),
    ("deep by hand", "np.maximum(h @ W, 0)", "np.maximum(h @ W - 3, 0)",
     "dead units", "np.maximum"),
    ("logistic by hand", "[2, 3]]", "[20, 30]]", "nan", "np.log"),
    ("missing ratings", "np.nan_to_num(R)", "R", "nan", "loss = "),
    ("svm with penalties", "y * (X @ w)", "y * np.sign(X @ w)", "no gradient", "loss = "),
    ("cubic", "1e-3 * v.grad", "1e-3 * v.data", "wrong update", "v.data ="),
    ("cubic", "v.data = v.data -", "v.data = -", "wrong update", "v.data ="),
    ("logistic by hand", "w.data -= 0.05", "w.data =- 0.05", "wrong update", "w.data ="),
    ("a pass for each row", "p.data -=", "p.data =", "wrong update", "p.data ="),
    ("deep by hand", "0.03 * W.grad; W.grad *= 0", "0.03 * W.data; W.zero_grad()",
     "wrong update", "W.data -="),
    ("polynomial", "0.2 * p.grad", "0.2 * a.grad", "wrong sign", "p.data -="),
]
# fmt: on

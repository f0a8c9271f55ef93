"""Wrong answers, and right but unusual ones, for every exercise."""

# ruff: noqa: E501
import ast
import re

import pytest

from demos.exercises import catalog
from demos.exercises.testing import assert_passes

HEAD = "import math\nimport numpy as np\nimport autodiff as ad\nfrom autodiff import *\n"
HEAD += "from builtins import abs, max, min, sum\n"
U = "np.sqrt(2/np.pi)*(x + 0.044715*x**3)"
E = "e = prediction - target; "
MEAN = "m = lambda a: a.mean(-1, keepdims=True); "
WINDOWS = "w = x.reshape(-1, size); "

# For each op, what replaces the solution's forward, or its rule for an input.
WRONG = {
    "cube": [
        {"forward": "np.abs(x)**3", "x": "grad*3*x*np.abs(x)"},
        {"forward": "np.round(x**3, 4)"},
        {"forward": "np.clip(x, -50, 50)**3", "x": "grad*3*x**2*(np.abs(x) < 50)"},
        {"x": "grad*3*out**(2/3)"},
        {"x": "grad*((x + 1e-5)**3 - (x - 1e-5)**3)/2e-5"},
        {"x": "grad*(cube(x + 1e-6) - cube(x - 1e-6))/2e-6"},
        {"x": "grad*((x - 2e-3)**3 - 8*(x - 1e-3)**3 + 8*(x + 1e-3)**3 - (x + 2e-3)**3)/12e-3"},
        {"x": "grad*3*out/x"},
        {"x": "grad*np.imag((x + 1e-20j)**3)/1e-20"},
        {"x": "h = 1e-30; grad*((x + 1j*h)**3).imag/h"},
        {"x": "h = 1e-4*np.maximum(abs(x), 1); grad*((x + h)**3 - (x - h)**3)/(2*h)"},
        {"x": "grad*3.0001*x**2"},
    ],
    "leaky_relu": [
        {"forward": "np.maximum(x, slope*x)"},
        {"forward": "np.where(x > 1, x, slope*x)", "x": "grad*np.where(x > 1, 1, slope)"},
        {"forward": "np.where(x > slope, x, slope*x)", "x": "grad*np.where(x > slope, 1, slope)"},
        {"forward": "np.where(x > -1e-3, x, slope*x)", "x": "grad*np.where(x > -1e-3, 1, slope)"},
        {"forward": "np.where(x > 0, np.minimum(x, 6), slope*x)"},
        {"x": "grad*np.where(x > 0, 1, 0.01)"},
        {"x": "grad*np.where(x > 1e-4, 1, slope)"},
        {"x": "grad*np.where(out < 0, slope, 1)"},
        {"forward": "np.where(x > 0, x, (slope or 0.01)*x)"},
        {"x": "grad*out/x"},
        {"x": "grad*(leaky_relu(x + 2**-30, slope=slope) - out)*2**30"},
        {"x": "f = lambda x: np.where(x > 0, x, slope*x); grad*(f(x + 1e-7) - f(x))/1e-7"},
    ],
    "softplus": [
        {"forward": "np.log(1 + np.exp(x))"},
        {"forward": "np.where(x > 5, x, np.logaddexp(0, x))"},
        {"forward": "np.where(x < -10, 0, np.logaddexp(0, x))"},
        {"forward": "np.where(x > 999, x, np.logaddexp(0, np.minimum(x, 50)))"},
        {"x": "grad*np.exp(x)/(1 + np.exp(x))"},
        {"x": "grad*sigmoid(out)"},
        {"x": "grad*np.where(x > 10, 1, sigmoid(x))"},
        {"x": "grad*np.where(x < -10, 0, sigmoid(x))"},
        {"x": "grad*(softplus(x + 1e-4) - softplus(x - 1e-4))/2e-4"},
    ],
    "silu": [
        {"forward": "x*sigmoid(1.702*x)"},
        {"forward": "np.where(np.abs(x) > 6, np.maximum(x, 0), x*sigmoid(x))"},
        {"forward": "x*sigmoid(np.clip(x, -10, 1e4))*(x > -999)"},
        {"x": "s = sigmoid(x); grad*s + x*s*(1 - s)"},
        {"x": "s = out/x; grad*(s + out*(1 - s))"},
        {"x": "h = 1e-6; grad*((x + h)*sigmoid(x + h) - (x - h)*sigmoid(x - h))/(2*h)"},
    ],
    "hypot": [
        {"forward": "np.sqrt(x**2 + y**2 + 1e-8)"},
        {"forward": "np.abs(x)*np.sqrt(1 + (y/x)**2)"},
        {"forward": "np.maximum(np.hypot(x, y), 1e-3)"},
        {"x": "grad*np.abs(x)/out"},
        {"y": "grad*x/out"},
        {"y": "ad.hypot.rules[1](grad, out, x, y)"},
        {"x": "ad.grad(lambda x: (sqrt(x*x + y*y)*grad).sum())(x)"},
        {"x": "v = Value(x); (sqrt(v*v + y*y)*grad).sum().backward(); v.grad"},
        {"x": "grad*x/(out + 1e-4)"},
        {"y": "grad*(np.hypot(x, y + 1e-6) - np.hypot(x, y - 1e-6))/2e-6"},
    ],
    "huber": [
        {"forward": E + "np.where(e**2/2 <= delta, e**2/2, delta*(abs(e) - delta/2))"},
        {"forward": E + "np.where(e**2 <= delta, e**2/2, delta*(abs(e) - delta/2))"},
        {"forward": E + "(abs(e) < delta)*e**2/2 + (abs(e) > delta)*delta*(abs(e) - delta/2)"},
        {"forward": E + "np.where(abs(e) <= max(delta, 1), e**2/2, delta*(abs(e) - delta/2))"},
        {"forward": E + "np.where(abs(e) <= 1.02*delta, e**2/2, delta*(abs(e) - delta/2))"},
        {"prediction": E + "grad*np.where(abs(e) <= delta, e, np.sign(e))"},
        {"target": E + "-grad*np.clip(e, -int(delta), int(delta))"},
        {"target": "grad*np.clip(prediction - target, -delta, delta)"},
    ],
    "gelu": [
        {"forward": "x*(1 + np.vectorize(math.erf)(x/2**0.5))/2"},
        {"forward": f"np.where(abs(x) > 3, np.maximum(x, 0), x*(1 + np.tanh({U}))/2)"},
        {"forward": f"e = np.exp(2*{U}); x*e/(1 + e)"},
        {"forward": "x*(1 + np.tanh(0.7979*(x + 0.044715*x**3)))/2"},
        {"x": f"t = np.tanh({U}); grad*(1 + t + x*(1 - t*t)*np.sqrt(2/np.pi))/2"},
        {"x": "grad*(gelu(x + 1e-5) - gelu(x - 1e-5))/2e-5"},
    ],
    "outer": [
        {"forward": "np.outer(np.abs(x), y)", "x": "np.sign(x)*(grad @ y)", "y": "abs(x) @ grad"},
        {"forward": "np.array([x[0]*y, x[1]*y])"},
        {"forward": "np.outer(x, y) if len(x) <= len(y) else np.outer(y, x)"},
        {"forward": "np.outer(x, y).astype(int)"},
        {"y": "grad @ x if len(x) == len(y) else x @ grad"},
        {"x": "(grad*out).sum(1)/x"},
        {"x": "ad.ops.outer.rules[0](grad, out, x, y)"},
        {"x": "np.array([np.sum(grad*outer(x + h, y) - grad*out) for h in np.eye(len(x))/1e6])*1e6"},
    ],
    "cumsum": [
        {"forward": "np.cumsum(x).reshape(x.shape)"},
        {
            "forward": "np.cumsum(x, axis=min(x.ndim - 1, 1))",
            "x": "a = min(x.ndim - 1, 1); np.flip(np.cumsum(np.flip(grad, a), a), a)",
        },
        {"forward": "np.cumsum(x.astype(np.float32), -1)"},
        {"x": "cumsum(grad)"},
        {"x": "ad.ops.cumsum.rules[0](grad, out, x, axis=-1)"},
        {"x": "cumsum(grad[::-1])[::-1]"},
        {"x": "grad*np.arange(x.shape[-1], 0, -1)"},
    ],
    "layer_norm": [
        {"forward": MEAN + "(x - m(x))/(x.std(-1, keepdims=True) + eps)"},
        {"forward": "(x - x.mean())/np.sqrt(x.var() + eps)"},
        {"forward": MEAN + "(x - m(x))/np.sqrt(((x - m(x))**2).sum(-1, keepdims=True)/3 + eps)"},
        {"forward": "((x.T - x.T.mean(0))/np.sqrt(x.T.var(0) + max(eps, 1e-5))).T"},
        {"x": MEAN + "(grad - m(grad) - out*m(grad*out))/x.std(-1, keepdims=True)"},
        {"x": MEAN + "(grad - m(grad))/spread(x, eps)"},
        {"x": "s = lambda a: a.sum(-1, keepdims=True)/3; (grad - s(grad) - out*s(grad*out))/spread(x, eps)"},
    ],
    "conv1d": [
        {"forward": "np.convolve(x, w, 'valid')"},
        {"forward": "np.array([x[i:i + len(w)][:3] @ w[:3] for i in range(len(x) - len(w) + 1)])"},
        {"forward": "np.array([int(x[i:i + len(w)] @ w) for i in range(len(x) - len(w) + 1)])"},
        {"x": "np.convolve(grad, w[::-1])"},
        {"x": "np.convolve(np.concatenate([grad, np.zeros(len(w))[1:]]), w)[:len(x)] + 0*w[1]"},
        {"w": "np.correlate(x, grad)[::-1]"},
    ],
    "max_pool": [
        {"forward": "x.reshape(2, -1).max(1)", "x": "(grad[:, None]*(x.reshape(2, -1) == out[:, None])).ravel()"},
        {"forward": WINDOWS + "np.maximum(w[:, 0], w[:, -1])"},
        {"forward": WINDOWS + "(w*(w == w.max(1, keepdims=True))).sum(1)"},
        {"forward": WINDOWS + "w.max(1, initial=-99)"},
        {"forward": WINDOWS + "w[:, :3].max(1)"},
        {"x": "np.repeat(grad, size)/size"},
        {"x": "np.repeat(grad, size)*np.isin(x, out)"},
        {"x": "np.array([grad @ (max_pool(x + h, size=size) - out) for h in np.eye(len(x))/1e7])*1e7"},
    ],
}  # fmt: skip
RIGHT = {
    "cube": [
        {"forward": "np.sign(x)*np.exp(3*np.log(np.abs(x)))"},
        {"x": "grad*x*x + grad*x*x + x*x*grad"},
        {"x": "3*grad*np.cbrt(out)**2"},
        {"x": "grad*((x + 1)**3 - x**3 - 3*x - 1)"},
    ],
    "leaky_relu": [
        {"x": "grad*np.where(out > 0, 1, slope)"},
        {"forward": "((1 + slope)*x + (1 - slope)*np.abs(x))/2"},
        {"forward": "relu(x) - slope*relu(-x)", "x": "grad*((x >= 0) + slope*(x < 0))"},
        {"x": "grad*((1 + slope) + (1 - slope)*np.sign(x))/2"},
        {"forward": "np.vectorize(lambda t: t if t > 0 else slope*t, otypes=[float])(x)"},
    ],
    "softplus": [
        {"forward": "np.maximum(x, 0) + np.log(1 + np.exp(-np.abs(x)))"},
        {"forward": "np.where(x > 20, x, np.log1p(np.exp(np.minimum(x, 20))))"},
        {"x": "grad*(1 - np.exp(-out))"},
        {"x": "grad*np.exp(x - out)"},
        {"x": "grad*(1 + np.tanh(x/2))/2"},
        {"x": "grad*np.where(x > 20, 1, sigmoid(x))"},
    ],
    "silu": [
        {"forward": "x/(1 + np.exp(-x))"},
        {"forward": "x*(1 + np.tanh(x/2))/2"},
        {"x": "grad*(out + sigmoid(x)*(1 - out))"},
        {"x": "grad*sigmoid(x)*(1 + x*sigmoid(-x))"},
    ],
    "hypot": [
        {"forward": "np.abs(x + 1j*y)"},
        {"y": "z = x + 1j*y; grad*(z/abs(z)).imag"},
        {"forward": "(x*x + y*y)**0.5", "x": "grad*x/out", "y": "grad*y/out"},
        {"x": "grad*np.cos(np.arctan2(y, x))", "y": "grad*np.sin(np.arctan2(y, x))"},
        {"x": "grad*x/(out + 1e-12)", "y": "grad*y/hypot(x, y)"},
    ],
    "huber": [
        {"forward": E + "q = np.minimum(abs(e), delta); q*q/2 + delta*(abs(e) - q)"},
        {"forward": E + "(e**2 - np.maximum(abs(e) - delta, 0)**2)/2"},
        {"prediction": E + "grad*np.where(abs(e) < delta, e, delta*np.sign(e))"},
        {"target": "-huber_dprediction(grad, out, prediction, target, delta=delta)"},
        {"prediction": E + "grad*np.sign(e)*np.minimum(np.sqrt(2*out), delta)"},
    ],
    "gelu": [
        {"forward": f"x*sigmoid(2*{U})"},
        {"forward": "0.5*x*(1 + np.tanh(0.7978845608*x*(1 + 0.044715*x*x)))"},
        {"x": f"s = sigmoid(2*{U}); grad*(s + 2*x*s*(1 - s)*SCALE*(1 + 0.134145*x*x))"},
        {"x": f"grad*(1 + np.tanh({U}) + x*SCALE*(1 + 3*CUBIC*x*x)/np.cosh({U})**2)/2"},
    ],
    "outer": [
        {"forward": "np.array([[a*b for b in y] for a in x])"},
        {"forward": "np.einsum('i,j', x, y)", "x": "np.einsum('ij,j', grad, y)"},
        {"x": "(grad*y).sum(axis=1)", "y": "sum(grad[i]*x[i] for i in range(len(x)))"},
    ],
    "cumsum": [
        {"forward": "x @ np.triu(np.ones((x.shape[-1],)*2))"},
        {"x": "grad.sum(-1, keepdims=True) - cumsum(grad) + grad"},
        {"x": "np.flip(np.cumsum(np.flip(grad, -1), -1), -1)"},
    ],
    "layer_norm": [
        {"forward": MEAN + "(x - m(x))*(m(x*x) - m(x)**2 + eps)**-0.5"},
        {"forward": "np.apply_along_axis(lambda r: (r - r.mean())/math.sqrt(r.var() + eps), -1, x)"},
        {"x": MEAN + "c = x - m(x); s = spread(x, eps); d = grad/s - c*m(grad*c)/s**3; d - m(d)"},
    ],
    "conv1d": [
        {"forward": "np.lib.stride_tricks.sliding_window_view(x, len(w)) @ w"},
        {"forward": "n = len(x); np.fft.irfft(np.fft.rfft(x)*np.fft.rfft(w, n).conj(), n)[:n - len(w) + 1]"},
        {"x": "np.convolve(grad, w)", "w": "np.array([grad @ x[j:j + len(grad)] for j in range(len(w))])"},
    ],
    "max_pool": [
        {"forward": "np.maximum.reduceat(x, np.arange(0, len(x), size))"},
        {"forward": "np.array([max(x[i:i + size]) for i in range(0, len(x), size)])"},
        {"x": WINDOWS + "(np.eye(size)[w.argmax(1)]*grad[:, None]).ravel()"},
        {"x": "np.repeat(grad, size)*(x == np.repeat(out, size))"},
        {"x": "np.repeat(grad, size)*np.isclose(x, np.repeat(out, size))"},
    ],
}  # fmt: skip

WALK = """
def arcs(node, grad):
    pairs = zip(node.op.rules, node.operands) if node.op else []
    return [(x, rule(grad, node.data, *node.arguments)) for rule, x in pairs if isinstance(x, Value)]

def backward(root):
    grads = {root: 1.0}
    for node in order(root):
        for input, contribution in arcs(node, grads.get(node, 0.0)):
            grads[input] = grads.get(input, 0.0) + contribution
    return grads

def order(root):
    return reversed(nodes(root))
"""
ADD = "grads.get(input, 0.0) + contribution"
ORDER = WALK + "\ndef order(root):\n"
LOOP = "def descend(w, lr, steps):\n  path = []\n  for n in range(steps):\n    {}\n  return path"
STEP = "((w - 2)**2).backward(); w.data -= lr*w.grad; path.append(w.data)"
WRONG_BUGS = [
    ("bug_diamond", ORDER + """
    found = [root]
    for node in found:
        for x in node.inputs:
            if x in found:
                found.remove(x)
            found.append(x)
    return found"""),
    ("bug_diamond", ORDER + "  return sorted(nodes(root), key=lambda x: -abs(x.data))"),
    ("bug_diamond", ORDER + "  return [root] + [y for x in root.inputs for y in order(x)]"),
    ("bug_diamond", ORDER + "  return dict.fromkeys([root] + [y for x in root.inputs for y in order(x)])"),
    ("bug_diamond", ORDER + "  return nodes(root)[::-1][:8]"),
    ("bug_fork", WALK.replace(ADD, "2*contribution if input in grads else contribution")),
    ("bug_fork", WALK.replace(ADD, "max(grads.get(input, 0), 0) + contribution")),
    ("bug_fork", WALK.replace(ADD, "(input.op is None)*grads.get(input, 0) + contribution")),
    ("bug_fork", WALK.replace("grads = {root: 1.0}", "grads[root] = 1.0").replace("(root):\n    grads", "(root, grads={}):\n    grads")),
    ("bug_descent", LOOP.format(STEP + "; w.grad = w.grad*(n > 1)")),
    ("bug_descent", LOOP.format("w.grad = 0; " + STEP.replace("lr*", "0.1*"))),
    ("bug_descent", LOOP.format(STEP.replace("lr*", "lr/(n + 1)*"))),
]  # fmt: skip
RIGHT_BUGS = [
    ("bug_diamond", ORDER + "  return sorted(nodes(root), key=lambda x: -len(nodes(x)))"),
    ("bug_diamond", ORDER + """
    paths = lambda node: [node] + [y for x in node.inputs for y in paths(x)]
    return list(dict.fromkeys(paths(root)[::-1]))[::-1]"""),
    ("bug_diamond", WALK + """
def backward(root):
    grads, waiting = {}, [(root, 1.0)]
    for node, grad in waiting:
        grads[node] = grads.get(node, 0) + grad
        waiting += arcs(node, grad)
    return grads"""),
    ("bug_fork", WALK.replace("{root: 1.0}", "{x: float(x is root) for x in nodes(root)}")),
    ("bug_fork", WALK.replace(ADD, "contribution + grads.pop(input, 0)")),
    ("bug_descent", LOOP.format(STEP + "; w.grad = 0")),
    ("bug_descent", LOOP.format(STEP + "; w = Value(w.data)")),
    ("bug_descent", LOOP.format("w.data -= lr*gradients((w - 2)**2)[w]; path.append(float(w.data))")),
]  # fmt: skip


def answer(name, changes):
    """The solution, with other bodies. A body's last statement is what it returns."""
    path = catalog.SOLUTIONS / f"{name}.py"
    tree = ast.parse(path.read_text(encoding="utf-8"))
    functions = catalog.definitions(tree)
    for part, code in changes.items():
        *steps, result = ast.parse(code).body
        functions[name if part == "forward" else f"{name}_d{part}"].body = [
            *steps,
            ast.Return(result.value),
        ]
    return HEAD + ast.unparse(tree)


def cases(ops, bugs):
    texts = [(name, answer(name, changes)) for name in ops for changes in ops[name]]
    texts += [(name, HEAD + text) for name, text in bugs]
    return [pytest.param(name, text, id=name) for name, text in texts]


@pytest.mark.parametrize(("name", "text"), cases(WRONG, WRONG_BUGS))
def test_a_wrong_answer_fails(name, text, tmp_path):
    (tmp_path / "work.py").write_text(text, encoding="utf-8")
    with pytest.raises(AssertionError) as failure:
        assert_passes(name, tmp_path / "work.py")
    problems = str(failure.value).partition("Note:")[0]
    assert not re.search("NameError|SyntaxError|TypeError", problems)  # a slip of the list above


@pytest.mark.parametrize(("name", "text"), cases(RIGHT, RIGHT_BUGS))
@pytest.mark.slow
def test_an_unusual_answer_passes(name, text, tmp_path):
    (tmp_path / "work.py").write_text(text, encoding="utf-8")
    assert_passes(name, tmp_path / "work.py")

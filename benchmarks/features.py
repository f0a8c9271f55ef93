"""Each feature through the interface that users call, at a usual size and at ten times that."""

import io
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import autodiff as ad
import nn
from benchmarks import diagnosing
from benchmarks.timing import cpu_seconds

BUDGET = 0.1  # seconds to spend on repeats of one measurement
LONG = 2  # seconds: work that takes so long is run once, as its imports hardly count


class Feature(NamedTuple):
    title: str
    size_text: str
    prepare: Callable[[int], Callable[[], Any]]  # from a scale, 1 or 10, to the work
    scales: tuple[int, ...] = (1, 10)

    def times(self) -> list[float]:
        return [typical(self.prepare(scale)) for scale in self.scales]


def typical(work: Callable[[], Any]) -> float:
    times: list[float] = []
    while sum(times) < BUDGET or (len(times) < 2 and sum(times) < LONG):
        began = cpu_seconds()
        with redirect_stdout(io.StringIO()):
            work()
        times.append(cpu_seconds() - began)
    return statistics.median_low(times)


def one_op(name: str, scale: int) -> Callable[[], Any]:
    """Forward and backward, on a table of 100 columns."""
    rng = np.random.default_rng(0)
    a, b = (ad.Value(rng.uniform(0.1, 0.9, (100 * scale, 100))) for _ in range(2))
    square, op = ad.Value(rng.normal(size=(100, 100))), getattr(ad, name)
    operands = {
        "where": (rng.random(a.shape) < 0.5, a, b),
        "clip": (a, 0.3, 0.7),
        "matmul": (a, square),
        "dot": (a, square),
        "reshape": (a, -1),
        "expand_dims": (a, 0),
        "broadcast_to": (a, (2, *a.shape)),
        "concatenate": ([a, b],),
        "stack": ([a, b],),
        "prod": (a, 1),
        "weighted_sum": ([a, b], [b, a], a),
    }.get(name, (a, b)[: len(op.signature.inputs)])
    seed = np.ones(op(*operands).shape)
    return lambda: op(*operands).backward(seed)


def indexing(scale: int) -> Callable[[], Any]:
    x = ad.Value(np.ones(2000 * scale))
    return lambda: sum(x[i] * x[i] for i in range(len(x))).backward()


def hessian(scale: int) -> Callable[[], Any]:
    f = ad.hessian(lambda x: ad.logsumexp(x * x))
    return partial(f, np.linspace(0, 1, 20 * scale))


def student(scale: int) -> tuple[nn.MLP, list[float], float]:
    """The 2-3-1 network and one student, or a network with ten times the hidden neurons."""
    random.seed(0)
    return nn.student_network() if scale == 1 else nn.MLP(2, [3 * scale, 1], "sigmoid"), [4, 5], 90


def on_loss(use: Callable[[nn.MLP, ad.Value], Any], rows: int, scale: int) -> Callable[[], Any]:
    model = nn.student_network()
    X = np.random.default_rng(0).uniform(0, 8, (rows * scale, 2))
    return partial(use, model, nn.mse_loss(model(X), X.sum(1) * 10))


def compiling(sizes: list[int], rows: int, scale: int) -> Callable[[], Any]:
    model, X = nn.MLP(2, sizes), np.ones((rows * scale, 2))
    return lambda: ad.compile(lambda X: nn.mse_loss(model(X), X[:, 0]))(X)


def fitting(vectorized: bool, scale: int) -> Callable[[], Any]:
    def work() -> None:
        model = nn.student_network().vectorized() if vectorized else nn.student_network()
        sgd = nn.SGD(model.parameters(), lr=1e-5)
        nn.fit(model, *nn.student_data(), optimizer=sgd, epochs=2000 * scale, progress=False)

    return work


def fitting_batches(scale: int) -> Callable[[], Any]:
    """Each batch is new, so nothing is gained from a processor that has learned the last one."""
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(2000 * scale, 64)), rng.integers(10, size=2000 * scale)

    def work() -> None:
        model = nn.Sequential(nn.Linear(64, 128), nn.ReLU(), nn.Linear(128, 10))
        nn.fit(model, X, y, nn.cross_entropy, epochs=20, batch_size=128, progress=False)

    return work


def checking(scale: int) -> Callable[[], Any]:
    x = np.random.default_rng(0).normal(size=(10 * scale, 10))
    return partial(ad.check_op, ad.softmax, x)


def diagnosed(scale: int) -> Callable[[], Any]:
    def work() -> None:
        with ad.diagnose():
            diagnosing.loop(diagnosing.array_network, 200 * scale)

    return work


def reloading(scale: int) -> Callable[[], Any]:
    model = nn.MLP(16, [16 * scale, 1])

    def work() -> None:
        with tempfile.TemporaryDirectory() as folder:
            nn.save(model, Path(folder, "model"))
            nn.load(Path(folder, "model"))

    return work


def saving(kind: str, suffix: str, scale: int) -> Callable[[], Any]:
    import viz

    model, x, y = student(scale)
    X = np.random.default_rng(0).uniform(0, 8, (100, 2))
    draw = {
        "decision_boundary": lambda: viz.decision_boundary(model, X, X[:, 0] > X[:, 1]),
        "loss_over": lambda: viz.surface(viz.loss_over(model, X, X.sum(1), model.parameters()[:2])),
        "network": lambda: viz.network(model, x, y),
        "graph": lambda: viz.graph(nn.mse_loss(model(x), y)),
        "backprop": lambda: viz.backprop(nn.mse_loss(model(x), y)),
        "training_step": lambda: viz.training_step(model, x, y, lr=1e-5),
    }[kind]
    return _saver(draw, suffix)


def saving_whole(kind: str, suffix: str, scale: int) -> Callable[[], Any]:
    """A graph that is drawn with nothing left out: a recurrence with five arcs to a step."""
    import viz

    w, b, h = ad.Value(0.5, "w"), ad.Value(0.1, "b"), ad.Value(1.0, "h")
    for _ in range(7 * scale):
        h = ad.tanh(w * h + b)
    return _saver(partial(getattr(viz, kind), h), suffix)


def _saver(draw: Callable[[], Any], suffix: str) -> Callable[[], Any]:
    def work() -> None:
        with tempfile.TemporaryDirectory() as folder:
            draw().save(Path(folder, f"out{suffix}"))

    return work


def python(arguments: list[str], scale: int) -> Callable[[], Any]:
    def work() -> None:
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, *arguments]
            subprocess.run(command, cwd=folder, input=b"", capture_output=True, check=True)

    return work


def features() -> Iterator[Feature]:
    for name, op in vars(ad).items():
        if isinstance(op, ad.Op):
            yield Feature(f"op {name}", "100×100", partial(one_op, name))
    yield Feature("indexing in a loop", "2,000 entries", indexing)
    yield Feature("hessian", "20 inputs", hessian)
    for title, use in {
        "steps": lambda model, loss: ad.steps(loss),
        "steps, printed": lambda model, loss: [str(step) for step in ad.steps(loss)],
        "explain, printed": lambda model, loss: str(ad.explain(loss, model.parameters()[0])),
        "tangents": lambda model, loss: ad.tangents(loss, model.parameters()[0]),
        "find_nan": lambda model, loss: ad.find_nan(loss),
    }.items():
        yield Feature(title, "2-3-1, 30 rows", partial(on_loss, use, 30))
    yield Feature("check_op", "softmax, 10×10", checking)
    yield Feature("compiling", "2-3-1, 3 rows", partial(compiling, [3, 1], 3))
    yield Feature("compiling", "2-16-16-1, 10 rows", partial(compiling, [16, 16, 1], 10))
    yield Feature("fit, MLP", "2-3-1, 2,000 epochs", partial(fitting, False))
    yield Feature("fit, arrays", "2-3-1, 2,000 epochs", partial(fitting, True))
    yield Feature("fit, batches", "64-128-10, 2,000 rows, 20 epochs", fitting_batches)
    yield Feature("diagnose", "2-16-1, 200 steps", diagnosed)
    yield Feature("save and load", "MLP 16-16-1", reloading)
    for kind in ("decision_boundary", "loss_over"):
        yield Feature(f"viz.{kind} to .svg", "2-3-1, 100 rows", partial(saving, kind, ".svg"))
    yield Feature(
        "viz.trace_table to .tex", "35 arcs", partial(saving_whole, "trace_table", ".tex")
    )
    for suffix in (".png", ".svg", ".pdf", ".pptx", ".tex"):
        for kind in ("network", "graph"):
            yield Feature(f"viz.{kind} to {suffix}", "2-3-1", partial(saving, kind, suffix))
        whole = partial(saving_whole, "graph", suffix)
        yield Feature(f"viz.graph to {suffix}, whole", "35 arcs", whole)
    for suffix in (".html", ".pptx", ".tex"):
        whole = partial(saving_whole, "backprop", suffix)
        yield Feature(f"viz.backprop to {suffix}, whole", "35 arcs", whole)
    for kind, scales in (("backprop", (1, 10)), ("training_step", (1,))):  # it refuses 2-30-1
        for suffix in (".html", ".pdf", ".gif", ".pptx", ".tex", ""):
            title = f"viz.{kind} to {suffix or 'PNGs'}"
            yield Feature(title, "2-3-1", partial(saving, kind, suffix), scales)
    for code in ("import numpy", "import autodiff, nn"):
        yield Feature(f"python -c '{code}'", "", partial(python, ["-c", code]), (1,))
    for line in (
        *("--help", "demo", "draw (w*x+b-y)**2 w=2 x=3 b=0 y=10 -o out.png", "debug"),
        *("exercise list", "exercise start cube", "worksheet", "lecture"),
    ):
        yield Feature(f"arcgrad {line}", "", partial(python, ["-m", "demos", *line.split()]), (1,))
    solution = str(files("demos.exercises.solutions") / "softplus.py")
    marking = partial(python, ["-m", "demos", "exercise", "check", solution])
    yield Feature("arcgrad exercise check", "", marking, (1,))

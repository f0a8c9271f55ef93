"""Random programs, with sharing, broadcasting and empty axes, that run on any engine.

    @given(programs())
    def test_something(program):
        loss = program.run(autodiff, [Value(x) for x in program.inputs])

`run` takes the autodiff module, or `torch_as_numpy()`. Every step is smooth near the inputs or
has a kink that only exact ties reach, and none can overflow, so results may be compared closely.
"""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import strategies as st

import autodiff

SHAPES = [(), (), (1,), (3,), (2, 1), (1, 3), (2, 3), (3, 3), (2, 1, 3), (0,), (2, 0), (0, 3)]

# Each step is Python text in a, b and c (earlier results), i (an axis of a) and the engine m.
SCALAR_STEPS = [
    "a + b", "a - b", "a * b", "a * a", "a / (1 + b * b)", "-a", "2 - a", "0.5 * a + 1",
    "3 / (2 + m.sin(a))", "a ** 2", "m.tanh(a) ** 3", "(2 + m.cos(a)) ** m.sin(b)",
    "2 ** m.tanh(a)", "m.square(a)", "m.sqrt(1 + a * a)", "m.exp(m.sin(a))", "m.log(1 + a * a)",
    "m.log1p(a * a)", "m.sin(a)", "m.cos(a)", "m.tanh(a)", "m.sigmoid(a)", "m.relu(a - 0.123)",
    "m.abs(a - 0.123)", "m.maximum(a, b + 0.123)", "m.minimum(a + 0.123, b)", "m.maximum(a, a)",
    "m.clip(a, -0.456, 0.789)", "m.where(a > 0.123, b, c)",
    "m.where((a > -0.456) & ~(b > 0.123), a, 2 * c)", "a * (b < 0.123)",
    "m.weighted_sum([a, b], [b, c], a)", "a * b.detach()",
]  # fmt: skip
ARRAY_STEPS = [
    "m.sum(a)", "m.sum(a, axis=i)", "m.sum(a, axis=i, keepdims=True)", "m.mean(a)",
    "m.mean(a, axis=i)", "m.max(a, axis=i)", "m.min(a, axis=i, keepdims=True)", "m.max(a)",
    "m.prod(m.tanh(a), axis=i)", "m.var(a, axis=i)", "m.norm(2 + m.sin(a), axis=i)",
    "m.std(m.stack([m.sin(a), 3 + m.cos(a)]), axis=0)", "m.softmax(a, axis=i)",
    "m.log_softmax(a, axis=i)", "m.logsumexp(a, axis=i)", "a @ b", "a @ m.transpose(a)",
    "m.transpose(a)", "a.reshape(-1)", "m.squeeze(a)", "m.expand_dims(a, axis=i)",
    "m.broadcast_to(a, (2, *a.shape))", "m.stack([a, b, a], axis=i)",
    "m.concatenate([a, b, a], axis=i)", "a[0]", "a[1:]", "a[..., -1]", "a[None]", "a[..., ::2]",
    "a[[0, 0, -1]]", "a[[0, -1], [-1, -1]]",
]  # fmt: skip


def _apply(step, m, a, b, c, i):
    return eval(step, {"m": m, "a": a, "b": b, "c": c, "i": i})


@dataclass
class Program:
    inputs: list  # floats and arrays
    steps: list  # (text, where a, b and c stand among the results so far, i)

    def run(self, m, inputs):
        """One number that depends on every input and every step."""
        results = list(inputs)
        for step, operands, i in self.steps:
            results.append(_apply(step, m, *(results[k] for k in operands), i))
        return sum(m.sum(m.sin(x + k)) for k, x in enumerate(results))


@st.composite
def programs(draw, scalars_only=False, max_steps=12):
    shapes = st.just(()) if scalars_only else st.sampled_from(SHAPES)
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    inputs = [rng.uniform(-2, 2, s or None) for s in draw(st.lists(shapes, min_size=1, max_size=4))]
    choices = SCALAR_STEPS if scalars_only else SCALAR_STEPS + ARRAY_STEPS
    results, steps = [autodiff.Value(x) for x in inputs], []
    for _ in range(draw(st.integers(1, max_steps))):
        # Hypothesis favours small numbers; the generator spreads its picks evenly.
        step = choices[rng.integers(len(choices))]
        operands = rng.integers(len(results), size=3).tolist()
        a, b, c = (results[k] for k in operands)
        if not a.ndim and step in ARRAY_STEPS and step != "m.sum(a)":
            continue
        i = int(rng.integers(-a.ndim, a.ndim)) if a.ndim else 0
        if not a.size and step.startswith(("m.mean", "m.var", "m.logsumexp", "m.std")):
            continue  # nan or −inf, with a warning
        try:
            result = _apply(step, autodiff, a, b, c, i)
        except (ValueError, IndexError):
            continue  # the shapes do not fit this step
        if result.size <= 200 and np.all(np.abs(result.data) < 50):
            results.append(result)
            steps.append((step, operands, i))
    return Program(inputs, steps)


def torch_as_numpy():
    """PyTorch under the names and signatures of our ops. Skips the test if it is not installed."""
    torch = pytest.importorskip("torch")

    def reduction(f):
        def reduce(x, axis=None, keepdims=False, **how):
            axis = tuple(range(x.ndim)) if axis is None else axis
            return f(x, dim=axis, keepdim=keepdims, **how)

        return reduce

    def prod(x, dim, keepdim):
        axes = np.atleast_1d(dim).astype(int).tolist()
        for axis in axes:
            x = x.prod(axis, keepdim=True)
        return x if keepdim else x.squeeze(axes)

    def spread(f):
        return reduction(lambda x, ddof=0, **how: f(x, correction=ddof, **how))

    def norm(x, ord=None, **how):
        return torch.linalg.vector_norm(x, 2 if ord in (None, "fro") else ord, **how)

    def dot(x, y):
        return torch.tensordot(x, y, ([-1], [max(y.ndim - 2, 0)])) if x.ndim and y.ndim else x * y

    def concatenate(arrays, axis=0):
        return torch.cat([x.reshape(-1) for x in arrays] if axis is None else arrays, axis or 0)

    def scatter(x, index, shape):
        index = tuple(map(torch.tensor, index))
        return torch.zeros(shape, dtype=x.dtype).index_put(index, x, accumulate=True)

    same = """add subtract multiply divide negative square sqrt exp log log1p sin cos tanh sigmoid
        relu abs maximum minimum where matmul reshape broadcast_to stack"""
    return SimpleNamespace(
        **{name: getattr(torch, name) for name in same.split()},
        power=torch.pow,
        clip=lambda x, low, high: x.maximum(low + 0 * x).minimum(high + 0 * x),
        identity=torch.clone,
        astype=lambda x, dtype: x.to(getattr(torch, np.dtype(dtype).name)),
        sum=reduction(torch.sum),
        mean=reduction(torch.mean),
        max=reduction(torch.amax),
        min=reduction(torch.amin),
        logsumexp=reduction(torch.logsumexp),
        prod=reduction(prod),
        norm=reduction(norm),
        var=spread(torch.var),
        std=spread(torch.std),
        softmax=lambda x, axis=-1: torch.softmax(x, axis),
        log_softmax=lambda x, axis=-1: torch.log_softmax(x, axis),
        transpose=lambda x, axes=None: x.permute(axes or tuple(reversed(range(x.ndim)))),
        squeeze=lambda x, axis=None: x.squeeze() if axis is None else x.squeeze(axis),
        expand_dims=lambda x, axis: x.unsqueeze(axis),
        weighted_sum=lambda ws, xs, bias=0: sum((w * x for w, x in zip(ws, xs)), bias),
        dot=dot,
        concatenate=concatenate,
        scatter=scatter,
    )

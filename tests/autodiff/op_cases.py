"""The calls on which each op is tested. A new op fails the tests until it has some here."""

import importlib
import pkgutil
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest

import autodiff
import nn
from nn.windows import Window
from tests.autodiff.programs import torch_as_numpy


def _find_ops():
    found = {}
    for package in (autodiff, nn):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            members = vars(importlib.import_module(module.name)).values()
            found.update((x, x.name) for x in members if isinstance(x, autodiff.Op))
    return found


ALL_OPS = _find_ops()
OURS = SimpleNamespace(**{name: op for op, name in ALL_OPS.items()})
WINDOW = Window(size=(2, 2), stride=(1, 2), padding=(1, 0), dilation=(1, 1))


def pytorchs():
    """The same functions, by the same names, in PyTorch."""
    torch, m = pytest.importorskip("torch"), torch_as_numpy()
    f = torch.nn.functional

    def one_hot(y, scores):
        return y if torch.is_tensor(y) else f.one_hot(torch.tensor(y), scores.shape[-1])

    m.linear, m.squared_error = f.linear, f.mse_loss
    m.bce = lambda p, y: -(y * p.log() + (1 - y) * (-p).log1p()).mean()
    m.bce_with_logits = f.binary_cross_entropy_with_logits
    m.softmax_ce = lambda z, y: -(one_hot(y, z) * z.log_softmax(-1)).sum(-1).mean()
    m.categorical_ce = lambda p, y: -(one_hot(y, p) * p.log()).sum(-1).mean()
    m.one_hot = lambda y, classes: f.one_hot(y.long(), classes).double()
    m.drop_nan = lambda x, untaken: torch.where(untaken & x.isnan(), 0, x)
    m.average = lambda terms: torch.stack(terms).mean(0)
    vars(m).update(more_of_numpy(torch), **for_layers(torch, f))
    return m


def for_layers(torch, f):
    def how(window):
        return {name: getattr(window, name) for name in ("stride", "padding", "dilation")}

    def unfold(x, window):
        return f.unfold(x, window.size, **how(window)).reshape(len(x), 4, x.shape[1] + 1, -1)

    def fold(x, window, shape):
        return f.fold(x.reshape(len(x) * 4, -1), shape[1:], window.size, **how(window))

    return {
        "unfold": unfold,
        "fold": fold,
        "conv2d": lambda *xs, window: f.conv2d(*xs, **how(window)),
        "max_pool2d": lambda x, window: f.max_pool2d(x, window.size, **how(window)),
        "embedding": lambda weight, at: f.embedding(torch.tensor(at), weight),
        "add_rows": lambda x, at, rows: x.new_zeros(rows, 2).index_add(0, torch.tensor(at), x),
    }


def more_of_numpy(torch):
    def along(f, default=None):
        def call(x, *args, axis=default):
            if axis is None:
                return f(x.reshape(-1), *args, 0)
            return f(x, *args, axis)

        return call

    def diff(x, n=1, axis=-1, **ends):
        ends = {name: torch.full_like(x[..., :1], end) for name, end in ends.items()}
        return torch.diff(x, n, axis, **ends)

    def pad(x, width, mode="constant", constant_values=None):
        widths = np.broadcast_to(width, (2, 2)).ravel().tolist()
        return torch.nn.functional.pad(x[None], widths, mode, constant_values)[0]

    def tensordot(x, y, axes):
        axes = axes if isinstance(axes, int) else [np.ravel(each).tolist() for each in axes]
        return torch.tensordot(x, y, axes)

    def diagonal(x, offset=0, axis1=0, axis2=1):
        return x.diagonal(offset, axis1, axis2)

    same = """tan sinh cosh arcsin arccos arctan arctan2 exp2 expm1 log2 log10 logaddexp hypot
        reciprocal sign floor ceil inner fliplr flipud triu tril diag tile moveaxis hstack vstack
        column_stack atleast_1d atleast_2d"""
    return {name: getattr(torch, name) for name in same.split()} | {
        "diff": diff,
        "pad": pad,
        "tensordot": tensordot,
        "diagonal": diagonal,
        "mod": torch.remainder,
        "floor_divide": lambda x, y: torch.div(x, y, rounding_mode="floor"),
        "trace": lambda *args, **axes: diagonal(*args, **axes).sum(-1),
        "einsum": lambda arrays, subscripts: torch.einsum(subscripts, *arrays),
        "outer": lambda x, y: torch.outer(x.reshape(-1), y.reshape(-1)),
        "cumsum": along(torch.cumsum),
        "sort": along(lambda x, axis: x.sort(axis).values, -1),
        "repeat": along(lambda x, n, axis: x.repeat_interleave(torch.tensor(n), axis)),
        "flip": lambda x, axis=None: x.flip([*range(x.ndim)] if axis is None else [axis]),
        "roll": lambda x, shift, axis=None: x.roll(shift, axis or ()),
        "swapaxes": lambda x, axis1, axis2: x.swapaxes(axis1, axis2),
        "sliding_window_view": lambda x, size, axis: x.unfold(axis, size, 1),
        "split": lambda x, start, stop, axis: x.narrow(axis, start, stop - start),
        "append": lambda x, y, axis=None: (
            torch.cat([x.reshape(-1), y.reshape(-1)]) if axis is None else torch.cat([x, y], axis)
        ),
    }


class Case(NamedTuple):
    text: str  # a call of `m.<op>` on a, b and c
    shapes: tuple
    low: float = -2
    high: float = 2

    def __call__(self, m, *xs):
        return eval(self.text, {"m": m, "np": np, "WINDOW": WINDOW, **dict(zip("abc", xs))})

    def inputs(self, dtype=np.float64):
        """Numbers that float32 holds exactly, so that both precisions start from the same."""
        rng = np.random.default_rng(0)
        drawn = [rng.uniform(self.low, self.high, shape) for shape in self.shapes]
        return tuple(np.asarray(x, np.float32).astype(dtype) for x in drawn)

    def __str__(self):
        return f"{self.text} {self.shapes}"


def cases(texts, shapes, *domain):
    return [Case(text, each, *domain) for text in texts for each in shapes]


def calls(names, *arguments):
    return [f"m.{name}({text})" for name in names.split() for text in arguments]


ONE = [((),), ((2, 3),), ((0, 2),)]
ALIKE = [((), ()), ((3,), (3,)), ((2, 3), (2, 3))]
TWO = [*ALIKE, ((2, 1), (3,)), ((), (3,)), ((3,), ()), ((1, 2), (0, 1))]
THREE = [((), (), ()), ((4,), (4,), (4,)), ((2, 1), (3,), ()), ((), (1,), (2, 2))]
BLOCK = [((2, 3, 2),)]
MATRICES = [
    ((3,), (3,)), ((3,), (3, 2)), ((2, 3), (3,)), ((2, 2), (2, 2)), ((1, 3), (3, 1)),
    ((2, 2, 2), (2,)), ((2,), (2, 2, 2)), ((2, 1, 3), (3, 2)), ((2, 3), (2, 3, 1)),
    ((2, 1, 1, 2), (3, 2, 2)), ((2, 0), (0, 3)), ((0, 2), (2,)),
]  # fmt: skip
REDUCTIONS = "sum mean max min prod var std norm logsumexp"
PAIRED = [0, 1, 2, (0, -1), ([2, 0], [0, 2])]
AXES = ["a", "a, axis=1", "a, axis=(-1, 0)", "a, axis=-2, keepdims=True", "a, keepdims=True"]

CASES = [
    *cases(calls("negative square exp sin cos tanh sigmoid relu abs identity", "a"), ONE),
    *cases(calls("sqrt log log1p", "a"), ONE, 0.5, 3),
    *cases(calls("astype", "a, dtype=float"), ONE),
    *cases(calls("add subtract multiply maximum minimum", "a, b"), TWO),
    *cases(calls("divide power", "a, b"), TWO, 0.5, 2),
    *cases(calls("power", "a, 0", "a, 1", "a, 2", "a, -3"), ONE, -2, -0.5),
    *cases(calls("where", "c > 0, a, b", "c < 0, a, b"), THREE),
    *cases(calls("clip", "a, b, c", "a, b - 9, c + 9", "a, b + 3, c + 9"), THREE),
    *cases(calls("weighted_sum", "[a, b, 2], [b, b, a], c"), THREE),
    *cases(calls("matmul dot", "a, b"), MATRICES),
    *cases(calls("dot", "a, b"), [((), ()), ((), (3,)), ((2, 3), ())]),
    *cases(calls(REDUCTIONS, *AXES), BLOCK),
    *cases(calls("sum mean max min prod var norm logsumexp", "a"), [((),), ((1,),), ((5,),)]),
    *cases(calls("sum prod", "a", "a, axis=0", "a, axis=1"), [((0, 2),)]),
    *cases(calls("mean max min logsumexp", "a, axis=1"), [((0, 2),)]),
    *cases(calls("var std", "a, axis=1, ddof=1"), BLOCK),
    *cases(calls("norm", *(f"a, ord={p}, axis=1" for p in (1, 1.5, 2, 3, "np.inf"))), BLOCK),
    *cases(calls("softmax log_softmax", "a", "a, axis=0"), [*ONE, *BLOCK]),
    *cases(calls("reshape", "a, (-1, 1)") + calls("transpose squeeze", "a"), ONE[:2]),
    *cases(calls("transpose", "a, (1, -1, 0)") + calls("squeeze", "a, 1"), [((2, 1, 3),)]),
    *cases(calls("expand_dims", "a, -1") + calls("broadcast_to", "a, (2, *a.shape)"), ONE),
    *cases(calls("broadcast_to", "a, (1, 2, 3)", "a, (2, 0)"), [((2, 1),)]),
    *cases(calls("stack", "[a, b, a]", "[a, b], axis=-1"), ALIKE),
    *cases(calls("concatenate", "[a, b, a], axis=-1"), [((2, 1), (2, 3)), ((0,), (2,))]),
    *cases(calls("concatenate", "[a, b], axis=None"), [((2, 2), (3,)), ((), ())]),
    *cases(["a[None]", "a[...]"], ONE),
    *cases(["a[1, 2, 0]", "a[:, ::2]", "a[[0, 0], :, [1, 1]]", "a[a > 0]"], BLOCK),
    *cases(calls("drop_nan", "a, a > 0"), ONE),
    *cases(calls("scatter", "a, [[2, 0, 2]], shape=(4,)"), [((3,),)]),
    *cases(calls("sinh cosh arctan exp2 expm1 sign floor ceil atleast_1d atleast_2d", "a"), ONE),
    *cases(calls("tan arcsin arccos", "a"), ONE, -0.9, 0.9),
    *cases(calls("log2 log10 reciprocal", "a"), ONE, 0.5, 3),
    *cases(calls("arctan2 hypot logaddexp mod floor_divide", "a, b"), TWO),
    *cases(calls("einsum", "[a, b], 'ij,kj'", "[a, b, a], '...j,...j,ik'"), [((2, 3), (2, 3))]),
    *cases(calls("einsum", "[a], 'iji->i'", "[a], 'i...i'"), BLOCK),
    *cases(calls("tensordot", *(f"a, b, {axes}" for axes in PAIRED)), [((3, 2, 2), (2, 2, 3))]),
    *cases(calls("inner", "a, b"), [*ALIKE, ((), (3,)), ((2, 3), ()), ((2, 1, 3), (2, 3))]),
    *cases(calls("outer", "a, b"), TWO),
    *cases(calls("trace diagonal", "a", "a, 1", "a, -1, axis1=-1, axis2=1"), BLOCK),
    *cases(calls("cumsum sort flip", "a", "a, axis=-2", "a, axis=None"), [*BLOCK, ((0, 2),)]),
    *cases(calls("diff", "a", "a, 2, axis=1", "a, 0", "a, 3", "a, prepend=1, append=2"), BLOCK),
    *cases(calls("fliplr flipud triu tril", "a") + calls("triu tril", "a, -1"), BLOCK),
    *cases(calls("diag", "a", "a, 1", "a, -1"), [((2,),), ((2, 3),)]),
    *cases(calls("repeat", "a, 2", "a, [2, 0, 1], axis=1") + calls("tile", "a, (2, 1)"), BLOCK),
    *cases(calls("roll", "a, 1", "a, (1, -1), axis=(1, 0)"), BLOCK),
    *cases(["m.swapaxes(a, 0, axis2=-2)", "m.moveaxis(a, 0, destination=-1)"], BLOCK),
    *cases(calls("pad", "a, (1, 2), constant_values=3", "a, 1, mode='reflect'"), [((2, 3),)]),
    *cases(calls("sliding_window_view", "a, 2, axis=1"), BLOCK),
    *cases(calls("split", "a, start=1, stop=3, axis=-2"), BLOCK),
    *cases(calls("hstack vstack column_stack", "[a, b, a]") + calls("append", "a, b"), ALIKE),
    *cases(["m.vstack([a, b])", "m.column_stack([b, a])"], [((2, 2), (2,))]),
    *cases(calls("append", "a, b, axis=-1"), [((2, 1), (2, 3))]),
    *cases(calls("linear", "a, b, c"), [(x, (2, 3), (2,)) for x in [(3,), (2, 3), (2, 2, 3)]]),
    *cases(calls("linear", "a, b"), [((2, 3), (1, 3)), ((0, 3), (2, 3))]),
    *cases(calls("squared_error bce bce_with_logits", "a, b"), ALIKE, 0.1, 0.9),
    *cases(calls("softmax_ce categorical_ce", "a, m.softmax(b)"), ALIKE[1:], 0.1, 0.9),
    *cases(calls("softmax_ce categorical_ce", "a, [2, 0]"), [((2, 3),)], 0.1, 0.9),
    *cases(calls("softmax_ce categorical_ce", "a, 1"), [((3,),)], 0.1, 0.9),
    *cases(calls("one_hot", "0 * a + (a > 0), classes=3"), [((),), ((4,),)]),
    *cases(calls("average", "[a, b, a]"), ALIKE[:1]),
    *cases(calls("conv2d", "a, b, c, window=WINDOW"), [((2, 1, 2, 3), (2, 1, 2, 2), (2,))]),
    *cases(calls("conv2d", "a, b, window=WINDOW"), [((2, 2, 2), (1, 2, 2, 2))]),
    *cases(calls("unfold max_pool2d", "a, window=WINDOW"), [((1, 2, 4),)]),
    *cases(calls("fold", "a, window=WINDOW, shape=(1, 2, 3)"), [((1, 4, 3, 1),)]),
    *cases(
        calls("embedding", "a, [[2, 0, 2]]") + calls("add_rows", "a, [2, 0, 2], rows=4"),
        [((3, 2),)],
    ),
]

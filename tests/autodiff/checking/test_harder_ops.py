"""More correct ops, each of which must pass as it is, and fail once a rule is 1% off."""

import math

import numpy as np
import pytest
from numpy import cos, exp, log, pi, sin, sqrt, tanh, where

from autodiff import check_op, sigmoid, softmax


def shrink(x, *, threshold=0.5):
    return np.sign(x) * np.maximum(abs(x) - threshold, 0)


def product(xs: list):
    return math.prod(xs)


def smooth_max(x, *, axis=-1, heat=2.0):
    return np.logaddexp.reduce(x / heat, axis=axis, keepdims=True) * heat


def shift(x, *, by: int):
    return np.roll(x, by)


def unsort(g, o, x):
    return np.take_along_axis(g, np.argsort(np.argsort(x, axis=-1), axis=-1), axis=-1)


def gathered(g, o, table, rows):
    total = np.zeros(table.shape)
    np.add.at(total, rows, g)
    return total


def length(x):
    return sqrt((x * x).sum())


OPS = {
    # steep
    "sharp softplus": (
        lambda x: np.logaddexp(0, 200 * x) / 200,
        lambda g, o, x: g * sigmoid(200 * x),
    ),
    "sharp sigmoid": (lambda x: sigmoid(5e3 * (x - 1)), lambda g, o, x: g * 5e3 * o * (1 - o)),
    "exp(30x)": (lambda x: exp(30 * x), lambda g, o, x: g * 30 * o),
    "x^25": (lambda x: x**25, lambda g, o, x: g * 25 * x**24),
    "x^-7": (lambda x: x**-7, lambda g, o, x: g * -7 * x**-8),
    "double exp": (lambda x: exp(exp(x)), lambda g, o, x: g * o * exp(x)),
    "narrow bump": (lambda x: exp(-1e6 * x * x), lambda g, o, x: g * -2e6 * x * o),
    "cube root": (lambda x: np.cbrt(x), lambda g, o, x: g / (3 * o * o)),
    "x^x": (lambda x: x**x, lambda g, o, x: g * o * (log(x) + 1)),
    # oscillating
    "sin(1e5 x)": (lambda x: sin(1e5 * x), lambda g, o, x: g * 1e5 * cos(1e5 * x)),
    "whole periods": (
        lambda x: cos(200 * pi * x),
        lambda g, o, x: g * -200 * pi * sin(200 * pi * x),
    ),
    "sin(1/x)": (lambda x: sin(1 / x), lambda g, o, x: -g * cos(1 / x) / x**2),
    "sin(x³)": (lambda x: sin(x**3), lambda g, o, x: g * 3 * x**2 * cos(x**3)),
    "ripple": (lambda x: x + 1e-6 * sin(1e6 * x), lambda g, o, x: g * (1 + cos(1e6 * x))),
    "snake": (lambda x: x + sin(5 * x) ** 2 / 5, lambda g, o, x: g * (1 + sin(10 * x))),
    "sinc": (lambda x: np.sinc(x), lambda g, o, x: g * (cos(pi * x) - o) / x),
    "triangle wave": (lambda x: abs(x % 2 - 1), lambda g, o, x: g * np.sign(x % 2 - 1)),
    # tiny and huge scales
    "1e-30": (lambda x: 1e-30 * sin(x), lambda g, o, x: g * 1e-30 * cos(x)),
    "1e30": (lambda x: 1e30 * tanh(x), lambda g, o, x: g * 1e30 * (1 - tanh(x) ** 2)),
    "slow": (lambda x: sin(1e-9 * x), lambda g, o, x: g * 1e-9 * cos(1e-9 * x)),
    "nearly constant": (lambda x: 1 + 1e-7 * x * x, lambda g, o, x: g * 2e-7 * x),
    "cancelling": (lambda x: sqrt(x * x + 1) - x, lambda g, o, x: g * (x / sqrt(x * x + 1) - 1)),
    "expm1": (lambda x: np.expm1(x), lambda g, o, x: g * (o + 1)),
    # narrow domains
    "near 0": (lambda x: np.arcsin(1e4 * x), lambda g, o, x: g * 1e4 / sqrt(1 - 1e8 * x * x)),
    "near 5": (lambda x: sqrt(1e-3 - (x - 5) ** 2), lambda g, o, x: g * (5 - x) / o),
    "past 500": (lambda x: log(x - 500), lambda g, o, x: g / (x - 500)),
    "log log": (lambda x: log(log(x)), lambda g, o, x: g / (x * log(x))),
    "arctanh": (lambda x: np.arctanh(x), lambda g, o, x: g / (1 - x * x)),
    "x > y": (
        lambda x, y: log(x - y),
        lambda g, o, x, y: g / (x - y),
        lambda g, o, x, y: g / (y - x),
    ),
    "disc": (
        lambda x, y: sqrt(1 - x * x - y * y),
        lambda g, o, x, y: -g * x / o,
        lambda g, o, x, y: -g * y / o,
    ),
    # scalars only
    "erfc": (
        lambda x: math.erfc(x),
        lambda g, o, x: -2 * g * math.exp(-x * x) / math.sqrt(math.pi),
    ),
    "acos": (lambda x: math.acos(x), lambda g, o, x: -g / math.sqrt(1 - x * x)),
    "cosh": (lambda x: math.cosh(x), lambda g, o, x: g * math.sinh(x)),
    "atan2": (
        lambda y, x: math.atan2(y, x),
        lambda g, o, y, x: g * x / (x * x + y * y),
        lambda g, o, y, x: -g * y / (x * x + y * y),
    ),
    "if": (
        lambda x: x if x > 0 else math.expm1(x),
        lambda g, o, x: g if x > 0 else g * math.exp(x),
    ),
    "exact gelu": (
        lambda x: x * (1 + math.erf(x / 2**0.5)) / 2,
        lambda g, o, x: (
            g * ((1 + math.erf(x / 2**0.5)) / 2 + x * math.exp(-x * x / 2) / (2 * pi) ** 0.5)
        ),
    ),
    # kinks, settings, lists and arrays
    "mish": (
        lambda x: x * tanh(np.logaddexp(0, x)),
        lambda g, o, x: g * ((t := tanh(np.logaddexp(0, x))) + x * (1 - t * t) * sigmoid(x)),
    ),
    "hard swish": (
        lambda x: x * np.clip(x + 3, 0, 6) / 6,
        lambda g, o, x: g * where(x < -3, 0, where(x > 3, 1, x / 3 + 0.5)),
    ),
    "shrink": (shrink, lambda g, o, x, *, threshold: g * (abs(x) > threshold)),
    "clamp": (
        lambda x, low, high: np.clip(x, low, high),
        lambda g, o, x, low, high: g * (o == x),
        lambda g, o, x, low, high: g * (o == low),
        lambda g, o, x, low, high: g * (o == high),
    ),
    "product": (product, lambda g, o, xs: [g * o / x for x in xs]),
    "smooth max": (smooth_max, lambda g, o, x, *, axis, heat: g * softmax(x / heat, axis=axis)),
    "roll": (shift, lambda g, o, x, *, by: np.roll(g, -by)),
    "sort": (lambda x: np.sort(x), unsort),
    "embedding": (lambda table, rows: table[rows], gathered),
    "trace": (lambda a: np.trace(a), lambda g, o, a: g * np.eye(*a.shape)),
    "log det": (lambda a: log(np.linalg.det(a)), lambda g, o, a: g * np.linalg.inv(a).T),
    "solve": (
        lambda a, b: np.linalg.solve(a, b),
        lambda g, o, a, b: -np.outer(np.linalg.solve(a.T, g), o),
        lambda g, o, a, b: np.linalg.solve(a.T, g),
    ),
    "cross": (
        lambda a, b: np.cross(a, b),
        lambda g, o, a, b: np.cross(b, g),
        lambda g, o, a, b: np.cross(g, a),
    ),
    "unit": (lambda x: x / length(x), lambda g, o, x: (g - o * (g * o).sum()) / length(x)),
    "entropy": (lambda p: -(p * log(p)).sum(), lambda g, o, p: -g * (log(p) + 1)),
    "attention scores": (
        lambda q, k: q @ k.T / sqrt(q.shape[1]),
        lambda g, o, q, k: g @ k / sqrt(q.shape[1]),
        lambda g, o, q, k: g.T @ q / sqrt(q.shape[1]),
    ),
}


@pytest.mark.parametrize("name", OPS)
def test_it_passes(made, name):
    report = check_op(made(*OPS[name]))
    assert report, report


@pytest.mark.parametrize("name", OPS)
def test_it_fails_when_one_percent_off(made, name):
    forward, rule, *others = OPS[name]

    def off(grad, *args, **settings):
        return rule(1.01 * grad, *args, **settings)

    report = check_op(made(forward, off, *others))
    assert report.mistakes == ["constant factor"] and "1.01 times" in str(report), report

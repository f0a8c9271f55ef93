import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import autodiff
from autodiff import Value, op, steps, trace_source

ROOT = Path(autodiff.__file__).parents[1]
PROGRAM = """
from autodiff import *
x, w = Value(0.5, "x"), Value([1.0, 2.0], "w")
h = {code}
(h.sum() * 3).backward(break_at=h)
print("finished", x.grad)
"""


def in_pdb(folder, code, commands):
    (folder / "lesson.py").write_text(PROGRAM.format(code=code))
    run = subprocess.run(
        [sys.executable, "-X", "utf8", folder / "lesson.py"],
        input="\n".join([*commands, *["continue"] * 4]) + "\n",
        env={**os.environ, "PYTHONPATH": str(ROOT), "PYTHONBREAKPOINT": "", "HOME": str(folder)},
        capture_output=True,
        encoding="utf-8",
        timeout=60,
    )
    assert run.returncode == 0 and "finished" in run.stdout, run.stdout + run.stderr
    return run.stdout.split("(Pdb) ")[1:]


def test_the_stack_is_shallow_and_the_locals_read_like_the_blackboard(tmp_path):
    where, node, upstream, contribution = in_pdb(
        tmp_path, "x.tanh()", ["where", "p node", "p float(upstream)", "p contribution"]
    )[:4]
    frames = re.findall(r"^[> ] (\S.*\.py)\(\d+\)", where, re.MULTILINE)
    assert frames[0].endswith("lesson.py") and 1 <= len(frames[1:]) <= 4
    assert node.startswith("Value('h', op=tanh, data=0.462117, grad=3)")
    assert (upstream.strip(), contribution.strip()) == ("3.0", "None")


@pytest.mark.parametrize(
    "code, rule",
    [
        ("x.tanh()", "tanh_dx"),
        ("2 * x", "multiply_dy"),
        ("w.mean(axis=0)", "mean_dx"),
        ("weighted_sum([x, x], [1, 2])", "weighted_sum_dweights"),
    ],
)
def test_five_steps_lead_into_the_named_rule(tmp_path, code, rule):
    assert f"{rule}()" in "".join(in_pdb(tmp_path, code, ["step"] * 5)[:5])


def test_what_break_at_takes(monkeypatch):
    def stops(target):
        seen = []
        hook = lambda: seen.append(sys._getframe(1).f_locals["node"].label)  # noqa: E731
        monkeypatch.setattr(sys, "breakpointhook", hook)
        L.backward(break_at=target)
        return seen

    x = Value(2, "x")
    a = x * x
    b = a * 3
    L = b + x
    a.label, b.label, L.label = "z₁", "b", "L"
    assert stops(a) == stops("z₁") == stops("z1") == ["z₁"]
    assert stops(autodiff.multiply) == stops("multiply") == ["b", "z₁"]
    assert stops(np.add) == ["L"]
    assert stops(lambda node: node.op.name == "add") == ["L"]
    assert stops(x) == ["L", "z₁", "z₁"]
    with pytest.raises(ValueError, match="nothing is called 'typo'"):
        stops("typo")
    with pytest.raises(ValueError, match="not part of this graph"):
        stops(Value(1))
    with pytest.raises(TypeError, match="a label, an op or a predicate"):
        stops(3)

    E = Value(np.ones((3, 2)))
    first, second = E[0], E[1]
    first.label, second.label, L = "first", "second", (first * second).sum()
    assert stops(E[1]) == ["second"]
    with pytest.raises(ValueError, match="not part of this graph"):
        stops(E[2])


@op
def broken(x):
    return x


@broken.wrt("x")
def broken_dx(grad, out, x):
    return {}["slope"]


@pytest.mark.parametrize("walk", [Value.backward, steps, autodiff.debug, autodiff.find_nan])
def test_an_error_in_a_rule_names_the_users_line(walk):
    with trace_source():
        made = broken(Value(1))
    with pytest.raises(KeyError, match=r"test_break_at.py:\d+: made = broken\(Value\(1\)\)"):
        walk(made * 2)

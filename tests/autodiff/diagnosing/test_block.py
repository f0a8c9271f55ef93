"""`with diagnose():` changes nothing, leaves nothing behind, and works in a notebook."""

import re
import runpy
from pathlib import Path
from textwrap import indent

import numpy as np
import pytest

import autodiff
import nn
from autodiff import Value, diagnose
from tests.autodiff.diagnosing.scripts import HEAD, RIGHT

ROOT = Path(__file__).parents[3]
NEVER_ZEROED = """
for step in range(20):
    loss = (w - 3) ** 2
    loss.backward()
    w.data -= 0.1 * w.grad
"""


@pytest.mark.parametrize("name", ["xor", "batches", "fit", "scalar fit", "gan", "straight through"])
def test_the_run_computes_the_same_bits(name):
    def outcome():
        exec(HEAD + RIGHT[name], names := {})
        models = [x for x in names.values() if hasattr(type(x), "parameters")]
        weights = [p for x in models for p in x.parameters()] or [names["W"]]
        return [np.array(p.data).tobytes() for p in weights], names["rng"].random()

    plain = outcome()
    with diagnose():
        assert outcome() == plain


def test_an_error_is_diagnosed_and_raised_and_the_engine_is_as_it_was(capsys):
    def engine():
        return [dict(vars(kind)) for kind in (*Value.__mro__, autodiff.Compiled)]

    before = engine()
    with pytest.raises(ZeroDivisionError), diagnose() as diagnosis:
        exec(NEVER_ZEROED, {"w": Value(0.0)})
        print(1 / 0)
    assert [finding.kind for finding in diagnosis.findings] == ["never zeroed", "crash"]
    assert diagnosis.findings[1].source.text == "print(1 / 0)"
    assert capsys.readouterr().out == f"{diagnosis}\n"
    assert engine() == before and Value(1.0).source is None


def test_a_pass_by_hand_is_not_taken_for_a_missing_one():
    w, unused = Value(0.0), Value(0.0)
    with diagnose() as diagnosis:
        for _ in range(10):
            loss = w * 3
            w.grad, loss.grad = 0, 1
            loss._backward()
            for p in (w, unused):
                p.data -= 0.1 * p.grad
    assert w.data < 0 and not diagnosis.findings


def test_a_pass_that_raises_is_only_a_crash():
    with pytest.raises(ValueError), diagnose() as diagnosis:
        (Value([1.0, 2.0]) * 2).backward()
    assert [finding.kind for finding in diagnosis.findings] == ["crash"]


def test_a_compiled_function_may_be_recorded_again_midway():
    def outcome():
        w, scale = Value(0.0), {"by": 1.0}
        step = autodiff.compile(lambda x: scale["by"] * (w - x) ** 2)
        for n in range(40):
            scale["by"] = 1 + n // 10
            w.grad = 0
            step(3.0)
            w.data -= 0.01 * w.grad
        return w.data

    plain = outcome()
    with diagnose() as diagnosis:
        assert outcome() == plain
    assert diagnosis.passes == 40 and not diagnosis.findings


def test_a_block_with_no_pass_says_so(capsys):
    with diagnose() as diagnosis:
        Value(2.0).exp()
    assert not diagnosis.findings and "nothing to diagnose" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["xor", "moons", "transformer", "digits"])
@pytest.mark.slow
def test_the_examples_get_no_finding(name, tmp_path, monkeypatch):
    if name == "digits":
        pytest.importorskip("sklearn")
    monkeypatch.setattr("demos.examples.saving.save", lambda **pictures: None)
    with diagnose() as diagnosis:
        runpy.run_path(str(ROOT / "demos" / "examples" / f"{name}.py"), run_name="__main__")
    assert diagnosis.passes and not diagnosis.findings, diagnosis


@pytest.mark.parametrize("page", ["tutorial", "micrograd", "networks", "compile"])
def test_the_manual_gets_no_finding(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    for module in ("torch", "micrograd"):
        if re.search(rf"(import|from) {module}", "".join(blocks)):
            pytest.importorskip(module)
    (tmp_path / "page.py").write_text("\n".join(blocks), encoding="utf-8")
    with diagnose() as diagnosis:
        runpy.run_path(str(tmp_path / "page.py"), run_name="__main__")
    shown = [x for x in diagnosis.findings if "lr=10)" in x.source.text]  # it shows that error
    assert diagnosis.passes and diagnosis.findings == shown, diagnosis


def test_the_passes_of_a_check_are_not_the_users():
    with diagnose() as diagnosis:
        assert autodiff.check_op(autodiff.log)
    assert not diagnosis.passes and not diagnosis.findings


def test_in_a_kernel(monkeypatch):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    cells = [
        "import autodiff\nw = autodiff.Value(0.0)\ndef train():" + indent(NEVER_ZEROED, "  "),
        "with autodiff.diagnose():\n    train()",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbclient.NotebookClient(notebook, timeout=60).execute()
    (output,) = notebook.cells[1].outputs
    assert "not zeroed" in output.text and ":6: loss.backward()" in output.text, output.text


@pytest.mark.parametrize("cut", ["prediction", "target"])
def test_a_penalty_does_not_hide_a_prediction_made_under_no_grad(cut):
    w, teacher = Value(1.0), Value(2.0)
    with diagnose() as diagnosis:
        for _ in range(20):
            with autodiff.no_grad():
                fixed = (w if cut == "prediction" else teacher) * 3
            loss = nn.mse_loss(*((fixed, 6) if cut == "prediction" else (w * 3, fixed))) + w * w / 9
            w.zero_grad()
            loss.backward()
            w.data -= 0.05 * w.grad
    found = [(x.kind, "fixed = " in x.source.text) for x in diagnosis.findings]
    assert found == [("no gradient", True)] * (cut == "prediction")

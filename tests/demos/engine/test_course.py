import ast
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
from typer.testing import CliRunner

from autodiff import check_engine
from demos.cli import app
from demos.exercises import catalog, examiner, stages
from demos.exercises.solutions import engine
from tests.demos.engine.planted import MISTAKES
from tests.demos.engine.styles import RIGHT, WRONG

HANDOUT = (catalog.COURSE / "engine.py").read_text("utf-8")
SOLUTION = (catalog.SOLUTIONS / "engine.py").read_text("utf-8")
DONE = len(stages.STAGES) + 1


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "work", None)


def checked(text):
    """The first stage that fails, what it says, and how to draw its picture."""
    Path("work.py").write_text(text, "utf-8")
    parts = list(stages.parts(work := ModuleType("work")))
    mark = examiner.marked(parts, work, Path("work.py"))
    stage = 1 + sum(bool(part["passed"]) for part in mark["parts"])
    return stage, "\n".join(mark["problems"]), parts[0].picture


def edited(text, *edits):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    return text


def grown(*names):
    """The hand-out, with these functions taken from the solution."""
    tree = ast.parse(HANDOUT)
    ours, theirs = (
        {(getattr(holder, "name", ""), x.name): x for holder in (each, *each.body)
         for x in getattr(holder, "body", []) if isinstance(x, ast.FunctionDef)}
        for each in (ast.parse(SOLUTION), tree)
    )  # fmt: skip
    for (holder, name), function in theirs.items():
        if name in names or holder in names:
            function.body = ours[holder, name].body
    return ast.unparse(tree)


def test_the_solution_passes_every_stage():
    assert checked(SOLUTION)[:2] == (DONE, "")


def test_the_solution_has_arcgrads_own_gradients():
    """Students' engines are held against it."""
    W, b = engine.Value(np.array([[1.0, -2], [0.5, 3]])), engine.Value(np.array([[0.1], [-0.7]]))
    h = engine.sigmoid(W @ W + b) * b - 2 / (3 - W.tanh()) ** 2
    (L := h.sum() * engine.loss([[engine.Neuron([0.5], 1.0)]], [[2]], [5])).backward()
    assert check_engine(L)


def test_each_stage_passes_before_the_later_ones_are_written():
    text = grown()
    assert checked(text)[0] == 1 and "Next: keep data" in checked(text)[1]
    written = ["__init__", "__add__", "__mul__"]
    plain = "raise NotImplementedError('write unbroadcast')", "return grad"
    for more, reached in {
        "": 4,
        "backward": 6,
        "__pow__ __neg__ __sub__ __truediv__ __radd__ __rmul__ __rsub__ __rtruediv__": 7,
        "tanh exp": 8,
        "sigmoid Neuron": 9,
        "predict loss train": 10,
    }.items():
        written += more.split()
        stage, message, picture = checked(edited(grown(*written), *plain))
        assert stage == reached and "Next: write" in message and f"stage_{stage}." in message
        assert picture().style.title == "Your engine so far"


def test_the_finished_file_runs_to_the_lectures_numbers():
    functions = "sigmoid", "predict", "loss", "train", "unbroadcast"
    Path("engine.py").write_text(grown("Value", "Neuron", *functions), "utf-8")
    run = subprocess.run([sys.executable, "-X", "utf8", "engine.py"], capture_output=True)
    out = run.stdout.decode()
    assert not run.stderr and "Stage 10" in out and "should be" not in out and "Next" not in out
    assert "after 2000 steps: 4.8946" in out


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_caught_at_its_stage(name):
    stage, words, *edits = MISTAKES[name]
    found, message, _ = checked(edited(SOLUTION, *edits))
    assert found == stage and words in message, message


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_engine_in_another_style_passes(name):
    assert checked(edited(*RIGHT[name]))[:2] == (DONE, "")


@pytest.mark.parametrize("name", WRONG)
def test_a_mistake_in_another_style_is_caught_at_its_stage(name):
    stage, *text = WRONG[name]
    assert checked(edited(*text))[0] == stage


@pytest.mark.parametrize(
    "text",
    [
        "from autodiff import Value",
        "import autodiff\nclass Value(autodiff.Value): pass",
        SOLUTION + "\nfrom autodiff import sigmoid",
        SOLUTION + "\nfrom nn import Neuron",
        edited(
            SOLUTION, "np.tanh(self.data)", "__import__('autodiff').Value(self.data).tanh().data"
        ),
    ],
)
def test_importing_an_engine_does_not_pass(text):
    stage, message, _ = checked(text)
    assert stage < DONE and "an import does not count" in message


def test_the_command_explains_one_stage_and_draws_their_graph():
    Path("engine.py").write_text(edited(SOLUTION, *MISTAKES["= in +"][2:]), "utf-8")
    result = CliRunner().invoke(app, ["exercise", "check", "engine.py"])
    assert result.exit_code == 1 and result.stdout.count("Likely mistake") == 1
    assert all(title in result.stdout for title in stages.STAGES)
    assert "engine.png" in result.stdout and Path("engine.png").read_bytes().startswith(b"\x89PNG")
    assert "= for +=" in checked(Path("engine.py").read_text("utf-8"))[2]().frame.caption

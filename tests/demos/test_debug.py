import subprocess
import sys

import pytest
from typer.testing import CliRunner

from demos.cli import app

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # the scripts meet an inf

SCRIPT = """\
import sys
from autodiff import Value
from helper import START

def train():
    w = Value(START)
    for _ in range(2):
        loss = (w * 3 - 10) ** 2
        loss.backward()
        print("gradient", w.grad)

if __name__ == "__main__":
    train()
    print(sys.argv[1:])
"""


@pytest.fixture(autouse=True)
def own_arguments_and_path(monkeypatch):
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr(sys, "path", [*sys.path])


def arcgrad_debug(*args, typed=""):
    return CliRunner().invoke(app, ["debug", *map(str, args)], typed, catch_exceptions=False)


def test_the_student_network_is_the_default():
    run = arcgrad_debug(typed="break w11\ncontinue\nwhy\n")
    assert run.exit_code == 0
    assert "∂L/∂w₁₁ = ∂L/∂s₁ × 4 = −1381 × 4 ≈ −5522" in run.stdout
    assert "three factors" in run.stdout


def test_a_script_stops_at_its_first_backward_and_then_goes_on(tmp_path):
    script = tmp_path / "내 수업.py"
    script.write_text(SCRIPT, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "helper.py").write_text("START = 2")
    command = [sys.executable, "-m", "demos", "debug", script, "--help", "-n", "3"]
    run = subprocess.run(command, input="n 3\nquit\n", capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
    assert "at 내 수업.py:8: loss = (w * 3 - 10) ** 2" in run.stdout
    assert "∂loss/∂w = " in run.stdout and run.stdout.count("starts from") == 1
    assert run.stdout.endswith("gradient -24.0\ngradient -48.0\n['--help', '-n', '3']\n")


def test_scripts_that_never_get_there(tmp_path):
    script = tmp_path / "lesson.py"
    assert arcgrad_debug(script).exit_code == 2
    script.write_text("x = 1")
    assert "never called backward()" in arcgrad_debug(script).output
    script.write_text("1 / 0")
    run = arcgrad_debug(script)
    assert run.exit_code == 1 and "ZeroDivisionError" in run.stderr
    assert run.stderr.count("File ") == 1


TRAINING = """\
import sys
import numpy as np
import nn
from autodiff import Value

class Net(nn.Module):
    def __init__(self):
        self.hidden = nn.Linear.from_weights(np.arange(12.0).reshape(3, 4))

    def forward(self, x):
        return self.hidden(x).sum()

net, w = Net(), Value(3.0)
for epoch in range(5):
    loss = w.sqrt() + net(np.full(4, epoch))
    loss.backward()
    w.data -= 1
print("done", sys.argv[1:])
"""


@pytest.fixture
def training(tmp_path):
    (tmp_path / "train.py").write_text(TRAINING)
    return tmp_path / "train.py"


def test_the_nth_pass(training):
    typed = "n 99\nprint hidden.weight\np hidden.weight.grad[1, :2]\nq\n"
    run = arcgrad_debug(training, "-n", "1", "--pass", "3", "--", "--nan", typed=typed)
    assert run.stdout.startswith("Pass 3\n") and run.stdout.count("starts from") == 1
    assert "[ 8.  9. 10. 11.]" in run.stdout
    assert "∂loss/∂hidden.weight[1, :2] = [2, 2]" in run.stdout
    assert run.stdout.endswith("done ['-n', '1', '--nan']\n") and run.exit_code == 0
    run = arcgrad_debug("--pass", "6", training)
    assert "ended after pass 5, before pass 6" in run.output and run.exit_code == 1
    assert "count from 1" in arcgrad_debug(training, "--pass=0").stderr


def test_the_first_nan(training):
    run = arcgrad_debug(training, "--nan", typed="continue\n")
    assert run.stdout.startswith("Pass 4: backward, inf was made by the rule sqrt_dx")
    assert "✗ a finite gradient became nan or inf" in run.stdout
    assert run.stdout.count("starts from") == 1
    training.write_text(TRAINING.replace("range(5)", "range(2)"))
    run = arcgrad_debug(training, "--nan")
    assert run.stdout.endswith("no nan or inf in passes 1 to 2.\n") and run.exit_code == 0


def test_a_pass_deep_inside_fit(training):
    training.write_text("import nn\nnn.fit(nn.student_network(), *nn.student_data(), epochs=300)")
    assert "Pass 250\n" in arcgrad_debug(training, "--pass", "250").stdout

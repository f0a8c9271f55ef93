"""`arcgrad diagnose`, as a student runs it."""

import sys

import pytest
from typer.testing import CliRunner

from demos.cli import app

SCRIPT = """import sys
from autodiff import Value
from settings import STEPS

if __name__ == "__main__":
    w = Value(0.0)
    for step in range(STEPS):
        loss = (w - 3) ** 2
        loss.backward()
        w.data -= float(sys.argv[2]) * w.grad
        w.grad = 0
    print("done", sys.argv[1])
"""


@pytest.fixture
def diagnose(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr(sys, "path", [*sys.path])

    def run(script, rate="0.1"):
        (tmp_path / "settings.py").write_text("STEPS = 40")
        (tmp_path / "내 숙제.py").write_text(script, encoding="utf-8")
        command = ["diagnose", str(tmp_path / "내 숙제.py"), "--lr", rate]
        return CliRunner().invoke(app, command, catch_exceptions=False)

    yield run
    sys.modules.pop("settings", None)


def test_a_right_script_gets_its_arguments_and_status_0(diagnose):
    result = diagnose(SCRIPT)
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout == (
        "done --lr\nNo finding in 40 backward passes. "
        "The loss went 9 → 5.76 → 3.686 → … → 2.485e−7.\n"
    )


def test_a_finding_has_the_line_the_evidence_and_the_fix(diagnose):
    result = diagnose(SCRIPT, rate="1.5")
    assert result.exit_code == 1
    assert "at 내 숙제.py:10: w.data -= float(sys.argv[2]) * w.grad" in result.stdout
    assert "The loss went 9 → 36 → 144" in result.stdout and "from 1.5 to 0.15" in result.stdout


@pytest.mark.parametrize("end", ["sys.exit(3)", "sys.exit('bye')", "raise KeyboardInterrupt"])
@pytest.mark.parametrize(("rate", "status"), [("0.1", 0), ("-0.1", 1)])
def test_a_script_that_leaves_is_diagnosed_all_the_same(diagnose, end, rate, status):
    result = diagnose(SCRIPT + end, rate)
    assert result.exit_code == status and "in 40 backward passes" in result.stdout
    assert result.stderr == ("bye\n" if "bye" in end else "")


@pytest.mark.parametrize("end", ["w.exp(2)", "def broken(:"])
def test_a_crash_is_shown_and_is_a_finding(diagnose, end):
    result = diagnose(SCRIPT + end)
    assert result.exit_code == 1 and f"내 숙제.py:13: {end}" in result.stdout
    assert "Error" in result.stderr and "runpy" not in result.stderr

import subprocess
import sys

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


def arcgrad_debug(*args, typed=""):
    command = [sys.executable, "-c", "from demos.cli import main; main()", "debug", *args]
    return subprocess.run(command, input=typed, capture_output=True, encoding="utf-8", timeout=60)


def test_the_student_network_is_the_default():
    run = arcgrad_debug(typed="break w11\ncontinue\nwhy\n")
    assert run.returncode == 0
    assert "∂L/∂w₁₁ = ∂L/∂s₁ × 4 = −1381 × 4 = −5522" in run.stdout
    assert "three factors" in run.stdout


def test_a_script_stops_at_its_first_backward_and_then_goes_on(tmp_path):
    script = tmp_path / "내 수업.py"
    script.write_text(SCRIPT, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "helper.py").write_text("START = 2")
    run = arcgrad_debug(script, "--help", "-n", "3", typed="n 3\nquit\n")
    assert run.returncode == 0, run.stderr
    assert "at 내 수업.py:8: loss = (w * 3 - 10) ** 2" in run.stdout
    assert "∂loss/∂w = " in run.stdout and run.stdout.count("starts from") == 1
    assert run.stdout.endswith("gradient -24.0\ngradient -48.0\n['--help', '-n', '3']\n")


def test_scripts_that_never_get_there(tmp_path):
    script = tmp_path / "lesson.py"
    assert arcgrad_debug(script).returncode == 2
    script.write_text("x = 1")
    assert "never called backward()" in arcgrad_debug(script).stderr
    script.write_text("1 / 0")
    run = arcgrad_debug(script)
    assert run.returncode == 1 and "ZeroDivisionError" in run.stderr
    assert run.stderr.count("File ") == 1

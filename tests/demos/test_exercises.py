import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from autodiff import check_op
from demos.cli import app
from demos.exercises import catalog
from demos.exercises.catalog import SOLUTIONS
from demos.exercises.key import Key
from demos.exercises.running import load

COURSE = catalog.course()
BUGS = [name for name in COURSE if name.startswith("bug_")]
OPS = [name for name in COURSE if name not in (*BUGS, "engine")]
CUBE = """from autodiff import op

@op
def cube(x):
    return x**3

@cube.wrt("x")
def cube_dx(grad, out, x):
    return grad * 3 * x**2
"""
QUARTIC = '''"""quartic: the fourth power"""
from autodiff import op

@op
def quartic(x):
    return ...

@quartic.wrt("x")
def quartic_dx(grad, out, x):
    return grad * ...

EXAMPLES = [{"x": 2, "out": 16}, {"x": [1, -3], "out": [1, 81]}]
'''


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*args):
    return CliRunner().invoke(app, ["exercise", *map(str, args)], catch_exceptions=False)


def marks(*args):
    result = run("check", "--json", *args)
    found = {Path(mark["file"]).stem: mark for mark in json.loads(result.stdout)}
    assert result.exit_code == (0 if all(mark["passed"] for mark in found.values()) else 1)
    return found


def hand_in(files, folder="제출 폴더"):
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def test_the_list_has_twelve_ops_three_bugs_and_the_engine():
    listed = [line.split()[1] for line in run("list").stdout.splitlines()[:16]]
    assert listed == list(COURSE) and listed[:12] == OPS and listed[0] == "cube"
    assert [exercise.number for exercise in COURSE.values()] == list(range(1, 17))


def test_every_stub_fails_for_the_intended_reason():
    for name in COURSE:
        assert run("start", name).exit_code == 0
    found = marks(".")
    assert found.keys() == COURSE.keys()
    for name, mark in found.items():
        assert not mark["passed"]
        said = "write the forward" if name in OPS else "should" if name in BUGS else "stage_1"
        assert said in "".join(mark["problems"])


def test_every_solution_passes():
    found = marks(SOLUTIONS)
    assert found.keys() == COURSE.keys()
    assert [mark for mark in found.values() if not mark["passed"] or mark["notes"]] == []


@pytest.mark.parametrize("name", OPS)
def test_every_solution_passes_without_examples(name):
    report = check_op(runpy.run_path(SOLUTIONS / f"{name}.py")[name])
    assert report and not report.first_order_only, report


@pytest.mark.parametrize("name", OPS)
def test_the_reference_values_are_pytorchs(name):
    torch = pytest.importorskip("torch")
    f = torch.nn.functional
    reference = {
        "cube": lambda x: x**3,
        "leaky_relu": lambda x, slope=0.01: f.leaky_relu(x, slope),
        "huber": lambda x, y, delta=1.0: f.huber_loss(x, y, "none", delta),
        "gelu": lambda x: f.gelu(x, approximate="tanh"),
        "cumsum": lambda x: x.cumsum(-1),
        "layer_norm": lambda x, eps=1e-5: f.layer_norm(x, x.shape[-1:], eps=eps),
        "conv1d": lambda x, w: f.conv1d(x[None], w[None, None])[0],
        "max_pool": lambda x, size=2: f.max_pool1d(x[None], size)[0],
    }.get(name) or getattr(f if hasattr(f, name) else torch, name)
    stub = runpy.run_path(COURSE[name].path)
    signature = stub[name].signature
    for example in stub["EXAMPLES"]:
        inputs = [torch.tensor(example[x], dtype=torch.float64) for x in signature.inputs]
        out = reference(*inputs, **{x: example[x] for x in signature.settings if x in example})
        np.testing.assert_allclose(example["out"], out.numpy(), rtol=1e-8)
    key = Key(name, load(COURSE[name].path, "marked_exercise"))
    assert len(key.more) > 30
    for case in key.more:
        inputs = torch.broadcast_tensors if name == "huber" else lambda *xs: xs
        out = reference(*inputs(*map(torch.tensor, case.inputs.values())), **case.settings)
        np.testing.assert_allclose(case.out, out.numpy(), rtol=1e-7, atol=1e-8)


@pytest.mark.parametrize("name", BUGS)
def test_a_bug_shows_when_its_file_is_run(name):
    command, legacy = [sys.executable, COURSE[name].path], {"PYTHONIOENCODING": "cp1252"}
    assert b"should" in subprocess.check_output(command, env=os.environ | legacy)


def test_start_takes_a_number_and_check_a_bare_name():
    assert run("start", 3).exit_code == 0
    assert "write the forward" in marks("softplus")["softplus"]["problems"][0]


def test_start_never_overwrites():
    assert run("start", "Leaky-ReLU").exit_code == 0
    Path("leaky_relu.py").write_text("mine")
    again = run("start", "leaky_relu")
    assert again.exit_code == 1 and "already here" in again.stderr
    assert Path("leaky_relu.py").read_text() == "mine"


def test_wrong_names_are_explained():
    result = run("start", "cub")
    assert result.exit_code == 2 and "Choose from: cube" in result.stderr
    assert "no .py files" in run("check", ".").stderr
    result = run("check", "cube.py")
    assert result.exit_code == 1 and "no such file" in result.stdout


def test_files_pass_as_students_really_save_them():
    files = {
        "kim_cube.py": CUBE,
        "김 철수/과제 1.PY": CUBE,
        "windows.py": "\ufeff# 세제곱\r\n" + CUBE.replace("\n", "\r\n"),
        "chatty.py": CUBE + "print('{ 안녕')\nopen('litter.txt', 'w').close()",
        "script.py": CUBE + "if __name__ == '__main__':\n    input()",
        "numpy.py": CUBE.replace("x", "z"),
    }
    found = marks(hand_in({**files, "__MACOSX/._cube.py": b"\0", ".venv/cube.py": ""}))
    assert [(x["exercise"], x["passed"]) for x in found.values()] == [("cube", True)] * len(files)
    assert not list(Path().rglob("litter.txt"))


def test_no_bad_file_stops_the_rest():
    cases = {
        "crash": (CUBE + "1 / 0", "line 10: 1 / 0"),
        "syntax": ("def cube(x)\n", "SyntaxError"),
        "bracket": ("\nx = (", "  line 2\n    x = ("),
        "exit": (CUBE + "raise SystemExit(0)", "calls exit()"),
        "killed": ("import os; os._exit(0)", "Python stopped"),
        "stdin": ("input()", "waits for input()"),
        "empty": ("", "no op called cube"),
        "import": ("from demos.exercises.solutions.cube import cube", "own work"),
        "borrow": (
            f"import runpy\ncube = runpy.run_path({str(SOLUTIONS / 'cube.py')!r})['cube']",
            "own work",
        ),
        "norule": (CUBE.partition("@cube")[0], "rule for x is missing"),
        "square": (CUBE.replace("x**3", "x**2") + "EXAMPLES = []", "expected 8\n  got      4"),
        "caret": (CUBE.replace("x**3", "x^3"), "x**2, not x^2"),
        "sign": (CUBE.replace("grad *", "-grad *"), "cube_dx"),
    }
    files = {f"cube_{name}.py": text for name, (text, _) in cases.items()}
    found = marks(hand_in({**files, "good_cube.py": CUBE, "notes.py": "x = 1"}))
    assert [name for name, mark in found.items() if mark["passed"]] == ["good_cube"]
    for name, (_, said) in cases.items():
        assert said in found[f"cube_{name}"]["problems"][0], name
    assert found["cube_sign"]["mistakes"] == ["sign"]
    assert "Cannot tell which exercise" in found["notes"]["problems"][0]


def test_a_softplus_that_overflows_is_told_so():
    naive = (SOLUTIONS / "softplus.py").read_text().replace("logaddexp(0, x)", "log(1 + np.exp(x))")
    assert marks(hand_in({"softplus.py": naive}))["softplus"]["mistakes"] == ["overflow"]


def test_a_lecturers_exercise_is_one_file():
    original = Path(hand_in({"week3.py": QUARTIC}, "lecturer"), "week3.py")
    assert run("start", original).exit_code == 0
    assert not marks("quartic.py")["quartic"]["passed"]

    solved = QUARTIC.replace("return ...", "return x**4").replace("* ...", "* 4 * x**3")
    rigged = solved.replace("x**4", "0 * x").replace("4 * x**3", "0").replace("16", "0")
    folder = hand_in({"kim.py": solved, "lee.py": rigged.replace("[1, 81]", "[0, 0]")})
    assert all("own examples" in mark["notes"][0] for mark in marks(folder).values())
    found = marks(folder, "--exercise", original)
    assert (found["kim"]["passed"], found["lee"]["passed"]) == (True, False)
    for mark in marks(folder, "--csv", "marks.csv").values():
        assert not mark["points"] and "--exercise FILE" in mark["problems"][0]


def test_another_encoding_does_not_fail_a_right_answer():
    files = {
        "cube_first.py": f"# 세제곱\n{CUBE}".encode("cp949"),
        "homework.py": f"{CUBE}# 세제곱\n".encode("cp949"),
        "cube_declared.py": f"# coding: cp949\n{CUBE}print('세제곱')".encode("cp949"),
        "cube_bom.py": CUBE.encode("utf-8-sig"),
        "cube_wide.py": CUBE.encode("utf-16"),
        "cube_korean.py": CUBE.replace("grad", "기울기").encode("cp949"),
        "cube_western.py": f'"""3·x²"""\n{CUBE}'.encode("cp1252"),
    }
    assert [mark["problems"] for mark in marks(hand_in(files)).values()] == [[]] * 7

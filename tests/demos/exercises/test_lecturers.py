"""A lecturer's own exercise: its reference, its hand-out, and marking from a test."""

import csv
import json
import runpy
from pathlib import Path

import pytest

from demos.exercises import catalog
from demos.exercises.solutions.cube import cube as borrowed
from demos.exercises.testing import assert_passes

ELU = '''"""elu: a ReLU with a soft floor"""
import numpy as np
from autodiff import op, where

ALPHA = 1.0
SECRET = 0  # where it switches

# The trick is np.expm1.
def secret_floor(x):
    return np.expm1(np.minimum(x, 0))

def reference(x, *, alpha):
    return np.where(x > SECRET, x, alpha * secret_floor(x))

@op
def elu(x, *, alpha=ALPHA):
    """Secret: use np.where."""
    return np.where(x > 0, x, alpha * (np.exp(x) - 1))

@elu.wrt("x")
def elu_dx(grad, out, x, *, alpha):
    return grad * where(x > 0, 1, out + alpha)

assert elu(-1.0) < secret_floor(-0.5)
POINTS = {"forward": 4, "rule for x": 6}
EXAMPLES = [{"x": 2}, {"x": [-1, 3], "out": reference(np.array([-1, 3]), alpha=1)}]
'''
ANSWER = """import numpy as np
from autodiff import op

@op
def elu(x, *, alpha=1.0):
    return np.where(x > 0, x, alpha * np.expm1(x))

@elu.wrt("x")
def elu_dx(grad, out, x, *, alpha):
    return grad * np.where(x > 0, 1, alpha * np.exp(np.minimum(x, 0)))
"""
CUBE = (catalog.SOLUTIONS / "cube.py").read_text(encoding="utf-8")


def write(**files):
    for name, text in files.items():
        Path(f"{name}.py").write_text(text, encoding="utf-8")
    return [f"{name}.py" for name in files]


def test_a_reference_catches_what_the_examples_miss(marks):
    write(week3=ELU)
    files = write(
        right=ANSWER,
        at_one=ANSWER.replace("x > 0", "x > 1").replace("x, 0", "x, 1"),
        deaf=ANSWER.replace("alpha *", ""),
        rule=ANSWER.replace("1, alpha *", "1,"),
        peek=ANSWER.replace("np.where(x > 0, x, alpha * np.expm1(x))", "reference(x, alpha=alpha)")
        + "from exercise import reference",
    )
    assert [mark["points"] for mark in marks(*files, "--exercise", "week3.py")] == [10, 0, 0, 4, 0]


def test_a_solved_exercise_is_its_own_reference(run, marks):
    write(week3=f'"""elu: soft"""\n{ANSWER}EXAMPLES = [{{"x": 2}}]')
    files = write(right=ANSWER, at_one=ANSWER.replace("x > 0", "x > 1").replace("x, 0", "x, 1"))
    assert [x["passed"] for x in marks(*files, "--exercise", "week3.py")] == [True, False]
    run("handout", "week3.py")
    assert "exp" not in Path("handout/elu.py").read_text()


def test_no_answer_is_tried_where_the_lecturers_own_rule_gives_nan(marks):
    solved = """
import numpy as np
from autodiff import op
@op
def cubed_norm(x): return np.linalg.norm(x) ** 3
@cubed_norm.wrt("x")
def rule(grad, out, x): return grad * 3 * out * x / (x @ x)  # 0/0 at x = 0
"""
    write(week3=f'"""cubed_norm: any"""{solved}EXAMPLES = [{{"x": [1, 2]}}]')
    files = write(right=solved, wrong=solved.replace("3 * out", "2 * out"))
    assert [x["passed"] for x in marks(*files, "--exercise", "week3.py")] == [True, False]


@pytest.mark.parametrize(
    ("inputs", "forward", "same", "rule", "examples"),
    [
        ("x: list", "sum(map(np.sum, x))", "", "[grad + 0 * y for y in x]", {"x": [[1, 2], [3]]}),
        ("x, b=None", "x if b is None else x + b", "", "grad", {"x": 1, "b": None}),
        ("x, i", "x[i]", "", "grad * np.eye(len(x))[i]", {"x": [1, 2, 3], "i": 1}),
        ("x", "np.log(x * x * x)", "3 * np.log(x)", "3 * grad / x", {"x": [0.5, 3]}),
        (
            "x, *, low=0.5, high=0.6",
            "np.clip(x, low, high)",
            "np.maximum(np.minimum(x, high), low)",
            "grad * (x > low) * (x < high)",
            {"x": [0.55, 2]},
        ),
    ],
)
def test_probes_stay_where_the_op_has_a_meaning(inputs, forward, same, rule, examples):
    text = (
        f"import numpy as np\nfrom autodiff import op\n@op\ndef f({inputs}): return FORWARD\n"
        f"@f.wrt('x')\ndef f_dx(grad, out, {inputs}): return {rule}\n"
    )
    solved = text.replace("FORWARD", forward)
    write(own=f'"""f: any"""\n{solved}reference = f\nEXAMPLES = [{examples}]')
    write(kim=text.replace("FORWARD", same or forward))
    assert_passes("own.py", "kim.py")


def test_an_input_that_needs_no_rule_hides_no_mistake():
    text = "from autodiff import op\n@op\ndef f(p, y): return (p - y)**2\n"
    text += "@f.wrt('p')\ndef f_dp(grad, out, p, y): return grad * 2 * (p - y)\n"
    write(own=f'"""f: any"""\n{text}EXAMPLES = [{{"p": 3, "y": 1, "out": 4}}]')
    write(right=text, wrong=text.replace("2 * (p - y)", "2 * (y - p)"))
    assert_passes("own.py", "right.py")
    with pytest.raises(AssertionError, match="mistake: sign"):
        assert_passes("own.py", "wrong.py")


@pytest.mark.parametrize("kink", [-5.3, 0.123, 2.0, 7.1, 20, -255])
@pytest.mark.parametrize(
    "shape", ["1.0 * (x > {})", "abs(x - {})", "np.maximum(x - {}, 0)**2 * 50"]
)
def test_a_kink_is_found_wherever_it_is(kink, shape):
    op = "import numpy as np\nfrom autodiff import op\n@op\ndef f(x): return {}\n"
    right = f"np.{'sin' if abs(kink) < 8 else 'tanh'}(x) + {shape.format(kink)}"
    beside = f"np.where(abs(x - {kink} - 0.001) < 0.0005, 99, {right})"
    rule = "f.wrt('x')(lambda grad, out, x: grad)\n"
    write(own=f'"""f: kinked"""\n{op.format(right)}{rule}reference = f\nEXAMPLES = [{{"x": 1}}]')
    write(right=op.format(right), wrong=op.format(beside))
    assert_passes("own.py", "right.py", part="forward")
    with pytest.raises(AssertionError, match=r"got +99"):
        assert_passes("own.py", "wrong.py", part="forward")


@pytest.mark.parametrize(("command", "made"), [("handout", "handout/elu.py"), ("start", "elu.py")])
def test_the_hand_out_has_no_trace_of_the_answer(command, made, run, marks):
    write(week3=ELU)
    assert run(command, "week3.py").exit_code == 0
    text = Path(made).read_text(encoding="utf-8")
    assert not [x for x in ("secret", "reference", "exp", "where", "trick") if x in text.lower()]
    assert runpy.run_path(made)["EXAMPLES"][0] == {"x": 2, "out": 2}
    assert "write the forward" in marks(made)[0]["problems"][0]
    Path(made).write_text(text + ANSWER, encoding="utf-8")
    assert marks(made)[0]["points"] == 10
    assert run(command, "week3.py").exit_code == 1 and ANSWER in Path(made).read_text()


def test_the_hand_out_of_a_check_keeps_the_stub_only(run):
    write(own='''"""walk: count the nodes"""
from autodiff import Value, nodes
def count(root: Value):
    return 0
def secret(root):
    return len(nodes(root))
def reference(root):
    return secret(root)
def check(work):
    if work.count(Value(1) + 1) != reference(Value(1) + 1):
        yield "no"
''')  # fmt: skip
    run("handout", "own.py")
    assert {x for x in runpy.run_path("handout/walk.py") if x[0] != "_"} == {"Value", "count"}


def test_a_hand_out_that_needs_the_reference_is_refused(run):
    write(week3=ELU.replace("alpha=ALPHA", "alpha=float(reference(1, alpha=1))"))
    assert run("handout", "week3.py").exit_code == 2 and not Path("handout").exists()


def test_a_reference_that_contradicts_an_example_is_reported(marks):
    write(week3=ELU.replace('{"x": 2}', '{"x": 2, "out": 3}'), kim=ANSWER)
    assert "The reference gives 2" in marks("kim.py", "--exercise", "week3.py")[0]["problems"][0]


def test_a_lecturers_file_wins_over_the_courses_exercise(run, marks):
    write(softplus=ELU.replace("elu", "softplus"), mine=ANSWER.replace("elu", "softplus"))
    theirs = catalog.SOLUTIONS / "softplus.py"
    found = marks("mine.py", theirs, "--exercise", "softplus.py")
    assert [mark["passed"] for mark in found] == [True, False]
    assert "Say which" in marks("softplus.py")[0]["problems"][0]
    assert "Say which" in run("check", "mine.py", "--exercise", "softplus").stderr
    assert marks(theirs, "--exercise", 3)[0]["passed"]
    assert "no file 'cube.py'" in run("check", "mine.py", "--exercise", "cube.py").stderr


@pytest.mark.slow
def test_a_crash_or_a_hang_keeps_the_messages_before_it_and_stops_nobody_else(marks):
    ends = {"time.sleep(99)": "in 3 seconds", "1 / 0": "ZeroDivision", "os._exit(3)": "status 3"}
    write(own='"""own: two steps"""\ndef check(work):\n    yield "first"\n    work.f()')
    texts = {f"kim{n}": f"import os, time\ndef f():\n    {end}" for n, end in enumerate(ends)}
    found = marks(*write(**texts), "--exercise", "own.py", "--timeout", 3)
    for mark, said in zip(found, ends.values(), strict=True):
        first, second = mark["problems"]
        assert first == "first" and said in second


def test_parts_of_ones_own_with_a_picture(run, marks):
    write(own='''"""own: three parts"""
from functools import partial
from demos.exercises.marks import Part
class Picture:
    def save(self, path):
        path.write_bytes(b"drawn")
def has(work, name):
    if not hasattr(work, name):
        yield f"{name} is missing"
def parts(work):
    return [Part(name, partial(has, work, name), picture=Picture) for name in "abc"]
POINTS = 10
''', kim="a = c = 1", lee="(")  # fmt: skip
    kim, lee = marks("kim.py", "lee.py", "--exercise", "own.py")
    assert [part["passed"] for part in kim["parts"]] == [True, False, None]
    assert (kim["points"], kim["possible"], lee["possible"]) == (3.333333, 10, 10)
    assert not Path("kim.png").exists()
    assert "✗ b" in run("check", "kim.py", "--exercise", "own.py").stdout
    assert Path("kim.png").read_bytes() == b"drawn"


def test_one_call_marks_an_op_or_a_file():
    write(right=CUBE, wrong=CUBE.replace("3 * x**2", "x**2"))
    assert assert_passes("cube", "right.py") is None
    assert_passes("cube", runpy.run_path("right.py")["cube"])
    assert_passes("cube", "wrong.py", part="forward")
    with pytest.raises(AssertionError, match="constant factor"):
        assert_passes("cube", "wrong.py", part="rule for x")
    with pytest.raises(AssertionError, match="own work"):
        assert_passes("cube", borrowed)
    with pytest.raises(LookupError, match="rule for x"):
        assert_passes("cube", "right.py", part="rule")


def test_a_rule_that_writes_to_its_arguments_is_told_so():
    write(kim=CUBE.replace("return grad * (3 * x**2)", "grad *= 3 * x**2\n    return grad"))
    with pytest.raises(AssertionError, match="mistake: mutates"):
        assert_passes("cube", "kim.py")


def test_one_call_marks_a_running_notebook(marks):
    """nbgrader fails a cell that raises or writes to stderr, and takes a result for its score."""
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    test = "from demos.exercises.testing import assert_passes\nassert_passes('cube')"
    sources = [CUBE.replace("3 * x**2", "x**2"), test, CUBE, test]
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    nbclient.execute(book, cwd=catalog.COURSE.parents[2], allow_errors=True)
    assert [[x.get("ename") for x in cell.outputs] for cell in book.cells] == [
        [],
        ["AssertionError"],
        [],
        [],
    ]
    Path("kim.ipynb").write_text(json.dumps(book))
    [mark] = marks("kim.ipynb")
    assert mark["passed"] and [note.split()[2] for note in mark["notes"]] == ["2"]


LOGCOSH = """
import numpy as np
from autodiff import op
@op
def logcosh(x): return np.log(np.cosh(x))  # which overflows at 1000
@logcosh.wrt("x")
def rule(grad, out, x): return grad * np.tanh(x)
"""


@pytest.mark.parametrize(
    ("reference", "points"),
    [
        ("np.log(np.cosh(x))", [2, 1]),
        ("np.log(np.cosh(x)) if np.max(abs(x)) < 50 else 1 / 0", [2, 1]),
        ("np.logaddexp(x, -x) - np.log(2)", [0, 0]),
    ],
)
def test_an_overflow_counts_only_where_the_reference_has_none(marks, reference, points):
    own = f'def reference(x): return {reference}\nEXAMPLES = [{{"x": [1, -2]}}]'
    write(week3=f'"""logcosh: smooth"""{LOGCOSH}{own}')
    files = write(right=LOGCOSH, wrong=LOGCOSH.replace("np.tanh", "np.sinh"))
    assert [x["points"] for x in marks(*files, "--exercise", "week3.py")] == points


def test_a_class_is_not_marked_against_the_handout(run, marks):
    write(week3=ELU, kim=ANSWER)
    run("handout", "week3.py")
    result = run("check", "kim.py", "--exercise", "handout/elu.py", "--csv", "marks.csv")
    assert result.exit_code == 2 and "hand-out" in result.stderr
    assert not Path("marks.csv").exists()
    assert "own examples" in marks("kim.py", "--exercise", "handout/elu.py")[0]["notes"][0]


def rows(run, *args):
    run("check", *args, "--csv", "marks.csv")
    with Path("marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def test_a_week_of_several_exercises_makes_one_table(run):
    write(week3=ELU)
    files = write(kim_elu_cube=ANSWER + CUBE, lee=ANSWER + CUBE, pak_elu=ANSWER, roe="x = 1")
    table = rows(run, *files, "--exercise", "week3.py", "--exercise", "cube")
    points = {student: row["points"] for student, row in table.items()}
    assert points == {"kim": "12", "lee": "12", "pak": "10", "roe": "0"}
    assert "none of elu, cube" in table["roe"]["messages"]


def test_a_file_answers_each_op_that_it_defines_unless_it_is_named_after_one(marks):
    both = CUBE + (catalog.SOLUTIONS / "softplus.py").read_text(encoding="utf-8")
    found = marks(*write(week3=both, kim_softplus=both))
    assert [(x["file"], x["exercise"], x["passed"]) for x in found] == [
        ("week3.py", "cube", True),
        ("week3.py", "softplus", True),
        ("kim_softplus.py", "softplus", True),
    ]


def test_of_two_files_without_points_the_answer_counts(run):
    for student in ("kim", "lee"):
        Path("class", student).mkdir(parents=True)
        write(**{f"class/{student}/elu": ANSWER.replace("alpha *", "")})
    write(**{"week3": ELU, "class/kim/notes": "x = 1"})
    kim = rows(run, "class", "--exercise", "week3.py")["kim"]
    assert kim["files"].endswith("elu.py")
    assert "The forward is wrong" in kim["messages"] and "Not reached: rule" in kim["messages"]


@pytest.mark.parametrize("line", ["import no_such_module", "input()", "assert 0", "exit()"])
def test_a_stray_last_line_fails_the_file_but_costs_no_points(marks, line):
    late, early = marks(*write(a_cube=f"{CUBE}\n{line}", b_cube=f"{line}\n{CUBE}"))
    assert (late["passed"], late["points"], early["points"]) == (False, 2, 0)
    assert len(late["problems"]) == len(early["problems"]) == 1
    assert line in late["problems"][0] and line in early["problems"][0]

"""Marking what course sites hand out, and writing the marks."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
import unicodedata
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from demos.exercises import catalog, submissions
from demos.exercises.students import students_of

CUBE = (catalog.SOLUTIONS / "cube.py").read_text(encoding="utf-8")
HYPOT = (catalog.SOLUTIONS / "hypot.py").read_text(encoding="utf-8")
WRONG_RULE = CUBE.replace("3 * x**2", "x**2")


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def notebook(*sources):
    cells = [{"cell_type": "code", "source": text.splitlines(True)} for text in sources]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# 과제"}, *cells]})


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def rows(file="marks.csv"):
    with Path(file).open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def test_a_canvas_download(run):
    files = {
        "kimminsu_101_5001_cube-1.py": CUBE,
        "kimminsu_101_5002_report.pdf": "%PDF",
        "kimminsu_101_5003_cube.py": WRONG_RULE,
        "huberanna_LATE_102_5004_과제 (2).ipynb": notebook(WRONG_RULE),
        "이영희_103_5005_cube.py-1.txt": CUBE,
        "park_104_5006_hw.zip": zipped({"hw/a.py": CUBE, "__MACOSX/hw/._a.py": "\0"}),
        "choi_105_text.html": "<p>see my mail</p>",
        "yun_106_5007_hw.rar": "Rar!",
        "kimminsu_107_5008_cube.zip": "not a zip",
    }
    write({"ml_2026_101_hw.zip": zipped(files)})
    result = run("check", "ml_2026_101_hw.zip", "--csv", "marks.csv")
    assert result.exit_code == 1 and all(name in result.stdout for name in files)
    assert [(x["student"], x["id"], x["late"], x["points"]) for x in rows()] == [
        ("choi", "105", "", "0"),
        ("huberanna", "102", "late", "1"),
        ("kimminsu", "101", "", "2"),
        ("kimminsu", "107", "", "0"),
        ("park", "104", "", "2"),
        ("yun", "106", "", "0"),
        ("이영희", "103", "", "2"),
    ]
    _, anna, kim, *_ = rows()
    assert (anna["cube: forward"], anna["cube: rule for x"], anna["possible"]) == ("1", "0", "2")
    assert "constant factor" in anna["messages"]
    assert "report.pdf: Not marked" in kim["messages"] and kim["files"].endswith("cube-1.py")


@pytest.mark.parametrize(
    "expected",
    [
        {
            "Anna Huber_7_assignsubmission_file_/cube.py": "Anna Huber",
            "김 철수_8_assignsubmission_file/a/b_1_2345_cube.py": "김 철수",
            "Participant_9_assignsubmission_file_cube.py": "Participant",
            "Default group_assignsubmission_onlinetext/onlinetext.html": "Default group",
        },
        {
            "Week 3_mkim2_attempt_2026-10-05-23-41-07_cube.py": "mkim2",
            "Week 3_mkim2_attempt_2026-10-06-09-01-00.txt": "mkim2",
            "123-45678 - Anna Huber - Oct 6, 2026 901 AM/cube.py": "Anna Huber",
            "124-45678 - Lee - Oct 6, 2026 1101 PM - cube.py": "Lee",
        },
        {"LATE_anon_a1B2c_45678_cube.py": "anon_a1B2c", "anon_12345_678_cube.py": "anon_12345"},
        {"all/kim_cube.py": "kim", "all/Cube-lee.py": "lee", "all/README.md": ""},
        {"all/kim/a/cube.py": "kim", "all/kim/silu.py": "kim", "all/lee.zip/x.pdf": "lee"},
        {"am/kim/cube.py": "am/kim", "am/lee/cube.py": "am/lee", "pm/kim_cube.py": "pm"},
        {"hw_1_2001_cube.py": "hw_1_2001", "hw_1_2002_cube.py": "hw_1_2002"},
        {"kim/cube.py": "kim", "kim/silu.py": "kim", "kim/figures/a.png": ""},
    ],
)
def test_whose_file_it_is(expected):
    def handed(file):
        exercise = next((x for x in catalog.course().values() if x.name in file.lower()), None)
        answers = {"exercise": exercise, "exercises": [exercise]} if exercise else {}
        return submissions.Submission(file, skipped=not exercise, **answers)

    found = students_of(list(map(handed, expected)))
    assert [student.student for student in found] == list(expected.values())


def test_a_file_that_is_no_answer_is_listed_and_fails_nobody(run, marks):
    write({"all/kim_cube.py.txt": CUBE, "all/README.md": "", "all/.git/a.py": ""})
    assert [mark["passed"] for mark in marks("all")] == [True]
    for result in run("check", "all").stdout, run("check", "all", "--json").stderr:
        assert "README.md: It is not" in result and ".git: Its name starts" in result


def test_a_file_here_does_not_stand_in_for_a_library():
    write({"numpy.py": CUBE, "random.py": CUBE})
    command = [
        sys.executable,
        "-c",
        "import sys; del sys.path[0]; from demos.cli import main; main()",
    ]
    environment = os.environ | {"PYTHONPATH": str(catalog.COURSE.parents[2])}
    done = subprocess.run(
        [*command, "exercise", "check", "."], env=environment, capture_output=True
    )
    assert b"2 of 2 passed" in done.stdout


def test_a_student_with_no_answer_fails(marks):
    write({"all/kim/cube.py": CUBE, "all/lee/cube.docx": ""})
    assert [(x["student"], x["passed"]) for x in marks("all")] == [("kim", True), ("lee", False)]


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("김철수", "김철수".encode("cp949")),
        ("김똠방", "김똠방".encode("cp949")),
        ("김철수", unicodedata.normalize("NFD", "김철수").encode()),
        ("Müller", "Müller".encode("cp850")),
    ],
)
def test_names_in_a_zip_that_does_not_say_its_encoding(name, written, tmp_path):
    blank = "?" * len(written)
    write({"a.zip": zipped({f"{blank}\\cube.py": CUBE}).replace(blank.encode(), written)})
    [found] = submissions.submissions([Path("a.zip")], tmp_path)
    assert found.file == f"a.zip/{name}/cube.py"


def test_a_zip_writes_only_in_the_scratch_folder(tmp_path):
    names = ["../up.py", "a/../../up.py", f"{tmp_path}/abs.py", "..\\back.py", "x" * 300 + ".py"]
    write({"a.zip": zipped(dict.fromkeys(names, CUBE))})
    (scratch := tmp_path / "scratch").mkdir()
    found = submissions.submissions([Path("a.zip")], scratch)
    assert len(found) == 5 and {x.path for x in found} == set(tmp_path.rglob("*.py"))
    assert {x.path.parent for x in found} == {scratch}


def test_zips_past_a_limit_are_refused_and_the_rest_marked(marks, monkeypatch):
    monkeypatch.setattr(submissions, "LARGEST_ZIP", 10**6)
    deep = zipped({"cube.py": CUBE})
    for _ in range(4):
        deep = zipped({"in.zip": deep})
    locked = bytearray(zipped({"cube.py": CUBE}))
    locked[locked.index(b"PK\1\2") + 8] |= 1
    files = {
        "big.zip": zipped({"cube.py": " " * 10**6}),
        "broken.zip": zipped({"cube.py": CUBE}, zipfile.ZIP_STORED).replace(b"x**3", b"x**4"),
        "deep.zip": deep,
        "empty.zip": zipped({}),
        "good.zip": zipped({"cube.py": CUBE}),
        "locked.zip": bytes(locked),
    }
    write({"all.zip": zipped(files)})
    said = ["1 MB unpacked", "damaged", "4 zips deep", "empty", "", "password"]
    for mark, words in zip(marks("all.zip"), said, strict=True):
        assert words in mark["problems"][0] if words else mark["passed"]


def test_a_notebook_runs_as_in_jupyter_but_for_magics(marks):
    cells = [
        "!touch \\\n  a b\n%matplotlib inline\nfiles = !ls\nsum?\nif True:\n    %pip list\nn = 7",
        "%%bash\ntouch shell.txt",
        WRONG_RULE,
        "from google.colab import drive",
        "def broken(:",
        "%time one = (n\n  % 2)\ntext = '''\n!kept\n'''\ndisplay(text)\nassert '!kept' in text",
        "%%time\n" + CUBE.replace("x**3", "one * x**3"),
        "exit()",
    ]
    write({"all/a.ipynb": notebook(*cells), "all/b.ipynb": notebook(CUBE, WRONG_RULE)})
    write({"all/cube.ipynb": notebook(CUBE)[:-9]})
    messy, spoilt, cut = marks("all")
    assert messy["passed"] and [note.split()[2] for note in messy["notes"]] == ["4", "5", "8"]
    assert spoilt["mistakes"] == ["constant factor"] and "damaged" in cut["problems"][0]


def test_each_rule_earns_its_own_points(marks):
    x_rule = "return grad * (x / np.where(out == 0, 1, out))"
    unwritten = HYPOT.replace(x_rule, "raise NotImplementedError")
    files = {
        "a.py": HYPOT.replace("(y /", "(x /"),
        "b.py": unwritten,
        "c.py": unwritten.replace("(y /", "(x /"),
        "d.py": HYPOT.replace('@hypot.wrt("x")', ""),
        "e.py": HYPOT.replace("np.hypot(x, y)", "x + y"),
        "f.py": HYPOT.replace("@op", ""),
        "g.py": HYPOT + "from autodiff import multiply\nhypot.wrt('y')(multiply.rules[1])",
    }
    write(files)
    found = marks(*files)
    assert [[part["passed"] for part in mark["parts"]] for mark in found] == [
        [True, True, False],
        [True, False, True],
        [True, False, False],
        [True, False, True],
        [False, None, None],
        [False, None, None],
        [True, True, False],
    ]
    assert [(x["points"], x["possible"]) for x in found] == [(n, 3) for n in (2, 2, 1, 2, 0, 0, 2)]
    assert "own work" in found[-1]["problems"][0]


def test_gradescope_gets_a_test_for_each_part(run):
    write({"in/cube.py": WRONG_RULE, "in/hypot.py": HYPOT, "in/notes.pdf": ""})
    assert run("check", "in", "--gradescope", "out/results.json").exit_code == 1
    results = json.loads(Path("out/results.json").read_text())
    assert results["score"] == 4 == sum(test["score"] for test in results["tests"])
    assert [test["max_score"] for test in results["tests"]] == [1] * 5
    [failed] = [test for test in results["tests"] if test["status"] == "failed"]
    assert failed["name"] == "cube: rule for x" and "expected" in failed["output"]
    assert "notes.pdf" in results["output"]


def test_gradescope_gets_results_for_no_answer_but_not_for_a_class(run):
    write({"in/a.pdf": "", "all/kim_1_1001_a.pdf": "", "all/lee_2_1002_a.pdf": ""})
    assert run("check", "all", "--gradescope", "results.json").exit_code == 2
    assert not Path("results.json").exists()
    assert run("check", "in", "--gradescope", "results.json").exit_code == 2
    assert json.loads(Path("results.json").read_text())["score"] == 0


def test_marks_never_replace_a_submission(run):
    write({"a_cube.py": CUBE, "b_cube.py": CUBE})
    assert run("check", "--csv", "a_cube.py", "b_cube.py").exit_code == 2
    assert Path("a_cube.py").read_text(encoding="utf-8") == CUBE


@pytest.mark.skipif(sys.platform == "win32", reason="no file can have such names there")
@pytest.mark.slow
def test_names_and_messages_stay_text_in_libreoffice(run, tmp_path):
    soffice = shutil.which("soffice") or pytest.skip("soffice is not on PATH")
    names = [
        "=1+1",
        "+2",
        "-3",
        "@SUM(1)",
        "007",
        "1e5",
        "2026-03-01",
        "TRUE",
        "May 5",
        " =2",
        "5%",
    ]
    names += ["김 철수", 'O"Neil, Jr;=1', "a\n=1"]
    write({"all.zip": zipped({f"{name}/own.py": f"say = {name!r}" for name in names})})
    write({"own.py": '"""own: echo"""\ndef check(work):\n    yield work.say'})
    run("check", "all.zip", "--exercise", "own.py", "--csv", "marks.csv")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    # Comma, quote and UTF-8, with dates detected and formulas evaluated.
    options = "--infilter=CSV:44,34,76,1,,1033,false,true,false,false,false,,true"
    command = [soffice, profile, "--headless", options, "--convert-to", "fods", "marks.csv"]
    subprocess.run(command, check=True, capture_output=True)
    sheet = ElementTree.parse("marks.fods")
    table = [row.findall("{*}table-cell") for row in sheet.findall(".//{*}table-row")][1:]
    kind = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
    for name, row in zip(sorted(names), table, strict=True):
        for cell in row[0], row[-1]:
            assert cell.get(kind) == "string" and "formula" not in str(cell.attrib)
            assert "\n".join("".join(line.itertext()) for line in cell).lstrip("'") == name
        assert row[2].get(kind) == "float"

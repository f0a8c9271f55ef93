import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from demos.exercises.catalog import SOLUTIONS
from demos.playground import Workshop, playground
from demos.playground.op_view import FIRST
from demos.playground.site import _ours
from tests.demos.playground.browsing import ENVIRONMENT, PLAY, check_the_network, visiting
from tests.viz.playground.visitor import Visitor

OVERFLOWING = FIRST.replace("x / np.sqrt(1 + x**2)", "np.log(1 + np.exp(x))").replace(
    "(1 + x**2) ** 1.5", "(1 + np.exp(-x))"
)


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    """Served from a folder below the root, as a course's pages are."""
    if not shutil.which("npm"):
        pytest.skip("npm is not on PATH")
    root = tmp_path_factory.mktemp("site")
    subprocess.run([*PLAY, "--site", root / "course"], check=True, env=ENVIRONMENT)
    handler = partial(SimpleHTTPRequestHandler, directory=root)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/course/"
        server.shutdown()


def native(address=""):
    return Visitor(playground(Workshop(runs_page=True)), address)


def test_without_npm_it_says_so_and_writes_nothing(tmp_path):
    command, environment = [*PLAY, "--site", tmp_path / "site"], ENVIRONMENT | {"PATH": ""}
    run = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert run.returncode and "needs npm" in run.stderr and "Traceback" not in run.stderr
    assert list(tmp_path.iterdir()) == []


def test_it_marks_exercises_without_holding_their_solutions(tmp_path):
    for name, content in _ours():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    shipped = tmp_path / "demos" / "exercises"
    assert {path.suffix for path in (shipped / "solutions").iterdir()} == {".json"}
    right = (SOLUTIONS / "max_pool.py").read_text(encoding="utf-8")
    (tmp_path / "right.py").write_text(right)
    (tmp_path / "wrong.py").write_text(right.replace(".max(axis=1)", "[:, :3].max(axis=1)"))
    code = "from demos.exercises.testing import assert_passes as check\n"
    code += "check('max_pool', 'right.py'); print('passed'); check('max_pool', 'wrong.py')"
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert "passed" in run.stdout and "The forward is wrong" in run.stderr
    assert str(shipped) in run.stderr


@pytest.mark.slow
def test_it_shows_progress_and_then_the_engines_numbers(browser, site):
    with visiting(browser, site) as student:
        assert student.tab.locator("progress").is_visible()
        check_the_network(student)
        page = native().do("lang", "ko").do("example", "moons").do("update")
        assert student.press("lang").choose("example", "moons").press("update").texts == set(
            page.texts
        )
        page.do("view", "formula").do("formula", "x²·tanh(y/9)").do("update")
        student.press("view", "formula").type("formula", "x²·tanh(y/9)").press("update")
        assert student.texts == set(page.texts)
        with student.tab.expect_download() as download:
            student.press("download", "svg")
        assert "@font-face" in download.value.path().read_text(encoding="utf-8")


@pytest.mark.slow
def test_code_from_a_link_waits_for_run(browser, site):
    page = native().do("view", "op").do("code", f'print("it", "ran")\n{FIRST}').do("run")
    link = page.do("view", "network").do("hidden", "squash").address
    with visiting(browser, f"{site}#{link}") as student:
        assert "has not run" in student.caption
        assert student.control("code").input_value().startswith('print("it"')
        assert "it ran" in student.press("run").caption
        assert student.press("view", "network").texts == set(page.texts)
        assert (
            "overflow" in student.press("view", "op").type("code", OVERFLOWING).press("run").caption
        )
        student.type("code", "if 1:").control("code").press("End")
        assert student.keys("Enter", "Tab").control("code").input_value() == "if 1:\n" + " " * 8
        assert "write the forward" in student.choose("exercise", "cube").press("run").caption
        solved = student.control("code").input_value() + (SOLUTIONS / "cube.py").read_text("utf-8")
        assert "cube: passed" in student.type("code", solved).press("run").caption


@pytest.mark.slow
@pytest.mark.parametrize("code", ["while True: pass", "import os; os.abort()"])
def test_a_loop_or_a_crash_restarts_python_and_keeps_the_work(browser, site, code):
    with visiting(browser, site) as student:
        work = student.type("weight 0 0", "3").texts
        student.press("view", "op").type("code", code).press("run")
        assert "restarted" in student.problem("")
        assert student.control("code").input_value() == code
        assert "passed" in student.type("code", FIRST).press("run").caption
        assert student.press("view", "network").texts == work

import http.client
import json
import socket
import struct
import subprocess
from urllib.parse import urlsplit

import pytest

from demos.playground.engine import Engine
from demos.playground.op_view import FIRST
from demos.playground.server import Server
from tests.demos.playground import browsing
from tests.demos.playground.browsing import check_the_network, engines_numbers, serving, visiting


@pytest.fixture(scope="module")
def address():
    with serving() as printed:
        yield printed


def status(address, method, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    connection.request(method, path, "{}" if method == "POST" else None, headers)
    with connection.getresponse() as response:
        response.read()
    connection.close()
    return response.status


def test_it_answers_only_its_own_page(address):
    url = urlsplit(address)
    ours, ask = f"http://{url.netloc}", f"/ask?{url.query}"
    assert url.hostname == "127.0.0.1"
    assert status(address, "GET", f"/?{url.query}") == 200
    assert status(address, "POST", ask, Origin=ours) == 200
    assert status(address, "GET", f"/worker.js?{url.query}") == 404
    other = f"other.test:{url.port}"
    for method, path, headers in [
        ("GET", "/", {}),
        ("GET", f"/?{url.query}", {"Host": other}),
        ("POST", "/ask?token=%C3%A9", {"Origin": ours}),
        ("POST", ask, {}),
        ("POST", ask, {"Origin": "null"}),
        ("POST", ask, {"Origin": f"http://{other}"}),
        ("POST", ask, {"Origin": f"http://{other}", "Host": other}),
    ]:
        assert status(address, method, path, **headers) == 403


def test_a_tab_that_goes_away_leaves_no_traceback(capsys):
    with Server(0) as server, socket.create_connection(server.server_address) as tab:
        accepted = server.get_request()
        tab.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))  # a reset
        tab.close()
        server.process_request_thread(*accepted)
    assert capsys.readouterr().err == ""


def test_a_port_in_use_is_named(address):
    port = str(urlsplit(address).port)
    command = [*browsing.PLAY, "--no-browser", "--port", port]
    run = subprocess.run(command, capture_output=True, text=True, env=browsing.ENVIRONMENT)
    assert run.returncode and port in run.stderr and "Traceback" not in run.stderr


def test_the_network_follows_the_mouse(browser, address):
    with visiting(browser, address) as student:
        check_the_network(student)


def test_firefox_draws_and_follows_an_edit(firefox, address):
    wait = pytest.importorskip("selenium.webdriver.support.wait").WebDriverWait(firefox, 60)
    texts = "return [...document.querySelectorAll('.stage text')].map(x => x.textContent)"
    firefox.get(address)
    wait.until(lambda _: engines_numbers() <= set(firefox.execute_script(texts)))
    weight = firefox.find_element("css selector", '[data-control="weight 0 0"]')
    weight.click()
    weight.send_keys("2\n")
    wait.until(lambda _: engines_numbers(2) <= set(firefox.execute_script(texts)))


def test_the_keyboard_is_enough(browser, address):
    with visiting(browser, address) as student:
        assert "z₁ adds up" in student.wait().keys("ArrowRight").caption
        student.keys("ArrowLeft").control("cell 2").focus()
        assert engines_numbers(-0.5) <= student.keys("Tab", *["ArrowUp"] * 3).texts
        assert "along 1 path" in student.keys("Enter").caption
        assert engines_numbers(2) <= student.keys("2", "Enter").texts
        student.keys("Escape").press("predict").control("guess neuron 2 0/output gradient").focus()
        assert student.keys("0", "Enter").caption.startswith("✗")
        assert "∂L/∂s₄" in student.keys("1", "Enter").caption  # the next one had the focus


def test_training_runs_until_it_is_paused_and_is_undone_whole(browser, address):
    with visiting(browser, address) as student:
        start = student.choose("example", "moons").texts
        student.control("train").click()
        student.tab.wait_for_function(
            "/: \\d\\d/.test(document.querySelector('.caption').innerText)"
        )
        paused = student.press("train").caption
        student.tab.wait_for_timeout(300)
        assert student.caption == paused and student.texts != start
        assert student.press("undo").texts == start


def test_a_link_brings_the_state_to_a_phone(browser, address, tmp_path):
    with visiting(browser, address, locale="ko-KR", color_scheme="dark") as student:
        student.type("data", "키\t<b>몸무게\t점수\n4\t5\t90").type("weight 0 0", "0,5")
        link = student.link()
    with visiting(browser, link, viewport={"width": 360, "height": 740}, has_touch=True) as student:
        assert engines_numbers(0.5) | {"입력층"} <= student.texts
        assert student.tab.locator(".screen.dark").count() == 1
        heights = "all => all.map(x => x.getBoundingClientRect().height)"
        assert min(student.tab.locator(".stage text", has_text="0.5").evaluate_all(heights)) > 10
        for view in ("formula", "op", "network"):
            student.press("view", view)
            assert student.tab.evaluate("document.documentElement.scrollWidth") <= 360
        with student.tab.expect_download() as download:
            student.press("download", "py")
        assert "<b>몸무게" in download.value.path().read_text(encoding="utf-8")


def test_a_refused_formula_is_taken_once_its_arrays_are_given(browser, address):
    with visiting(browser, address) as student:
        student.press("view", "formula").type("formula", "a @ b")
        assert "two arrays" in student.problem("formula")
        student.type("values", "a=[1, 2] b=[3, 4]")
        assert not student.problem("formula") and "11" in " ".join(student.texts)


def test_a_bad_table_stays_to_be_mended(browser, address):
    with visiting(browser, address) as student:
        student.type("data", "1,2,3\n4,x,6").type("rate", "0.5")
        assert "Line 2" in student.problem("data")
        assert student.control("data").input_value() == "1,2,3\n4,x,6"
        assert engines_numbers() <= student.texts
        assert student.choose("loss", "bce").control("loss").input_value() == "mse"


def test_ops_come_from_the_file_and_follow_its_saves(browser, tmp_path):
    file = tmp_path / "ops.py"
    file.write_text(FIRST.replace("return grad", "return 2 * grad"))
    with serving(str(file)) as address, visiting(browser, address) as student:
        assert "FAILED" in student.press("view", "op").caption
        assert not student.control("code").is_editable()
        file.write_text(FIRST)
        student.tab.get_by_text("squash: passed").wait_for()
        assert (
            "hidden layer (squash)"
            in student.press("view", "network").choose("hidden", "squash").texts
        )


@pytest.mark.parametrize("code", ["while True: pass", "import os; os._exit(1)"])
@pytest.mark.slow
def test_a_file_that_hangs_or_crashes_can_be_mended(code, tmp_path, monkeypatch):
    file = tmp_path / "ops.py"
    file.write_text(code)
    engine = Engine(file)
    try:
        with monkeypatch.context() as patch:
            patch.setattr("demos.playground.engine.PATIENCE", 0.5)
            assert json.loads(engine.answer("{}")) == {"restarted": True}
        assert "squash" not in engine.answer("{}")
        file.write_text(FIRST)
        assert "squash" in engine.answer("{}")
    finally:
        engine.stop()

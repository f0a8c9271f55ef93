"""`break_at` stops, unconfigured, in VS Code and in Jupyter, with the package in site-packages."""

import json
import os
import shutil
import socket
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

import autodiff

LESSON = """\
import numpy as np
from autodiff import Value, op

@op
def cube(x):
    return x**3

@cube.wrt("x")
def cube_dx(grad, out, x):
    return grad * 3 * x**2

x, W = Value(2.0), Value(np.arange(12.0).reshape(3, 4))
h = cube(x)
scaled = W * h
product = np.ones(3) @ scaled
L = 5 * product.sum()
gradients = [L.backward(), x.zero_grad()]  # the debugger has now seen the walk, and skipped it
L.backward(break_at=lambda node: node is h or node is scaled or node is product)
print("finished", x.grad, repr(h.label))
"""


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    library = tmp_path_factory.mktemp("venv") / "site-packages"
    source = Path(autodiff.__file__).parent
    shutil.copytree(source, library / "autodiff", ignore=shutil.ignore_patterns("__pycache__"))
    kept = {name: x for name, x in os.environ.items() if name != "PYTHONBREAKPOINT"}
    return {**kept, "PYTHONPATH": str(library), "PYTHONUTF8": "1"}


class Editor:
    """VS Code's side of the Debug Adapter Protocol."""

    def __init__(self, stream):
        self.stream, self.numbers, self.unread = stream, count(1), []

    def send(self, command, **arguments):
        message = {"seq": next(self.numbers), "type": "request", "command": command}
        body = json.dumps({**message, "arguments": arguments}).encode()
        self.stream.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.stream.flush()
        return message["seq"]

    def wait(self, **fields):
        for i in count():
            if i == len(self.unread):
                length = int(self.stream.readline().split(b":")[1])
                self.stream.readline()
                self.unread.append(json.loads(self.stream.read(length)))
            if fields.items() <= self.unread[i].items():
                return self.unread.pop(i)
            assert self.unread[i].get("event") != "terminated", self.printed()
        return None

    def ask(self, command, **arguments):
        answer = self.wait(request_seq=self.send(command, **arguments))
        assert answer["success"], answer
        return answer.get("body")

    def stop(self):
        """The call stack at the next stop, innermost first."""
        self.thread = self.wait(event="stopped")["body"]["threadId"]
        self.frames = self.ask("stackTrace", threadId=self.thread)["stackFrames"]
        return [frame["name"] for frame in self.frames]

    def go(self, command):
        self.ask(command, threadId=self.thread)
        return self.stop()

    def pane(self, *path):
        """The Variables pane, opened along a path."""
        opened = self.ask("scopes", frameId=self.frames[0]["id"])["scopes"][0]
        for name in (*path, None):
            found = self.ask("variables", variablesReference=opened["variablesReference"])
            rows = {row["name"].strip(): row for row in found["variables"]}
            opened = rows.get(name)
        return {name: row["value"] for name, row in rows.items()}

    def watch(self, expression, depth=0):
        frame = self.frames[depth]["id"]
        return self.ask("evaluate", expression=expression, frameId=frame, context="watch")["result"]

    def printed(self):
        return "".join(x["body"]["output"] for x in self.unread if x.get("event") == "output")


@pytest.fixture
def editor(environment, tmp_path):
    """VS Code, after F5 on the lesson."""
    pytest.importorskip("debugpy")
    (tmp_path / "lesson.py").write_text(LESSON)
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    command = [sys.executable, "-m", "debugpy.adapter", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, env=environment, cwd=tmp_path) as adapter:
        try:
            with connection_to(port, adapter) as connection, connection.makefile("rwb") as stream:
                editor = Editor(stream)
                editor.ask("initialize", adapterID="debugpy", clientID="vscode", pathFormat="path")
                program = str(tmp_path / "lesson.py")
                editor.send("launch", program=program, cwd=str(tmp_path), justMyCode=True)
                editor.wait(event="initialized")
                editor.ask("configurationDone")
                yield editor
                editor.send("disconnect", terminateDebuggee=True)
            adapter.wait(30)
        finally:
            adapter.kill()


def connection_to(port, adapter):
    while True:
        try:
            return socket.create_connection(("127.0.0.1", port), timeout=60)
        except ConnectionRefusedError:
            with pytest.raises(subprocess.TimeoutExpired):  # it is still starting up
                adapter.wait(0.1)


def step_into(editor, rule):
    return any(editor.go("stepIn")[0] == rule for _ in range(5))


def test_vs_code(editor):
    assert editor.stop() == ["arcs", "backward", "<module>"]  # and none of the library's others
    line = editor.frames[0]["line"]
    shown = Path(editor.frames[0]["source"]["path"]).read_text("utf-8").splitlines()
    assert "breakpoint()" in "".join(shown[line - 2 : line])

    assert step_into(editor, "matmul_dy") and step_into(editor, "dot_dy")  # which the rule calls

    assert editor.go("continue")[0] == "arcs"
    variables = editor.pane()
    assert len(variables) <= 8
    assert variables["node"].startswith(
        "Value('scaled', op=multiply, shape=(3, 4), data=[[0, 8, 16, 24], [32,"
    )
    assert "grad=[[5, 5, 5, 5], " in variables["node"]
    assert "[32., 40., 48., 56.]" in editor.pane("node", "data", "[0:3]")["1"]
    assert editor.watch("float(upstream[2, 3])") == "5.0"
    assert step_into(editor, "multiply_dx")  # a built-in rule

    assert editor.go("continue")[0] == "arcs"
    assert editor.pane()["node"] == "Value('h', op=cube, data=8, grad=330)"
    assert (editor.watch("h.grad", depth=2), editor.watch("x.grad", depth=2)) == ("330.0", "0.0")
    assert step_into(editor, "cube_dx")  # the user's own
    for _ in range(8):  # out again, until the walk has added the contribution
        if editor.watch("x.grad", depth=-1) != "0.0":
            break
        editor.go("stepIn")
    assert editor.watch("x.grad", depth=-1) == "3960.0"

    editor.ask("continue", threadId=editor.thread)
    editor.wait(event="terminated")
    assert "finished 3960.0 ''" in editor.printed()


def test_jupyter(environment, tmp_path):
    pytest.importorskip("ipykernel")
    start_new_kernel = pytest.importorskip("jupyter_client.manager").start_new_kernel
    commands = ["continue", "continue", "p node", "step", "step", "step", "continue"]
    printed = []
    kernel, client = start_new_kernel(env=environment, cwd=tmp_path)
    try:
        reply = client.execute_interactive(
            LESSON + "import autodiff; print(autodiff.__file__)",
            allow_stdin=True,
            stdin_hook=lambda request: client.input(commands.pop(0)),
            output_hook=lambda message: printed.append(message["content"].get("text", "")),
            timeout=60,
        )
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
    text = "".join(printed)
    assert reply["content"]["status"] == "ok" and commands == [], text
    assert "Value('h', op=cube, data=8, grad=330)" in text and "cube_dx" in text
    assert "finished 3960.0 ''" in text and "site-packages" in text

import subprocess
import sys
from pathlib import Path

from typer.testing import CliRunner

from demos.cli import app

GRADIENTS = "−5522.03 −6902.54 −1380.51 −423.836 −529.795 −105.959 −7399.53 −9249.41 −1849.88"
GRADIENTS += " −23.7371 −1.45536 −45.3032 −119.996"


def test_demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = Path("arcgrad-demo")
    folder.mkdir()
    (folder / "graph.pdf").write_text("mine")

    printed = CliRunner().invoke(app, ["demo"], catch_exceptions=False).output
    forward = ["0.197816", "0.0121284", "0.377541", "30.0022", "3599.74"]
    assert {*forward, *GRADIENTS.split()} <= set(printed.split())
    assert str(folder.resolve()) in printed
    before, after = map(float, printed.split()[-2:])
    assert (before, round(after, 4)) == (2433.36, 4.8946)

    for name in ("network", "graph"):
        assert (folder / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert "−5522" in (folder / f"{name}.svg").read_text(encoding="utf-8")
    assert (folder / "network.pdf").read_bytes().startswith(b"%PDF")
    assert (folder / "graph.pdf").read_text() == "mine"


def test_the_commands_import_nothing_heavy_until_they_run():
    code = "import sys, demos.cli; sys.exit('viz' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_version_is_that_of_the_installed_package(tmp_path, monkeypatch):
    (info := tmp_path / "arcgrad-9.8.dist-info").mkdir()
    (info / "METADATA").write_text("Name: arcgrad\nVersion: 9.8\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert CliRunner().invoke(app, ["--version"]).output == "arcgrad 9.8\n"

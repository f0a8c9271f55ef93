"""The playground as a static folder, whose engine runs in the browser under Pyodide."""

import io
import json
import shutil
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from fontTools import subset
from fontTools.ttLib import TTFont

from demos.exercises.catalog import SOLUTIONS
from demos.exercises.key import Key
from demos.exercises.running import load
from demos.output import filling
from demos.playground.op_view import exercises
from demos.playground.server import FOLDER, page
from viz.playground import font_files

# These go together: a wheel runs on one version of Pyodide's Python and platform.
PYODIDE, PYTHON, PLATFORM = "pyodide@314.0.8", "3.14", "pyemscripten_2026_0_wasm32"
WHEELS = ("numpy==2.6.0", "contourpy==1.4.0", "fonttools==4.69.1")
RUNTIME = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "python_stdlib.zip",
    "pyodide-lock.json",
)

ROOT = FOLDER.parent.parent
SOURCES = ["autodiff/**/*", "nn/**/*", "viz/**/*", "demos/__init__.py", "demos/formula/*"]
SOURCES += ["demos/playground/*", "demos/exercises/*"]
HANGUL = range(0xAC00, 0xD7A4)


def write_site(folder: Path) -> None:
    npm, node = shutil.which("npm"), shutil.which("node")
    if not npm or not node:
        raise OSError("--site needs npm, to fetch Pyodide, and found none. Install Node.js first.")
    with filling(folder) as site, TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        _run("npm pack", [npm, "pack", PYODIDE], scratch)
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"]
        target = ["--platform", PLATFORM, "--python-version", PYTHON, "--implementation", "cp"]
        _run("pip download", [*pip, *target, *WHEELS], scratch)

        (site / "pyodide").mkdir()
        with tarfile.open(next(scratch.glob("*.tgz"))) as package:
            for name in RUNTIME:
                if file := package.extractfile(f"package/{name}"):
                    (site / "pyodide" / name).write_bytes(file.read())
        with zipfile.ZipFile(site / "python.zip", "w") as archive:
            for name, content in [*_wheels(scratch), *_ours(), *_fonts()]:
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        precompile = (FOLDER / "precompile.js").read_text(encoding="utf-8")
        _run("node", [node, "--input-type=module"], site, precompile)
        shutil.copyfile(FOLDER / "worker.js", site / "worker.js")
        (site / "index.html").write_bytes(page("to_worker.js").encode())


def _run(name: str, command: list[str], folder: Path, given: str = "") -> None:
    run = subprocess.run(command, input=given.encode(), cwd=folder, capture_output=True)
    if run.returncode:
        said = run.stderr.decode(errors="replace").strip()[-1500:]
        raise OSError(f"{name} failed, so nothing was written:\n{said}")


def _wheels(folder: Path) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.glob("*.whl")):
        with zipfile.ZipFile(path) as wheel:
            for name in wheel.namelist():
                if "/tests/" not in name and not name.endswith(("/", ".pyi", ".h", ".a", ".c")):
                    yield name, wheel.read(name)


def _ours() -> Iterator[tuple[str, bytes]]:
    for path in sorted(path for pattern in SOURCES for path in ROOT.glob(pattern)):
        if path.suffix in (".py", ".toml"):
            yield path.relative_to(ROOT).as_posix(), path.read_bytes()
    # An exercise comes with the numbers that its solution gives, in place of that solution.
    for name, exercise in exercises().items():
        cases = [case.as_example() for case in Key(name, load(exercise.path, "exercise")).more]
        yield exercise.path.relative_to(ROOT).as_posix(), exercise.path.read_bytes()
        yield f"{SOLUTIONS.relative_to(ROOT).as_posix()}/{name}.json", json.dumps(cases).encode()


def _fonts() -> Iterator[tuple[str, bytes]]:
    """Those that text is measured in go where they are looked for, without their packages."""
    latin, cjk = font_files()
    for path in (latin, latin.with_name("LICENSE_DEJAVU")):
        yield path.relative_to(latin.parents[4]).as_posix(), path.read_bytes()
    yield cjk.relative_to(cjk.parents[1]).as_posix(), _hangul_of(cjk)


def _hangul_of(path: Path) -> bytes:
    """A fifteenth of the font's size."""
    options = subset.Options(layout_features=[], hinting=False, name_IDs=["*"])
    font, cutter = TTFont(path, recalcTimestamp=False), subset.Subsetter(options)
    cutter.populate(unicodes=HANGUL)
    cutter.subset(font)
    font.save(file := io.BytesIO())
    return file.getvalue()

"""Running a student's file, and saying in their terms what went wrong in it."""

import ast
import linecache
import sys
import traceback
from pathlib import Path
from types import ModuleType

from .sources import cells_of, is_notebook

SOLUTIONS_PACKAGE = "demos.exercises.solutions"


def load(path: Path, name: str) -> ModuleType:
    run(path, module := ModuleType(name))
    return module


def run(path: Path, module: ModuleType) -> list[str]:
    """Run a file in `module`. A notebook goes on past a cell that fails, with a note for each."""
    module.__file__ = file = str(path)
    cells, notes, line = cells_of(path), [], 0
    lines = [f"{text}\n" for cell in cells for text in cell.split("\n")]
    linecache.cache[file] = (0, None, lines, file)  # for tracebacks and inspect.getsource
    if is_notebook(path):
        vars(module)["display"] = print
    sys.modules[module.__name__] = module  # where dataclasses look for it
    for number, cell in enumerate(cells, 1):
        try:
            tree = ast.parse(cell, f"cell {number}" if is_notebook(path) else path.name)
            exec(compile(ast.increment_lineno(tree, line), file, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            if not is_notebook(path):
                raise
            notes.append(f"code cell {number} stopped early. {explained(error, path)}")
        line += cell.count("\n") + 1
    return notes


def explained(error: BaseException, path: str | Path) -> str:
    """The error, with the line of this file that it came from."""
    file = Path(path)
    text = "".join(traceback.format_exception_only(error)).rstrip()[:1500]
    for name in (file, file.name):  # out of a zip, it is a scratch file's
        text = text.replace(f'File "{name}", ', "")
    if isinstance(error, ImportError) and (error.name or "").startswith(SOLUTIONS_PACKAGE):
        text = "Write the answer in this file, as your own work: an import does not count."
    elif isinstance(error, SystemExit):
        text = "The file calls exit()."
    elif isinstance(error, EOFError):
        text = "The file waits for input(), but nobody is there to type while it is marked."
    frames = [x for x in traceback.extract_tb(error.__traceback__) if x.filename == str(file)]
    for frame in frames[:-1][:1] + frames[-1:]:  # where it began, and where it ended
        text += f"\n  {'at' if is_notebook(file) else f'line {frame.lineno}'}: {frame.line}"
    return text

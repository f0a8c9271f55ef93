"""Where the user's own Python runs: its ops are checked, and then offered to the other views."""

import io
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

from autodiff import Op, check_op
from demos.exercises import catalog
from demos.exercises.examiner import marked, parts_of
from demos.exercises.marks import messages
from demos.exercises.running import explained, load
from viz.playground import Host

MOST_PRINTED = 2000  # characters


@dataclass
class Workshop(Host):
    runs_page: bool = False  # whether code from the page may run, as it may in the browser
    file: str = ""  # or else the one that it comes from
    tried: str | None = None  # the code that the verdict is about
    verdict: list[str] = field(default_factory=list)
    passed: bool = False

    def run(self, code: str) -> None:
        if not self.runs_page:
            raise PermissionError("this server runs no code that comes from its page")
        with TemporaryDirectory() as folder:  # in a file, so that an error can quote its line
            path = Path(folder, "ops.py")
            path.write_text(code, encoding="utf-8")
            self.load(path, code)

    def load(self, path: Path, code: str) -> None:
        self.ops, self.source, self.tried, self.verdict, self.passed = {}, code, code, [], False
        with redirect_stdout(io.StringIO()) as printed:
            try:
                work = load(path, "ops")
                ops = {name: x for name, x in vars(work).items() if isinstance(x, Op)}
                self.ops = {name: x for name, x in ops.items() if x.forward.__module__ == "ops"}
                verdicts = [_verdict(op, work, path) for op in self.ops.values()]
                self.verdict = [text for _, text in verdicts]
                self.passed = bool(verdicts) and all(is_right for is_right, _ in verdicts)
            except BaseException as error:  # exit() too
                self.verdict = [explained(error, path)]
        self.verdict += filter(None, [printed.getvalue()[:MOST_PRINTED]])


def _verdict(op: Op, work: ModuleType, path: Path) -> tuple[bool, str]:
    """An exercise has examples too, which its forward must match."""
    heading = catalog.read(path)
    if not heading or heading.name != op.name:
        report = check_op(op)
        return bool(report), str(report)
    mark = marked(parts_of(op.name, catalog.course().get(op.name, heading).path, work), work)
    lines = [f"{op.name}: {'FAILED' if mark['problems'] else 'passed'}", *messages(mark)]
    return not mark["problems"], "\n".join(lines)

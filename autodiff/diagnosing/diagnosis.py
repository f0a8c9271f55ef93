"""diagnose(): watch a block of code, and print what was found."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..modes import experimenting
from ..origins import Source, line_that_raised, users_line
from .causes import causes
from .findings import Finding, course
from .watcher import Watcher


class Diagnosis:
    """What `diagnose()` found, once its block has ended. Root causes come first."""

    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self.passes = 0
        self.losses: list[float] = []  # of the longest loop

    def add_crash(self, error: Exception) -> None:
        """Note the error that ended the run, at the user's last line on the way to it."""
        line = line_that_raised(error) or users_line()
        if isinstance(error, SyntaxError) and error.filename:
            line = Source(error.filename, error.lineno or 1)
        evidence, fix = f"{type(error).__name__}: {error}", "Mend that error, and run again."
        self.findings.append(Finding("crash", line, evidence, fix))

    def __repr__(self) -> str:
        if not self.findings and not self.passes:
            return "No backward pass ran, so there was nothing to diagnose."
        count = len(self.findings)
        found = {0: "No finding", 1: "1 finding"}.get(count, f"{count} findings")
        heading = f"{found} in {self.passes} backward pass{'es' * (self.passes != 1)}."
        if not count and len(self.losses) > 1:
            heading += f" The loss went {course(self.losses)}."
            if self.losses[-1] < min(self.losses[0], 0):
                heading += " A squared error or a cross-entropy would never be below 0."
        if count > 1:
            heading += " Mend the first, then run again: it may cause the others."
        return "\n\n".join([heading, *(f"{n}. {x}" for n, x in enumerate(self.findings, 1))])


@contextmanager
def diagnose() -> Iterator[Diagnosis]:
    """Watch the training in a `with` block, and print why it does not learn, if it does not.

    The block computes just what it would without. An error in it is diagnosed, and raised again.
    """
    diagnosis, watcher = Diagnosis(), Watcher()
    try:
        with watcher.watching():
            yield diagnosis
    except Exception as error:
        diagnosis.add_crash(error)
        raise
    finally:
        with experimenting():
            watcher.finish()
            diagnosis.findings[:0], diagnosis.passes = causes(watcher), watcher.passes
        diagnosis.losses = max((run.losses for run in watcher.runs), key=len, default=[])
        print(diagnosis)

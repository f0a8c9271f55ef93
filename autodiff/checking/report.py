"""What a check found: true if all is well, and printed as advice if not."""

from collections.abc import Sequence
from textwrap import indent
from typing import NamedTuple


class Finding(NamedTuple):
    """One thing that is wrong, and the likely mistakes behind it, each with its advice."""

    text: str
    mistakes: dict[str, str]

    def __str__(self) -> str:
        advice = (f"  Likely mistake: {name}. {how}" for name, how in self.mistakes.items())
        return "\n".join([self.text.rstrip(), *advice])


class Report:
    """The result of `check_op` or `gradcheck`. It is true on a pass; print it to read it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.findings: list[Finding] = []
        self.notes: list[str] = []  # worth knowing, but no reason to fail
        self.compared = 0  # how many slopes were measured
        self.first_order_only = False
        self._unchecked = 0  # how many of the findings say only that

    @property
    def mistakes(self) -> list[str]:
        """The likely mistakes, such as "sign" or "constant factor", each once."""
        return list(dict.fromkeys(name for finding in self.findings for name in finding.mistakes))

    def fail(self, text: str, mistakes: dict[str, str] | None = None) -> None:
        self.findings.append(Finding(text, mistakes or {}))

    def fail_to_check(self, why: str) -> None:
        """No pass, though the gradient may be right."""
        self.fail(why)
        self._unchecked += 1

    def fail_to_repeat(self, what: str, where: str) -> None:
        self.fail_to_check(
            f"{what} gives another result each time at {where}, so it cannot be checked.\n"
            "  If it is random, as dropout is, draw the mask outside and pass it in."
        )

    def fail_to_measure(self, names: Sequence[str]) -> None:
        self.fail_to_check(
            f"No slope could be measured for {', '.join(names)}, so nothing was checked there.\n"
            "  Jumps, or the rounding of a much larger result, may hide it. Try other numbers."
        )

    def __bool__(self) -> bool:
        return not self.findings

    def __repr__(self) -> str:
        verdict = "FAILED" if len(self.findings) > self._unchecked else "NOT CHECKED"
        if self:
            order = ", first order only" if self.first_order_only else ""
            verdict = f"passed{order} (slopes compared: {self.compared})"
        parts = [*map(str, self.findings), *(f"Note: {note}" for note in self.notes)]
        return "\n".join([f"{self.name}: {verdict}", *(indent(part, "  ") for part in parts)])

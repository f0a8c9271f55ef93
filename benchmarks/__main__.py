"""python -m benchmarks [WORD ...]: print the rows whose titles contain every word, as Markdown."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence

for library in ("OMP", "OPENBLAS", "MKL"):  # before NumPy loads; the engines' processes inherit it
    os.environ[f"{library}_NUM_THREADS"] = "1"
# Left to itself, glibc returns memory to the system between some engines' steps and not others'.
os.environ["MALLOC_TRIM_THRESHOLD_"], os.environ["MALLOC_MMAP_THRESHOLD_"] = str(2**30), str(2**25)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

from benchmarks import features, peers, phases, problems, timing  # noqa: E402


def duration(seconds: float) -> str:
    unit, scale = next(
        x for x in (("s", 1), ("ms", 1e3), ("µs", 1e6)) if seconds * x[1] >= 1 or x[0] == "µs"
    )
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Each row is printed as soon as it is measured, and a table without rows not at all."""
    for number, row in enumerate(rows):
        if not number:
            print(f"\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
        print(f"| {' | '.join(row)} |", flush=True)


def wanted(title: str) -> bool:
    return all(word in title for word in sys.argv[1:])


def ratios(verdicts: list[str]) -> Iterator[Sequence[str]]:
    """The table of docs/performance.md. Whether each target is met goes into `verdicts`."""
    for race in peers.races():
        lines = [line for line in race.rows if wanted(f"ratios {line.title}")]
        times = peers.run(race, lines) if lines else {}
        for title, ours, others, target, limit in lines:
            ranked = sorted(others, key=times.__getitem__)
            ratio = times[ranked[0]] / times[ours]
            shown = ranked if target and race.measure is timing.scripts else ranked[:1]
            theirs = ", ".join(f"{x.split('.')[0]} {duration(times[x])}" for x in shown)
            by_hand = duration(times[limit]) if limit else ""
            yield title, duration(times[ours]), theirs, f"{ratio:.3g}×", by_hand
            if target:
                verdicts.append(f"- {title}: {target}× {'met' if ratio >= target else 'MISSED'}")


def shares() -> Iterator[Sequence[str]]:
    for size, make in problems.CLASSROOM.items():
        for title, is_scalar in ((size, False), (f"{size}, `MLP`", True)):
            if wanted(f"phases {title}") and not (is_scalar and make().classifies):
                yield title, *(f"{share:.0%}" for share in phases.shares(make(), is_scalar))


def feature_times() -> Iterator[Sequence[str]]:
    for feature in filter(lambda feature: wanted(f"features {feature.title}"), features.features()):
        yield feature.title, feature.size_text, *[*map(duration, feature.times()), ""][:2]


def main() -> None:
    verdicts: list[str] = []
    table(("work", "arcgrad", "fastest peer", "ratio", "NumPy by hand"), ratios(verdicts))
    print("", *verdicts, sep="\n")
    table(("eager step", *phases.NAMES), shares())
    table(("feature", "size", "time", "at ten times the size"), feature_times())


if __name__ == "__main__":
    main()

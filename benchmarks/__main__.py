"""python -m benchmarks [WORD ...]: print the rows whose titles contain every word, as Markdown."""

import os
import sys

for library in ("OMP", "OPENBLAS", "MKL"):  # before NumPy loads; the engines' processes inherit it
    os.environ[f"{library}_NUM_THREADS"] = "1"
# Left to itself, glibc returns memory to the system between some engines' steps and not others'.
os.environ["MALLOC_TRIM_THRESHOLD_"], os.environ["MALLOC_MMAP_THRESHOLD_"] = str(2**30), str(2**25)
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

from benchmarks import features, peers, phases  # noqa: E402


def duration(seconds: float) -> str:
    unit, scale = next(
        x for x in (("s", 1), ("ms", 1e3), ("µs", 1e6)) if seconds * x[1] >= 1 or x[0] == "µs"
    )
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def header(*cells: str) -> None:
    row(*cells)
    row(*["---"] * len(cells))


def wanted(title: str) -> bool:
    return all(word in title for word in sys.argv[1:])


def main() -> None:
    header("step", "arcgrad", "peers", "ratio", "target")
    for race in filter(lambda race: wanted(f"peers {race.title}"), peers.races()):
        times = peers.run(race)
        ours = times.pop(race.ours)
        ratio = min(times.values()) / ours
        others = ", ".join(f"{name.split('.')[0]} {duration(t)}" for name, t in times.items())
        verdict = (
            f"{race.target:.3g}×{'' if ratio >= race.target else ', missed'}" if race.target else ""
        )
        row(race.title, duration(ours), others, f"{ratio:.3g}×", verdict)
    print()
    header("eager step", *phases.NAMES)
    for race in peers.races():
        if race.ours in ("arcgrad.neurons", "arcgrad.arrays") and wanted(f"phases {race.title}"):
            row(race.title, *(f"{share:.0%}" for share in phases.shares(race)))
    print()
    header("feature", "size", "time", "at ten times the size")
    for feature in filter(lambda feature: wanted(f"features {feature.title}"), features.features()):
        row(feature.title, feature.size_text, *[*map(duration, feature.times()), ""][:2])


if __name__ == "__main__":
    main()

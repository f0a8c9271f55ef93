"""The checks of the course `engine`, a part for each stage.

bench.py runs a few lines on the student's engine and on the solution, and compares. values.py has
the stages that build the engine, and networks.py those that use it.
"""

from collections.abc import Callable, Iterator
from functools import partial
from types import ModuleType

from ..marks import Failure, Note, Part
from . import networks, values
from .bench import Bench

STAGES: dict[str, Callable[[Bench], None]] = {
    "a Value that remembers": values.remembering,
    "+ and ×": values.adding_and_multiplying,
    "one step back, by hand": values.one_step,
    "the order of the walk": values.walking,
    "forks": values.forks,
    "powers, division, and numbers on the left": values.arithmetic,
    "tanh and exp": values.functions,
    "a neuron": networks.neuron,
    "training the 2-3-1 network": networks.training,
    "arrays, with broadcasting": values.arrays,
}


def parts(work: ModuleType) -> Iterator[Part]:
    bench = Bench(work)

    def problems(number: int, stage: Callable[[Bench], None]) -> Iterator[object]:
        try:
            stage(bench)
        except Failure as failure:
            yield failure
            yield f"Hints for this stage are near the end of the file, in stage_{number}."
        yield from map(Note, bench.notes)

    for number, (title, stage) in enumerate(STAGES.items(), 1):
        yield Part(f"{number}. {title}", partial(problems, number, stage), picture=bench.picture)

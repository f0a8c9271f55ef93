"""`arcgrad exercise list`, `start`, `handout` and `check`."""

import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from demos.commands.wildcards import expanded
from demos.exercises import catalog, gradebook
from demos.exercises.sources import ENDING
from demos.output import fill
from nn.files import replacing

app = typer.Typer(help="Write ops, find bugs, and have them marked.", no_args_is_help=True)


@app.command("list")
def list_exercises() -> None:
    """Show the exercises, from easy to hard."""
    for exercise in catalog.course().values():
        print(f"{exercise.number:2}  {exercise.name:12} {exercise.title}")
    print("\nBegin with: arcgrad exercise start cube")


@app.command()
def start(name: Annotated[str, typer.Argument(help="Its name, number or file.")]) -> None:
    """Copy an exercise to NAME.py in this folder."""
    target = _hand_out(name, Path(), emptied=False)
    print(f"Wrote {target}. Edit it, then run: arcgrad exercise check {target}")


@app.command()
def handout(
    file: Annotated[str, typer.Argument(help="Your exercise.")],
    folder: Annotated[Path, typer.Option("--out", "-o", help="The folder.")] = Path("handout"),
) -> None:
    """Write the students' copy of your exercise, without its reference."""
    target = _hand_out(file, folder, emptied=True)
    print(f"Wrote {target}. Mark with: arcgrad exercise check SUBMISSIONS --exercise {file}")


def _hand_out(name: str, folder: Path, *, emptied: bool) -> Path:
    from demos.exercises.handout import handout, has_reference

    exercise = _find(name)
    target = folder / f"{exercise.name}.py"
    try:
        is_secret = emptied or has_reference(exercise)
        text = handout(exercise).encode() if is_secret else exercise.path.read_bytes()
    except Exception as error:  # a lecturer's file may raise anything
        _stop(f"no hand-out was made of {exercise.path}. {type(error).__name__}: {error}")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with target.open("xb") as file:
            file.write(text)
    except FileExistsError:
        _stop(f"{target} is already here, and was left as it is. To start afresh, rename it.", 1)
    return target


@app.command()
def check(
    paths: Annotated[list[Path], typer.Argument(help="Scripts, notebooks, folders or zips.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the marks as JSON.")] = False,
    csv: Annotated[Path | None, typer.Option(help="Write a row for each student.")] = None,
    gradescope: Annotated[Path | None, typer.Option(help="Write its results.json.")] = None,
    exercise: Annotated[
        list[str] | None, typer.Option(help="Mark against this name or file. Repeat it for more.")
    ] = None,
    timeout: Annotated[float, typer.Option(min=1, max=3600, help="Seconds for each file.")] = 15,
) -> None:
    """Mark submissions. The exit status is 0 only if all of them pass."""
    from tqdm import tqdm

    from demos.exercises.marking import answers_in, mark_all
    from demos.exercises.submissions import submissions

    chosen = list({x.name: x for x in map(_find, exercise or [])}.values())
    strictly = bool(csv or gradescope)
    for copy in (x for x in chosen if strictly and x.is_handout):
        _stop(f"{copy.path} is the hand-out, which has no reference. Give your original.")
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        files = submissions(expanded(paths), scratch)
        files = [answer for file in files for answer in answers_in(file, chosen, strictly)]
        outputs = [(gradebook.as_csv, csv), (gradebook.as_gradescope, gradescope)]
        drafts = [(write, _draft(path, stack)) for write, path in outputs if path]
        is_for_a_student = len(files) == 1 and Path(files[0].file).is_file()
        picture = scratch / "a.png" if is_for_a_student and not (as_json or strictly) else None
        marks = []
        hidden = len(files) < 2 or None  # None: unless a terminal is watching
        with tqdm(total=len(files), unit="file", leave=False, disable=hidden) as bar:
            for mark in mark_all(files, chosen, timeout, picture):
                marks.append(mark)
                bar.update()
                if mark["skipped"] or not as_json:
                    bar.write(gradebook.as_text(mark), sys.stderr if as_json else sys.stdout)
        if gradescope and len({mark["id"] for mark in marks} - {""}) > 1:
            _stop("results.json holds one student's marks, but this is a class. Use --csv.")
        for write, draft in drafts:
            draft.write_bytes(write(marks))
        if picture and picture.exists():
            work = Path(files[0].file)
            [kept] = fill(work.parent, {f"{work.stem}.png": picture.read_bytes()})
            print(f"      See your graph in {kept}")
    if all(file.skipped for file in files):
        _stop(f"there are no .py files or notebooks in {', '.join(map(str, paths))}")
    marks = [mark for mark in marks if not mark["skipped"]]
    passed = sum(mark["passed"] for mark in marks)
    if as_json:
        print(gradebook.as_json(marks))
    elif len(files) > 1:
        skipped = f", and {len(files) - len(marks)} skipped" if len(files) > len(marks) else ""
        print(f"\n{passed} of {len(marks)} passed{skipped}")
    raise typer.Exit(0 if passed == len(marks) else 1)


def _draft(path: Path, stack: ExitStack) -> Path:
    """Made before the marking, so that a file that cannot be written costs no time."""
    if path.suffix.lower() == ".zip" or ENDING.search(path.name):
        _stop(f"the marks would replace {path}. Name a file for them, as in --csv marks.csv.")
    try:
        return stack.enter_context(replacing(path))
    except OSError as error:
        _stop(str(error))


def _find(name: str) -> catalog.Exercise:
    try:
        return catalog.find(name)
    except LookupError as error:
        _stop(str(error))


def _stop(message: str, status: int = 2) -> NoReturn:
    print(f"arcgrad: {message}", file=sys.stderr)
    raise typer.Exit(status)

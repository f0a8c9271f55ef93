"""`arcgrad lecture`: the course as a page, slides, figures and tables."""

import runpy
import sys
from pathlib import Path
from typing import Annotated

import typer

from demos.commands.wildcards import expanded

app = typer.Typer()

BUILT_IN = Path(__file__).parent.parent / "lecture"


@app.command()
def lecture(
    chapters: Annotated[
        list[Path] | None,
        typer.Argument(help="Chapter files of your own, in place of the course's."),
    ] = None,
    lang: Annotated[str, typer.Option(help="en, ko, or the path of your own .toml file.")] = "en",
    out: Annotated[Path, typer.Option("--out", "-o", help="A folder.")] = Path("arcgrad-lecture"),
) -> None:
    """Build the lecture on how a network learns: a page, slides, figures and tables."""
    from demos.lecture import publish

    functions = []
    for path in expanded(chapters) or sorted(BUILT_IN.glob("ch*.py")):
        if not path.is_file():
            raise typer.BadParameter(f"File '{path}' does not exist.")
        function = runpy.run_path(str(path)).get("chapter")
        if not callable(function):
            sys.exit(f"arcgrad: {path} is not a chapter: it has no function chapter(lang)")
        functions.append(function)
    try:
        publish(functions, out, lang)
    except ValueError as error:
        if chapters:
            raise  # the traceback leads to the line in the lecturer's own file
        sys.exit(f"arcgrad: {error}")

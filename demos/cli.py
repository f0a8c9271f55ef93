"""The `arcgrad` command."""

import io
import os
import sys
from typing import Annotated

import typer

from demos.commands import debug, demo, diagnose, draw, exercise, lecture, play, worksheet

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (demo, play, draw, debug, diagnose, lecture, worksheet):
    app.add_typer(command.app)
app.add_typer(exercise.app, name="exercise")


@app.callback(invoke_without_command=True)
def arcgrad(
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """See, step through and explain backpropagation."""
    if show_version:
        from importlib.metadata import version  # slow to import, and needed only here

        print("arcgrad", version("arcgrad"))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # legacy Windows encodings have no ∂ or 가
    try:
        # On Windows, Typer would expand wildcards too, and make xor.py of the formula "x*y".
        app([*map(os.path.expanduser, sys.argv[1:])], windows_expand_args=False)
    except OSError as error:  # a full disk or a read-only folder needs no traceback
        sys.exit(f"arcgrad: {error}")

"""`arcgrad debug`: the backward pass of the 2-3-1 network, or of a script, at a prompt."""

import runpy
import sys
import traceback
from pathlib import Path
from typing import Annotated

import typer

import autodiff
import nn

app = typer.Typer()


@app.command(context_settings={"allow_interspersed_args": False})
def debug(
    script: Annotated[
        Path | None,
        typer.Argument(exists=True, dir_okay=False, help="Stop at its first backward()."),
    ] = None,
    args: Annotated[list[str] | None, typer.Argument(help="Passed on to the script.")] = None,
) -> None:
    """Step through backprop at a prompt: the 2-3-1 network, or your own script."""
    with autodiff.trace_source():
        if script is None:
            debug_student_network()
        else:
            debug_script(script, args or [])


def debug_student_network() -> None:
    model = nn.student_network()
    X, y = nn.student_data()
    prediction = model(X[0])
    L = nn.mse_loss(prediction, y[0])
    autodiff.debug(L)


def debug_script(script: Path, args: list[str]) -> None:
    """Run it as `python SCRIPT ARGS` would."""
    file = str(script.resolve())  # so that its lines can be found after a change of folder
    sys.argv[:] = [file, *args]
    sys.path.insert(0, str(Path(file).parent))
    with autodiff.debug_first_backward() as has_stopped:
        try:
            runpy.run_path(file, run_name="__main__")
        except Exception as error:
            frames = error.__traceback__
            while frames and frames.tb_frame.f_code.co_filename != file:
                frames = frames.tb_next  # the way into the script is of no interest
            traceback.print_exception(type(error), error, frames)
            raise typer.Exit(1) from None
        if not has_stopped():
            sys.exit(f"arcgrad: {script} never called backward(), so there was nothing to debug.")

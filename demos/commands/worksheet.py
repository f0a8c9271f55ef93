"""`arcgrad worksheet`: printable drills, and a key with the working."""

import re
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from demos.output import filling

app = typer.Typer()

TYPES_HELP = (
    "A squared error, B softmax, C binary cross-entropy, D softmax and cross-entropy, "
    "E mean binary cross-entropy, F a descent update, G the gradient on each arc. "
    "One letter or several, as in ACG."
)


@app.command()
def worksheet(
    types: Annotated[
        list[str] | None, Option("--type", help=TYPES_HELP, show_default="all")
    ] = None,
    seed: Annotated[int, Option(help="The same seed gives the same problems.")] = 1,
    count: Annotated[int, Option(help="Problems of each type, from 1 to 20.")] = 2,
    lang: Annotated[str, Option(help="en, ko, or a .toml file of your own.")] = "en",
    out: Annotated[Path, Option("--out", "-o", help="The folder.")] = Path("arcgrad-worksheet"),
) -> None:
    """Write drills for hand calculation, worksheet.pdf, and their worked answers, key.pdf."""
    from demos import worksheets

    letters = re.findall(r"[^\s,]", "".join(types or []).upper()) or worksheets.TYPES
    try:
        sections = {letter: worksheets.problems(letter, seed, count) for letter in letters}
        sheet = worksheets.worksheet(sections, seed, lang)
        key = worksheets.key(sections, seed, lang)
    except (ImportError, ValueError) as error:
        typer.echo(f"arcgrad worksheet: {error}", err=True)
        raise typer.Exit(2) from None
    with filling(out, as_one=True) as scratch:
        sheet.save(scratch / "worksheet.pdf")
        key.save(scratch / "key.pdf")
    print(f"Wrote a worksheet and its key to {out.expanduser().resolve()}")
    print(f"Seed {seed}, with {count} of each type: {' '.join(sections)}")

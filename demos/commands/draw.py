"""`arcgrad draw`: the computation graph of a typed formula, as a picture or as a deck."""

import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperCommand

import autodiff
from demos.formula import Names, evaluate, lowered, variables_in
from demos.output import fill

app = typer.Typer()

PICTURES = (".png", ".svg", ".dot", ".pdf", ".tex")
DECKS = (".gif", ".html", ".pptx")
EITHER = (".pdf", ".tex", ".html", ".pptx")  # --steps and --still choose the other
OURS = ("formula", "values", "out", "steps", "still")  # viz gets the other options


class LeadingMinus(TyperCommand):
    """Lets a formula start with a minus. Otherwise `-log(x)` is read as `-l -o "g(x)"`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = [p for p in self.params if not getattr(p, "is_flag", True)]
        take_a_value = {name for option in options for name in option.opts}

        def protected(before: str, word: str) -> str:
            has_minus = word.startswith("-") and not word.startswith("--")
            is_formula = has_minus and take_a_value.isdisjoint({before, word})
            return f" {word}" if is_formula else word

        return super().parse_args(ctx, list(map(protected, ["", *args], args)))


@app.command(cls=LeadingMinus)
def draw(
    context: typer.Context,
    formula: Annotated[str, Argument(help='In quotes, such as "(w*x + b - y)^2".')],
    values: Annotated[list[str] | None, Argument(help="Such as w=2 b=-1 x=[1,2].")] = None,
    out: Annotated[
        str | None,
        Option(
            "--out",
            "-o",
            help="A picture (.png .svg .pdf .tex .dot) or a deck (.html .gif .pptx, or a folder).",
            show_default="graph.png",
        ),
    ] = None,
    steps: Annotated[bool, Option("--steps", help="Make a .pdf or a .tex a deck.")] = False,
    still: Annotated[bool, Option("--still", help="Make a .html or a .pptx one picture.")] = False,
    forward: Annotated[bool, Option("--forward", help="A deck: first the forward pass.")] = False,
    show: Annotated[str, Option(help="numbers, formulas, shapes or derivatives.")] = "numbers",
    tangent: Annotated[str | None, Option(help="Forward mode, from this variable.")] = None,
    local: Annotated[bool, Option("--local", help="Show upstream × local on each arc.")] = False,
    blanks: Annotated[bool, Option("--blanks", help="Leave the gradients blank.")] = False,
    highlight: Annotated[str | None, Option(help="Light the paths from this variable.")] = None,
    around: Annotated[str | None, Option(help="Cut a large graph around this node.")] = None,
    depth: Annotated[int | None, Option(help="Show all within this many arcs.")] = None,
    title: Annotated[str | None, Option(help="Written above the graph.")] = None,
    digits: Annotated[int | None, Option(help="Significant digits.", show_default="4")] = None,
    decimals: Annotated[int | None, Option(help="Decimal places, in place of --digits.")] = None,
    theme: Annotated[str, Option(help="light or dark.")] = "light",
    palette: Annotated[str, Option(help="default or colorblind.")] = "default",
    transparent: Annotated[bool, Option("--transparent", help="No background.")] = False,
    direction: Annotated[str, Option(help="LR, RL, TB or BT.")] = "LR",
    size: Annotated[tuple[float, float] | None, Option(help="Width and height, in inches.")] = None,
    crop: Annotated[bool, Option("--crop", help="Trim the page to the drawing.")] = False,
    math: Annotated[bool, Option("--math", help="Typeset $…$ in the title.")] = False,
    lang: Annotated[str, Option(help="en, ko, or a .toml file of your own.")] = "en",
) -> None:
    """Draw a formula's computation graph, with the value and the gradient on every arc."""
    import viz

    options = {name: x for name, x in context.params.items() if name not in OURS}
    options = {name: x for name, x in options.items() if x is not None and x is not False}
    default = "graph.pdf" if steps or forward else "graph.png"
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RuntimeWarning)
        try:
            is_deck = _is_deck(out or default, steps or forward, still)
            if is_deck and (blanks or highlight or tangent):
                pictures = f"{' '.join(PICTURES)}, or --still"
                raise ValueError(f"--blanks, --highlight and --tangent need a picture: {pictures}")
            variables = variables_in(" ".join(values or []))
            root = _computed(formula.strip(), variables)
            for name in options.keys() & {"highlight", "tangent", "around"}:  # mu may now be μ
                leaf = Names(variables).find(options[name])
                options[name] = lowered(options[name]) if leaf is None else leaf.label
            drawn = viz.backprop(root, **options) if is_deck else viz.graph(root, **options)
            if out:
                path = drawn.save(out)
            else:  # a file that the user did not name may be their own work, which must stay
                with TemporaryDirectory() as scratch:
                    content = drawn.save(Path(scratch, default)).read_bytes()
                [path] = fill(Path(), {default: content})
            count = f": {len(drawn)} steps" if isinstance(drawn, viz.Deck) else ""
            print(f"Wrote {path}{count}")
        except (ImportError, TypeError, ValueError) as error:
            _tell(str(error).partition("\n")[0])
            raise typer.Exit(2) from None
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        _tell(f"warning: {message}")


def _is_deck(target: str, steps: bool, still: bool) -> bool:
    suffix = "" if target.endswith(("/", "\\")) else Path(target).suffix.lower()
    if suffix not in ("", *PICTURES, *DECKS):
        raise ValueError(f"{target} must end in {' '.join(PICTURES + DECKS)} or be a folder")
    if steps and suffix in PICTURES and suffix not in EITHER:
        formats = " ".join(dict.fromkeys(EITHER + DECKS))
        raise ValueError(f"--steps makes a deck, as --forward does: save {formats} or a folder")
    if still and (steps or suffix not in PICTURES + EITHER):
        raise ValueError("--still makes one picture, so not --steps, --forward, .gif or a folder")
    return steps or not (still or suffix in PICTURES)


def _computed(formula: str, variables: dict[str, autodiff.Value]) -> autodiff.Value:
    root = evaluate(formula, variables)
    if root.size != 1:
        raise ValueError(
            f"the formula has shape {root.shape}, but a gradient starts from one number: "
            "put it inside sum(...) or mean(...)"
        )
    used = set(autodiff.nodes(root))
    if unused := [name for name, leaf in variables.items() if leaf not in used]:
        warnings.warn(f"no gradient reaches {', '.join(unused)}", RuntimeWarning, stacklevel=1)
    return root


def _tell(message: str) -> None:
    typer.echo(f"arcgrad draw: {message}", err=True)

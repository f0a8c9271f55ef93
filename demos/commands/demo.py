"""`arcgrad demo`: the 2-3-1 network, from its forward pass to its pictures to its training."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import nn
from autodiff import equation, nodes, number, working
from demos.output import filling

app = typer.Typer()

STEPS, LEARNING_RATE = 2000, 1e-5
FORMATS = ("png", "svg", "pdf")
NAMES = (["classes attended", "project hours"], ["final score"])
_number = partial(number, digits=6)


@app.command()
def demo(
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder.")] = Path("arcgrad-demo"),
) -> None:
    """Run the 2-3-1 network forwards and backwards, draw it, and train it."""
    import viz

    model = nn.student_network()
    X, y = nn.student_data()
    loss = nn.mse_loss(model(X[0]), y[0])
    loss.label = "L"
    loss.backward()

    classes, hours = X[0]
    print(f"Student 1 attended {classes} classes, put in {hours} project hours and scored {y[0]}.")
    print("\nForward")
    _print_table([[x.label, f"= {equation(working(x), digits=6)}"] for x in nodes(loss) if x.op])
    print("\nBackward")
    neurons = [neuron for layer in model.layers for neuron in layer.neurons]
    _print_table([[f"∂L/∂{p.label} = {_number(p.grad)}" for p in x.parameters()] for x in neurons])

    pictures = {"network": viz.network(model, X[0], y[0], names=NAMES), "graph": viz.graph(loss)}
    print(f"\nPictures, in {out.expanduser().resolve()}")
    with filling(out) as scratch:
        for name, picture in pictures.items():
            print("  " + "  ".join(picture.save(scratch / f"{name}.{f}").name for f in FORMATS))

    print(f"\nTraining on all three students: {STEPS:,} steps at η = {_number(LEARNING_RATE)}")
    before = model(X)
    nn.fit(model, X, y, optimizer=nn.SGD(model.parameters(), LEARNING_RATE), epochs=STEPS)
    after = model(X)
    rows = [["", "score", "ŷ before", "ŷ after"]]
    for student, (score, old, new) in enumerate(zip(y, before, after), start=1):
        rows.append([f"student {student}", *map(_number, (score, old.data, new.data))])
    rows.append(["mean loss", "", *(_number(nn.mse_loss(p, y).data) for p in (before, after))])
    _print_table(rows)


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    columns = range(max(map(len, rows)))
    widths = [max(len(row[i]) for row in rows if i < len(row)) for i in columns]
    for row in rows:
        print("  " + "   ".join(map(str.ljust, row, widths)).rstrip())

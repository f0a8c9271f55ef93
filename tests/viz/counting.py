"""A small deck whose texts are awkward in HTML."""

from viz.animation import Animation
from viz.drawing import Arrow, Box, Detail, Frame, Scene, Style, Text

NASTY = "</script></template><b>'a&amp;b\" $5 {{ x }} 가중치"
LONG = "\n".join([*(f"path {n}" for n in range(60)), "sum: 1 + 2 = 3", "after"])


def counting(steps=5, **options):
    shapes = [
        Box("box", 50, 50, 90, 40, "#eeeeff", "#000000"),
        Text("box/count", 50, 50, "none", 18, "#000000"),
        Arrow("arc", [(100, 50), (200, 50)], "#cc0000"),
        Text("label", 250, 100, NASTY, 12, "#000000"),
    ]
    frames = [Frame(f"start {NASTY}", hidden={"arc"})]
    for n in range(1, steps):
        later = {"arc": Detail("the arc", "updated")} if n == 3 else {}
        frames.append(Frame(f"step {n}", lit={"arc"}, texts={"box/count": str(n)}, details=later))
    details = {
        "arc": Detail("the arc", NASTY, lit={"box"}),
        "box": Detail(NASTY, LONG),
        "label": Detail("the label", LONG),
    }
    return Animation(Scene(500, 120, shapes), frames, Style.of(options), details)

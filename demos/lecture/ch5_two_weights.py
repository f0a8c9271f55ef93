"""Chapter 5: two weights. Partial derivatives, the gradient, and descent across the contours."""

from typing import Any

import autodiff as ad
import viz
from demos.lecture import Chapter, publish


def J(w1: Any, w2: Any) -> Any:
    return (w1 - 2) ** 2 + (w2 - 1) ** 2


START, LR = (4, 0), 0.1
LEVEL = 4
XLIM, YLIM = (-2.2, 6.2), (-1.3, 3.3)

BOWL = r"$J(w_1, w_2) = (w_1 - 2)^2 + (w_2 - 1)^2$"
GRADIENT = r"$\nabla J = (\partial J / \partial w_1, \; \partial J / \partial w_2)$"
UPDATE = r"$W \leftarrow W - \eta \, \nabla J(W)$"


def chapter(lang: str) -> Chapter:
    c = Chapter(5, "two-weights", lang)

    bowl = viz.surface(J, (-1, 5), (-2, 4), level=LEVEL, **c.wide)
    c.topic("bowl-and-contours", bowl, bowl=BOWL, level=LEVEL)

    arrows = viz.surface(J, (-0.5, 6.5), (-1.5, 2.5), at=START, bowl=False, **c.half)
    slopes = ad.grad(J, argnums=(0, 1))(*START)
    c.topic("partial-derivatives", arrows, gradient=GRADIENT, start=START, slopes=slopes)

    def partials(w1: float = START[0], w2: float = START[1]) -> viz.Picture:
        return viz.surface(J, XLIM, YLIM, at=(w1, w2), bowl=False, **c.half)

    w1 = viz.Slider([n / 2 for n in range(9)], "w₁")
    w2 = viz.Slider([n / 2 for n in range(5)], "w₂")
    c.topic("try-partials", viz.explore(partials, w1=w1, w2=w2))

    path = viz.descent(J, START, LR, steps=15, xlim=(0, 5), ylim=(-1, 3), **c.half)
    c.topic("descent-on-contours", path, update=UPDATE)
    table = viz.descent(J, START, LR, steps=2).table(lang=lang)
    c.topic("two-weight-descent-table", table, start=START, lr=LR)

    def stepped(lr: float = LR, step: int = 0) -> viz.Picture:
        return viz.descent(J, START, lr, 15, step=step, xlim=(-0.5, 5.5), ylim=(-1, 2.5), **c.wide)

    rates = viz.Buttons(sorted({LR, 0.3, 0.8}), "η")
    c.topic("try-descent", viz.explore(stepped, lr=rates, step=viz.Stepper(range(16))))
    return c


if __name__ == "__main__":
    publish([chapter], out="lecture-two-weights", lang="en")

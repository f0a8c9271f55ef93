"""Chapter 4: one weight. From trial and error to the derivative, and on to gradient descent."""

from typing import Any

import autodiff as ad
import viz
from demos.lecture import Chapter, publish


def J(w: Any) -> Any:
    return (w - 2) ** 2


def cubic(w: Any) -> Any:
    """A curve that is level at a peak as well as in a valley."""
    return w**3 - 3 * w + 3


START, LR, NUDGE = 4, 0.1, 0.5
PLACES = [4, 0, 2]
GAPS = [1, 0.1, 0.01]
RATES = [0.1, 0.5, 1.0, 1.1]  # one that creeps, arrives at once, swings and diverges
AXES, XLIM, YLIM = ("w", "J"), (-2, 6), (-1.5, 14)

CURVE = r"$J(w) = (w - 2)^2$"
SECANT = r"$\dfrac{J(w + h) - J(w)}{h} = 2(w - 2) + h$"
DERIVATIVE = r"$J\,{\prime}(w) = \lim_{h \to 0} \, \dfrac{J(w + h) - J(w)}{h} = 2(w - 2)$"
UPDATE = r"$w \leftarrow w - \eta \, J\,{\prime}(w)$"
CHANGE = r"$\Delta J \approx g \, \Delta w = g \, (-\eta g) = -\eta g^2$"

slope = ad.grad(J)


def chapter(lang: str) -> Chapter:
    c = Chapter(4, "one-weight", lang)
    trial_and_error(c)
    derivative(c)
    descent(c)
    return c


def trial_and_error(c: Chapter) -> None:
    def marked(*places: float) -> dict[str, float]:
        return {f"J({ad.number(w)}) = {ad.number(J(w))}": w for w in places}

    points = marked(START - NUDGE, START, START + NUDGE)
    curve = viz.plot(J, (-1, 6.5), points=points, ylim=(-0.5, 10), labels=AXES, **c.half)
    c.topic("loss-of-one-weight", curve, curve=CURVE, start=START, nudge=NUDGE)

    def nudged(start: float = START, move: float = -NUDGE) -> viz.Picture:
        end = start + move
        verdict = c.say("falls" if J(end) < J(start) else "rises", before=J(start), after=J(end))
        path = [(start, J(start)), (end, J(end))]
        curves = {"J(w)": J, f"w: {ad.number(start)} → {ad.number(end)}": path}
        return viz.plot(curves, XLIM, points=[end], labels=AXES, caption=verdict, **c.half)

    starts = viz.Slider([n / 2 for n in range(-2, 11)], c.say("start"))
    moves = viz.Buttons({f"−{NUDGE}": -NUDGE, f"+{NUDGE}": NUDGE}, c.say("move"))
    c.topic("try-moving", viz.explore(nudged, start=starts, move=moves))


def derivative(c: Chapter) -> None:
    picture = viz.secants(J, START, GAPS[0], (2, 5.5), ylim=(-1, 11), **c.half)
    c.topic("secant", picture, secant=SECANT)
    table = viz.secant_table(J, START, GAPS, lang=c.lang)
    c.topic("secant-table", table, start=START, slope=slope(START))

    def secant(h: float = GAPS[0]) -> viz.Picture:
        return viz.secants(J, START, h, (1, 6.5), ylim=(-1.5, 18), **c.half)

    gaps = sorted(side * h for h in {2, 1.5, 0.5, 0.25, 0.001, *GAPS} for side in (-1, 1))
    c.topic("try-secant", viz.explore(secant, h=gaps), slope=slope(START))

    rows = [[w, J(w), slope(w)] for w in PLACES]
    table = viz.Table(["w", "J(w)", "J′(w)"], rows, lang=c.lang)
    c.topic("derivative-table", table, derivative=DERIVATIVE)
    right, left = PLACES[:2]
    tangents = viz.tangents(J, [left, right], (-1.5, 5.5), **c.half)
    c.topic("slopes", tangents, left=left, right=right, down=slope(left), up=slope(right))

    signs = ["positive" if slope(w) > 0 else "negative" if slope(w) < 0 else "zero" for w in PLACES]
    rows = [[w, slope(w), c.say(sign), c.say(f"if_{sign}")] for w, sign in zip(PLACES, signs)]
    headers = ["w", "J′(w)", c.say("sign"), c.say("direction")]
    c.topic("slope-sign-and-direction", viz.Table(headers, rows, lang=c.lang))


def descent(c: Chapter) -> None:
    first = viz.descent(J, START, LR, step=0, xlim=(1, 5.5), ylim=(-0.5, 8), **c.half)
    c.topic("descent-step", first, update=UPDATE)
    table = viz.descent(J, START, LR, steps=3).table(digits=5, lang=c.lang)
    c.topic("descent-table", table, start=START, lr=LR)

    def stepped(lr: float = LR, start: float = START, step: int = 0) -> viz.Picture:
        return viz.descent(J, start, lr, steps=12, step=step, xlim=XLIM, ylim=YLIM, **c.half)

    rates = viz.Buttons(sorted({0.8, LR, *RATES}), "η")
    starts = viz.Buttons(sorted({-1, 0, 2, 5, START}), c.say("start"))
    steps = viz.Stepper(range(13))
    c.topic("try-descent", viz.explore(stepped, lr=rates, start=starts, step=steps))

    compared = viz.descent(J, START, RATES, steps=4, xlim=(-2.5, 6.5), ylim=(-1.5, 19), **c.half)
    small, exact, swinging, large = RATES
    there, back = compared.runs[2].weights[:2, 0]
    named: dict[str, Any] = {"small": small, "exact": exact, "swinging": swinging, "large": large}
    c.topic("learning-rates", compared, there=there, back=back, **named)
    c.topic("learning-rate-table", compared.table(), start=START)

    g = slope(START)
    rows = [[lr, -lr * g**2, J(START - lr * g) - J(START)] for lr in (0.001, 0.01, 0.1, 0.5)]
    table = viz.Table(["η", c.say("estimate"), c.say("true_change")], rows, lang=c.lang)
    c.topic("why-the-loss-falls", table, change=CHANGE, start=START, g=g)
    c.topic("zero-slope", viz.tangents(cubic, [-1, 1], (-1.8, 1.9), ylim=(0, 6), **c.half))


if __name__ == "__main__":
    publish([chapter], out="lecture-one-weight", lang="en")

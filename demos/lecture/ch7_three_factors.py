"""Chapter 7: a weight's gradient as three factors, many updates, and local minima."""

import random
from functools import partial
from typing import Any

import numpy as np

import autodiff as ad
import nn
import viz
from demos.lecture import Chapter, publish

WEIGHT, INPUT, TARGET = 2, 3, 10
RATES = [1, 0.01]

X, Y = [[1, 2], [2, 0], [3, 1], [0, 3], [2, 2], [1, 1]], [8, 4, 9, 10, 9, 5]
LR, UPDATES = 0.01, 20
BATCH_SIZES, EPOCHS = [len(X), 2, 1], 5

# Noisy samples of sin(x). Fitting sin(wx) to them gives a loss with two valleys.
WAVE_X = np.linspace(0.25, 2, 8)
WAVE_Y = np.sin(WAVE_X) + np.random.default_rng(0).normal(0, 0.1, len(WAVE_X))
WAVE_LR, WAVE_STEPS, WAVE_STARTS, WAVE_RANGE = 0.3, 60, [2.5, 3.3], (0, 5.7)

TRIALS = 50  # of descent on one case at a time

FACTORS = r"$\dfrac{\partial L}{\partial w} = 2(\hat{y} - y) \times f\,′(s) \times x$"
LINEAR = rf"$\hat{{y}} = {' + '.join(f'w_{i} x_{i}' for i in range(1, len(X[0]) + 1))}$"
WAVE = r"$\hat{y} = \sin(wx)$"


def wave_loss(w: Any, cases: Any = slice(None)) -> Any:
    return ad.mean((ad.sin(w * WAVE_X[cases]) - WAVE_Y[cases]) ** 2)


def chapter(lang: str) -> Chapter:
    c = Chapter(7, "three-factors", lang)
    one_update(c)
    many_updates(c)
    local_minima(c)
    return c


def one_update(c: Chapter) -> None:
    w = ad.Value(WEIGHT, "w")
    s = w * INPUT
    prediction = ad.identity(s)
    L = nn.mse_loss(prediction, TARGET)
    s.label, prediction.label, L.label = "s", "ŷ", "L"
    L.backward()
    error = prediction.data - TARGET

    factors = [step.local for step in ad.explain(L, w).paths[0].steps]
    names = [c.say("loss_slope"), c.say("activation_slope"), c.say("carried")]
    product = ad.Formula.product(map(ad.Quantity, [2, error, *factors[1:]])).worked
    rows = [*zip(names, ["2(ŷ − y)", "f′(s)", "x"], factors), (c.say("product"), product, w.grad)]
    table = viz.Table([c.say("factor"), c.say("formula"), c.say("value")], rows, lang=c.lang)
    c.topic("three-factors-formula", factors=FACTORS)
    c.topic("three-factors-table", table, w=WEIGHT, x=INPUT, y=TARGET, out=s.data, error=error)
    c.topic("three-factors-graph", partial(viz.graph, L, local=True, crop=True))

    updates: list[list[Any]] = []
    for lr in RATES:
        new = WEIGHT - lr * w.grad
        working = (ad.Quantity(WEIGHT) - ad.Quantity(lr) * ad.Quantity(w.grad)).worked
        updates.append([lr, working, new, new * INPUT, new * INPUT - TARGET])
    headers = ["η", "w − η × ∂L/∂w", c.say("new_weight"), c.say("prediction"), c.say("error")]
    table = viz.Table(headers, updates, lang=c.lang)
    kinds: dict[str, Any] = {"large": [], "small": []}
    for lr, *_, after in updates if w.grad else []:
        kinds.setdefault(outcome(after / error), []).append(lr)
    c.topic("one-update", table, error=error, positive=w.grad > 0, level=w.grad == 0, **kinds)


def outcome(left: float) -> str:
    """What an update did, by the share of the error that is left: the field of its sentence."""
    if abs(left) < 1e-9:
        return "exact"
    if left < 0:
        return "large" if left < -2 else "past"
    return "small" if left > 0.5 else "closer"


def many_updates(c: Chapter) -> None:
    inputs = [f"x{ad.subscript(i)}" for i in range(1, len(X[0]) + 1)]
    cases = [[name, *column] for name, column in zip([*inputs, "y"], [*zip(*X), Y])]
    table = viz.Table([c.say("case"), *range(1, len(X) + 1)], cases, lang=c.lang)
    c.topic("training-cases", table, cases=len(X), model=LINEAR)

    def losses(epochs: int, batch_size: int) -> list[float]:
        """The mean loss over all cases at the start, and after each epoch."""
        model = nn.MLP.from_weights([[[0] * len(inputs)]])
        sgd, found = nn.SGD(model.parameters(), LR), []
        for epoch in range(epochs + 1):
            found.append(nn.mse_loss(model(X), Y).data)
            nn.fit(model, X, Y, optimizer=sgd, epochs=1, batch_size=batch_size, seed=epoch)
        return found

    errors = losses(UPDATES, len(X))
    curve = viz.loss_curve(errors, log=False, labels=(c.say("updates"), c.say("mse")), **c.half)
    numbers: dict[str, Any] = {"model": LINEAR, "cases": len(X), "lr": LR, "updates": UPDATES}
    numbers["rises"] = errors[-1] >= errors[0]
    c.topic("linear-model-error", curve, first=errors[0], last=errors[-1], **numbers)

    counts = [len(range(0, len(X), size)) for size in BATCH_SIZES]
    rows = [[size, n, n * EPOCHS, losses(EPOCHS, size)[-1]] for size, n in zip(BATCH_SIZES, counts)]
    headers = [c.say("batch_size"), c.say("per_epoch"), c.say("updates"), c.say("mse")]
    table = viz.Table(headers, rows, lang=c.lang)
    c.topic("epochs-and-batch-size", table, cases=len(X), epochs=EPOCHS)


def local_minima(c: Chapter) -> None:
    low, high = min(*WAVE_RANGE, *WAVE_STARTS), max(*WAVE_RANGE, *WAVE_STARTS)
    weights = np.linspace(low, high, 1000)
    best = round(weights[np.argmin([wave_loss(w) for w in weights])], 2)
    picture = viz.descent(wave_loss, WAVE_STARTS, WAVE_LR, WAVE_STEPS, xlim=(low, high), **c.half)

    ends: dict[str, Any] = {"good": [], "bad": [], "stuck": [], "moving": []}
    for start, run in zip(WAVE_STARTS, picture.runs):
        end, is_level = run.weights[-1, 0], abs(run.gradients[-1, 0]) < 0.01
        kind = "moving" if not is_level else "good" if abs(end - best) < 0.1 else "bad"
        ends[kind].append(start)
        ends["stuck"] += [round(end, 2)] if kind == "bad" else []
    c.topic("local-and-global-minimum", picture, wave=WAVE, best=best, **ends)

    dice = random.Random(0)
    starts = [round(dice.uniform(*WAVE_RANGE), 1) for _ in range(5)]
    runs = viz.descent(wave_loss, starts, WAVE_LR, WAVE_STEPS).runs
    rows = [[run.weights[0, 0], run.weights[-1, 0], run.losses[-1]] for run in runs]
    table = viz.Table([c.say("start"), c.say("last_weight"), "J"], rows, digits=3, lang=c.lang)
    c.topic("restarts", table)

    trapped = max(picture.runs, key=lambda run: run.losses[-1]).weights[:, 0]
    trails = list(noisy_descents(trapped[0]))
    escaped = [trail for trail in trails if abs(trail[-1] - best) < 0.5]
    curves = {
        c.say("one_case"): list(enumerate((escaped or trails)[0])),
        c.say("all_cases"): list(enumerate(trapped)),
    }
    plot = viz.plot(curves, (0, WAVE_STEPS), labels=(c.say("updates"), "w"), **c.half)
    luck: dict[str, Any] = {"never": not escaped, "untrapped": not ends["bad"]}
    c.topic("noise-escapes", plot, escaped=len(escaped), trials=TRIALS, **luck)


def noisy_descents(start: float) -> np.ndarray:
    """A row of weights for each trial. Each update follows the slope of one random case."""
    dice = [random.Random(seed) for seed in range(TRIALS)]
    slopes = ad.grad(lambda w, cases: TRIALS * wave_loss(w, cases))  # the sum, not the mean
    weights = [np.full(TRIALS, start)]
    for _ in range(WAVE_STEPS):
        cases = [die.randrange(len(WAVE_X)) for die in dice]
        weights.append(weights[-1] - WAVE_LR * slopes(weights[-1], cases))
    return np.transpose(weights)


if __name__ == "__main__":
    publish([chapter], out="lecture-three-factors", lang="en")

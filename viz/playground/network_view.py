"""The network view: its controls, and what each one does."""

import re
from dataclasses import dataclass

import numpy as np

from autodiff import digits_apart, number
from viz.network.chart import activation_in_words
from viz.network.training_step import verdict
from viz.playground import scripts
from viz.playground.controls import button, line, lines, menu, note, rate, repeater
from viz.playground.examples import SETTINGS, random_weights, student_weights
from viz.playground.fits import fit_plot, loss_plot
from viz.playground.neurons import drawn
from viz.playground.refusals import Refusal
from viz.playground.spreadsheets import MOST_CLASSES, text_of
from viz.playground.training import LOSSES, OPTIMIZERS, OWN, Training, check_sizes
from viz.playground.typed import as_typed, number_in, rate_in, tidied
from viz.playground.view import Controls, Shown

HIDDEN = ("sigmoid", "tanh", "relu", "identity", "sin")
OUTPUT = ("identity", "sigmoid", "softmax", "tanh", "relu")
NEEDS = {"bce": "sigmoid", "ce": "softmax"}  # the output that a loss is for
LARGE = 12  # of an input
MOST_AT_ONCE = 25  # updates between two pictures


@dataclass
class NetworkView(Training):
    seed: int = 0

    def __post_init__(self) -> None:
        self.news = ""  # what the last request did, in place of the caption

    def shown(self) -> Shown:
        model, table, (x, y) = self.model(), self.table, self.cases()
        self.row = min(max(self.row, 0), len(x))
        if self.loss == "bce" and not 0 <= y.min() <= y.max() <= 1:
            raise Refusal("probability")
        loss = self.loss_of(model, x, y)
        self.curve = self.curve or [[0, loss]]
        shown = drawn(self, model)
        shown.caption = self.news or shown.caption
        fit = fit_plot(model, x, y, table, self.row, self.setting.plot(5.4, 5))
        shown.plots = [loss_plot(self.curve, loss, self.setting.plot(5.4, 4)), fit]
        return shown

    def script(self) -> str:
        return scripts.of_network(self)

    def controls(self, shown: Shown) -> Controls:
        say, host, style = self.say, self.setting.host, self.setting.style

        def named(*keys: str) -> dict[str, str]:
            return {key: say(f"choices.{key}") for key in keys}

        def activations(*usual: str) -> dict[str, str]:
            unary = [name for name, op in host.ops.items() if len(op.rules) == 1]
            return {name: activation_in_words([name], style) for name in (*usual, *unary)}

        examples = named(*([OWN] if host.own else []), *SETTINGS)
        if self.data and not self.own:
            examples = {"": say("choices.typed")} | examples
        above = [menu("example", say("example"), self.example, examples)]
        if not self.own:
            above += [
                line("sizes", say("sizes"), "-".join(map(str, self.sizes)), "short"),
                menu("hidden", say("hidden"), self.hidden, activations(*HIDDEN, self.hidden)),
                menu("output", say("output"), self.output, activations(*OUTPUT, self.output)),
            ]
        above += [
            menu("loss", say("loss"), self.loss, named(*([OWN] if self.own else []), *LOSSES)),
            menu("optimizer", say("optimizer"), self.optimizer, named(*OPTIMIZERS)),
            rate(say("rate"), as_typed(self.rate)),
        ]
        count = len(self.table.rows)
        rows = {str(n): say("row", n=n, count=count) for n in range(1, count + 1)}
        above.append(menu("row", say("rows"), self.row, {"0": say("all_rows")} | rows))
        below = [
            button("update", say("update"), title=say("update_hint")),
            repeater("train", say("train"), say("pause"), 40),
            button("undo", say("undo")),
            *([] if self.own else [button("shuffle", say("shuffle"))]),
        ]
        targets = ", ".join(self.table.names[self.sizes[0] :]) or say("last_column")
        read = say("read", rows=count, inputs=self.sizes[0], targets=targets)
        read += "".join(f" · {n} = {name}" for n, name in enumerate(self.table.classes))
        if self.large_columns and not self.own:
            below.insert(0, button("standardize", say("standardize"), title=say("large")))
        return Controls(above, below, [lines("data", say("data"), self.text, "data"), note(read)])

    # The numbers on the picture

    def on_weight(self, value: str, where: str) -> None:
        which, position = map(int, where.split())
        numbers = np.array(self.weights[which], float)
        numbers.flat[position] = number_in(value)
        self.weights[which] = numbers.tolist()

    def on_cell(self, value: str, column: str) -> None:
        names, rows, classes = self.table
        rows = rows.copy()
        rows[self.row - 1, int(column)] = number_in(value)
        are_classes = np.isin(rows[:, -1], range(len(classes))).all()
        self.data = text_of(names, rows, classes if are_classes else [])
        self.example = OWN if self.own else ""

    def on_row(self, value: str) -> None:
        self.row, self.step = int(value), 0

    # The network and its data

    def on_example(self, name: str) -> None:
        if not name:
            return
        fields = self.setting.host.own.start if name == OWN else SETTINGS[name]
        vars(self).update({"data": "", "seed": 0, **fields}, example=name, row=1)
        self._start(student_weights() if name == "students" else fields.get("weights"))

    def on_data(self, text: str) -> None:
        """Data of another kind gets a network that suits it."""
        if not text.strip():
            raise Refusal("columns")
        before, self.data, self.curve = self.table, text, []
        rows, count = self.table.rows, self.table.class_count
        if self.own:
            if rows.shape[1] != before.rows.shape[1]:
                raise Refusal("own_columns", columns=before.rows.shape[1])
            return
        self.example, targets = "", rows[:, -1]
        is_alike = rows.shape[1] == before.rows.shape[1] and count in (0, before.class_count)
        most = {"bce": 1, "ce": self.sizes[-1] - 1}.get(self.loss)
        if is_alike and (most is None or 0 <= targets.min() <= targets.max() <= most):
            return
        self.loss = "ce" if count > 2 else "bce" if count else "mse"
        self.output, self.optimizer, self.rate = NEEDS.get(self.loss, "identity"), "adam", 0.05
        self._resize([rows.shape[1] - 1, *self.sizes[1:-1], count if count > 2 else 1])

    @property
    def large_columns(self) -> list[int]:
        """Those of a pasted table that would saturate a neuron, or take ages to reach."""
        sizes = np.abs(self.table.rows).max(axis=0) if self.data else []
        return [i for i, x in enumerate(sizes) if x > (LARGE if i < self.sizes[0] else 10 * LARGE)]

    def on_standardize(self, _: str) -> None:
        """All inputs, and large targets, get the mean 0 and the standard deviation 1."""
        names, rows, classes = self.table
        rows, chosen = rows.copy(), sorted({*range(self.sizes[0]), *self.large_columns})
        spread = rows[:, chosen].std(axis=0)
        centred = rows[:, chosen] - rows[:, chosen].mean(axis=0)
        rows[:, chosen] = (centred / np.where(spread, spread, 1)).round(4)
        self.data = text_of(names, rows, classes)
        self.optimizer, self.rate = "adam", 0.05
        self._start()

    def on_sizes(self, text: str) -> None:
        if not re.fullmatch(r"[\[(]? *\d{1,9}([-,;x×>→ ]+\d{1,9})+ *[\])]?", tidied(text)):
            raise Refusal("sizes")
        if (sizes := list(map(int, re.findall(r"\d+", tidied(text))))) != self.sizes:
            if sizes[-1] == 1 and self.output == "softmax":
                self.on_output("identity")
            self._resize(sizes)

    def on_hidden(self, name: str) -> None:
        self.hidden, self.curve = name, []

    def on_output(self, name: str) -> None:
        self.output, self.curve = name, []
        if NEEDS.get(self.loss, name) != name:
            self.loss = "mse"
        if name == "softmax" and self.sizes[-1] == 1:  # it needs an output for each class
            targets = self.table.rows[:, -1]
            if not np.isin(targets, range(MOST_CLASSES)).all():
                raise Refusal("classes", most=MOST_CLASSES)
            self._resize([*self.sizes[:-1], max(int(targets.max()) + 1, 2)])

    def on_loss(self, name: str) -> None:
        self.loss, self.curve = name, []
        if name in NEEDS and not self.own:
            self.on_output(NEEDS[name])

    def on_shuffle(self, _: str) -> None:
        self.seed += 1
        self._start()

    def _resize(self, sizes: list[int]) -> None:
        check_sizes(sizes)
        self.sizes = sizes
        self._start()

    def _start(self, weights: list | None = None) -> None:
        self.weights = weights or random_weights(self.sizes, self.seed)
        self.memory, self.curve, self.step, self.picked = [], [], 0, ""

    # Training

    def on_optimizer(self, name: str) -> None:
        self.optimizer, self.memory = name, []

    def on_rate(self, value: str) -> None:
        self.rate = rate_in(value)

    def on_update(self, _: str) -> None:
        """Along the gradients that are shown."""
        old = self.loss_of(self.model(), *self.cases(self.row))
        self.train(1, self.row)
        new, style = self.loss_of(self.model(), *self.cases(self.row)), self.setting.style
        digits = digits_apart(old, new, style.digits)
        working = f"{'L' if self.row else 'J'}: {number(old, digits)} → {number(new, digits)}"
        self.step, self.news = 0, style.say(f"training.{verdict(old, new)}", working=working)

    def on_train(self, _: str) -> None:
        """Slowly at first, while there is most to see."""
        self.train(min(1 + self.updates // 30, MOST_AT_ONCE))
        self.step, self.picked, self.news = 0, "", self.say("trained", count=self.updates)

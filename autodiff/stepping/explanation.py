"""Why a gradient is what it is: the chain rule, written as a sum over paths."""

import math
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import numpy as np

from .. import naming, ops
from ..backward import start
from ..data import public
from ..foreign import Rebuilt, is_foreign
from ..formulas import LATEX, TEXT, Formula, Notation, Quantity, equation, equation_sides, working
from ..formulas.terms import LONGEST_LIST, PRODUCT, bracketed, shortened
from ..forward import tangents
from ..naming import one_node
from ..numerals import precision
from ..value import Value
from ..views import viewed
from .paths import Path, Slopes, find_paths, on_paths
from .steps import Step, walk

Row = tuple[str, str]  # what stands to the left of the aligned column, and to the right

PHRASES = {
    "one": "1 path",
    "several": "{count} paths",
    "about": "about {count} paths",
    "along": "along {paths}",
    "sum_of": "the sum of {paths}",
    "path": "path {number}:",
    "long_path": "path {number}, of {count} arcs:",
    "rest": "the rest, {paths}:",
    "sum": "sum:",
    "warning": "warning:",
    "not_linear": "these miss the total, so a rule is not linear in grad",
    "theirs": "your engine's .grad is not this, but",
    "unchecked": "{ops} is unchecked, and its factor is taken from your engine",
    "factors": "three factors:",
    "loss_slope": "the loss's slope at the node",
    "activation_slope": "the activation's slope",
    "carried": "the value carried",
}
Say = Callable[..., str]  # from the key of a phrase, and its fields, to its text


def _english(key: str, **fields: object) -> str:
    return PHRASES[key].format(**fields)


def explain(root: Any, leaf: Any, most: int = 6) -> "Explanation":
    """∂root/∂leaf as a sum over paths. The `most` largest are listed and the rest are summed.

    `leaf` is a Value or its name. Both may be of another engine, shaped like micrograd's.
    """
    if most < 1:
        raise ValueError(f"most is the number of paths to list, so it is at least 1, not {most}")
    foreign = Rebuilt(root) if is_foreign(root) else None
    if foreign:
        root, leaf = foreign[root], foreign[leaf]
    node = one_node(root, leaf)
    if not node.requires_grad:
        raise ValueError(f"{node.label or 'this Value'} is frozen, so it gets no gradient")
    return Explanation(root, node, *walk(root), most, foreign)


class Explanation:
    """Print it, ask for its `.latex()`, or leave it at the end of a notebook cell."""

    PHRASES: ClassVar = PHRASES  # for a translation to start from

    def __init__(
        self,
        root: Value,
        leaf: Value,
        steps: list[Step],
        names: dict[Value, str],
        most: int = 6,
        foreign: Rebuilt | None = None,
    ) -> None:
        self.name = names.get(leaf) or leaf.label or _own_name(leaf)
        leaf, part = viewed(leaf, through=lambda view: view not in names)
        self.root, self.leaf, self.foreign = root, leaf, foreign
        self.names = {leaf: self.name, **names}
        self.steps = on_paths(steps, leaf)  # every step that lies on a path, listed or not
        seed = start(root, steps[0].upstream if steps else None)
        slopes = _slopes(root, leaf, part) if self.steps and leaf.shape else {}
        paths, rest, self.count = find_paths(root, seed, leaf, self.steps, most, slopes)
        self.paths = [Path(x.steps, public(part(x.product))) for x in paths]  # the largest first
        self.rest = public(part(rest))  # the sum of those that are not listed
        at_first = seed if leaf is root else np.zeros_like(leaf)
        self.total = public(part(self.steps[-1].total if self.steps else at_first))

    def text(
        self, digits: int | None = None, say: Say = _english, *, decimals: int | None = None
    ) -> str:
        """`say` can put the phrases into another language."""
        rows = _Writer(self, TEXT, precision(digits, decimals), say).rows()
        return "\n".join(f"{left} {right}" if left else f"  {right}" for left, right in rows)

    def latex(self, digits: int | None = None, *, decimals: int | None = None) -> str:
        """For math mode, with amsmath."""
        rows = _Writer(self, LATEX, precision(digits, decimals), _english).rows()
        lines = (f"&{left} {right}" if left else rf"&\quad {right}" for left, right in rows)
        return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"

    def __repr__(self) -> str:
        return self.text()

    def _repr_latex_(self) -> str:
        return f"$$\n{self.latex()}\n$$"


def _slopes(root: Value, leaf: Value, part: Callable[[Any], Any]) -> Slopes:
    """How each node moves with that part of the leaf, unless it is all of it."""
    places = np.arange(leaf.size).reshape(leaf.shape)
    chosen = np.isin(places, part(places))
    with np.errstate(all="ignore"):
        return {} if chosen.all() else tangents(root, leaf, chosen)


class _Writer:
    """The rows of an explanation, in one notation."""

    def __init__(self, explanation: Explanation, notation: Notation, digits: int, say: Say) -> None:
        self.it, self.notation, self.digits, self.say = explanation, notation, digits, say
        self.times = notation.sign(" × ")

    def rows(self) -> Iterator[Row]:
        it, words = self.it, self.words
        along = self.say("sum_of" if it.count > 1 else "along", paths=self.counted(it.count))
        total = self.number(it.total) + self.notation.words(f", {along}")
        yield self.notation.derivative(it.names[it.root], it.name), f"= {total}"
        if it.foreign:
            yield from self.differences(it.foreign)
        if not it.steps:
            return
        for i, path in enumerate(it.paths, 1):
            yield from self.path(i, path)
        shares = [path.product for path in it.paths]
        if others := it.count - len(it.paths):
            yield words("rest", paths=self.counted(others)), self.number(it.rest)
            shares.append(it.rest)
        if not others and not _add_up(shares, it.total):
            yield words("warning"), words("not_linear")
        elif len(shares) > 1 and not np.ndim(it.total):
            yield words("sum"), self.equation(Formula.sum(map(Quantity, shares)), it.total)
        yield from self.three_factors()

    def differences(self, foreign: Rebuilt) -> Iterator[Row]:
        it, warning = self.it, self.words("warning")
        if not foreign.agrees(it.leaf, it.total):
            theirs = self.number(foreign.grads[it.leaf])
            yield warning, self.words("theirs") + self.notation.words(" ") + theirs
        doubted = (step.node for step in it.steps if step.node in foreign.doubts)
        if ops := ", ".join(dict.fromkeys(node._op for node in doubted)):
            yield warning, self.words("unchecked", ops=ops)

    def path(self, i: int, path: Path) -> Iterator[Row]:
        steps, sign = path.steps, self.notation.sign
        title = self.words("path", number=i)
        if len(steps) > LONGEST_LIST:
            title = self.words("long_path", number=i, count=f"{len(steps):,}")

        def each(write: Callable[[Step], str]) -> list[str]:
            return shortened(steps, write, sign("…"))

        stops = [self.name(self.it.root), *each(lambda step: self.name(step.input))]
        yield title, sign(" → ").join(stops)
        if any(step.node.shape or step.input.shape for step in steps):
            yield from (("", line) for line in each(self.array_step))
            yield "", f"= {self.number(path.product)}"
            return
        yield "", self.times.join(each(lambda step: self.slope(step.node, step.input)))
        sides: list[Any] = [Formula.product(Quantity(step.local) for step in steps)]
        if len(steps) <= LONGEST_LIST:
            sides.insert(0, Formula.product(step.written() for step in steps))
        else:  # the rules in the middle are never shown, so they are not run
            sides.insert(0, self.times.join(each(self.factor)))
        for relation, side in equation_sides((*sides, path.product), self.notation, self.digits):
            yield "", f"{sign(relation)} {side}"

    def factor(self, step: Step) -> str:
        local = step.written().term(self.notation, self.digits, numbers=False)
        return bracketed(local, PRODUCT, self.notation)

    def array_step(self, step: Step) -> str:
        """Between arrays the factors are Jacobians, so show what each rule does in their place."""
        symbols = step.whole(self.digits).symbols(self.notation)
        return f"{self.slope(self.it.root, step.input)}{self.notation.sign(' ← ')}{symbols}"

    def three_factors(self) -> Iterator[Row]:
        """For a weight: one row for each time that it was used, as in each row of a batch."""
        it = self.it
        uses = [step for step in it.steps if step.input is it.leaf]
        if len(uses) > len(it.paths) or not all(map(_is_weight, uses)):
            return
        into = {step.input: step for step in it.steps}
        meanings = map(self.words, ("loss_slope", "activation_slope", "carried"))
        yield self.words("factors"), self.times.join(meanings)
        for use in uses:
            activation = _activation_after(use, into, it.root)
            last = activation or use
            factors = [
                Quantity(last.upstream, (it.names[it.root], it.names[last.node])),
                activation.written().as_number() if activation else Quantity(1),
                use.written().as_number(),
            ]
            yield "", self.equation(Formula.product(factors), use.contribution)

    def equation(self, *sides: Any) -> str:
        return equation(*sides, digits=self.digits, notation=self.notation)

    def words(self, key: str, **fields: object) -> str:
        return self.notation.words(self.say(key, **fields))

    def counted(self, paths: int) -> str:
        if paths < 10**18:
            return self.say("one") if paths == 1 else self.say("several", count=f"{paths:,}")
        exponent, fraction = divmod(math.log10(paths), 1)  # it may be too large for a float
        return self.say("about", count=f"{10**fraction:.3g}e{exponent:.0f}")

    def name(self, node: Value) -> str:
        return self.notation.name(self.it.names[node])

    def slope(self, of: Value, by: Value) -> str:
        return self.notation.derivative(self.it.names[of], self.it.names[by])

    def number(self, x: Any) -> str:
        return self.notation.number(x, self.digits)


def _own_name(node: Value) -> str:
    """For a node outside the graph: its variable, or what it was made from."""
    known = naming.names(node)
    return working(node).text if node in known.invented else known[node]


def _add_up(shares: list[Any], total: Any) -> bool:
    """They do unless a rule is faulty, as one that forgets its upstream gradient is."""
    with np.errstate(all="ignore"):
        size = np.max(sum(map(abs, shares)) + abs(total), initial=0)
        return not np.any(abs(sum(shares) - total) > 1e-3 * size)


def _is_weight(use: Step) -> bool:
    """A scalar that is multiplied by something else, or is the bias of a weighted sum."""
    if use.node.shape or use.input.op:
        return False
    if use.node.op is ops.multiply:
        return len(set(use.node.inputs)) == 2 and not use.is_fork
    return use.node.op is ops.weighted_sum


def _activation_after(use: Step, into: dict[Value, Step], root: Value) -> Step | None:
    """The step through the function of one scalar that this weight's sum goes into, if any."""
    step = into.get(use.node)
    while step and not step.is_fork and step.node.op is ops.add:  # the rest of the sum
        step = into.get(step.node)
    if step is None or step.is_fork or step.node.shape or step.node is root:
        return None
    return step if len(step.node.operands) == 1 and step.node.operands[0] is step.input else None

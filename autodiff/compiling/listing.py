"""A straight-line program: its lines without repeats or dead code, and their names."""

import ast
import keyword
import math
import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

# What a template may call. On floats, math's functions are several times quicker than NumPy's.
NAMES: dict[str, Any] = {name: x for name, x in vars(math).items() if not name.startswith("_")}
NAMES |= {"abs": abs, "bool": bool, "float": float, "slice": slice}
ITEM = re.compile(r"(?:float\()?(\w+(?:(?:\[\d+\])+|\.item\([\d, ]+\)))\)?")
SHORT = 48  # characters; an unnamed result this short that is used once needs no line of its own


class Line:
    """One expression, and the earlier ones that it uses."""

    __slots__ = ("gradient_of", "label", "operands", "pattern", "template", "uses", "words")

    def __init__(self, template: str, operands: tuple["Line", ...] = ()) -> None:
        self.template, self.operands = template, operands  # with {} for each operand
        # How later lines refer to it: a pattern, with a name or a constant in each {}.
        self.pattern, self.words = "{}", [template]
        if not operands and template[0] == "-" and ":" not in template:
            self.pattern, self.words = "(-{})", [template[1:]]
        self.label = ""
        self.gradient_of: list[Line] = []  # a sum shares its gradient with its terms
        self.uses = 0

    @property
    def text(self) -> str:
        pattern = self.pattern if self.pattern == "{}" else _with_few_brackets(self.pattern)
        return pattern.format(*self.words)


class Listing:
    def __init__(self) -> None:
        self.lines: list[Line | str] = []  # a string is a comment
        self.namespace: dict[str, Any] = dict(NAMES)
        self._known: dict[Any, Line] = {}
        self._taken = {*NAMES, *keyword.kwlist, "__debug__"}
        self._counts: Counter[str] = Counter()
        self._provided: dict[int, str] = {}

    def add(self, template: str, operands: Iterable[Line] = ()) -> Line:
        """The line that computes this, which may be there already."""
        key: tuple[Any, ...] = (template, *operands)
        line = self._known.get(key)
        if line is None:
            line = self._known[key] = Line(template, key[1:])
            if line.operands:
                self.lines.append(line)
        return line

    def name(self, wish: str) -> str:
        """An identifier like `wish` that is not in use. No label can be more than a name."""
        letters = unicodedata.normalize("NFKC", wish)
        stem = "".join(c if f"a{c}".isidentifier() else "_" for c in letters).strip("_")[:30]
        name = stem = unicodedata.normalize("NFKC", stem if stem.isidentifier() else f"v{stem}")
        while name in self._taken or name == "v":
            self._counts[stem] += 1
            count = self._counts[stem]
            name = f"{stem}{count}" if stem == "v" else f"{stem}_{count + 1}"
        self._taken.add(name)
        return name

    def provide(self, wish: str, x: Any) -> str:
        """Put a function or a constant where the program can find it."""
        if id(x) not in self._provided:
            self._provided[id(x)] = name = self.name(wish)
            self.namespace[name] = x
        return self._provided[id(x)]

    def source(self, name: str, parameters: list[str], results: list[Line]) -> str:
        self._count_uses(results)
        body = []
        for line in self.lines:
            if isinstance(line, str):
                body += ["", f"# {line}"]
            elif line.uses and (statement := self._statement(line)):
                body.append(statement)
        returned = ", ".join(line.text for line in results)
        body += ["", *_wrapped("return (", returned, ",)" if len(results) == 1 else ")")]
        head = _wrapped(f"def {name}(", ", ".join(parameters), "):")
        return "\n".join([*head, textwrap.indent("\n".join(body[1:]), "    "), ""])

    def _count_uses(self, results: list[Line]) -> None:
        for line in results:
            line.uses += 2  # so that it gets a name
        for earlier in reversed(self.lines):
            if isinstance(earlier, Line) and earlier.uses:
                for operand in earlier.operands:
                    operand.uses += 1

    def _statement(self, line: Line) -> str:
        """The line as an assignment, or nothing if it is to be written out where it is used."""
        line.pattern = f"({line.template.format(*[x.pattern for x in line.operands])})"
        line.words = [word for x in line.operands for word in x.words]
        expression = line.text
        named = [f"d_{of.text}" for of in line.gradient_of if of.text.isidentifier()]
        wish = line.label or (named[0] if named else "")
        if line.uses == 1 and not wish and len(expression) <= SHORT:
            return ""
        if item := ITEM.fullmatch(expression):  # X[0][1] is best called X_0_1
            wish = wish or "_".join(re.findall(r"\w+", item[1].replace(".item", "")))
        line.pattern, line.words = "{}", [self.name(wish or "v")]
        return f"{line.text} = {expression}"


@lru_cache(maxsize=1024)  # a program has many lines, but few patterns
def _with_few_brackets(pattern: str) -> str:
    return ast.unparse(ast.parse(pattern.replace("{}", "__word__"))).replace("__word__", "{}")


def _wrapped(opening: str, items: str, closing: str) -> list[str]:
    if len(opening + items + closing) <= 88:
        return [opening + items + closing]
    rows = textwrap.wrap(items, 80, break_long_words=False, break_on_hyphens=False)
    return [opening, *(f"    {row}" for row in rows), closing]

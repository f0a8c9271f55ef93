"""The sheet that students fill in, and its key."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import viz
from autodiff import Value
from demos.worksheets.paper import WIDTH, Block, pages
from demos.worksheets.problem import DECIMALS, Problem
from viz.drawing import Style

Sections = Mapping[str, Sequence[Problem]]  # by the letter of their type

ROUNDED = set("BCDE")  # the types that need a calculator
TITLE, HEADING = 18, 13  # font sizes
INDENT = 32
HANDWRITING = 22  # the room for a line of a student's working
GRAPH_SIZE = (WIDTH / 72, 2.7)  # inches


def worksheet(sections: Sections, seed: int, lang: str = "en") -> viz.Deck:
    say = Style(lang=lang).say
    top = Block()
    top.write(say("worksheet.title"), TITLE)
    top.skip(8)
    top.boxes({say("worksheet.name"): "", say("worksheet.number"): ""}, width=150, height=24)
    top.skip(8)
    if ROUNDED & sections.keys():
        top.write(say("worksheet.rounding", decimals=DECIMALS))

    blocks = [top]
    for block, problem in _questions(sections, say, instructions=True):
        if problem.graph is not None:
            block.picture(graph_of(problem.graph, lang, blanks=True))
            block.skip(8)
        else:
            block.skip(HANDWRITING * max(len(problem.working), 2) - 6)
            block.boxes({f"{name} =": "" for name in problem.answers}, width=50, height=24)
        blocks.append(block)
    return pages(blocks, say("worksheet.footer", title=say("worksheet.title"), seed=seed))


def key(sections: Sections, seed: int, lang: str = "en") -> viz.Deck:
    say = Style(lang=lang).say
    top = Block()
    top.write(say("worksheet.key"), TITLE)
    if ROUNDED & sections.keys():
        top.write(say("worksheet.marking", decimals=DECIMALS))

    blocks = [top]
    for block, problem in _questions(sections, say, instructions=False):
        if problem.graph is not None:
            block.picture(graph_of(problem.graph, lang, blanks=False))
        block.skip(3)
        for line in problem.working:
            block.write(line, size=10, indent=INDENT)
        if problem.graph is None:
            block.skip(3)
            answers = {f"{name} =": answer for name, answer in problem.answers.items()}
            block.boxes(answers, width=50, height=18)
        blocks.append(block)
    return pages(blocks, say("worksheet.footer", title=say("worksheet.key"), seed=seed))


def graph_of(root: Value, lang: str, blanks: bool) -> viz.Picture:
    return viz.graph(root, blanks=blanks, size=GRAPH_SIZE, lang=lang)


def _questions(
    sections: Sections, say: Callable[..., str], instructions: bool
) -> Iterator[tuple[Block, Problem]]:
    """A block that states each problem. The first of a type carries the type's heading too."""
    for letter, problems in sections.items():
        for number, problem in enumerate(problems, start=1):
            block = Block()
            block.skip(10)
            block.rule(thickness=1.2 if number == 1 else 0.3)
            block.skip(6)
            if number == 1:
                block.write(say(f"worksheet.{letter}.title"), HEADING, INDENT, margin=letter)
                if instructions:
                    block.write(say(f"worksheet.{letter}.task"), indent=INDENT)
                    block.write(say(f"worksheet.{letter}.formula"), indent=INDENT)
                block.skip(6)
            given = ",  ".join(fact.replace(" ", "\N{NO-BREAK SPACE}") for fact in problem.given)
            block.write(given, indent=INDENT, margin=f"{letter}{number}")
            yield block, problem

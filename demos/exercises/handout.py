"""The file that students get: an exercise written anew, without its reference.

Only what they need is copied, so no comment, helper or test can give the answer away.
"""

import ast
import re

from .catalog import Exercise, definitions, parsed
from .key import Key
from .running import load


def has_reference(exercise: Exercise) -> bool:
    return "reference" in _bound(parsed(exercise.path))


def handout(exercise: Exercise) -> str:
    tree = parsed(exercise.path)
    docstring, *statements = tree.body
    if "EXAMPLES" in definitions(tree):
        key = Key(exercise.name, load(exercise.path, "exercise"))
        stubs = [x for x in statements if _blanked(x, exercise.name)]
        if len(stubs) <= len(key.ruled):
            raise ValueError("write the op and each rule with `def`, so that they can be emptied.")
        others = [x for x in statements if not _bound(x) & {exercise.name, "np"}]
        numpy = ast.parse("import numpy as np").body
        statements = numpy + [x for x in statements if x in stubs or x in others]
        wanted = numpy + stubs + [x for x in statements if "*" in _bound(x)]
        rows = "".join(f"    {case.as_example()},\n" for case in key.examples)
        rows = re.sub(r"(?<![\w'.])(inf|nan)\b", r"np.\1", rows)
        ending = f"IS_HANDOUT = True\nEXAMPLES = [\n{rows}]"
    else:
        secret = [x for x in statements if "reference" in _bound(x)]
        for _ in statements:  # and whatever uses it, such as `check`
            names = {name for x in secret for name in _bound(x)}
            secret = [x for x in statements if x in secret or names & _used(x)]
        helpers = _with_needs(secret, statements)
        wanted, ending = [x for x in statements if x not in helpers], ""
    wanted += [x for x in statements if _bound(x) & {"NUMBER", "POINTS"}]
    kept = _with_needs(wanted, statements)
    if any("reference" in _bound(statement) for statement in kept):
        raise ValueError("what students get uses `reference`, so it cannot be left out.")
    used = {name for statement in kept for name in _used(statement)}
    for statement in kept:
        if isinstance(statement, ast.ImportFrom) and statement not in wanted:
            statement.names = [x for x in statement.names if _bound(x) & used]
    return _laid_out([docstring, *kept], ending)


def _blanked(statement: ast.stmt, op: str) -> bool:
    """If it is the op or one of its rules, take out its body."""
    if not isinstance(statement, ast.FunctionDef):
        return False
    tasks = ["write the forward"] if statement.name == op else []
    for decorator in statement.decorator_list:
        match decorator:
            case ast.Call(ast.Attribute(ast.Name(name), "wrt"), [ast.Constant(x)]) if name == op:
                tasks.append(f"write the rule for {x!s}")
    for task in tasks:
        statement.body = ast.parse(f"raise NotImplementedError({task!r})").body
    return bool(tasks)


def _with_needs(wanted: list[ast.stmt], statements: list[ast.stmt]) -> list[ast.stmt]:
    """These statements, and those that define the names which they use, in the file's order."""
    names = {name for statement in wanted for name in _used(statement)}
    found = [x for x in statements if x in wanted or names & _bound(x)]
    return found if len(found) == len(set(wanted)) else _with_needs(found, statements)


def _used(statement: ast.stmt) -> set[str]:
    nodes = list(ast.walk(statement))
    local = {x.arg for x in nodes if isinstance(x, ast.arg)}
    return {x.id for x in nodes if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Load)} - local


def _bound(node: ast.AST) -> set[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Name(name, ast.Store()):
            return {name}
        case ast.alias(name, other):
            return {other or name.partition(".")[0]}
        case ast.comprehension():
            return set()
    return {name for child in ast.iter_child_nodes(node) for name in _bound(child)}


def _laid_out(statements: list[ast.stmt], ending: str) -> str:
    blocks = []
    for statement in statements:
        is_long = isinstance(statement, ast.FunctionDef | ast.ClassDef)
        text = ast.unparse(ast.Module([statement], []))
        blocks.append(f"\n\n{text}\n\n" if is_long else text)
    text = "\n".join([blocks[0], "", *blocks[1:], ending])
    return re.sub(r"\n{4,}", "\n\n\n", text).rstrip() + "\n"

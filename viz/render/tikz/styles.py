"""Styles for a picture's commands: one for each role that recurs, such as "gradient text"."""

import re
from collections import defaultdict
from collections.abc import Iterable

from viz.render.tikz.commands import VERBS, Command

MOST_STYLES = 12


class Styles:
    """A role's style has the options that all its commands share. Each command adds its others."""

    def __init__(self, commands: Iterable[Command]) -> None:
        looks = defaultdict(list)
        for command in commands:
            looks[_role(command), command.kind].append(command.options)
        recurring = [role for role in looks if role[0] and len(looks[role]) > 1]
        self._shared = {
            role: [option for option in looks[role][0] if all(option in o for o in looks[role])]
            for role in sorted(recurring, key=lambda role: -len(looks[role]))[:MOST_STYLES]
        }

    def definitions(self) -> list[str]:
        return [
            f"{role} {kind}/.style={{{', '.join([f'plain {kind}', *shared])}}}"
            for (role, kind), shared in self._shared.items()
        ]

    def written(self, command: Command) -> str:
        role, kind = _role(command), command.kind
        shared = self._shared.get((role, kind))
        style = f"{'plain' if shared is None else role} {kind}"
        own = [option for option in command.options if option not in (shared or [])]
        return f"\\{VERBS[kind]}[{', '.join([style, *own])}] {command.rest};"


def _role(command: Command) -> str:
    """The last telling word of its key: "arc3/gradient/text" is a gradient."""
    if "draw=arcLit" in command.options:
        return "glow"
    words = (re.match("[A-Za-z]*", part) for part in command.key.split("/"))
    telling = [word[0] for word in words if word and word[0] not in ("", "plain", *VERBS)]
    return telling[-1] if telling else ""

"""Boxes around blocks. What a box holds is laid out first, and then placed as a single block.

Until then a box has the size of its title, which gets room where no line passes.
"""

from collections.abc import Hashable, Sequence
from copy import copy

from viz.graph.placing import Gaps, Plan, place
from viz.graph.strands import Block, Kind, Link

PADDING = 7


def arrange(blocks: Sequence[Block], links: Sequence[Link], gaps: Gaps, depth: int = 0) -> Plan:
    """`depth` boxes are around all of these blocks already."""
    boxed = {block: block.boxes[depth] for block in blocks if len(block.boxes) > depth}
    if not boxed:
        return place(blocks, links, gaps)
    insides = {box: _Inside(box) for box in dict.fromkeys(boxed.values())}
    homes = {block: insides[box] for block, box in boxed.items()}
    for block, inside in homes.items():
        inside.blocks.append(block)

    leaving, entering, crossing = {}, {}, []  # a link that crosses a border is cut into pieces
    for link in links:
        source, target = homes.get(link.tail), homes.get(link.head)
        if source and source is target:
            source.links.append(link)
            continue
        crossing.append(link)
        if source:
            leaving[link] = source.exit(link)
        if target:
            entering[link] = target.entry(link)
    for inside in insides.values():
        inside.arrange(gaps, depth + 1)

    between = {}
    for link in crossing:
        out, into = leaving.get(link), entering.get(link)
        tail, leaves = homes[link.tail].at(out.head) if out else (link.tail, 0)
        head, arrives = homes[link.head].at(into.tail) if into else (link.head, 0)
        between[link] = Link(tail, head, leaves, arrives, (link.tail, link.net), link.key)
    units = dict.fromkeys(homes[block].box if block in homes else block for block in blocks)
    plan = place(list(units), list(between.values()), gaps)
    for inside in insides.values():
        along, across = plan.spots[inside.box]
        plan.include(inside.plan, along + inside.corner[0], across + inside.corner[1])
    pieces = {x: filter(None, [leaving.get(x), between.get(x, x), entering.get(x)]) for x in links}
    plan.routes = {x: [at for piece in pieces[x] for at in plan.routes[piece]] for x in links}
    return plan


class _Inside:
    """What one box holds. Each net that crosses its border has a port there."""

    def __init__(self, box: Block) -> None:
        self.box = copy(box)  # a box that is folded has a copy on each line
        self.blocks: list[Block] = []
        self.links: list[Link] = []
        self._ports: dict[Hashable, Block] = {}

    def entry(self, link: Link) -> Link:
        self.links.append(Link(self._port(link, "entry"), link.head, key=link.key))
        return self.links[-1]

    def exit(self, link: Link) -> Link:
        self.links.append(link._replace(head=self._port(link, "label")))
        return self.links[-1]

    def _port(self, link: Link, kind: Kind) -> Block:
        return self._ports.setdefault((link.tail, link.net), Block(0, 1.5, 1.5, kind))

    def at(self, port: Block) -> tuple[Block, float]:
        return self.box, self.corner[1] + self.plan.spots[port][1]

    def arrange(self, gaps: Gaps, depth: int) -> None:
        """The box grows from its title. Its line is its upper edge."""
        box, blocks = self.box, [*self.blocks, *self._ports.values()]
        plan = arrange(blocks, self.links, gaps, depth)
        box.length = max(plan.length, box.length) + 2 * PADDING
        self.plan, self.corner = plan, ((box.length - plan.length) / 2, box.below + PADDING)
        box.below += plan.breadth + 2 * PADDING

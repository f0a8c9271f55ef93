"""Blocks in columns, and the lines between them. Only sizes are known here, never text.

Lengths are `along` the forward pass and `across` it. A line bends only in the gutter between two
columns, and keeps a place of its own in each column that it passes. So none can touch a block.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, combinations
from typing import NamedTuple

from viz.graph.strands import Block, Link, stack
from viz.scene.shapes import Point

HEAD = 8  # the length of an arrowhead
TIP_ROOM = 8.5  # from one arrowhead to the next
BOX_ROOM = 3  # more between a box and what stands beside it


class Gaps(NamedTuple):
    along: float = 3
    across: float = 4


@dataclass
class Plan:
    length: float = 0
    breadth: float = 0
    crossings: int = 0
    spots: dict[Block, Point] = field(default_factory=dict)  # its start along, and its line across
    routes: dict[Link, list[Point]] = field(default_factory=dict)  # a bend joins two points
    marks: dict[Block, str] = field(default_factory=dict)  # where it is folded, with their letters

    def include(self, part: "Plan", along: float, across: float) -> None:
        """Add the blocks and routes of a part, with its corner at this point."""
        self.crossings += part.crossings
        self.spots |= {block: (x + along, y + across) for block, (x, y) in part.spots.items()}
        for link, route in part.routes.items():
            self.routes[link] = [(x + along, y + across) for x, y in route]


def place(blocks: Sequence[Block], links: Sequence[Link], gaps: Gaps) -> Plan:
    """The links into a block come before those out of it, in the order that they should arrive."""
    _assign_columns(blocks, links)
    hops_of = _hops(links)
    hops = list(dict.fromkeys(hop for pair in hops_of.values() for hop in pair))
    wires = [hop.head for hop in hops if hop.head.kind == "wire"]
    across, breadth = stack([*blocks, *wires], hops, gaps.across)
    ends = _ends(hops, across)

    count = max(block.last for block in blocks) + 1
    widths, gutters = [0.0] * count, [0.0] + [gaps.along] * (count - 1)
    for block in blocks:
        widths[block.first] = max(widths[block.first], block.length)
    for hop, (start, end) in ends.items():
        needed = gaps.along + 2.3 * math.sqrt(abs(end - start)) + _head_room(hop)
        needed += BOX_ROOM * ("box" in (hop.tail.kind, hop.head.kind))
        gutters[hop.head.first] = max(gutters[hop.head.first], needed)
    rights = list(accumulate(gutter + width for gutter, width in zip(gutters, widths)))

    spots = {}
    for block in blocks:
        spare = widths[block.first] - block.length
        after = 0 if block.kind == "leaf" else spare / 2  # a leaf stays beside its label
        spots[block] = rights[block.first] - after - block.length, across[block]
    plan = Plan(rights[-1], breadth, _crossings(ends, wires, across), spots)
    for link, (*_, arrival) in hops_of.items():
        (along, line), head = spots[link.tail], link.head
        route = [(along + link.tail.length, line + link.leaves)]
        for hop in hops_of[link]:
            (start, end), column = ends[hop], hop.head.first
            if abs(end - start) > 1e-6:
                left = rights[column - 1]
                route += [(left, start), (left + gutters[column] - _head_room(hop), end)]
        end = ends[arrival][1]
        plan.routes[link] = [*route, (spots[head][0] + _inset(head, end - across[head]), end)]
    return plan


def _assign_columns(blocks: Sequence[Block], links: Sequence[Link]) -> None:
    """Each block stands as late as it can: just before the first that uses it."""
    behind = dict.fromkeys(blocks, 0)
    for link in reversed(links):
        behind[link.tail] = max(behind[link.tail], behind[link.head] + 1)
    last = max(behind[block] for block in blocks if block.kind != "entry")
    last += any(block.kind == "entry" for block in blocks)
    for block in blocks:
        block.first = block.last = 0 if block.kind == "entry" else last - behind[block]


def _hops(links: Sequence[Link]) -> dict[Link, list[Link]]:
    """A link to the next column is one hop. A longer one hops onto a wire, and off it."""
    wires: dict[Hashable, Block] = {}
    found = {}
    for link in links:
        tail, head, leaves, arrives, net, _ = link
        if head.first == tail.last + 1:
            found[link] = [Link(tail, head, leaves, arrives)]
        else:
            wire = wires.setdefault((tail, net), Block(0, 1.5, 1.5, "wire", first=tail.last + 1))
            wire.last = max(wire.last, head.first - 1)
            found[link] = [Link(tail, wire, leaves), Link(wire, head, 0, arrives)]
    return found


def _ends(hops: Sequence[Link], across: dict[Block, float]) -> dict[Link, Point]:
    """Where each hop starts and ends. Arrowheads share out the side of their gate."""
    ends = {h: (across[h.tail] + h.leaves, across[h.head] + h.arrives) for h in hops}
    into: dict[Block, list[Link]] = defaultdict(list)
    for hop in hops:
        if hop.head.kind == "gate":
            into[hop.head].append(hop)
    for gate, arriving in into.items():
        if not gate.ordered:
            arriving.sort(key=lambda hop: ends[hop][0])
        top, bottom = across[gate] - gate.above + HEAD / 2, across[gate] + gate.below - HEAD / 2
        # With the room of those before it taken off, each tip need only be no higher than they.
        lowest = bottom - TIP_ROOM * (len(arriving) - 1)
        wanted = [min(max(ends[h][0] - n * TIP_ROOM, top), lowest) for n, h in enumerate(arriving)]
        for n, tip in enumerate(accumulate(wanted, max)):
            ends[arriving[n]] = ends[arriving[n]][0], tip + n * TIP_ROOM
    return ends


def _crossings(ends: dict[Link, Point], wires: list[Block], across: dict[Block, float]) -> int:
    gutters: dict[int, list[Point]] = defaultdict(list)
    for hop, pair in ends.items():
        gutters[hop.head.first].append(pair)
    bends = {n for n, pairs in gutters.items() if any(abs(a - b) > 1 for a, b in pairs)}
    for wire in wires:
        for n in bends.intersection(range(wire.first + 1, wire.last + 1)):
            gutters[n].append((across[wire], across[wire]))
    pairs = (pair for n in bends for pair in combinations(gutters[n], 2))
    return sum((a - c) * (b - d) < -1 for (a, b), (c, d) in pairs)


def _head_room(hop: Link) -> float:
    return HEAD if hop.head.kind == "gate" else 0


def _inset(block: Block, off_line: float) -> float:
    """How far a rounded corner has drawn back from the side, this far from the block's line."""
    radius = min(block.radius, block.above, block.length / 2)
    beyond = min(abs(off_line) - block.above + radius, radius)
    return radius - math.sqrt(radius**2 - beyond**2) if beyond > 0 else 0

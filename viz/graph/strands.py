"""Where blocks stand across the forward pass, once each has its column.

Blocks that follow one another are joined into a straight strand. The strands are put in one order
from top to bottom, packed, and then drawn towards those that they are linked to.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

ROUNDS = 4  # of drawing strands together

Kind = Literal["gate", "leaf", "label", "box", "entry", "wire"]


@dataclass(eq=False, slots=True)
class Block:
    """Something to place. It reaches `above` and `below` the line that runs through it."""

    length: float
    above: float
    below: float
    kind: Kind = "label"
    boxes: tuple["Block", ...] = ()  # those around it, outermost first
    ordered: bool = False  # whether its inputs must keep their order, as those of a − b must
    radius: float = 0  # of its corners
    first: int = 0  # its column
    last: int = 0  # the same, but for a wire


class Link(NamedTuple):
    """A line. A hop is one that crosses a single gutter, for all the links that run that way."""

    tail: Block
    head: Block
    leaves: float = 0  # how far across from the line of its tail, if that is a box with ports
    arrives: float = 0
    net: Hashable = None  # links with the same tail and net run together for as long as they can
    key: str = ""  # of its arc


@dataclass(eq=False, slots=True)
class Strand:
    offsets: dict[Block, float]  # of each block's line from the strand's
    over: dict["Strand", float] = field(default_factory=dict)  # its neighbours, and how far up
    under: dict["Strand", float] = field(default_factory=dict)
    inputs: "Pulls" = field(default_factory=list)
    users: "Pulls" = field(default_factory=list)


Pulls = list[tuple[Strand, float]]  # how far below another strand a hop would be straight
Lines = dict[Strand, float]
Hops = dict[Block, list[Link]]
Strands = dict[Block, Strand]


def stack(
    blocks: Sequence[Block], hops: Sequence[Link], gap: float
) -> tuple[dict[Block, float], float]:
    """Each block's line, and the breadth of them all."""
    into: Hops = {block: [] for block in sorted(blocks, key=lambda block: block.first)}
    out_of: Hops = {block: [] for block in into}
    for hop in hops:
        into[hop.head].append(hop)
        out_of[hop.tail].append(hop)
    strands = _joined(into, out_of)
    order = _ordered(strands, into, out_of)
    for hop in hops:
        tail, head = strands[hop.tail], strands[hop.head]
        if tail is not head:
            drop = tail.offsets[hop.tail] + hop.leaves - head.offsets[hop.head] - hop.arrives
            head.inputs.append((tail, drop))
            tail.users.append((head, -drop))
    lines, breadth = _packed(order, gap)
    return {block: lines[s] + s.offsets[block] for block, s in strands.items()}, breadth


def _joined(into: Hops, out_of: Hops) -> Strands:
    """A block goes straight on from the one input that has the longest way behind it."""
    depth: dict[Block, int] = {}
    strands: Strands = {}
    taken: set[Block] = set()
    for block, hops in into.items():
        behind = [depth[hop.tail] for hop in hops]
        depth[block] = max(behind, default=0) + (block.kind != "wire")
        longest = [hop for hop, far in zip(hops, behind) if far == max(behind)]
        hop = longest[0] if len(longest) == 1 or (longest and block.kind == "box") else None
        if hop and hop.tail not in taken and _goes_straight_on(hop, out_of[hop.tail]):
            taken.add(hop.tail)
            strand = strands[block] = strands[hop.tail]
            strand.offsets[block] = strand.offsets[hop.tail] + hop.leaves - hop.arrives
        else:
            strands[block] = Strand({block: 0})
    return strands


def _goes_straight_on(hop: Link, leaving: list[Link]) -> bool:
    """Wires go round the main line. A fork to several labels stands midway between them."""
    at_end = [other for other in leaving if other.head.first == hop.tail.last + 1]
    main = [other for other in at_end if other.head.kind != "wire"] or at_end
    return hop in main and all(other.leaves != hop.leaves for other in main if other is not hop)


def _ordered(strands: Strands, into: Hops, out_of: Hops) -> list[Strand]:
    """From the last column to the first, each input is put next to the strand that it feeds."""
    columns: dict[int, list[Block]] = defaultdict(list)
    for block in into:
        columns[block.first].append(block)
    order = list(dict.fromkeys(strands[block] for block in into if not out_of[block]))
    placed = set(order)
    for column in sorted(columns, reverse=True):
        forks = []
        for block in columns[column]:
            own, hops = strands[block], into[block]
            upper, lower = _sides(block, hops, [h for h in hops if strands[h.tail] is own])
            for side, hop in [*((0, hop) for hop in upper), *((1, hop) for hop in lower[::-1])]:
                if (new := strands[hop.tail]) not in placed:
                    if len(out_of[hop.tail]) > 1:
                        forks.append(hop.tail)
                    else:
                        order.insert(order.index(own) + side, new)
                        placed.add(new)
        for fork in dict.fromkeys(forks):
            heads = (strands[hop.head] for hop in out_of[fork])
            users = [order.index(user) for user in heads if user in placed]
            order.insert(sum(users) // len(users) + 1, strands[fork])
            placed.add(strands[fork])
    return order


def _sides(block: Block, hops: list[Link], straight: list[Link]) -> tuple[list[Link], list[Link]]:
    """The hops that reach a block from above, and those from below."""
    if block.kind == "box":
        hops = sorted(hops, key=lambda hop: hop.arrives)
    elif straight and len(hops) == 3 and not block.ordered:
        first, last = (hop for hop in hops if hop not in straight)
        return [first], [last]  # as a layer's input goes between its weights and its bias
    middle = hops.index(straight[0]) if straight else max(len(hops) // 2, 1)
    return hops[:middle], hops[middle:]


def _packed(order: list[Strand], gap: float) -> tuple[Lines, float]:
    """As narrow as can be, with each gate as near the middle of its inputs as that allows."""
    _keep_apart(order, gap)
    above = {s: max(b.above - offset for b, offset in s.offsets.items()) for s in order}
    below = {s: max(b.below + offset for b, offset in s.offsets.items()) for s in order}
    top = _pushed(order, above, down=True)
    breadth = max(top[s] + below[s] for s in order)
    bottom = _pushed(order, {s: breadth - below[s] for s in order}, down=False)
    lines = {s: (top[s] + bottom[s]) / 2 for s in order}
    free = [s for s in order if bottom[s] - top[s] > 1e-6]

    for turn in range(2 * ROUNDS):  # at first all draw together, and then the leaves give way
        for s in free:
            if pulls := s.inputs + (s.users if turn < ROUNDS else []):
                wanted = sum([lines[other] + drop for other, drop in pulls]) / len(pulls)
                lines[s] = min(max(wanted, top[s]), bottom[s])
        # Neither way of pushing leaves an overlap, so their mean has none.
        down, up = _pushed(order, lines, down=True), _pushed(order, lines, down=False)
        lines = {s: (down[s] + up[s]) / 2 for s in order}
    return lines, breadth


def _keep_apart(order: list[Strand], gap: float) -> None:
    lowest: dict[int, tuple[Strand, float]] = {}  # in each column so far, with how far it reaches
    for strand in order:
        for block, offset in strand.offsets.items():
            for column in range(block.first, block.last + 1):
                if column in lowest:
                    upper, reach = lowest[column]
                    apart = reach + gap + block.above - offset
                    apart = max(apart, strand.over.get(upper, apart))
                    strand.over[upper] = upper.under[strand] = apart
                lowest[column] = strand, offset + block.below


def _pushed(order: list[Strand], lines: Lines, down: bool) -> Lines:
    """Each strand pushes those below it out of its way, or those above it."""
    lines, sign = dict(lines), 1 if down else -1
    for strand in order if down else reversed(order):
        for other, apart in (strand.over if down else strand.under).items():
            if sign * (lines[strand] - lines[other]) < apart:
                lines[strand] = lines[other] + sign * apart
    return lines

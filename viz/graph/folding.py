"""A long graph, broken into lines as text is. A lettered mark says where an arc goes on."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from itertools import accumulate, pairwise, product
from string import ascii_lowercase

from viz.graph.nesting import arrange
from viz.graph.placing import Gaps, Plan
from viz.graph.strands import Block, Link

MARK, WIDE_MARK = 19, 30  # the width of a mark of one letter, and of two
LINE_GAP = 12
ARC_PRICE, BOX_PRICE = 22, 150  # a cut arc or box is as bad as this much more breadth
UNEVEN_PRICE = 15  # on the square of a line's length, so that lines come out alike

Lines = dict[Block, int]  # the line that each block stands on


def folded(
    blocks: Sequence[Block], links: Sequence[Link], gaps: Gaps, lines: Lines, names: Collection[str]
) -> Plan:
    """Marks are letters, which no one takes for a value, and none is one of `names`."""
    broken = {(x.tail, x.net) for x in links if lines[x.tail] != lines[x.head]}
    size, letters = MARK, [x for x in ascii_lowercase if x not in names]
    if len(broken) > len(letters):
        pairs = map("".join, product(ascii_lowercase, repeat=2))
        size, letters = WIDE_MARK, [x for x in pairs if x not in names]
    # For each net, on each line that it is on.
    marks: dict[tuple[Hashable, int], Block] = defaultdict(lambda: Block(size, size / 2, size / 2))
    links_on: dict[int, list[Link]] = defaultdict(list)
    for link in links:
        net, start, end = (link.tail, link.net), lines[link.tail], lines[link.head]
        if start != end:
            links_on[start].append(link._replace(head=marks[net, start]))
            link = Link(marks[net, end], link.head, key=link.key)
        links_on[end].append(link)
    blocks_on: dict[int, list[Block]] = defaultdict(list)
    for block in blocks:
        blocks_on[lines.get(block, 0)].append(block)
    for (_, line), mark in marks.items():
        blocks_on[line].append(mark)

    plan = Plan()
    for line in sorted(blocks_on):
        part = arrange(blocks_on[line], links_on[line], gaps)
        top = plan.breadth + (LINE_GAP + gaps.across if plan.spots else 0)
        plan.include(part, 0, top)
        plan.length, plan.breadth = max(plan.length, part.length), top + part.breadth
    downwards = sorted(marks, key=lambda place: plan.spots[marks[place]][1])
    letter_of = dict(zip(dict.fromkeys(net for net, _ in downwards), letters))
    plan.marks = {marks[net, line]: letter_of[net] for net, line in downwards}
    return plan


class Breaks:
    """Where to break: where lines are low, and few arcs and boxes are cut.

    A line may end after any of the places where gates stand in the `whole` graph.
    """

    def __init__(self, whole: Plan, links: Sequence[Link], gap: float) -> None:
        spots = whole.spots
        users: dict[Block, list[Block]] = {end: [] for x in links for end in (x.tail, x.head)}
        for link in links:
            users[link.tail].append(link.head)
        centres = {block: round(spots[block][0] + block.length / 2, 3) for block in users}
        # A label or a leaf stays with the first gate that it feeds.
        where: dict[Block, float] = {}
        for block in sorted(users, key=lambda block: -centres[block]):
            is_own = block.kind == "gate" or not users[block]
            where[block] = centres[block] if is_own else min(where[x] for x in users[block])
        places = sorted(set(where.values()))
        self.place = {block: bisect_left(places, x) for block, x in where.items()}

        count = len(places)
        self.starts, self.ends = [float("inf")] * count, [0.0] * count
        columns: dict[tuple[int, bool], float] = defaultdict(float)
        changes = [0.0] * (count + 1)  # in the price of a break, from one place to the next
        for block, n in self.place.items():
            self.starts[n] = min(self.starts[n], spots[block][0])
            self.ends[n] = max(self.ends[n], spots[block][0] + block.length)
            if block.kind in ("gate", "label"):
                columns[n, block.kind == "gate"] += block.above + block.below + gap
            if users[block]:
                changes[n] += ARC_PRICE
                changes[max(self.place[x] for x in users[block])] -= ARC_PRICE
        for box in (block for block in spots if block.kind == "box"):
            first, after = (bisect_left(places, spots[box][0] + x) for x in (0, box.length))
            changes[first] += BOX_PRICE
            changes[max(after - 1, first)] -= BOX_PRICE
        self.prices = list(accumulate(changes))
        self.breadths = [max(columns[n, True], columns[n, False]) for n in range(count)]

    def within(self, length: float) -> tuple[Lines, float, float]:
        """The best lines of at most this length, and a guess at their length and breadth."""
        best: list[tuple[float, int]] = [(0, 0)]  # for the first n places: cost, last line's start
        for end in range(1, len(self.starts) + 1):
            options: list[tuple[float, int]] = []
            breadth, left = 0.0, float("inf")
            for start in range(end - 1, -1, -1):
                breadth, left = max(breadth, self.breadths[start]), min(left, self.starts[start])
                filled = (self.ends[end - 1] - left + 2 * MARK) / length
                if options and filled > 1:
                    break
                cost = breadth + LINE_GAP + self.prices[end - 1] + UNEVEN_PRICE * filled**2
                options.append((best[start][0] + cost, start))
            best.append(min(options))
        edges = [len(self.starts)]
        while edges[0]:
            edges.insert(0, best[edges[0]][1])
        spans = [slice(*pair) for pair in pairwise(edges)]
        return (
            {block: bisect_left(edges, n + 1) - 1 for block, n in self.place.items()},
            max(max(self.ends[span]) - min(self.starts[span]) for span in spans) + 2 * MARK,
            sum(max(self.breadths[span]) + LINE_GAP for span in spans),
        )

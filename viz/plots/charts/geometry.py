"""What lies in an area, and lines cut at its edges. Lengths are in points, with y downwards."""

from typing import Any

import numpy as np

from viz.scene.areas import Area

STRAIGHT = 0.1  # a point this near the line between its neighbours adds nothing
FEW = 16  # so few points take longer to thin out than to draw
COLUMN = 0.5  # narrower than any line


def holds(area: Area, x: Any, y: Any) -> Any:
    """Of one point, or of each of an array's."""
    across = (area.left - 1 <= x) & (x <= area.right + 1)
    return across & (area.top - 1 <= y) & (y <= area.bottom + 1)


def meet(one: Area, other: Area) -> bool:
    across = one.left < other.right and other.left < one.right
    return across and one.top < other.bottom and other.top < one.bottom


def clipped(points: np.ndarray, area: Area) -> list[np.ndarray]:
    """The pieces of a line that lie in the area. A nan breaks it too."""
    if ((area[:2] <= points) & (points <= area[2:])).all():
        return [points] if len(points) > 1 else []
    starts, moves = points[:-1], np.diff(points, axis=0)
    corners = np.add(area, [-1e-6, -1e-6, 1e-6, 1e-6]).reshape(2, 1, 2)  # an edge counts as inside
    with np.errstate(all="ignore"):
        # How far along each segment it crosses each edge: ±inf if it runs beside that edge.
        crossings = np.sort((corners - starts) / moves, axis=0)
    enter, leave = crossings[0].max(axis=1).clip(min=0), crossings[1].min(axis=1).clip(max=1)
    inside = enter < leave
    goes_on = inside[:-1] & inside[1:] & (leave[:-1] == 1)
    firsts = np.flatnonzero(inside & np.append(True, ~goes_on))
    lasts = np.flatnonzero(inside & np.append(~goes_on, True))
    entries = starts[firsts] + enter[firsts, None] * moves[firsts]
    exits = starts[lasts] + leave[lasts, None] * moves[lasts]
    pieces = zip(entries, firsts, lasts, exits)
    return [np.vstack([entry, points[i + 1 : j + 1], exit]) for entry, i, j, exit in pieces]


def simplified(points: np.ndarray) -> list[tuple[float, float]]:
    """The same line through fewer points: each stretch is halved until it is straight."""
    if len(points) <= FEW:
        return list(map(tuple, points.tolist()))
    points = _thinned(points)
    places = points @ [1, 1j]
    is_kept = np.zeros(len(points), bool)
    is_kept[[0, -1]] = True
    while not is_kept.all():
        kept, stretch = np.flatnonzero(is_kept), np.cumsum(is_kept[:-1]) - 1
        start, chord = places[kept][stretch], np.diff(places[kept])[stretch] + 1e-12
        offset = places[:-1] - start
        is_bent = abs(offset - chord * (offset / chord).real.clip(0, 1)) > STRAIGHT
        if not is_bent.any():
            break
        is_kept[((kept[:-1] + kept[1:]) // 2)[stretch[is_bent]]] = True
    return list(map(tuple, points[is_kept].tolist()))


def _thinned(points: np.ndarray) -> np.ndarray:
    """Where many points share a column, as in a long noisy run: its first, top, bottom and last."""
    x, y = points.T
    firsts = np.flatnonzero(np.diff(x // COLUMN, prepend=np.nan))
    if len(points) <= 4 * len(firsts):
        return points
    lasts = np.append(firsts[1:], len(points)) - 1
    ys = [y[firsts], np.minimum.reduceat(y, firsts), np.maximum.reduceat(y, firsts), y[lasts]]
    return np.stack([[x[firsts], x[firsts], x[lasts], x[lasts]], ys]).T.reshape(-1, 2)

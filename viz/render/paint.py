"""A still, drawn by matplotlib."""

import io
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.image import BboxImage
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, ScaledTranslation, Transform, TransformedBbox
from PIL import Image

from viz.render.figures import LOOKS, blank_figure, families, themed
from viz.render.strokes import Stroke, pieces_of
from viz.scene.areas import area_of
from viz.scene.fonts import Face
from viz.scene.shapes import Bitmap, Scene, Text
from viz.scene.style import Style


def paint(scene: Scene, style: Style, on: Figure | None = None) -> Figure:
    """A figure to be changed, with an artist for each piece. Its label is the shape's key."""
    with themed(style):
        figure, transform = _page(scene, on)
        for piece in pieces_of(scene):
            look: Any = {"alpha": piece.opacity, "transform": transform, "label": piece.key}
            if isinstance(piece, Bitmap):
                figure.add_artist(_image(piece, transform))
            elif isinstance(piece, Text):
                look |= {"color": piece.color, "font": _font(piece.size, piece.face)}
                look |= {"ha": piece.align, "rotation": piece.angle, "rotation_mode": "anchor"}
                for words, y in piece.baselines():
                    if words.strip():
                        figure.text(*piece.turned(piece.x, y), words, va="baseline", **look)
            else:
                look |= {"fc": piece.fill, "ec": piece.color, "lw": piece.line}
                look |= {"ls": (0, piece.dashes) if piece.dashes else "-", "joinstyle": "round"}
                figure.add_artist(PathPatch(_path(piece), snap=False, **look))
    return figure


def print_of(scene: Scene, style: Style) -> Figure:
    """A figure that is only to be saved. With one artist for all pieces, it is a third quicker."""
    with themed(style):
        figure, transform = _page(scene)
        figure.add_artist(_Still(scene)).set_transform(transform)
    return figure


class _Still(Artist):
    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self._scene = scene

    def draw(self, renderer: Any) -> None:
        transform: Any = self.get_transform().frozen()
        pen = renderer.new_gc()
        pen.set_joinstyle("round")
        pen.set_snap(False)
        for piece in pieces_of(self._scene):
            if isinstance(piece, Bitmap):
                _image(piece, transform).draw(renderer)
                continue
            pen.set_foreground(to_rgba(piece.color, piece.opacity), isRGBA=True)
            if isinstance(piece, Text):
                for line, *start in piece.starts():
                    x, y = transform.transform(start)
                    y = renderer.get_canvas_width_height()[1] - y if renderer.flipy() else y
                    renderer.draw_text(pen, x, y, line, _font(piece.size, piece.face), piece.angle)
            else:
                pen.set_linewidth(0 if piece.color == "none" else piece.line)
                pen.set_dashes(0, [piece.line * length for length in piece.dashes] or None)
                fill = None if piece.fill == "none" else to_rgba(piece.fill, piece.opacity)
                renderer.draw_path(pen, _path(piece), transform, fill)


def _page(scene: Scene, on: Figure | None = None) -> tuple[Figure, Transform]:
    """An empty figure, and the way from the scene's points to its pixels."""
    figure = on or blank_figure(scene.width, scene.height)
    to_inches = Affine2D().scale(1 / 72, -1 / 72).translate(0, scene.height / 72)
    page: Any = figure.transFigure
    corner = ScaledTranslation(0, 0, page)  # which a cropped save moves
    return figure, to_inches + figure.dpi_scale_trans + corner


@lru_cache(maxsize=256)
def _font(size: float, face: Face) -> FontProperties:
    return FontProperties(family=families(), size=size, **LOOKS[face])


def _image(bitmap: Bitmap, transform: Transform) -> BboxImage:
    place = TransformedBbox(Bbox.from_extents(*area_of(bitmap)), transform)
    image = BboxImage(place, alpha=bitmap.opacity, zorder=1)
    image.set_data(np.asarray(Image.open(io.BytesIO(bitmap.png))))
    return image


def _path(stroke: Stroke) -> Path:
    """All its paths as one. A closed one ends with its first point again."""
    paths = [[*path, path[0]] for path in stroke.paths] if stroke.closed else stroke.paths
    ends = np.cumsum([len(path) for path in paths])
    steps = np.full(ends[-1], Path.CURVE4 if stroke.curved else Path.LINETO)
    steps[[0, *ends[:-1]]] = Path.MOVETO
    if stroke.closed:
        steps[ends - 1] = Path.CLOSEPOLY
    points = np.fromiter(chain.from_iterable(chain.from_iterable(paths)), float)
    return Path(points.reshape(-1, 2), steps)

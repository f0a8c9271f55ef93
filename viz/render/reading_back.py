"""A matplotlib figure read back into shapes, so that it too can be written in every format."""

import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path as File
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_hex, to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from matplotlib.path import Path
from matplotlib.transforms import Bbox
from PIL import Image

from viz.render.figures import DPI, themed
from viz.scene.fonts import FACES, font_files
from viz.scene.shapes import MIDDLE, Arrow, Bitmap, Point, Polygon, Scene, Shape, Text
from viz.scene.style import Style

MOST_SHAPES = 10_000  # of one scatter plot or mesh: more are kept as pixels


def paper_of(figure: Figure) -> str:
    """The colour of the page, or "none" if it is not opaque."""
    color = to_rgba(figure.get_facecolor())
    return to_hex(color) if figure.get_frameon() and color[3] == 1 else "none"


def trace(figure: Figure, style: Style) -> Scene:
    """All that a figure draws on its paper. What no shape can show becomes a Bitmap."""
    tracer = _Tracer(figure)
    with themed(style):
        figure.draw(tracer)
    tracer.add()
    width, height = figure.get_size_inches() * 72
    return Scene(width, height, tracer.shapes[paper_of(figure) != "none" :])


def with_additions(still: Scene, before: Scene, after: Scene) -> Scene:
    """A still, with what its figure gained from one tracing to another.

    So the shapes keep their names and kinds. If the figure was changed in any other way, only
    the later tracing is true to it.
    """
    drawing, words = _layers(before.shapes)
    rest = after.shapes[len(drawing) :]
    is_kept = replace(after, shapes=after.shapes[: len(drawing)]) == replace(before, shapes=drawing)
    at = next((at for at in range(len(rest) + 1) if rest[at : at + len(words)] == words), None)
    if not is_kept or at is None:
        return after
    under, over = _layers(still.shapes)
    return replace(still, shapes=[*under, *rest[:at], *over, *rest[at + len(words) :]])


def _layers(shapes: Sequence[Shape]) -> tuple[list[Shape], list[Shape]]:
    """What lies under the texts, and the texts."""
    texts: list[Shape] = [shape for shape in shapes if isinstance(shape, Text)]
    return [shape for shape in shapes if not isinstance(shape, Text)], texts


class _Tracer(RendererBase):
    """Is given the figure's pixels, with y upwards, and notes points, with y downwards."""

    def __init__(self, figure: Figure) -> None:
        super().__init__()
        self.dpi, self.page = figure.dpi, figure.bbox.frozen()
        self.shapes: list[Shape] = []
        self._pixels = RendererAgg(self.page.width, self.page.height, self.dpi)
        self._has_pixels = False
        self._faces = {font_files(face)[0].name: face for face in FACES}

    def add(self, *shapes: Shape) -> None:
        """Note shapes, above whatever has been drawn in pixels since the last ones."""
        if self._has_pixels:
            self._has_pixels = False
            layer = Image.fromarray(np.array(self._pixels.buffer_rgba()))
            self._pixels.clear()
            if box := layer.getbbox():
                self._bitmap(layer.crop(box), box[0], layer.height - box[3], 1)
        self.shapes += shapes

    def draw_path(self, gc: Any, path: Path, transform: Any, rgbFace: Any = None) -> None:
        if gc.get_hatch() or gc.get_clip_path()[0] is not None:
            self._in_pixels().draw_path(gc, path, transform, rgbFace)
            return
        path, clip = transform.transform_path(path), self._clip(gc)
        if clip is None or not len(path):
            return
        if rgbFace is not None and (fill := _paint(gc, rgbFace))[1]:
            flat = Path.make_compound_path(*(Path(r, closed=True) for r in path.to_polygons()))
            rings = flat.clip_to_bbox(clip).to_polygons() if len(flat) else []
            if points := [self._points(ring) for ring in rings]:
                self.add(Polygon("", points, fill[0], opacity=fill[1]))
        color, opacity = _paint(gc, gc.get_rgb())
        if (line := gc.get_linewidth()) and opacity:
            pattern = gc.get_dashes()[1]
            dashed = pattern is not None and tuple(float(length) / line for length in pattern)
            for piece in _pieces(path, clip):
                self.add(Arrow("", self._points(piece), color, line, 0, dashed, opacity=opacity))

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        face = self._faces.get(File(findfont(prop)).name)
        if ismath or not face or gc.get_clip_rectangle() or gc.get_clip_path()[0]:
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)  # as outlines
        elif s.strip():
            size, (color, opacity) = prop.get_size_in_points(), _paint(gc, gc.get_rgb())
            # Anchored as the user did it, so that it stays in place in a font of other widths.
            align: Any = mtext.get_horizontalalignment() if mtext and not angle else "left"
            width = self.get_text_width_height_descent(s, prop, False)[0]
            x += {"left": 0, "center": width / 2, "right": width}[align]
            ((x, y),) = self._points([(x, y)])
            turn = np.radians(angle)
            x, y = x - MIDDLE * size * np.sin(turn), y - MIDDLE * size * np.cos(turn)
            self.add(Text("", x, y, s, size, color, align, False, opacity, face, angle))

    def draw_image(self, gc: Any, x: float, y: float, im: Any, transform: Any = None) -> None:
        if gc.get_clip_path()[0] is None:
            self.add()
            self._bitmap(Image.fromarray(im[::-1]), x, y, self.get_image_magnification())
        else:
            size = [round(side / self.get_image_magnification()) for side in im.shape[1::-1]]
            self._in_pixels().draw_image(gc, x, y, np.array(Image.fromarray(im).resize(size)))

    def draw_gouraud_triangles(self, *given: Any) -> None:
        self._in_pixels().draw_gouraud_triangles(*given)

    def draw_markers(self, *given: Any, **named: Any) -> None:
        self._renderer_for(len(given[3])).draw_markers(*given, **named)

    def draw_path_collection(self, *given: Any, **named: Any) -> None:
        paths, _, offsets = given[2:5]
        self._renderer_for(max(len(paths), len(offsets))).draw_path_collection(*given, **named)

    def draw_quad_mesh(self, *given: Any) -> None:
        columns, rows = given[2:4]
        self._renderer_for(columns * rows).draw_quad_mesh(*given)

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> Any:
        return self._pixels.get_text_width_height_descent(s, prop, ismath)

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.page.width, self.page.height

    def get_image_magnification(self) -> float:
        return max(1, DPI / self.dpi)

    def points_to_pixels(self, points: Any) -> Any:
        return points * self.dpi / 72

    def flipy(self) -> bool:
        return False

    def _renderer_for(self, marks: int) -> Any:
        return self._in_pixels() if marks > MOST_SHAPES else super()

    def _in_pixels(self) -> Any:
        self._has_pixels = True
        return self._pixels

    def _clip(self, gc: Any) -> Bbox | None:
        return Bbox.intersection(gc.get_clip_rectangle() or self.page, self.page)

    def _points(self, pixels: Any) -> Sequence[Point]:
        return ((np.asarray(pixels) - (0, self.page.height)) * (72, -72) / self.dpi).tolist()

    def _bitmap(self, image: Image.Image, left: float, bottom: float, magnified: float) -> None:
        width, height = image.width / magnified, image.height / magnified
        ((x, y),) = self._points([(left + width / 2, bottom + height / 2)])
        image.save(png := io.BytesIO(), "png")
        scale = 72 / self.dpi
        self.shapes.append(Bitmap("", x, y, scale * width, scale * height, png.getvalue()))


def _paint(gc: Any, color: Any) -> tuple[str, float]:
    """A colour, and its opacity."""
    alpha = gc.get_alpha() if gc.get_forced_alpha() or len(color) == 3 else color[3]
    return to_hex(color[:3]), float(alpha)


def _pieces(path: Path, clip: Bbox) -> list[list[Point]]:
    """The unbroken stretches of a line within a rectangle, with its curves made of short steps."""
    pieces: list[list[Point]] = []
    edges = (clip.x0, clip.y0, clip.x1, clip.y1)
    flat = path.cleaned(remove_nans=True, curves=False)
    for point, code in flat.iter_segments(clip=edges, simplify=len(flat) > 128, curves=False):
        if code == Path.MOVETO:
            pieces.append([])
        pieces[-1].append(pieces[-1][0] if code == Path.CLOSEPOLY else tuple(point))
    return [piece for piece in pieces if len(piece) > 1]

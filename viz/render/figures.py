"""matplotlib figures that look the same whatever the user's own rcParams say."""

import io
import zlib
from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogFormatter, LogFormatterMathtext
from matplotlib.transforms import Bbox

from autodiff import number
from viz.scene.areas import Area
from viz.scene.fonts import Face, font_files
from viz.scene.slide import MARGIN, TITLE_SIZE
from viz.scene.style import Style
from viz.scene.text import shorten

DPI = 144  # a slide is 1920 × 1080 pixels
LOOKS: dict[Face, Any] = {"regular": {}, "italic": {"style": "italic"}, "bold": {"weight": 700}}


@cache
def families() -> list[str]:
    """Make the bundled fonts known to matplotlib, and give their names in order of preference."""
    names = ["arcgrad Sans", "arcgrad CJK"]  # so that a system font is never taken instead
    for face, look in LOOKS.items():
        for name, path in zip(names, font_files(face)):
            entry = font_manager.FontEntry(str(path), name=name, size="scalable", **look)
            font_manager.fontManager.ttflist.append(entry)
    return names


def themed(style: Style) -> AbstractContextManager[None]:
    """A block in which matplotlib has its factory settings, with our fonts and colours."""
    colors, paper = style.colors, style.paper
    settings: dict[Any, Any] = {
        name: value
        for name, value in dict.items(matplotlib.rcParamsDefault)
        if not name.startswith(("backend", "interactive"))
    }
    settings |= {
        "font.family": families(),
        "font.size": 18,
        "text.color": colors.ink,
        "text.hinting": "no_hinting",  # so that a text's width is in proportion to its size
        "text.parse_math": False,
        "figure.facecolor": paper,
        "figure.edgecolor": "none",
        "axes.facecolor": paper,
        "axes.edgecolor": colors.muted,
        "axes.labelcolor": colors.ink,
        "axes.linewidth": 1.2,
        "axes.prop_cycle": cycler(color=colors.series),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 20,
        "grid.color": colors.faint,
        "legend.edgecolor": colors.faint,
        "legend.facecolor": colors.background,
        "lines.linewidth": 3,
        "lines.markersize": 10,
        "xtick.color": colors.muted,
        "ytick.color": colors.muted,
    }
    return matplotlib.rc_context(settings)


def blank_figure(width: float, height: float) -> Figure:
    """An empty page of so many points. Call it inside `themed`."""
    figure = Figure(figsize=(width / 72, height / 72), dpi=DPI)
    FigureCanvasAgg(figure)
    return figure


def titled_figure(style: Style) -> Figure:
    """A slide with constrained layout. Call it inside `themed`."""
    figure = blank_figure(*style.points)
    figure.set_layout_engine("constrained", w_pad=MARGIN / 72, h_pad=MARGIN / 72 / 2)
    if style.title:
        title = shorten(style.title, TITLE_SIZE, style.points[0] - 2 * MARGIN, 3, style.math)
        figure.suptitle(title, fontsize=TITLE_SIZE)
    return figure


def write_out_powers(figure: Figure) -> None:
    """A log axis writes 10² as a formula, which would be shown as typed, dollars and all."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if isinstance(axis.get_major_formatter(), LogFormatterMathtext):
                axis.set_major_formatter(lambda x, _: number(x))
            if isinstance(axis.get_minor_formatter(), LogFormatterMathtext):
                axis.set_minor_formatter(LogFormatter())


def settle(figure: Figure, style: Style) -> Figure:
    """Constrained layout creeps a little on every run, so it is run once, for all formats."""
    if figure.get_layout_engine() is not None:
        with themed(style):
            figure.draw_without_rendering()
            figure.set_layout_engine(None)
    return figure


def saved(figure: Figure, style: Style, area: Area, format: str, **settings: Any) -> bytes:
    """A file of that part of the page, in a format of matplotlib's."""
    file = io.BytesIO()
    with themed(style):
        if format == "png":  # on flat colours, this is as small and quicker
            settings["pil_kwargs"] = {"compress_type": zlib.Z_RLE}
        figure.savefig(file, format=format, bbox_inches=_inches(area, figure), **settings)
    return file.getvalue()


def pdf_of(pages: Iterable[tuple[Figure, Style, Area]]) -> bytes:
    from matplotlib.backends.backend_pdf import PdfPages  # slow to import

    file = io.BytesIO()
    with themed(Style()), PdfPages(file, metadata={"CreationDate": None}) as pdf:
        for figure, style, area in pages:
            with themed(style):
                pdf.savefig(figure, bbox_inches=_inches(area, figure))
    return file.getvalue()


def _inches(area: Area, figure: Figure) -> Bbox | None:
    """An area as matplotlib takes it, or None for the whole page."""
    width, height = figure.get_size_inches()
    left, top, right, bottom = np.divide(area, 72)
    if np.allclose((left, top, right, bottom), (0, 0, width, height)):
        return None
    return Bbox.from_extents(left, height - bottom, right, height - top)

"""What every picture shares: options, colours, wording, fonts, and saving.

A plot is ordinary matplotlib::

    def parabola(**options: Unpack[Options]) -> Picture:
        style = Style.of(options, title="A parabola")
        with plotting(style) as figure:
            figure.subplots().plot(xs, xs**2, color=style.colors.blue)
        return Picture(figure, style)

A diagram is a `Scene` of boxes, arrows and texts, which `diagram` scales to the slide::

    shapes = [Box("a", 50, 20, 100, 40, colors.panel), Text("a/name", 50, 20, "a", 18, colors.ink)]
    diagram(Scene(100, 40, shapes), style, Frame(lit={"a"}))
"""

from viz.drawing.colors import Colors as Colors
from viz.drawing.colors import blend as blend
from viz.drawing.figures import plotting as plotting
from viz.drawing.fonts import LINE_HEIGHT as LINE_HEIGHT
from viz.drawing.fonts import shorten as shorten
from viz.drawing.fonts import text_size as text_size
from viz.drawing.fonts import text_width as text_width
from viz.drawing.fonts import wrap as wrap
from viz.drawing.picture import Picture
from viz.drawing.scene import Arrow as Arrow
from viz.drawing.scene import Box as Box
from viz.drawing.scene import Detail as Detail
from viz.drawing.scene import Frame as Frame
from viz.drawing.scene import Scene as Scene
from viz.drawing.scene import Shape as Shape
from viz.drawing.scene import Text as Text
from viz.drawing.slide import Slide as Slide
from viz.drawing.slide import diagram as diagram
from viz.drawing.slide import room as room
from viz.drawing.style import Options as Options
from viz.drawing.style import Style as Style
from viz.drawing.wording import languages, words

__all__ = ["Picture", "languages", "words"]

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

A `Column` stacks text and scenes, such as `picture.still()`, and `Picture(scene)` is a whole page.
"""

from viz.picture import Picture, diagram, plotting
from viz.render.html.webpages import template, web_page
from viz.render.html.writing import written
from viz.render.webfonts import font_css
from viz.scene.colors import Colors, blend
from viz.scene.column import Column, paginated
from viz.scene.shapes import Arrow, Box, Detail, Frame, Polygon, Scene, Shape, Text
from viz.scene.slide import Slide, room
from viz.scene.style import Options, Style
from viz.scene.text import LINE_HEIGHT, shorten, text_size, text_width, wrap
from viz.scene.wording import languages, words

__all__ = [
    "LINE_HEIGHT",
    "Arrow",
    "Box",
    "Colors",
    "Column",
    "Detail",
    "Frame",
    "Options",
    "Picture",
    "Polygon",
    "Scene",
    "Shape",
    "Slide",
    "Style",
    "Text",
    "blend",
    "diagram",
    "font_css",
    "languages",
    "paginated",
    "plotting",
    "room",
    "shorten",
    "template",
    "text_size",
    "text_width",
    "web_page",
    "words",
    "wrap",
    "written",
]

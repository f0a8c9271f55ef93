"""Text beside a picture, as HTML that the browser can wrap."""

from html import escape

from viz.render.svg import svg_of_shape
from viz.render.webfonts import FALLBACKS
from viz.scene import Text, lines_of, text_size
from viz.scene.text import runs_of

EM = 100  # large, so that rounded coordinates are exact enough


def written(text: str, math: bool) -> str:
    """The text as typed. With `math`, each formula in it is a small picture on its baseline."""
    return "\n".join(
        "".join(_formula(run) if is_formula else escape(run) for run, is_formula in runs)
        for runs in (runs_of(line, math) for line in lines_of(text))
    )


def _formula(source: str) -> str:
    """In the page's own --letters, where it embeds a font."""
    try:
        width, height = text_size(source, EM, math=True)
    except ValueError:  # a panel quotes a line of Python, whose dollars need be no formula
        return escape(source)
    text = Text("", 0, height / 2, source, EM, "currentColor", "left", math=True)
    ((_, baseline),) = text.baselines()
    look = f"width: {width / EM:.3f}em; vertical-align: {(baseline - height) / EM:.3f}em"
    look += f"; overflow: visible; font-family: var(--letters, {FALLBACKS})"
    box = f'viewBox="0 0 {width:.1f} {height:.1f}" style="{look}"'
    return f'<svg {box} role="img" aria-label="{escape(source)}">{svg_of_shape(text)}</svg>'

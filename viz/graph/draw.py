"""`graph` has the value and the gradient on every arc, and `backprop` takes one arc to a slide."""

from collections.abc import Collection
from functools import cache
from typing import Any, Unpack

from viz.deck import Deck
from viz.graph.captions import fault_of, gradients_of, note
from viz.graph.dot import dot_source
from viz.graph.fitting import Fitting
from viz.graph.groups import Groups
from viz.graph.layouts import Layout
from viz.graph.outline import Outline
from viz.graph.pages import page
from viz.graph.pen import Content
from viz.graph.reading import Choice, Graph, Outputs
from viz.graph.story import Story
from viz.picture import Picture, diagram
from viz.scene import Frame, Options, Scene, Style


def graph(
    root: Outputs,
    *,
    show: str = "numbers",
    local: bool = False,
    tangent: Choice | None = None,
    collapse: bool | Groups | Collection[Groups] = False,
    highlight: Choice | Collection[Choice] | None = None,
    blanks: bool | Choice | Collection[Choice] = False,
    around: Choice | None = None,
    depth: int | None = None,
    seed: Any = None,
    **options: Unpack[Options],
) -> Picture:
    """Draw all that `root` was computed from. No `backward()` is needed, and no `.grad` changes.

    Each arc shows the value that went forwards and its own share of the gradient that came back;
    with `local`, as upstream × local = contribution. `show` may ask for "formulas", "shapes" or
    "derivatives" in place of these. With `tangent=x`, arcs show ∂value/∂x going forwards.

    `collapse` draws groups as single nodes: all, or some. `highlight` lights the
    paths from a node to the root. `blanks` leaves gradients to be filled in: all, or those of some
    nodes. A node is given as a Value or by its name. `root` may be a list of outputs. An array
    root needs a `seed`, as in `backward`, and so does an array `tangent`.

    `root` may be of another engine, shaped like micrograd's. Where its `.grad` differs from what
    is drawn, the node says so, and the first wrong one is lit.

    Up to 400 arcs are drawn whole, on a page that grows if it must. Beyond that, or where `size`
    is too small, groups close. Failing that, the graph is cut to what lies `around` one node (the
    highlighted one, or the root), and says so. `depth` sets how many arcs away a cut reaches.
    """
    if tangent is not None and (local or show != "numbers"):
        raise ValueError("tangent= shows numbers going forwards, so leave out local= and show=")
    style, whole = Style.of(options), Graph(root, seed, show == "numbers", tangent)
    hidden = whole.nodes if blanks is True else []
    if not isinstance(blanks, bool):
        hidden = whole.find(blanks, "blanks")
    content = Content(show, local, set(hidden))

    sources = [] if highlight is None else whole.find(highlight, "highlight")
    paths = whole.paths_from(sources)
    caption, faults = "", []
    if tangent is None and show == "numbers":
        if highlight is None and blanks is False and whole.fault is not None:
            caption, faults = fault_of(whole, style), [whole.fault]
        else:
            caption = gradients_of(whole, [x for x in sources if x not in content.blanks], style)
    centres = (sources or faults)[:1] if around is None else [whole.one(around, "around")]
    can_grow = "size" not in options and around is None
    followed = paths if around is None else ()
    fitting = Fitting(style, content, lambda view: [caption], can_grow, centres, followed, depth)
    kept = [*sources, *centres, *([] if whole.tangent is None else [whole.tangent])]
    layout, page_style = fitting.fitted(Outline(whole, whole.parts.chosen(collapse), kept))

    def staged(layout: Layout) -> tuple[Scene, list[Frame]]:
        view = layout.view
        lit = view.keys_on(paths) | {view.vertices[x] for x in faults if x in view.vertices}
        dimmed = {*view.vertices.values(), *view.arcs.values()} - lit if sources else ()
        return layout.scene(), [Frame(caption, lit=lit, dimmed=dimmed)]

    (scene, [frame]), remark = staged(layout), note(layout.view, style)
    picture = diagram(scene, page_style, frame, remark, lambda: dot_source(layout, frame))
    picture.page = lambda: page(fitting, layout, staged)
    return picture


def backprop(
    root: Outputs,
    *,
    forward: bool = False,
    show: str = "numbers",
    local: bool = False,
    collapse: bool | Groups | Collection[Groups] = False,
    around: Choice | None = None,
    depth: int | None = None,
    seed: Any = None,
    **options: Unpack[Options],
) -> Deck:
    """Slides on which the gradient travels back from `root`, with each arc's arithmetic.

    With `forward`, the values travel first. The other options are those of `graph`. Groups close
    until the graph fits the slide, and a graph that is cut steps through the arcs that it shows.

    On the page (.html), a click on an arc shows its formula and a click on a leaf its paths.
    A click on a group opens or closes it.
    """
    style, whole = Style.of(options), Graph(root, seed)
    around = whole.fault if around is None else around
    centres = [] if around is None else [whole.one(around, "around")]
    story = cache(lambda view: Story(view, style, forward))
    content = Content(show, local, stepped=True)
    fitting = Fitting(style, content, lambda view: story(view).captions, False, centres, (), depth)
    layout, _ = fitting.fitted(Outline(whole, whole.parts.chosen(collapse), centres))
    return page(fitting, layout, lambda each: story(each.view).on(each))

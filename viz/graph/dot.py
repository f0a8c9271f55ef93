"""A picture of a graph as Graphviz source, for the user's own tools."""

from collections.abc import Iterable
from typing import Any

from viz.graph.captions import note
from viz.graph.groups import Part
from viz.graph.labels import arc_label, constant_label, factor_label, vertex_label
from viz.graph.layouts import Layout
from viz.scene import Frame, blend
from viz.scene.text import lines_of


def dot_source(layout: Layout, frame: Frame) -> str:
    import graphviz

    def literal(texts: Iterable[str]) -> str:
        """Graphviz would read `\\n`, `&amp;` and `<b>` in a label as instructions."""
        lines = (line for text in texts if text for line in lines_of(text))
        return graphviz.nohtml("\\n".join(graphviz.escape(x.replace("&", "&amp;")) for x in lines))

    def glow(key: str) -> dict[str, str]:
        look = {"penwidth": "3", "color": blend(colors.lit, colors.ink, 0.7)}
        return look if key in frame.lit else {}

    def fill(into: Any, box: Part | None) -> None:
        """Add the vertices and the boxes that lie directly in this box."""
        for x, around in homes.items():
            if (around[-1] if around else None) is not box:
                continue
            if x in view.vertices:
                shape = "solid" if not isinstance(x, Part) and x.op is None else "rounded"
                key, text = view.vertices[x], literal([vertex_label(pen, x).text])
                into.node(key, text, style=shape, **glow(key))
            else:
                with into.subgraph(name=f"cluster_{x.key}") as inner:
                    inner.attr(label=literal([x.name]), color=colors.purple, style="rounded")
                    fill(inner, x)

    pen = layout.pen
    view, style, colors = pen.view, pen.style, pen.colors
    font = {"fontname": "sans-serif", "fontcolor": colors.ink}
    dot = graphviz.Digraph(
        graph_attr={"rankdir": style.direction, **font},
        node_attr={"shape": "box", "color": colors.ink, **font},
        edge_attr={"color": colors.muted, **font},
    )
    legend = "     ".join(card.text for card in layout.blocks.legend[:3])
    paper = "transparent" if style.transparent else colors.background
    dot.attr(label=literal([style.title or "", legend, note(view, style)]), bgcolor=paper)
    homes: dict[Any, list[Part]] = {
        x: [part for part in view.outline.around(x) if part in view.boxed]
        for x in [*view.vertices, *view.boxed]
    }
    fill(dot, None)
    for arc, key in view.arcs.items():
        head = view.vertices[arc.head]
        if arc.tail is None:
            text = literal([constant_label(pen, arc).text])
            dot.node(key, text, color=colors.faint, fontcolor=colors.muted)
            dot.edge(key, head, style="dashed")
            continue
        forward, backward = arc_label(pen, arc)
        factor = [] if arc.factor is None else [factor_label(pen, arc)]
        text = literal(card.text for card in [*forward, *backward, *factor])
        dot.edge(view.vertices[arc.tail], head, text, **glow(key))
    return dot.source

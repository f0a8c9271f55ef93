"""A plot as a matplotlib figure: its painted shapes, under see-through Axes for the user."""

from dataclasses import replace
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from viz.plots.limits import limits
from viz.render.figures import blank_figure, themed
from viz.render.paint import paint
from viz.scene import still


class Overlay(Axes):
    """It draws no axis of its own, so it passes new limits and labels on to the plot."""

    def change(self, **fields: Any) -> None:
        """`figure_of` puts the plot's own in its place. A pickled copy has no plot to tell."""

    def __getstate__(self) -> Any:
        state: Any = super().__getstate__()
        return {name: x for name, x in state.items() if name != "change"}

    def set_xlabel(self, xlabel: str, *args: Any, **look: Any) -> Any:
        self.change(xlabel=str(xlabel))
        return super().set_xlabel(xlabel, *args, **look)

    def set_ylabel(self, ylabel: str, *args: Any, **look: Any) -> Any:
        self.change(ylabel=str(ylabel))
        return super().set_ylabel(ylabel, *args, **look)


def figure_of(plot: Any) -> Figure:
    """It is painted again whenever the user gives its Axes other limits or labels."""
    width, height = plot.style.points
    painted: list[Any] = []

    def repaint() -> None:
        for artist in painted:
            artist.remove()
        others = set(figure.get_children())
        plot.scene, areas = plot.layout(plot.style)
        paint(still(plot.scene, plot.frame, plot.style), plot.style, figure)
        painted[:] = [artist for artist in figure.get_children() if artist not in others]
        for axes, area in zip(overlays, areas):
            corner = (area.left / width, 1 - area.bottom / height)
            axes.set_position((*corner, area.width / width, area.height / height))

    def overlay(index: int) -> Axes:
        panel, axes = plot.panels[index], Overlay(figure, (0, 0, 1, 1), zorder=2)
        axes.set(yscale="log" if panel.log else "linear", xlim=panel.xlim, ylim=panel.ylim)
        axes.set_axis_off()

        def change(**fields: Any) -> None:
            plot.panels[index] = replace(plot.panels[index], **fields)
            repaint()

        def follow_limits(_: Axes) -> None:
            try:
                change(xlim=limits(axes.get_xlim(), "xlim"), ylim=limits(axes.get_ylim(), "ylim"))
            finally:  # after limits that are refused, marks must still land in the right place
                axes.set_xlim(plot.panels[index].xlim, emit=False)
                axes.set_ylim(plot.panels[index].ylim, emit=False)

        axes.change = change  # type: ignore[method-assign]
        for event in ("xlim_changed", "ylim_changed"):
            axes.callbacks.connect(event, follow_limits)
        return figure.add_axes(axes)

    with themed(plot.style):
        figure = blank_figure(width, height)
        overlays = [overlay(index) for index in range(len(plot.panels))]
    repaint()
    return figure

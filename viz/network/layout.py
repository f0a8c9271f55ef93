"""A network with all its labels, put in place by the plan that suits it best."""

from viz.network.chart import Chart
from viz.network.neurons import loss_arc_key
from viz.network.plans import BAND_GAP, GAP, LOSS_GAP, Band, LayerSize, Sizes, best_sizes
from viz.network.stencils import SIZE, Card, Stencil
from viz.scene import Arrow, Compass, Scene, Shape, Style, Text
from viz.scene.shapes import Point

LARGEST_SCALE = 1.35
LONGEST_STRETCH = 150
HEAD = 10


def lay_out(chart: Chart, style: Style, room: tuple[float, float]) -> tuple[Scene, float]:
    """The chart in a scene of the size of `room`, and the size that its text has there."""
    sizes = best_sizes(chart, Compass(style, *room))
    # Past full size, some of the spare room goes to the lines between the layers.
    scale = min(sizes.fit, max(1, 0.85 * sizes.fit), LARGEST_SCALE)
    compass = Compass(style, room[0] / scale, room[1] / scale)
    shapes = _Drawing(chart, sizes, style, compass).shapes
    shapes.sort(key=lambda shape: not isinstance(shape, Arrow))  # lines pass behind cards
    return Scene(*room, [shape.placed(scale, 0, 0) for shape in shapes]), SIZE * scale


class _Drawing:
    """Points are (along, across) until the compass turns them."""

    def __init__(self, chart: Chart, sizes: Sizes, style: Style, compass: Compass) -> None:
        self.loss, self.sizes, self.colors, self.compass = chart.loss, sizes, style.colors, compass
        self.shapes: list[Shape] = []
        bands = sizes.bands
        self.stretch = min(LONGEST_STRETCH, *((compass.along - b.along) / b.tangle for b in bands))
        start = (compass.along - max(b.along + self.stretch * b.tangle for b in bands)) / 2
        spare = (compass.across - sizes.across) / len(bands)
        spare = min(spare, 0.9 * max(band.across for band in bands))
        top = (compass.across - sizes.across - spare * len(bands)) / 2
        for band in bands:
            self._band(band, start, top + band.headroom, band.across + spare)
            top += band.headroom + band.across + spare + BAND_GAP

    def _band(self, band: Band, start: float, top: float, across: float) -> None:
        outlets: list[Point] = []
        loss = self.loss if band is self.sizes.bands[-1] else None
        for layer in band.layers:
            longer_funnel = min(self.stretch / 4, 30) if layer.arcs else 0
            start += layer.margin + layer.fan + layer.tangle * self.stretch - longer_funnel
            end = start + layer.along + longer_funnel
            self._heading(layer, start, end, top - band.headroom, top)

            count, middle, pitch = layer.count, top + across / 2, _pitch(layer, across)
            if layer is band.layers[0] and count > 4 and band.layers[1].count == 1:
                # A long list into one neuron reads best with each source level with its label.
                fed = band.layers[1]
                pitch = max(_label_step(fed, _pitch(fed, across)), layer.slot)
                middle -= min((fed.arcs - count) * pitch, across - count * pitch) / 2
            if loss and self.sizes.plan.loss_aside and layer is band.layers[-1]:
                centre, pitch, reach = self.sizes.aside(across)
                middle = top + centre
                self._loss_aside(loss, layer, (end, middle), reach)
            centres = [middle + (row - (count - 1) / 2) * pitch for row in range(count)]
            for row, (card, centre) in enumerate(zip(layer.column.cards, centres)):
                self._arcs(layer, row, outlets, start, (end - layer.card_along, centre), pitch)
                self._card(layer.cards, card, (end - layer.card_along / 2, centre))
            outlets = [(end, centre) for centre in centres]
            start = end + layer.margin
        if loss and not self.sizes.plan.loss_aside:
            self._loss_after(loss, outlets, (start + LOSS_GAP, top + across / 2))

    def _heading(
        self, layer: LayerSize, start: float, end: float, top: float, bottom: float
    ) -> None:
        if not layer.heading:
            return
        point, color = self.compass.point, self.colors.muted
        if self.compass.upright:
            x, y = point(end - layer.card_along / 2, top)
            self.shapes.append(Text("heading", x, y, layer.heading, SIZE, color, "left"))
            return
        x, y = point((start + end) / 2, bottom - 4 - layer.heading_across / 2)
        rule = [point(start, bottom - 6), point(end, bottom - 6)]
        self.shapes.append(Text("heading", x, y, layer.heading, SIZE, color))
        self.shapes.append(Arrow("heading", rule, self.colors.faint, head=0))

    def _arcs(
        self,
        layer: LayerSize,
        neuron: int,
        outlets: list[Point],
        start: float,
        inlet: Point,
        pitch: float,
    ) -> None:
        step = _label_step(layer, pitch)
        straight_edge = max(layer.card_across - 2 * min(layer.cards.radius, 16), 0)
        for row, label in enumerate(layer.column.labels[neuron * layer.arcs :][: layer.arcs]):
            across = inlet[1] + (row - (layer.arcs - 1) / 2) * step
            tip = (inlet[0] - 1, inlet[1] + _spread(row, layer.arcs, straight_edge, step))
            if label.kind == "weight":
                self._line(label.key, outlets[row], (start, across), label.color, 0)
            self._line(label.key, (start + layer.label_along, across), tip, label.color, HEAD)
            self._card(layer.labels, label, (start + layer.label_along / 2, across))

    def _loss_after(self, loss: Card, outlets: list[Point], inlet: Point) -> None:
        sizes, (along, across) = self.sizes, inlet
        self._card(sizes.loss, loss, (along + sizes.loss_along / 2, across))
        for row, outlet in enumerate(outlets):
            tip = (along - 1, across + _spread(row, len(outlets), sizes.loss_across - 24, 14))
            self._line(loss_arc_key(row), outlet, tip, self.colors.muted, HEAD)

    def _loss_aside(self, loss: Card, last: LayerSize, outlet: Point, reach: float) -> None:
        sizes, (end, centre) = self.sizes, outlet
        output = end - last.card_along / 2
        furthest = max(end, end - last.along + sizes.loss_along) - sizes.loss_along / 2
        place = min(output, furthest), centre + reach + sizes.loss_across / 2
        self._card(sizes.loss, loss, place)
        ends = [(output, centre + last.card_across / 2), (output, centre + reach - 1)]
        points = [self.compass.point(*point) for point in ends]
        self.shapes.append(Arrow(loss_arc_key(0), points, self.colors.muted, 2, HEAD))

    def _card(self, stencil: Stencil, card: Card, centre: Point) -> None:
        self.shapes += stencil.draw(card, *self.compass.point(*centre), self.colors)

    def _line(self, key: str, start: Point, end: Point, color: str, head: float) -> None:
        """An S-shaped Bézier that leaves and arrives along the forward pass."""
        bend = (0.45 if head else 0.3) * (end[0] - start[0] - head)
        controls = [(start[0] + bend, start[1]), (end[0] - head - bend, end[1])]
        points = [self.compass.point(*point) for point in (start, *controls, end)]
        self.shapes.append(Arrow(key, points, color, 2, head, curved=True))


def _pitch(layer: LayerSize, across: float) -> float:
    """From one neuron to the next."""
    return min(across / layer.count, max(1.6 * layer.slot, 170))


def _label_step(layer: LayerSize, pitch: float) -> float:
    """From one of a neuron's labels to the next."""
    least = layer.label_across + GAP
    return min(max(least, (pitch - 22) / max(layer.arcs, 1)), least + 18)


def _spread(row: int, count: int, extent: float, widest_step: float) -> float:
    """The offset of one of `count` points that share an extent."""
    return (row - (count - 1) / 2) * min(extent / max(count - 1, 1), widest_step)

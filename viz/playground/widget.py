"""`play`: the playground as a notebook widget, on the user's own model or function."""

import copy
from typing import Any

import numpy as np

import autodiff
import nn
from viz.inputs import floats
from viz.network.reading import Loss, Reading
from viz.playground.examples import weights_of
from viz.playground.function_view import FunctionView
from viz.playground.network_view import NetworkView
from viz.playground.page import script, style_sheet
from viz.playground.playground import Playground
from viz.playground.refusals import Refusal
from viz.playground.screen import NAMES
from viz.playground.spreadsheets import MOST_COLUMNS, MOST_ROWS, text_of
from viz.playground.training import LOSSES, OWN, OwnModel, check_sizes
from viz.playground.view import Host, Setting, View
from viz.scene import Style

RENDER = """
export default { render({ model, el }) {
  const waiting = new Map();
  model.on("msg:custom", ({ id, reply }) => { waiting.get(id)?.(reply); waiting.delete(id); });
  const ask = (request) => new Promise((resolve) => {
    const id = Math.random().toString(); // a widget may be shown twice
    waiting.set(id, resolve);
    model.send({ id, request });
  });
  return mount(el, { ask, address: model.get("address") }).leave;
} };
"""


def play(thing: Any, /, *data: Any, **values: Any) -> Any:
    """A live playground in a notebook: `play(model, X, y)`, or `play(f, w=2, x=3)`.

    It works on a copy, so the model stays as it is. A model also takes `loss`, `lr` and `names`.
    Both take `lang` and `theme`.
    """
    try:
        import anywidget
        import traitlets
    except ImportError:
        raise ImportError("viz.play needs: pip install anywidget cloudpickle") from None
    playground = playground_of(thing, *data, **values)

    class Widget(anywidget.AnyWidget):
        _esm, _css = script() + RENDER, style_sheet()
        address = traitlets.Unicode().tag(sync=True)  # so that it is shown again as it was left

    def answer(widget: Widget, message: dict[str, Any], buffers: Any) -> None:
        reply = playground.answer(message["request"])
        widget.send({"id": message["id"], "reply": reply})
        widget.address = reply.get("address", widget.address)

    widget = Widget()
    widget.on_msg(answer)
    return widget


def playground_of(thing: Any, /, *data: Any, **values: Any) -> Playground:
    page = {key: values.pop(key) for key in ("lang", "theme") if key in values}
    if page.get("lang", "en") not in NAMES:
        raise ValueError(f"lang must be one of {', '.join(NAMES)}, not {page['lang']!r}")
    view: View
    if isinstance(thing, nn.Module) and len(data) in (2, 3):
        own = _own_model(thing, *data, **values)
        name, view = "network", NetworkView(example=OWN, **copy.deepcopy(own.start))
    elif callable(thing) and values and not data:
        numbers = {name: floats(x, name).tolist() for name, x in values.items()}
        name, view, own = "formula", FunctionView(values=numbers), copy.deepcopy(thing)
    else:
        raise TypeError("call viz.play(model, X, y), or viz.play(f, w=2, x=3) with f's arguments")
    trial, host = copy.deepcopy(view), Host(own=own)
    trial.setting = Setting(host, Style(**page))
    with np.errstate(all="ignore"):
        trial.shown()  # so that a mistake is raised in the cell
    return Playground({name: view}, host, **page)


def _own_model(
    model: nn.Module, X: Any, y: Any, loss: Loss = nn.mse_loss, lr: float = 0.01, names: Any = None
) -> OwnModel:
    sizes = nn.Anatomy(model).sizes
    check_sizes(sizes)
    inputs, targets = floats(X, "X"), floats(y, "y")
    if inputs.size == sizes[0] and inputs.ndim < 2:  # one row
        inputs, targets = inputs.reshape(1, -1), targets[None]
    if not inputs.ndim or inputs.shape[:1] != targets.shape[:1] or not inputs.size:
        raise ValueError(
            f"X and y need a row for each case, not {inputs.shape} and {targets.shape}"
        )
    rows = np.hstack([each.reshape(len(each), -1) for each in (inputs, targets)])
    if len(rows) > MOST_ROWS or rows.shape[1] > MOST_COLUMNS:
        raise Refusal("table", rows=MOST_ROWS, columns=MOST_COLUMNS)

    twin = copy.deepcopy(model)
    target = targets[0].astype(int if np.asarray(y).dtype.kind in "iu" else float)
    reading = Reading(twin, inputs[0], target, loss, names or getattr(X, "columns", None))
    if not set(model.parameters()).isdisjoint(autodiff.nodes(reading.root)):
        raise ValueError(
            "the loss or the forward reads the model's own weights, which the playground's copy "
            "would not change. Leave a penalty out, and reach the weights through self."
        )
    header = [node.name for node in reading.inputs]
    is_named = header != [node.symbol for node in reading.inputs]
    is_named &= all(any(map(str.isalpha, name)) for name in header)  # 0 and 1 would read as data
    header += [f"y{n + 1}" for n in range(rows.shape[1] - sizes[0])]
    start = {
        "data": text_of(header if is_named else [], rows),
        "sizes": sizes,
        "loss": next((name for name, each in LOSSES.items() if each is loss), OWN),
        "optimizer": "sgd",
        "rate": float(lr),
        "weights": weights_of(twin),
    }
    return OwnModel(twin, loss, np.asarray(target), start)

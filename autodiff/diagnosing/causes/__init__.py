"""Each cause, as a function from what was watched to its findings."""

from typing import Any

from ..findings import TITLES, Finding
from ..watcher import Watcher
from .arithmetic import broadcast, nan, wrong_rule
from .blockages import flat_layer, vanishing_gradient
from .idle import never_updated, no_gradient, stands_still
from .order import never_zeroed, rebuilt, running_total, stale_loss, zeroed_early
from .steps import climbs, diverges, wrong_sign, wrong_update


def causes(watcher: Watcher) -> list[Finding]:
    """Root causes first, and each once for a line."""
    found = zeroed_early(watcher) + no_gradient(watcher)
    has_gradients = not found
    for run in watcher.runs:
        upsets = wrong_rule(run) + (running_total(run) or stale_loss(run))
        upsets += rebuilt(run, watcher) or never_zeroed(run)
        upsets = upsets or wrong_update(run) or wrong_sign(run, watcher) or diverges(run, watcher)
        found += upsets + broadcast(run)
        if has_gradients and not run.nan:
            # After an upset the weights are in a state that says nothing about the model.
            blocks = [] if upsets or run.is_sequel else flat_layer(run) or vanishing_gradient(run)
            found += blocks + never_updated(run, is_blocked=bool(blocks))
    if not any(finding.kind in ("wrong update", "wrong sign", "diverges") for finding in found):
        found += nan(watcher)  # otherwise it is only where the growing numbers ran out
    found = found or [x for run in watcher.runs for x in stands_still(run) or climbs(run, watcher)]
    once: dict[Any, Finding] = {}
    for finding in found:
        once.setdefault((finding.kind, finding.source), finding)
    return sorted(once.values(), key=lambda finding: list(TITLES).index(finding.kind))

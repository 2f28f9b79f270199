"""Survey the cluster and check it, again and again while only busy GPUs are in the way."""

from __future__ import annotations

import time
from collections.abc import Callable

from .._cluster.client import Cluster
from .._cluster.survey import survey
from .._data import Object
from .._findings.model import errors, verdict
from .._preflight.checks import check
from .._settings.table import Settings

CLEARS_BY_ITSELF = {"gpus-busy", "quota-in-use"}
SHORTEST_PAUSE = 2


def preflight(cluster: Cluster, settings: Settings, say: Callable[[str], None]) -> Object:
    deadline, said = time.monotonic() + settings.capacity_timeout, None
    while True:
        began = time.monotonic()
        snapshot = survey(cluster, settings)
        report = check(snapshot, settings)
        obstacles = {item["id"] for item in errors(report.findings)}
        busy = bool(obstacles) and obstacles <= CLEARS_BY_ITSELF
        now = time.monotonic()
        if not busy or now >= deadline:
            outcome = {"verdict": verdict(report.findings, proven=True), "busy": busy, "namespace": snapshot.namespace}
            return {**outcome, **report._asdict()}
        if (reason := errors(report.findings)[0]["summary"]) != said:
            said = reason
            say(f"Waiting for up to {deadline - now:.0f} s more: {reason}")
        # A survey lists every pod, so a large cluster is asked less often.
        time.sleep(min(deadline - now, max(SHORTEST_PAUSE, 5 * (now - began))))

"""Wait for a run, judge it, and remove it if it is over."""

from __future__ import annotations

import time
from collections.abc import Callable

from .._agent.summary import LOAD, SETUP, Summary
from .._agent.text import plain
from .._cluster import kinds
from .._cluster.client import Cluster, tolerating
from .._data import Object, name_of
from .._findings.model import Stop, errors, finding, ordered, softened
from .._manifests.run import OURS, Run, trespass
from .._report import text
from .._report.folder import save_result
from .._results.standing import Standing
from .._settings.table import Settings
from .edge import findings_of
from .follow import Follower
from .remove import delete


def collect(cluster: Cluster, settings: Settings, say: Callable[[str], None], finish: bool) -> Object:
    """With `finish`, see a timed run to its end and remove a spent one. Without, only read."""
    vm, run = _find(cluster, settings)
    ours = finish and run.owner == (settings.owner or cluster.user)
    follower = Follower(cluster, vm, run, settings, may_write=ours)
    if finish or run.endless:
        follower.wait(Progress(run, settings.observe, say).update)
    else:
        follower.glance()
    document = follower.conclude()
    save_result(follower.folder.path, document)

    outcome = {"was_over": follower.was_over}
    if not (ours and follower.standing.spent and follower.seen.vm and not run.settings["keep"]):
        return document | outcome
    say("Removing the VM, now that its evidence is saved")
    try:
        delete(cluster, vm, run, settings.timeouts.remove)
        document["run"]["in_cluster"] = False
    except Exception as error:  # the verdict is about the GPUs, and stands
        document["findings"] = ordered([*document["findings"], *map(softened, findings_of(error))])
    save_result(follower.folder.path, document)
    return document | outcome | {"changed": True}


def _find(cluster: Cluster, settings: Settings) -> tuple[Object, Run]:
    namespace = settings.namespace or cluster.default_namespace
    vm = cluster.get(kinds.VM, namespace, settings.name)
    if vm is None:
        others = []
        with tolerating(403):
            others = [name_of(other) for other in cluster.find(kinds.VM, namespace, labelSelector=OURS)]
        summary = f"The namespace {namespace} has no run called {settings.name}."
        raise Stop(
            finding(
                "run-not-found",
                f"vm/{namespace}/{settings.name}",
                summary,
                [f"runs there: {', '.join(others) or 'none'}"],
            )
        )
    run, refusal = Run.of(vm), trespass(vm, owner=None)
    if refusal:
        raise Stop(refusal)
    assert run
    return vm, run


class Progress:
    """Says when something changes, and otherwise every few seconds at first and every minute later."""

    def __init__(self, run: Run, observe: int, say: Callable[[str], None]) -> None:
        self._say = say
        self._goal = (
            f"{observe} s to observe" if run.endless else f"{run.settings['duration'] * run.settings['cycles']} s"
        )
        self._began = self._due = time.monotonic()
        self._situation: object = None
        self._announced: set[tuple[str, str]] = set()

    def update(self, standing: Standing, summary: Summary | None) -> None:
        now = time.monotonic()
        stamp = f"[{text.clock(now - self._began)}]"
        loading = summary is not None and standing.stage == LOAD
        measured = summary is not None and any("memory" in gpu.gauges for gpu in summary.gpus)
        situation = (standing.stage, standing.waiting_for.rstrip("0123456789.% "), measured)
        if (loading or not standing.settled) and (situation != self._situation or now >= self._due):
            self._situation, self._due = situation, now + (10 if now - self._began < 600 else 60)
            self._say(plain(f"{stamp} {standing.stage}: {self._detail(standing, summary)}"))
        # A long run goes on after a fault, and a removal takes time. Nobody should wait for either to hear of it.
        for item in errors(standing.findings):
            if (item["id"], item["subject"]) not in self._announced:
                self._announced.add((item["id"], item["subject"]))
                self._say(f"{stamp} {item['id']}: {item['summary']}")

    def _detail(self, standing: Standing, summary: Summary | None) -> str:
        if summary and standing.stage == LOAD:
            return f"{summary.activity}, {summary.load_seconds:.0f} s of {self._goal}: {text.progress_figures(summary)}"
        return standing.waiting_for if standing.stage == SETUP else f"waiting for {standing.waiting_for}"

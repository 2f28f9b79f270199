"""gpu_ephemeral_check. The pod keeps the container and its log, so any collection can read the outcome."""

from __future__ import annotations

import time

from .._agent.summary import Summary
from .._cluster import kinds
from .._cluster.client import Cluster, tolerating
from .._data import Object, dig
from .._findings.model import Finding, errors
from .._manifests import pod as pods
from .._results import probe
from .._results.standing import Standing


class Probe:
    def __init__(self, cluster: Cluster, subject: str, may_write: bool, timeout: int) -> None:
        self._cluster, self._subject, self._may_write, self._timeout = cluster, subject, may_write, timeout
        self._findings: list[Finding] | None = None
        self._began: float | None = None

    def look(self, pod: Object, summary: Summary, now: Standing) -> None:
        """Add the outcome to the standing, or hold the standing open for it."""
        uuids = [gpu.uuid for gpu in summary.gpus]
        if self._findings is None and (state := probe.ending(pod)):
            log = ""
            with tolerating(400):  # it never started
                log = self._cluster.log(pod, pods.PROBE, limitBytes=65536)
            self._findings = probe.judge(state, log, uuids, self._subject)
        if self._findings is not None:
            now.findings += self._findings
            return

        present = dig(pod, "spec", "ephemeralContainers", default=[])
        added = any(container["name"] == pods.PROBE for container in present)
        alive = dig(pod, "status", "phase") == "Running" and not errors(now.findings)
        if alive and self._may_write and not added:
            changes = {"spec": {"ephemeralContainers": [*present, pods.probe(pod, uuids)]}}
            self._cluster.patch(kinds.POD, pod, changes, subresource="ephemeralcontainers")
            added = True
        self._began = self._began or time.monotonic()
        now.gaps.append(f"the ephemeral container has not {'ended' if added else 'been started by gpu_stress'}")
        if alive and added and time.monotonic() - self._began < self._timeout:
            now.settled = now.spent = False

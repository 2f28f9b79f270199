"""A run on a machine that Ansible reaches: gpu_mode=host."""

from __future__ import annotations

import base64
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import cast

from .._agent.archive import agent_archive
from .._common.objects import Object, iso_time
from .._evidence.recorder import EvidenceRecorder
from .._findings.finding import Finding, FindingsError, finding
from .._judge.boots import Boot
from .._judge.proof import judge, missing_proof
from .._manifests.agent import base_config
from .._model import result
from .._model.run import Run
from .._model.status import RunStatus
from .._protocol.summary import FINISHED, LOAD, SETUP, Summary
from .._settings.schema import Settings
from .base import Target

# Runs the module gpu_host_agent on the host, with these options, and returns its result.
Remote = Callable[[Object], Object]


class HostUnreachable(FindingsError):
    """Ansible could not run gpu_host_agent on the host."""


class HostTarget(Target):
    outages = (HostUnreachable,)
    server = "the host"

    def __init__(self, remote: Remote, host: str, run: Run, settings: Settings, check_only: bool) -> None:
        """Start the agent. With `check_only`, it ends once it has found the GPUs and the load tool."""
        super().__init__(EvidenceRecorder(run, settings, []))
        self._remote = remote
        self._host = host
        self._check_only = check_only
        self._lease = settings.timeouts.lease
        self._offset = 0
        self._began = time.time()
        config = replace(
            base_config(run, settings),
            linger=0,
            lease=self._lease,
            driver_wait=0,
            whole_machine=True,
            check_only=check_only,
            journal=True,
            logs_from_boot=False,
        )
        archive = base64.b64encode(agent_archive()).decode()
        self._folder = self._call(state="started", archive=archive, config=asdict(config))["folder"]

    def look(self) -> RunStatus:
        answer = self._call(state="read", folder=self._folder, offset=self._offset)
        self._offset = answer["offset"]
        logged = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
        self.evidence.add([f"{logged} {line}" for line in answer["lines"]], save=not self._check_only)
        now = self._assess()
        if answer["alive"] or now.decided:
            return now
        ended = finding("agent-error", self.run.subject, "The agent ended before the load.", answer["last_words"])
        return self._lost(now, ended)

    def give_up(self, status: RunStatus, outage: Exception, lasted: float) -> RunStatus | None:
        cause = cast(HostUnreachable, outage).findings[0]
        # Once the lease has run out, the load is over whether or not the host comes back.
        return self._lost(self._assess(), cause) if lasted > self._lease else None

    def poll_interval(self, watched: float, summary_age: float) -> float:
        return 0  # each read waits on the host

    def present_boot(self) -> Boot:
        summary = self.evidence.summary or Summary()
        return Boot(summary, self._host, dict(summary.milestones), None)

    def run_fields(self) -> Object:
        gpus = self.present_boot().summary.gpus
        fields = {**result.settings_of(self.run), "name": self.run.name, "node": self._host, "count": len(gpus)}
        return fields if self._check_only else {**fields, "id": self.run.id, "started": iso_time(self._began)}

    def stop(self) -> list[Finding]:
        """Stop the agent and remove its folder. Return a finding if it is still there."""
        if not self._remote({"state": "stopped", "folder": self._folder}).get("alive"):
            return []
        evidence = [f"it runs in {self._folder}"]
        return [finding("load-stalled", self.run.subject, "The agent could not be stopped.", evidence)]

    def _assess(self) -> RunStatus:
        summary = self.evidence.summary
        if summary is None:
            return RunStatus(result.STARTING, SETUP, "starting the agent")
        findings = judge(self.run, self.evidence.transcript.summaries(), self.evidence.limits)
        finished = summary.stage == FINISHED
        if self._check_only:
            gaps = [] if finished else ["the check did not finish"]
        else:
            gaps = missing_proof(self.run, summary, None, 0)
        state = result.FINISHED if finished else result.ABORTED if summary.final else result.RUNNING
        is_loading = summary.stage != SETUP and not self._check_only
        return RunStatus(state, LOAD if is_loading else SETUP, summary.activity, findings, gaps, decided=summary.final)

    def _lost(self, now: RunStatus, cause: Finding) -> RunStatus:
        """End a run whose agent is gone. Under load, the load itself may have brought the host down."""
        if now.stage == LOAD:
            cause = finding("host-lost", self.run.subject, None, cause.evidence)
        return now.aborted(cause, removable=False)

    def _call(self, **options: object) -> Object:
        answer = self._remote(options)
        if answer.get("failed") or answer.get("unreachable"):
            evidence = [str(answer.get("msg", "")), *str(answer.get("module_stderr", "")).splitlines()[-3:]]
            raise HostUnreachable(finding("host-unreachable", self.run.subject, None, evidence))
        return answer

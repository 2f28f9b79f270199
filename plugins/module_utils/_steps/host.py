"""gpu_mode=host: run the agent on a machine that Ansible reaches, and judge it as any other run."""

from __future__ import annotations

import base64
import re
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import UTC, datetime

from .._agent import summary as agent
from .._agent.summary import LOAD, SETUP, Summary
from .._data import Object, iso_time
from .._findings.model import Finding, Stop, errors, finding
from .._findings.wording import in_terms_of
from .._manifests.agent import agent_archive, load_config
from .._manifests.run import Run
from .._preflight import combinations
from .._report.folder import save_result
from .._results import boots, result
from .._results.judge import judge, missing_proof
from .._results.standing import Standing
from .._settings.table import Settings
from . import baseline
from .evidence import Evidence
from .progress import Progress

# Runs the module gpu_host_agent on the host, with these options, and returns its result.
Remote = Callable[[Object], Object]


def load_host(remote: Remote, host: str, settings: Settings, say: Callable[[str], None], check_only: bool) -> Object:
    if refusals := combinations.check(settings, ""):
        raise Stop(*refusals)
    name = f"{settings.name}-{re.sub(r'[^-.A-Za-z0-9]', '_', host)[:100]}"
    run = Run.new(replace(settings, name=name), "", "", baseline.for_launch(settings))
    config = replace(
        load_config(run, settings),
        linger=0,
        lease=settings.timeouts.lease,
        driver_wait=0,
        whole_machine=True,
        check_only=check_only,
        journal=True,
        logs_from_boot=False,
    )
    evidence, began = Evidence(run, settings, []), time.time()
    archive = base64.b64encode(agent_archive()).decode()
    folder = _call(remote, state="started", archive=archive, config=asdict(config))["folder"]
    try:
        now = _follow(remote, folder, evidence, settings, Progress(run, 0, say), check_only)
    finally:  # also when the playbook is interrupted
        stopped = remote({"state": "stopped", "folder": folder})
    if stopped.get("alive"):
        now.findings.append(
            finding("load-stalled", "host", "The agent could not be stopped.", [f"it runs in {folder}"])
        )

    summary = evidence.summary or Summary()
    fields = {name: run.settings[name] for name in result.RUN_SETTINGS} | {"name": run.name, "count": len(summary.gpus)}
    if check_only:
        if now.gaps and not errors(now.findings):
            now.findings.append(finding("evidence-incomplete", "host", None, now.gaps))
        parts = {"run": {**fields, "node": host}, "gpus": result.gpus_of(summary)}
        return result.document("preflight", in_terms_of(run.mode, now.findings), not now.gaps, **parts)
    fields |= {"id": run.id, "started": iso_time(began)}
    document = evidence.conclude(now, fields, boots.Boot(summary, host, dict(summary.milestones), None))
    save_result(evidence.folder.path, document)
    return document | {"proven": not now.gaps}


def _follow(
    remote: Remote, folder: str, evidence: Evidence, settings: Settings, progress: Progress, check_only: bool
) -> Standing:
    offset, summaries = 0, 0
    heard = answered = time.monotonic()
    while True:
        ending: list[Finding] = []
        try:
            answer = _call(remote, state="read", folder=folder, offset=offset)
            offset, answered, logged = answer["offset"], time.monotonic(), f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
            evidence.add([f"{logged} {line}" for line in answer["lines"]], save=not check_only)
            if not answer["alive"]:
                ending = [finding("agent-error", "host", "The agent ended before the load.", answer["last_words"])]
        except Stop as stop:
            time.sleep(1)
            # Once the lease has run out, the load is over whether or not the host comes back.
            ending = stop.findings * (time.monotonic() - answered > settings.timeouts.lease)
        if evidence.transcript.summaries_seen != summaries:
            summaries, heard = evidence.transcript.summaries_seen, time.monotonic()
        if not ending and answered - heard > settings.timeouts.silence:
            ending = [finding("guest-went-silent", "host", f"The agent has sent nothing for {answered - heard:.0f} s.")]

        now = _assess(evidence, check_only)
        if ending and not now.settled:
            if now.stage == LOAD and ending[0]["id"] != "guest-went-silent":
                ending = [finding("host-lost", "host", None, ending[0]["evidence"])]
            now.state, now.settled, now.findings = result.ABORTED, True, now.findings + ending
        progress.update(now, evidence.summary)
        if now.settled:
            return now


def _assess(evidence: Evidence, check_only: bool) -> Standing:
    run, summary = evidence.run, evidence.summary
    findings = judge(run, evidence.transcript.summaries(), evidence.limits)
    if summary is None:
        return Standing(result.STARTING, SETUP, "starting the agent")
    finished = summary.stage == agent.FINISHED
    gaps = ["the check did not finish"] * (not finished) if check_only else missing_proof(run, summary, None, 0)
    state = result.FINISHED if finished else result.ABORTED if summary.final else result.RUNNING
    stage = SETUP if summary.stage == SETUP or check_only else LOAD
    return Standing(state, stage, summary.activity, findings, gaps, settled=summary.final)


def _call(remote: Remote, **options: object) -> Object:
    answer = remote(options)
    if answer.get("failed") or answer.get("unreachable"):
        evidence = [str(answer.get("msg", "")), *str(answer.get("module_stderr", "")).splitlines()[-3:]]
        raise Stop(finding("host-unreachable", "host", None, evidence))
    return answer

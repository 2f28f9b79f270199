"""gpu_mode=host: run the agent on a machine that Ansible reaches, and judge it as any other run."""

from __future__ import annotations

import base64
import re
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import UTC, datetime

from .._agent.archive import agent_archive
from .._common.objects import Object, iso_time
from .._evidence import baseline_file
from .._evidence.recorder import EvidenceRecorder
from .._findings.finding import Finding, FindingsError, errors, finding
from .._findings.wording import in_terms_of
from .._judge import boots
from .._judge.proof import judge, missing_proof
from .._manifests.agent import load_config
from .._model import result
from .._model.run import Run
from .._model.status import RunStatus
from .._preflight import combinations
from .._protocol.summary import FINISHED, LOAD, SETUP, Summary
from .._report.saving import save_result
from .._settings.schema import Settings
from .progress import Progress

# Runs the module gpu_host_agent on the host, with these options, and returns its result.
Remote = Callable[[Object], Object]


def load_host(remote: Remote, host: str, settings: Settings, say: Callable[[str], None], check_only: bool) -> Object:
    if refusals := combinations.check(settings, ""):
        raise FindingsError(*refusals)
    name = f"{settings.name}-{re.sub(r'[^-.A-Za-z0-9]', '_', host)[:100]}"
    run = Run.new(replace(settings, name=name), "", "", baseline_file.for_launch(settings))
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
    evidence = EvidenceRecorder(run, settings, [])
    began = time.time()
    archive = base64.b64encode(agent_archive()).decode()
    folder = _call(remote, state="started", archive=archive, config=asdict(config))["folder"]
    try:
        now = _follow(remote, folder, evidence, settings, Progress(run, 0, say), check_only)
    finally:  # also when the playbook is interrupted
        stopped = remote({"state": "stopped", "folder": folder})
    if stopped.get("alive"):
        stuck = finding("load-stalled", "host", "The agent could not be stopped.", [f"it runs in {folder}"])
        now = now.with_findings(stuck)

    summary = evidence.summary or Summary()
    fields = {name: run.settings[name] for name in result.RUN_SETTINGS} | {"name": run.name, "count": len(summary.gpus)}
    if check_only:
        if now.missing_proof and not errors(now.findings):
            now = now.with_findings(finding("evidence-incomplete", "host", None, now.missing_proof))
        findings = in_terms_of(run.mode, now.findings)
        gpus = result.gpus_of(summary)
        return result.document("preflight", findings, not now.missing_proof, {**fields, "node": host}, gpus=gpus)
    fields |= {"id": run.id, "started": iso_time(began)}
    document = evidence.conclude(now, fields, boots.Boot(summary, host, dict(summary.milestones), None))
    save_result(evidence.folder.path, document)
    return document | {"proven": not now.missing_proof}


def _follow(
    remote: Remote, folder: str, evidence: EvidenceRecorder, settings: Settings, progress: Progress, check_only: bool
) -> RunStatus:
    offset = 0
    summaries = 0
    heard = answered = time.monotonic()
    while True:
        ending: list[Finding] = []
        try:
            answer = _call(remote, state="read", folder=folder, offset=offset)
            offset = answer["offset"]
            answered = time.monotonic()
            logged = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
            evidence.add([f"{logged} {line}" for line in answer["lines"]], save=not check_only)
            if not answer["alive"]:
                ending = [finding("agent-error", "host", "The agent ended before the load.", answer["last_words"])]
        except FindingsError as stop:
            time.sleep(1)
            # Once the lease has run out, the load is over whether or not the host comes back.
            if time.monotonic() - answered > settings.timeouts.lease:
                ending = stop.findings
        if evidence.transcript.summaries_seen != summaries:
            summaries = evidence.transcript.summaries_seen
            heard = time.monotonic()
        if not ending and answered - heard > settings.timeouts.silence:
            ending = [finding("guest-went-silent", "host", f"The agent has sent nothing for {answered - heard:.0f} s.")]

        now = _assess(evidence, check_only)
        if ending and not now.decided:
            if now.stage == LOAD and ending[0]["id"] != "guest-went-silent":
                ending = [finding("host-lost", "host", None, ending[0]["evidence"])]
            now = now.aborted(*ending, removable=False)
        progress.update(now, evidence.summary)
        if now.decided:
            return now


def _assess(evidence: EvidenceRecorder, check_only: bool) -> RunStatus:
    run = evidence.run
    summary = evidence.summary
    findings = judge(run, evidence.transcript.summaries(), evidence.limits)
    if summary is None:
        return RunStatus(result.STARTING, SETUP, "starting the agent")
    finished = summary.stage == FINISHED
    gaps = []
    if not check_only:
        gaps = missing_proof(run, summary, None, 0)
    elif not finished:
        gaps = ["the check did not finish"]
    state = result.FINISHED if finished else result.ABORTED if summary.final else result.RUNNING
    stage = SETUP if summary.stage == SETUP or check_only else LOAD
    return RunStatus(state, stage, summary.activity, findings, gaps, decided=summary.final)


def _call(remote: Remote, **options: object) -> Object:
    answer = remote(options)
    if answer.get("failed") or answer.get("unreachable"):
        evidence = [str(answer.get("msg", "")), *str(answer.get("module_stderr", "")).splitlines()[-3:]]
        raise FindingsError(finding("host-unreachable", "host", None, evidence))
    return answer

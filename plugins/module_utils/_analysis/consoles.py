"""A saved console log of one of gpuproof's own runs."""

from __future__ import annotations

from .._agent import records
from .._agent.summary import FINISHED
from .._manifests.run import Run, recorded
from .._results.judge import judge, missing_proof
from .._results.transcript import Transcript
from .._settings.table import Settings
from .reading import Reading


def read_console(lines: list[str], settings: Settings) -> list[Reading]:
    transcripts: dict[str, Transcript] = {}
    for line in lines:
        for run_id in {record.run_id for record in records.decode(line)}:
            transcripts.setdefault(run_id, Transcript(run_id)).feed(f" {line}")
    return [_judged(run_id, transcript, settings) for run_id, transcript in transcripts.items()]


def _judged(run_id: str, transcript: Transcript, settings: Settings) -> Reading:
    summaries = transcript.summaries()
    if not summaries:
        return Reading("gpuproof console", gaps=["it holds no whole summary"])
    summary = summaries[-1]
    # What was asked for is on the VM. The agent finishes only when it has done that, so what it did stands in.
    cycles = max(1, summary.cycles_done)
    done = {
        "count": max(1, len(summary.gpus)),
        "cycles": cycles,
        "duration": max(1, int(summary.load_seconds / cycles)),
        "mode": None,
    }
    run = Run(run_id, "", "", "", {**recorded(settings), **done})
    gaps = missing_proof(run, summary, None, 0) if summary.stage == FINISHED else ["the run had not finished"]
    return Reading("gpuproof console", summary, judge(run, summaries, settings.thresholds), gaps)

"""Tell a story once where several readers, or several files of one machine, have found it."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from .._findings.catalogue.entry import HARDWARE
from .._findings.finding import EVIDENCE_WIDTH, Finding, errors
from .._findings.log_patterns.root_causes import SYMPTOMS, WRAPPERS, root_causes
from .._protocol.sanitize import plain
from .machines import Machines
from .reading import LogEvidence, Readings, Source

_OF_MESSAGES = ("log", "listing")


def leave_out(readings: Readings, machines: Machines) -> None:
    """Take out of the readings each finding that another one tells better. That one gets its evidence."""
    by_file: dict[Source, list[LogEvidence]] = defaultdict(list)
    by_place: dict[object, Readings] = defaultdict(list)
    for source, reading in readings:
        by_file[source].append(reading)
        if reading.kind in _OF_MESSAGES:
            # Where no load names the machines, files in different folders may well be of different ones.
            machine = machines.of(source) if machines.names else ""
            by_place[machine or (source.path.parent, source.label)].append((source, reading))
    for own in by_file.values():
        _between_readers(own)
    for together in by_place.values():
        _between_files(together)


def _between_readers(readings: list[LogEvidence]) -> None:
    """Join what a tool's own reader has found in a file with the same finding of the catalogue, and its better fix."""
    of_tools = [reading for reading in readings if reading.kind not in _OF_MESSAGES and not reading.run_id]
    for messages in (reading for reading in readings if reading.kind in _OF_MESSAGES):
        known = {item.id: item for item in errors(messages.findings)}
        for reading in of_tools:
            for position, item in enumerate(reading.findings):
                if errors([item]) and not item.subject.gpus and (same := known.pop(item.id, None)):
                    joined = replace(item, own_fix=item.own_fix or same.own_fix)
                    reading.findings[position] = joined.with_evidence(*same.evidence)
                    messages.findings.remove(same)


def _between_files(readings: Readings) -> None:
    """Leave out what only says that something failed, or says the same again, beside a file that has the cause.

    A fault of the hardware stays with its own file, since nothing proves that two files are of one card.
    """
    by_name = {str(source): reading for source, reading in readings if reading.findings}
    if len(by_name) < 2:
        return
    distinct: dict[object, Finding] = {}
    # A line names its file only where it ends up as the evidence of another file's finding.
    unlabelled: dict[tuple[str, str], str] = {}
    for name, reading in by_name.items():
        for item in reading.findings:
            labelled = {plain(f"{name}: {line}", EVIDENCE_WIDTH): line for line in item.evidence}
            unlabelled |= {(name, quoted): line for quoted, line in labelled.items()}
            named = replace(item, subject=replace(item.subject, file=name), evidence=list(labelled))
            key = (item.id, item.severity, item.summary, item.subject, name if item.points_at == HARDWARE else "")
            distinct[key] = distinct[key].with_evidence(*named.evidence) if key in distinct else named
        reading.findings = []
    for item in root_causes(distinct.values(), (*SYMPTOMS, *WRAPPERS)):
        name = item.subject.file
        evidence = [unlabelled.get((name, line), line) for line in item.evidence]
        by_name[name].findings.append(replace(item, evidence=evidence))

"""Findings, and the verdict that follows from them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated, Final, Literal, TypedDict

from .._common.field_doc import Doc
from .._protocol.sanitize import plain
from .catalogue.entry import FAIL, INCONCLUSIVE, INFO, WARNING
from .catalogue.index import CATALOGUE

ERROR = "error"
PASS: Final = "pass"
SKIPPED = "skipped"  # only of a fleet's node, which then does not count
EVIDENCE_LINES = 20

_POSITION = {finding_id: position for position, finding_id in enumerate(CATALOGUE)}


Verdict = Literal["pass", "fail", "inconclusive"]


class Finding(TypedDict):
    id: Annotated[str, Doc("The kind of finding. docs/findings.md lists them all.", "gpus-busy")]
    severity: Annotated[str, Doc("`error`, `warning` or `info`. Only an error changes the verdict.", "error")]
    points_at: Annotated[str, Doc("Where the cause lies: `hardware`, `driver` or `setup`.", "setup")]
    subject: Annotated[str, Doc("What the finding is about.", "node/gpu-1")]
    summary: Annotated[str, Doc("What is wrong, in a sentence or two.", "No node has room for the VM now.")]
    evidence: Annotated[list[str], Doc("The lines that show what is wrong.", ["gpu-1: 0 of 2 is free"])]
    fix: Annotated[str, Doc("What to do. Any further lines are commands.", "Stop one of the holders.")]


class FindingsError(Exception):
    """Raised where work cannot go on. The edge of each module turns it into a result."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__(findings[0]["summary"])
        self.findings = list(findings)


def finding(
    finding_id: str,
    subject: str,
    summary: str | None = None,
    evidence: Iterable[str] = (),
    fix: str | None = None,
    warning: bool = False,
) -> Finding:
    """Make a finding. The summary and the fix default to the catalogue's; `warning` softens an error."""
    entry = CATALOGUE[finding_id]
    severity = entry.effect if entry.effect in (WARNING, INFO) else WARNING if warning else ERROR
    return Finding(
        id=finding_id,
        severity=severity,
        points_at=entry.points_at,
        subject=plain(subject),
        summary=plain(summary or entry.summary, 700),
        evidence=_evidence(evidence),
        fix="\n".join(plain(line, 4000) for line in (fix or entry.fix).split("\n")),
    )


def restated(item: Finding, subject: str, summary: str, more_evidence: Iterable[str]) -> Finding:
    """Return a finding with another subject and summary. Its id may be one that only a later release knows."""
    evidence = _evidence([*item["evidence"], *more_evidence])
    return {**item, "subject": plain(subject), "summary": plain(summary, 700), "evidence": evidence}


def _evidence(given: Iterable[str]) -> list[str]:
    lines = [line for line in dict.fromkeys(plain(line, 700) for line in given) if line]
    if len(lines) > EVIDENCE_LINES:
        lines[EVIDENCE_LINES:] = [f"and {len(lines) - EVIDENCE_LINES} more"]
    return lines


def errors(findings: Iterable[Finding]) -> list[Finding]:
    return [item for item in findings if item["severity"] == ERROR]


def softened(item: Finding) -> Finding:
    return {**item, "severity": WARNING} if item["severity"] == ERROR else item


def ordered(findings: Iterable[Finding]) -> list[Finding]:
    """Without repeats, the worst first, and causes before their consequences."""
    unique = {(item["id"], item["subject"], item["summary"]): item for item in findings}
    return sorted(unique.values(), key=lambda item: (_weight(item), _POSITION.get(item["id"], len(_POSITION))))


def verdict(findings: Iterable[Finding], proven: bool) -> Verdict:
    """The only place that says "pass": it takes proof, and not just the absence of errors."""
    effects = set(map(effect_of, errors(findings)))
    if FAIL in effects:
        return FAIL
    return PASS if proven and not effects else INCONCLUSIVE


def effect_of(item: Finding) -> str:
    """Return what the finding does to the verdict. An error that only a later release knows rules out a pass."""
    if item["severity"] != ERROR:
        return item["severity"]
    return CATALOGUE[item["id"]].effect if item["id"] in CATALOGUE else INCONCLUSIVE


def _weight(item: Finding) -> int:
    return (FAIL, INCONCLUSIVE, WARNING, INFO).index(effect_of(item))

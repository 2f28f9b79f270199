"""Findings, and the verdict that follows from them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Final, Literal, TypedDict

from .._common.field_doc import Doc
from .._common.terms import OF_A_VM, Terms, terms_of
from .._protocol.sanitize import plain
from .catalogue.entry import FAIL, INCONCLUSIVE, INFO, WARNING
from .catalogue.fixes_outside_vms import FIXES
from .catalogue.index import CATALOGUE
from .fix import Fix
from .subject import GUEST, Subject

ERROR = "error"
PASS: Final = "pass"
SKIPPED = "skipped"  # only of a fleet's node, which then does not count
EVIDENCE_LINES = 20
EVIDENCE_WIDTH = 700

_POSITION = {finding_id: position for position, finding_id in enumerate(CATALOGUE)}

Verdict = Literal["pass", "fail", "inconclusive"]


class PrintedFinding(TypedDict):
    id: Annotated[str, Doc("The kind of finding. docs/findings.md lists them all.", "gpus-busy")]
    severity: Annotated[str, Doc("`error`, `warning` or `info`. Only an error changes the verdict.", "error")]
    points_at: Annotated[str, Doc("Where the cause lies: `hardware`, `driver` or `setup`.", "setup")]
    subject: Annotated[str, Doc("What the finding is about.", "node/gpu-1")]
    summary: Annotated[str, Doc("What is wrong, in a sentence or two.", "No node has room for the VM now.")]
    evidence: Annotated[list[str], Doc("The lines that show what is wrong.", ["gpu-1: 0 of 2 is free"])]
    fix: Annotated[str, Doc("What to do. Any further lines are commands.", "Stop one of the holders.")]


@dataclass(frozen=True)
class Finding:
    """One thing that is wrong or worth knowing. Its parts become text only in printed()."""

    id: str
    severity: str
    points_at: str
    subject: Subject
    evidence: Sequence[str] = ()
    own_summary: str | None = None  # in place of the catalogue's
    own_fix: Fix | None = None  # likewise
    terms: Terms = OF_A_VM  # for the catalogue's texts
    # In a summary about one GPU, all that follows its number. A fleet gives the GPU another number.
    predicate: str = ""
    node: str = ""  # a fleet names it in front of the summary
    # Where the summary says that no node will do, why the nearest one does not.
    obstacle: str = ""

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Finding:
        """Read a finding that was printed or stored. Its id may be one that only a later release knows."""
        return cls(
            stored["id"],
            stored["severity"],
            stored.get("points_at") or "",
            Subject.parse(stored["subject"]),
            list(stored["evidence"]),
            stored["summary"],
            Fix.parse(stored["fix"]),
            predicate=stored.get("predicate", ""),
        )

    @property
    def summary(self) -> str:
        if self.predicate:
            words = f"GPU {self.subject.gpus[0]}{self.predicate}"
        elif self.own_summary is not None:
            words = self.own_summary
        else:
            words = self.terms.fill(CATALOGUE[self.id].summary)
        return plain(f"{self.node}: {words}" if self.node else words, 700)

    @property
    def fix(self) -> Fix:
        outside_a_vm = FIXES.get(self.terms, {}).get(self.id)
        if self.own_fix and not (outside_a_vm and self.own_fix.is_for_a_guest):
            return self.own_fix
        return Fix(outside_a_vm or self.terms.fill(CATALOGUE[self.id].fix))

    def with_evidence(self, *lines: str) -> Finding:
        return replace(self, evidence=_evidence([*self.evidence, *lines]))

    def printed(self, kubectl_flags: Sequence[str] = ()) -> PrintedFinding:
        """Return the finding as a result has it."""
        return {
            "id": self.id,
            "severity": self.severity,
            "points_at": self.points_at,
            "subject": plain(self.terms.guest if self.subject == GUEST else str(self.subject)),
            "summary": self.summary,
            "evidence": list(self.evidence),
            "fix": "\n".join(plain(line, 4000) for line in self.fix.lines(kubectl_flags)),
        }

    def stored(self) -> dict[str, Any]:
        """Return the finding for from_dict() to read again, in this release or another."""
        return {**self.printed(), "predicate": self.predicate}


class FindingsError(Exception):
    """Raised where work cannot go on. The edge of each module turns it into a result."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__(findings[0].summary)
        self.findings = list(findings)


def finding(
    finding_id: str,
    subject: Subject,
    summary: str | None = None,
    evidence: Iterable[str] = (),
    fix: Fix | str | None = None,
    warning: bool = False,
    obstacle: str = "",
) -> Finding:
    """Make a finding. The summary and the fix default to the catalogue's; `warning` softens an error."""
    entry = CATALOGUE[finding_id]
    severity = entry.effect if entry.effect in (WARNING, INFO) else WARNING if warning else ERROR
    own_fix = Fix.of(fix) if fix else None
    lines = _evidence(evidence)
    return Finding(finding_id, severity, entry.points_at, subject, lines, summary or None, own_fix, obstacle=obstacle)


def _evidence(given: Iterable[str]) -> list[str]:
    lines = [line for line in dict.fromkeys(plain(line, EVIDENCE_WIDTH) for line in given) if line]
    if len(lines) > EVIDENCE_LINES:
        lines[EVIDENCE_LINES:] = [f"and {len(lines) - EVIDENCE_LINES} more"]
    return lines


def in_terms_of(mode: str | None, findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings with the catalogue's texts in the terms of a VM, a pod or a host."""
    return [replace(item, terms=terms_of(mode)) for item in findings] if mode else list(findings)


def printed(findings: Iterable[Finding], mode: str | None = None) -> list[PrintedFinding]:
    """Return the findings as a task's result has them."""
    return [item.printed() for item in in_terms_of(mode, findings)]


def findings_in(result: Mapping[str, Any]) -> list[Finding]:
    """Read the findings of a result."""
    return [Finding.from_dict(item) for item in result.get("findings", [])]


def errors(findings: Iterable[Finding]) -> list[Finding]:
    return [item for item in findings if item.severity == ERROR]


def softened(item: Finding) -> Finding:
    """Return an error as a warning, and any other finding as it is."""
    return replace(item, severity=WARNING) if item.severity == ERROR else item


def ordered(findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings without repeats, the worst first, and causes before their consequences.

    The same words can be a warning in one boot or stage and an error in another. The worst of such repeats stays.
    """
    mildest_first = sorted(findings, key=_weight, reverse=True)
    unique = {(item.id, str(item.subject), item.summary): item for item in mildest_first}
    return sorted(unique.values(), key=lambda item: (_weight(item), _POSITION.get(item.id, len(_POSITION))))


def verdict(findings: Iterable[Finding], proven: bool) -> Verdict:
    """Return the verdict. Only this function says "pass", and that takes proof, not just the absence of errors."""
    effects = set(map(effect_of, errors(findings)))
    if FAIL in effects:
        return FAIL
    return PASS if proven and not effects else INCONCLUSIVE


def effect_of(item: Finding) -> str:
    """Return what the finding does to the verdict. An error that only a later release knows rules out a pass."""
    if item.severity != ERROR:
        return item.severity
    return CATALOGUE[item.id].effect if item.id in CATALOGUE else INCONCLUSIVE


def _weight(item: Finding) -> int:
    return (FAIL, INCONCLUSIVE, WARNING, INFO).index(effect_of(item))

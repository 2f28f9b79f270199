"""Turn the events that the agent latched into findings."""

from __future__ import annotations

from .._common.terms import OF_A_VM, Terms
from .._findings.finding import Finding, finding, softened
from .._findings.log_patterns import signatures
from .._findings.log_patterns.root_causes import root_causes
from .._findings.subject import GUEST, Subject
from .._protocol.setup_errors import Unsupported
from .._protocol.summary import SETUP, Fault, Summary
from .._telemetry.kernel_log import pci_address
from . import nvlinks, suspect_kernels
from .burner_faults import burner_finding
from .messages import judge_messages
from .xids import init_finding, sxid_finding, xid_finding

TOLERATED_SAMPLE_FAILURES = 2

_MEND_SCRIPT = "Correct the script. journal.log in the run's folder has more of its output."
_SHOW_OUTPUT = (
    "To see why, run again with gpu_show_script_output=true, which puts the script's last lines in the result. "
    "If it prints secrets, use gpu_keep=true and gpu_ssh_keys instead, and read its log in the guest."
)
# The faults whose findings have the catalogue's own words, by kind.
_PLAIN = {
    "driver-absent": "driver-missing",
    "tool-absent": "tool-missing",
    "cublas-unusable": "cublas-unusable",
    "gpu-lost": "gpu-lost",
    "secret-remains": "golden-image-keeps-secret",
    "metrics-unserved": "metrics-unserved",
    "subscription-missing": "subscription-missing",
    "subscription-refused": "subscription-refused",
    "subscription-left": "subscription-left",
    "clock-stepped": "guest-clock-stepped",
    "fabric-absent": "fabric-not-ready",
    "fabric-incomplete": "fabric-incomplete",
    "fabric-manager-missing": "fabric-manager-missing",
    "fabric-manager-failed": "fabric-manager-failed",
    "nvswitches-absent": "nvswitches-missing-in-guest",
    "nvswitches-unusable": "nvswitches-unusable",
}


def judge_faults(summary: Summary, requested: int, allow_unlicensed: bool, terms: Terms = OF_A_VM) -> list[Finding]:
    """Return the findings of a summary's faults and messages. `requested` is the number of GPUs asked for."""
    # A mismatch is reported for the GPU that had it, unless its record was too garbled to tell which.
    attributed = any(gpu.wrong_results or gpu.called_faulty for gpu in summary.gpus)
    faults = [fault for fault in summary.faults if not (fault.kind == "mismatch" and attributed)]
    findings = []
    for fault in faults:
        if suspect_kernels.is_suspect_kernel(fault):
            findings += suspect_kernels.findings(fault, summary)
        else:
            findings.append(_judge(fault, _subject(fault, summary), requested, terms))
    if any(item.id == "burner-suspect" for item in findings):  # a kernel that crashes makes the driver log such an Xid
        findings = [softened(item) if item.id == "xid-application" else item for item in findings]
    findings = root_causes([_with_its_reason(item, summary) for item in findings] + judge_messages(summary))
    if allow_unlicensed:
        findings = [softened(item) if item.id == "vgpu-unlicensed" else item for item in findings]
    if summary.nvlink_off and "first_load" in summary.milestones:
        findings.append(finding("nvlink-off", GUEST, evidence=[nvlinks.TURNED_OFF_EVIDENCE]))
    if summary.fallback_tool:
        findings.append(finding("default-tool-replaced", GUEST, evidence=[f"the tool is {summary.fallback_tool}"]))
    if summary.unread_logs:
        findings.append(finding("log-unread", GUEST, evidence=summary.unread_logs))
    return findings


def _judge(fault: Fault, subject: Subject, requested: int, terms: Terms) -> Finding:
    evidence = fault.evidence
    times = f" {fault.count} times" if fault.count > 1 else ""
    match fault.kind:
        case "xid":
            return xid_finding(fault.detail, subject, fault.count, evidence)
        case "sxid" | "sxid-notice":
            return sxid_finding(fault.detail, fault.kind == "sxid", subject, evidence)
        case "gpu-init-failed":
            return init_finding(subject, evidence)
        case "gpus-absent":
            noun = "GPUs" if requested > 1 else "GPU"
            summary = f"The {terms.workload} was given {requested} {noun}, and the {terms.guest} sees {fault.detail}."
            return finding("gpu-missing-in-guest", subject, summary, evidence)
        case "driver-failed" if known := signatures.recognise(signatures.DRIVER, evidence):
            return signatures.finding_of(known, subject, evidence)
        case "driver-failed":
            return finding("driver-not-working", subject, None, evidence)
        case "tool-crashed" | "tool-hung" if known := signatures.recognise(signatures.TOOL, evidence):
            return finding(known.finding_id, subject, known.pattern.summary, evidence, known.pattern.own_fix)
        case "tool-crashed":
            return finding("tool-crashed", subject, f"The load tool crashed{times}: {evidence[0]}.", evidence)
        case "tool-hung":
            return finding("load-stalled", subject, "The load tool hung and was killed.", evidence)
        case "burner-failed":
            return burner_finding(fault, subject)
        case "not-a-gpu":
            return finding("tool-found-no-gpu", subject, f"The load did not run on a GPU: {evidence[0]}.", evidence)
        case "restarted":
            return finding("guest-restarted", subject, None, evidence, warning=fault.detail == SETUP)
        case "unlicensed":
            return finding("vgpu-unlicensed", subject, None, evidence)
        case "setup-unsupported":
            told = Unsupported.from_evidence(evidence)
            return finding("combination-unsupported", subject, told.cause, told.seen or [told.cause], told.fix)
        case "setup-failed":
            failed = f"The {terms.guest} failed while {fault.detail}"
            if known := signatures.recognise(signatures.SETUP, evidence):
                return finding(known.finding_id, subject, f"{failed}: {known.line}", evidence, known.pattern.own_fix)
            return finding("setup-failed", subject, f"{failed}: {evidence[0]}", evidence)
        case "script-failed":
            words = f"The {terms.guest} failed while {fault.detail}: {evidence[0]}"
            return finding("setup-failed", subject, words, evidence, _MEND_SCRIPT if evidence[1:] else _SHOW_OUTPUT)
        case "mismatch":
            return finding("wrong-results", subject, None, evidence)
        case "sample-failed":
            few = fault.count <= TOLERATED_SAMPLE_FAILURES
            return finding(
                "telemetry-lost", subject, f"nvidia-smi failed{times} during the run.", evidence, warning=few
            )
        case kind if kind in _PLAIN:
            return finding(_PLAIN[kind], subject, None, evidence)
    return finding("agent-error", subject, f"The agent reported {fault.kind}.", evidence)


def _with_its_reason(item: Finding, summary: Summary) -> Finding:
    """Add to a missing licence what nvidia-gridd has said about it."""
    known = signatures.recognise(signatures.LICENCE, summary.setup_messages) if item.id == "vgpu-unlicensed" else None
    return signatures.finding_of(known, item.subject, item.evidence) if known else item


def _subject(fault: Fault, summary: Summary) -> Subject:
    indexes = [gpu.index for gpu in summary.gpus if pci_address(gpu.bus_id) in fault.subjects]
    return Subject(gpus=tuple(indexes)) if indexes else GUEST

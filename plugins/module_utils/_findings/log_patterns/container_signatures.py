"""Recognise what container runtimes say. See signatures.py."""

from __future__ import annotations

from .signatures import Signatures

RUNTIME: Signatures = [
    (
        "runtime-handler-missing",
        r"no runtime for \S+ is configured|RuntimeHandler \S+ not supported|failed to find runtime handler"
        r"|nvidia-container-runtime\S* (?:no such file|executable file not found)",
    ),
    ("cdi-device-unresolvable", r"unresolvable CDI devices"),
    ("driver-version-mismatch", r"library version mismatch"),
]

# Of our own pod.
POD: Signatures = [
    *RUNTIME,
    ("image-lacks-python", r"python3\W.*(?:not found|no such file)|SyntaxError"),
    ("topology-mismatch", r"TopologyAffinityError|SMTAlignmentError"),
    ("device-allocation-failed", r"Allocate failed|UnexpectedAdmissionError"),
]

"""The parts of the catalogue that apply at each step of a run, where it is known which program has spoken."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ..catalogue.entry import INFO, WARNING
from ..catalogue.index import CATALOGUE
from ..finding import Finding, finding
from ..subject import Subject
from .layers import (
    container_runtime,
    container_toolkit,
    cuda,
    device_plugin,
    driver_pod,
    hypervisor,
    installer,
    kubevirt,
    mig_manager,
    nvidia_driver,
    nvidia_services,
    nvlink_fabric,
    nvml,
    operands,
    packages,
    vm_operands,
)
from .matching import LogLine, Match, PatternTable
from .pattern import HARMLESS, Pattern
from .root_causes import SYMPTOMS

# A finding that only ever warns would take the place of the failed step's error.
_NO_CAUSES = {HARMLESS, *SYMPTOMS, *(entry.id for entry in CATALOGUE.values() if entry.effect in (WARNING, INFO))}


def _causes(*patterns: Pattern) -> PatternTable:
    """Return a table of the patterns that name why a step has failed."""
    return PatternTable(item for item in patterns if not item.warning and item.finding_id not in _NO_CAUSES)


def _only(patterns: list[Pattern], finding_ids: Iterable[str]) -> list[Pattern]:
    return [item for item in patterns if item.finding_id in finding_ids]


# Refusals to create the instance, the disk or the launcher pod.
CREATION = _causes(*kubevirt.CREATION)
# CDI's importer.
IMPORT = _causes(*kubevirt.IMPORT)
# What the kubelet, KubeVirt, libvirt and QEMU say when a scheduled VM does not start.
NODE = _causes(
    *hypervisor.PATTERNS,
    *kubevirt.ON_THE_NODE,
    *vm_operands.IOMMU,
    *container_runtime.KUBELET,
    *container_runtime.OWN_LAUNCHER,
)
# What keeps a GPU out of a container, and what else stops gpuproof's own pod.
RUNTIME = _causes(*container_toolkit.PATTERNS)
POD = _causes(
    *container_toolkit.PATTERNS,
    *_only(nvml.PATTERNS, ["gpu-lost"]),
    *container_runtime.OWN_POD,
    *container_runtime.KUBELET,
)
# nvidia-smi, modprobe and the kernel, when the guest's driver does not work.
DRIVER = PatternTable(
    [
        *_causes(*nvidia_driver.PATTERNS, *nvidia_services.VGPU, *nvml.PATTERNS).patterns,
        *_only(nvidia_driver.PATTERNS, ["gpu-init-failed"]),
    ]
)
# Anything that a step of the guest's set-up says.
SETUP = _causes(*packages.SPACE, *installer.CHECKSUM, *installer.BUILD, *installer.SETUP, *packages.DOWNLOAD)
# The load tool's last words.
TOOL = _causes(*cuda.SETUP, *_only(nvml.PATTERNS, ["driver-version-mismatch"]), *cuda.FAULTS)
# Why a vGPU has no licence.
LICENCE = _causes(*nvidia_services.LICENCE)

# The logs of the GPU Operator's pods. A pod that two modes need outlives a change of mode, and so does its log, so
# each mode knows only its own faults.
_DRIVER_POD = [
    *driver_pod.PATTERNS,
    *_only([*nvidia_driver.PATTERNS, *installer.BUILD, *packages.DOWNLOAD], driver_pod.DRIVER_POD_FIXES),
]
WITHDRAWN = _causes(*_only(device_plugin.PATTERNS, ["gpus-unhealthy"]))
ON_PASSTHROUGH_NODES = _causes(*vm_operands.IOMMU, *vm_operands.PASSTHROUGH, *WITHDRAWN.patterns)
ON_VGPU_NODES = _causes(*vm_operands.IOMMU, *vm_operands.VGPU, *_DRIVER_POD)
ON_CONTAINER_NODES = _causes(
    *_DRIVER_POD,
    *container_toolkit.PATTERNS,
    *mig_manager.PATTERNS,
    *device_plugin.PATTERNS,
    *_only(container_runtime.KUBELET, ["node-limit-reached"]),
    *_only(nvml.PATTERNS, ["driver-version-mismatch", "gpu-power-missing", "gpu-lost", "inforom-corrupted"]),
    *nvlink_fabric.SERVICES,
    *_only(cuda.SETUP, ["fabric-not-ready"]),
)
WAITING = PatternTable(operands.WAITING)
_HARMLESS_IN_OPERANDS = PatternTable(operands.QUIET)

WEBHOOK_DOWN = "failed calling webhook"

# A pull or an import that fails like this will fail again, however often it is retried.
_PERMANENT = (
    r"not found|manifest unknown|name unknown|does not exist|unauthori[sz]ed|denied|forbidden|authentication required"
    r"|no basic auth|invalid (?:reference|image)|InvalidImageName|ErrImageNeverPull|x509|\b40[134]\b"
    r"|no matching manifest"
    r"|larger than (?:the )?(?:reported )?available|too small|no space left|invalid format|HTTP response to HTTPS"
)
# A refusal like this says only that a component was busy or restarting.
_TRANSIENT = (
    r"failed calling webhook|connection refused|time(?:d )?out|deadline exceeded|too many requests|try again"
    r"|object has been modified|Operation cannot be fulfilled|status unknown for quota|serviceaccount \S+ not found"
    r"|already exists"
)


def recognise(table: PatternTable, lines: Iterable[str]) -> Match | None:
    """Return the match of the table's earliest pattern that any of the lines has."""
    matches = (match for line in lines for match in table.matches(LogLine(line)))
    return min(matches, key=lambda ranked: ranked[0], default=(0, None))[1]


def identify(table: PatternTable, lines: Iterable[str], otherwise: str) -> str:
    known = recognise(table, lines)
    return known.finding_id if known else otherwise


def finding_of(match: Match, subject: Subject, evidence: Iterable[str] = ()) -> Finding:
    """Make the finding that a match shows, with the line that matched as its first evidence."""
    pattern = match.pattern
    lines = [match.line, *evidence]
    return finding(match.finding_id, subject, pattern.summary, lines, pattern.own_fix, pattern.warning)


def without_harmless(log: Iterable[str]) -> list[str]:
    """Drop the lines of an operand's log that read like faults, and that healthy nodes log too."""
    return [line for line in log if not recognise(_HARMLESS_IN_OPERANDS, [line])]


def is_permanent(message: str) -> bool:
    return bool(re.search(_PERMANENT, message, re.IGNORECASE))


def is_refusal(message: str) -> bool:
    """Return whether the message rejects an object, as opposed to saying that something could not be reached."""
    rejected = recognise(CREATION, [message]) or re.search(
        r"forbidden|invalid|denied|no memory requested", message, re.IGNORECASE
    )
    return bool(rejected) and not re.search(_TRANSIENT, message, re.IGNORECASE)

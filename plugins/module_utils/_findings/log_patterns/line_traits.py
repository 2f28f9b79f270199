"""What a line of a log shows apart from its message: its level, its program, and what it is about."""

from __future__ import annotations

import re

from .matching import LogLine

# These search a simplified line.
_OUR_BUSINESS = re.compile(r"nvidia|nvrm|gpu|cuda|dcgm|vfio|qemu|kubevirt|virt-launcher|virt-handler|virtualmachine")
_NAMES_A_POD = re.compile(r"\bpod[/=]\w")
_NEAR_OUR_BUSINESS = re.compile(
    r"nvml|nccl|nvlink|nvswitch|fabric.?manager|libvirt|kvm|hashcat|burn|\b(?:mdev|pve|(?:qm|mig|mps|imex)\b)"
)
# dmesg puts the seconds since the boot before each line. A serial console adds the name of any other program.
_OF_DMESG = re.compile(r" \[ ?\d{1,9}\.\d{1,9}\] (?:([-\w.]{1,40})\[\d{1,8}\]: )?")
# A journal names these for the output of any tool that they run.
_RUNS_OTHERS = re.compile(r"(?:\b|ba|da|z)sh$|python|cloud-init|rc\.local|slurm|docker$|podman|ansible")
# Kubernetes' controllers log in these forms. They may name GPUs and VMs, and they install no driver.
_OF_A_CONTROLLER = re.compile(r'[IWE]\d{4} \d\d:|time="[^"]{1,40}" level=|\{.{0,200}"level":')
# These search a line as it is: a row of kubectl get events, and a line of KubeVirt's.
_OBJECT_OF_AN_EVENT = re.compile(r"(?<!\S)(pod|virtualmachine|virtualmachineinstance)/([a-z0-9][-a-z0-9.]{0,252})\s")
_VM_OF_A_LINE = re.compile(r'"name":"([a-z0-9][-a-z0-9.]{0,252})"')
_GENERATED_PARTS = re.compile(r"^virt-launcher-|(?:-[b-df-hj-np-tv-z2-9]{8,10})?-[b-df-hj-np-tv-z2-9]{5}$")
_AFTER_THE_TIME = r"^ (?:\d[-\d.:/+etz]{7,40} ){0,2}"
_ERROR_LEVEL = re.compile(
    r"\blevel[:=] ?(?:error|fatal|critical|panic)\b|\[error\]"
    rf"|{_AFTER_THE_TIME}(?:[ef]\d{{4}} \d\d:|(?:error|fatal|panic)\b|(?:erro|fata)\[\d)"
)
_LESSER_LEVEL = re.compile(
    r"\blevel[:=] ?(?:info|warn|debug)|\[info\]|\b(?:notice|warning|info) ?: "
    rf"|{_AFTER_THE_TIME}(?:[iw]\d{{4}} \d\d:|(?:info|warn|debu)\[\d)"
)
# virt-launcher passes QEMU's errors on as information, and the Operator's validator logs its last error so too.
_RELAYED_LEVEL = re.compile(r"level:info(?=,msg:[^ ]{0,40} qemu-(?:kvm|system))|level=info(?= msg=error: )")


def names_a_gpu_or_vm(text: str) -> bool:
    return bool(_OUR_BUSINESS.search(text))


def may_concern_a_gpu_or_vm(text: str) -> bool:
    """Return whether a text in lower case names a GPU or a VM, or a program or a part that serves them."""
    return names_a_gpu_or_vm(text) or bool(_NEAR_OUR_BUSINESS.search(text))


def names_a_pod(line: LogLine) -> bool:
    return bool(_NAMES_A_POD.search(line.simplified))


def is_of_a_controller(text: str) -> bool:
    return bool(_OF_A_CONTROLLER.match(text))


def program_in_dmesg(line: LogLine) -> str:
    """Return who printed a line of dmesg or of a serial console, or "" for a line of another form."""
    dmesg = _OF_DMESG.match(line.simplified)
    return (dmesg[1] or "kernel") if dmesg else ""


def may_speak_for_a_gpu_or_vm(program: str) -> bool:
    return may_concern_a_gpu_or_vm(program) or bool(_RUNS_OTHERS.search(program))


def workload_of(text: str) -> str:
    """Return the pod or the VM that a line is about, or "". A pod has the name of its successors, and of its VM."""
    if event := _OBJECT_OF_AN_EVENT.search(text):
        return _GENERATED_PARTS.sub("", event[2]) if event[1] == "pod" else event[2]
    vm = _VM_OF_A_LINE.search(text) if '"component":"virt-' in text else None
    return vm[1] if vm else ""


def level_of(line: LogLine) -> str:
    """Return "error", "lesser", or "" if the line states none. The first counts, since an error may quote others."""
    text = _RELAYED_LEVEL.sub("", line.simplified)
    error = _ERROR_LEVEL.search(text)
    lesser = _LESSER_LEVEL.search(text)
    if error and (not lesser or error.start() < lesser.start()):
        return "error"
    return "lesser" if lesser else ""

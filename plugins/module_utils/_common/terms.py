"""What findings call the parts of a run, which depends on where it runs."""

from __future__ import annotations

from typing import NamedTuple

from .modes import CONTAINER, HOST


class Terms(NamedTuple):
    workload: str
    pod: str
    guest: str  # what the agent runs in
    patch: str  # the setting that changes the workload
    limits: str  # where that patch sets the workload's limits


OF_A_VM = Terms("VM", "launcher pod", "guest", "gpu_vm_patch", "domain.resources.limits")
OF_A_POD = Terms("pod", "pod", "container", "gpu_pod_patch", "the container's resources.limits")
OF_A_HOST = Terms("host", pod="", guest="host", patch="", limits="")


def terms_of(mode: str) -> Terms:
    return {CONTAINER: OF_A_POD, HOST: OF_A_HOST}.get(mode, OF_A_VM)

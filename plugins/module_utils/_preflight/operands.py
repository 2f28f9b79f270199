"""The GPU Operator's pods: which is which, and what a failing one says."""

from __future__ import annotations

import re

from .._data import Object, condition, container_statuses, dig, explanation
from .._settings.table import CONTAINER
from .devices import PASSTHROUGH, VGPU
from .snapshot import Node

VGPU_STATE = "nvidia.com/vgpu.config.state"
# For each mode, in the order in which they depend on each other, with their ClusterPolicy sections.
NEEDED: dict[str, dict[str, str | None]] = {
    CONTAINER: {
        "driver": "driver",
        "container-toolkit": "toolkit",
        "operator-validator": None,
        "device-plugin": "devicePlugin",
    },
    PASSTHROUGH: {
        "vfio-manager": "vfioManager",
        "sandbox-validator": None,
        "sandbox-device-plugin": "sandboxDevicePlugin",
    },
    VGPU: {
        "vgpu-manager": "vgpuManager",
        "vgpu-device-manager": "vgpuDeviceManager",
        "sandbox-validator": None,
        "sandbox-device-plugin": "sandboxDevicePlugin",
    },
}
# These sections count as enabled unless they say otherwise.
_ON_BY_DEFAULT = ("driver", "toolkit", "devicePlugin", "cdi")
_LABEL = re.compile(rf"nvidia-(?:gpu-)?({'|'.join(name for names in NEEDED.values() for name in names)})(?:-.*)?")
_STARTING = ("ContainerCreating", "PodInitializing")
_ERROR_LINE = re.compile(r"error|fail|fatal|cannot|could not|unable|not found|no such", re.IGNORECASE)


def is_enabled(policy: Object, section: str) -> bool:
    return bool(dig(policy, "spec", section, "enabled", default=section in _ON_BY_DEFAULT))


def is_on_host(node: Node, operand: str) -> bool:
    return node.labels.get(f"nvidia.com/gpu.deploy.{operand}") == "pre-installed"


def needed_on(node: Node, policy: Object, mode: str) -> list[str]:
    return [
        name
        for name, section in NEEDED[mode].items()
        if (not section or is_enabled(policy, section)) and not is_on_host(node, name)
    ]


def operand_of(pod: Object) -> str | None:
    labels = dig(pod, "metadata", "labels", default={})
    for key in ("app", "name", "app.kubernetes.io/name"):  # vfio-manager has no "app" label
        match = _LABEL.fullmatch(labels.get(key, ""))
        if match:
            return match[1]
    return None


def is_ready(pod: Object) -> bool:
    return bool(condition(pod, "Ready", "True"))


def is_failing(pod: Object) -> bool:
    """Whether something has gone wrong, as opposed to the pod waiting for its turn."""
    status = telling_container(pod)
    waiting = dig(status, "state", "waiting", "reason")
    crashed = dig(status, "state", "terminated", "exitCode") or status.get("restartCount")
    return not is_ready(pod) and bool(crashed or (waiting and waiting not in _STARTING))


def telling_container(pod: Object) -> Object:
    """The status of the container that holds the pod up or, in a ready pod, of its main one."""
    unfinished = [s for s in container_statuses(pod) if dig(s, "state", "terminated", "exitCode") != 0]
    return next((s for s in unfinished if not s.get("ready")), unfinished[0] if unfinished else {})


def state_lines(pod: Object) -> list[str]:
    status = telling_container(pod)
    states = [
        dig(status, *path) for path in (("state", "waiting"), ("state", "terminated"), ("lastState", "terminated"))
    ]
    lines = [f"container {status['name']}: {explanation(state)}" for state in states if state]
    return lines or [f"phase {dig(pod, 'status', 'phase')}, not ready"]


def telling_lines(log: list[str]) -> list[str]:
    return ([line for line in log if _ERROR_LINE.search(line)] or log)[-3:]

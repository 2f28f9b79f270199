"""The launcher pod that KubeVirt would make for an instance."""

import math
import secrets
from collections import Counter

from kubernetes.utils import parse_quantity

from .objects import at, child_of, uid

MI = 2**20


def devices_of(vmi):
    return [
        device["deviceName"] for key in ("gpus", "hostDevices") for device in at(vmi, f"spec.domain.devices.{key}", [])
    ]


def launcher_pod(vmi, console=True):
    spec, name = vmi["spec"], vmi["metadata"]["name"]
    cores = at(spec, "domain.cpu.cores", 1)
    memory = int(parse_quantity(at(spec, "domain.resources.requests.memory")))
    overhead = (228 + 8 * cores + 32 + 1024) * MI + math.ceil(memory / 512)
    extended = Counter([*devices_of(vmi), *(f"devices.kubevirt.io/{device}" for device in ("kvm", "tun", "vhost-net"))])
    if page_size := at(spec, "domain.memory.hugepages.pageSize"):
        extended[f"hugepages-{page_size}"], memory = memory, 0
    limits = {key: str(value) for key, value in extended.items()}
    requests = {"cpu": f"{100 * cores}m", "memory": str(memory + overhead), **limits}
    sidecar = {
        "name": "guest-console-log",
        "image": "virt-launcher",
        "restartPolicy": "Always",
        "resources": {"requests": {"cpu": "5m", "memory": "35M"}, "limits": {"cpu": "15m", "memory": "60M"}},
    }
    labels = {**at(vmi, "metadata.labels", {}), "kubevirt.io": "virt-launcher", "kubevirt.io/created-by": uid(vmi)}
    pod_name = f"virt-launcher-{name}-{secrets.token_hex(3)}"
    return {
        **child_of(vmi, "Pod", pod_name, labels=labels, annotations={"kubevirt.io/domain": name}),
        "spec": {
            "containers": [
                {"name": "compute", "image": "virt-launcher", "resources": {"requests": requests, "limits": limits}}
            ],
            "initContainers": [sidecar] * (console and at(spec, "domain.devices.logSerialConsole", False)),
            "nodeSelector": {"kubevirt.io/schedulable": "true", **spec.get("nodeSelector", {})},
            "affinity": spec.get("affinity", {}),
            "tolerations": spec.get("tolerations", []),
            "restartPolicy": "Never",
        },
    }

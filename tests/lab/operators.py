"""Stand-ins for HyperConverged and the GPU Operator, enough for a printed fix to take effect."""

from .kubelet import container_status
from .objects import at, state, warn

NAMESPACE = "gpu-operator"
_OPERANDS = {
    "container": ["driver", "container-toolkit", "operator-validator", "device-plugin"],
    "vm-passthrough": ["vfio-manager", "sandbox-validator", "sandbox-device-plugin"],
    "vm-vgpu": ["vgpu-manager", "vgpu-device-manager", "sandbox-validator", "sandbox-device-plugin"],
}
_SECTIONS = {
    "vfio-manager": "vfioManager",
    "vgpu-manager": "vgpuManager",
    "vgpu-device-manager": "vgpuDeviceManager",
    "sandbox-device-plugin": "sandboxDevicePlugin",
}
_OPTIONAL = {"driver": "driver", "container-toolkit": "toolkit"}  # the host may bring its own
_DAEMONSETS = (*_OPTIONAL, "device-plugin", "sandbox-device-plugin", "vgpu-manager")


class Operators:
    def __init__(self, api, scenario, logs):
        self._api, self._scenario, self._logs = api, scenario, logs

    def reconcile(self, world):
        if self._scenario.get("hyperconverged"):
            self._hyperconverged(self._api.list("HyperConverged")[0], self._api.list("KubeVirt")[0])
        if self._scenario.get("operator") and (policies := self._api.list("ClusterPolicy")):
            policy, kubevirt = policies[0], next(iter(self._api.list("KubeVirt")), None)
            for node in self._api.list("Node"):
                self._node(node, policy["spec"], at(kubevirt, "spec.configuration", {}), world["Pod"])

    def _hyperconverged(self, hco, kubevirt):
        """Overwrite whatever has been written into the KubeVirt resource."""
        lists = at(hco["spec"].get("virtualization", hco["spec"]), "permittedHostDevices")
        gates = at(hco, "spec.featureGates", {})
        if isinstance(gates, list):
            gates = {gate["name"]: gate["state"] == "Enabled" for gate in gates}
        configuration = {
            "developerConfiguration": {"featureGates": ["HostDevices"]},
            "mediatedDevicesConfiguration": {"enabled": not gates.get("disableMDevConfiguration")},
        }
        if lists is not None:
            configuration["permittedHostDevices"] = {
                name: [_translated(entry) for entry in entries if not entry.get("disabled")]
                for name, entries in lists.items()
            }
        if at(kubevirt, "spec.configuration") != configuration:
            self._api.request(
                "PUT",
                self._api.path("KubeVirt", **_address(kubevirt)),
                {**kubevirt, "spec": {"configuration": configuration}},
            )

    def _node(self, node, policy, kubevirt, pods):
        name, labels = node["metadata"]["name"], node["metadata"]["labels"]
        described = self._scenario["nodes"].get(name) or {}
        if "cards" not in described:
            return
        workload = "container"
        if at(policy, "sandboxWorkloads.enabled"):
            workload = labels.get("nvidia.com/gpu.workload.config") or at(
                policy, "sandboxWorkloads.defaultWorkload", workload
            )
        needed = [o for o in _OPERANDS[workload] if at(policy, f"{_OPTIONAL.get(o)}.enabled", True)]
        wanted = [
            operand
            for operand in needed
            if (operand not in _SECTIONS or at(policy, f"{_SECTIONS[operand]}.enabled"))
            and "false"
            not in (labels.get(f"nvidia.com/gpu.deploy.{operand}"), labels.get("nvidia.com/gpu.deploy.operands"))
        ]
        present = {at(pod, "metadata.labels.operand"): pod for pod in pods if at(pod, "spec.nodeName") == name}
        for operand in present.keys() - {None, *wanted}:
            self._api.delete(present[operand], now=True)
        troubles = described.get("operands", {})
        for operand in wanted:
            if operand not in present:
                self._start(operand, name, troubles.get(operand, {}))

        working = wanted == needed and not troubles
        if working and workload == "vm-vgpu" and "nvidia.com/vgpu.config.state" not in labels:
            self._api.patch(node, {"metadata": {"labels": {"nvidia.com/vgpu.config.state": "success"}}})
        offered = dict.fromkeys(at(node, "status.allocatable", {}).keys() & set(described["cards"].values()), "0")
        resource = described["cards"][workload]
        if working and not (workload == "vm-vgpu" and _removes_mdevs(kubevirt, resource)):
            offered[resource] = str(described.get("card_count", 2))
        if not offered.items() <= node["status"]["allocatable"].items():
            self._api.set_status(node, {"allocatable": offered, "capacity": offered})

    def _start(self, operand, node, trouble):
        app = f"nvidia-{operand}" + "-daemonset" * (operand in _DAEMONSETS)
        labels = {"name" if operand == "vfio-manager" else "app": app, "operand": operand}
        container, reason = trouble.get("container", f"nvidia-{operand}-ctr"), trouble.get("reason")
        if reason == "CrashLoopBackOff":
            ended = {"terminated": {"exitCode": 1, "reason": "Error"}}
            status = container_status(container, {"waiting": {"reason": reason}}, restartCount=4, lastState=ended)
        elif reason:
            status = container_status(container, {"waiting": {"reason": reason, "message": trouble.get("message", "")}})
        else:
            status = container_status(container, {"running": {}})
        self._logs[f"{app}-{node}"] = trouble.get("log", "")
        pod = self._api.create_with_status({
            "kind": "Pod",
            "metadata": {"name": f"{app}-{node}", "namespace": NAMESPACE, "labels": labels},
            "spec": {"nodeName": node, "containers": [{"name": container, "image": operand}]},
            "status": {"phase": "Running", "conditions": [state("Ready", not reason)], "containerStatuses": [status]},
        })  # fmt: skip
        if "event" in trouble:
            warn(self._api, pod, *trouble["event"])


def _removes_mdevs(configuration, resource):
    handling = at(configuration, "mediatedDevicesConfiguration.enabled")
    if handling is None:
        handling = "DisableMDEVConfiguration" not in at(configuration, "developerConfiguration.featureGates", [])
    entries = at(configuration, "permittedHostDevices.mediatedDevices", [])
    return handling and not any(e["resourceName"] == resource and e.get("externalResourceProvider") for e in entries)


def _translated(entry):
    return {key.replace("pciDevice", "pciVendor"): value for key, value in entry.items() if key != "disabled"}


def _address(item):
    return {key: item["metadata"][key] for key in ("namespace", "name")}

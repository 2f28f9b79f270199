"""A stand-in for the Containerized Data Importer 1.66 and for a storage provisioner. It moves no data.

It creates the claims and the pod that CDI would, so that the real scheduler and quota admission act on them.
"""

import math

from kubernetes.utils import parse_quantity

from .api import Refused, despite_races
from .kubelet import container_status
from .objects import Stopwatches, at, child_of, condition, going, key_of, state, uid, warn

SELECTED_NODE = "volume.kubernetes.io/selected-node"
_FILESYSTEM_OVERHEAD = 0.06
_REMINDER_SECONDS = 1
_RESOURCES = {"requests": {"cpu": "100m", "memory": "60M"}, "limits": {"cpu": "750m", "memory": "600M"}}
_BLOCK_REFUSAL = "exit status 1, blockdev: cannot open /dev/cdi-block-volume: Permission denied"


class OverQuota(Exception):
    pass


class Importer:
    def __init__(self, api, scenario, logs):
        self._api = api
        self._scenario = scenario
        self._logs = logs
        self._clock = Stopwatches()
        self._existing = {}
        self._claims = set()

    def reconcile(self, world):
        self._existing = {key_of(item): item for kind in ("PersistentVolumeClaim", "Pod") for item in world[kind]}
        self._claims = set(map(key_of, world["PersistentVolumeClaim"]))
        for volume in world["DataVolume"]:
            if not going(volume) and at(volume, "status.phase") != "Succeeded":
                with despite_races():
                    self._api.update_status(volume, **self._advance(volume))
        for data_source in world["DataSource"]:
            with despite_races():
                self._report_readiness(data_source, world["DataVolume"])
        for pod in world["Pod"]:
            if condition(pod, "PodScheduled").get("reason") == "Unschedulable":
                with despite_races():
                    self._remind_the_scheduler(pod, world["PersistentVolumeClaim"])

    def _remind_the_scheduler(self, pod, claims):
        """Change the pod's bound claims once more, a moment after their binding.

        kube-scheduler can try a pod again before its own cache has the binding. It then waits for five minutes, unless
        the claim changes again.
        """
        names = [at(volume, "persistentVolumeClaim.claimName") for volume in at(pod, "spec.volumes", [])]
        mounted = {(pod["metadata"]["namespace"], name) for name in names}
        for claim in claims:
            is_bound = key_of(claim) in mounted and at(claim, "spec.volumeName")
            is_due = is_bound and self._clock.seconds("bound", claim) > _REMINDER_SECONDS
            if is_due and self._clock.is_first("reminded", claim):
                self._api.patch(claim, {"metadata": {"annotations": {"pv.kubernetes.io/bound-by-controller": "yes"}}})

    def _report_readiness(self, data_source, volumes):
        """A DataSource is ready if its DataVolume has succeeded, or if it has a claim and no DataVolume."""
        source = at(data_source, "spec.source.pvc")
        if not source:
            return  # a test's prop, with the status that the test gave it
        key = source.get("namespace"), source.get("name")
        volume = next((volume for volume in volumes if key_of(volume) == key), None)
        if volume and (phase := at(volume, "status.phase", "")) != "Succeeded":
            ready = state("Ready", False, phase, f"Import DataVolume phase {phase}")
        elif volume or key in self._claims:
            ready = state("Ready", True, "Ready", "DataSource is ready to be consumed")
        else:
            ready = state("Ready", False, "NotFound", "PVC not found")
        self._api.update_status(data_source, conditions=[ready])

    def _advance(self, volume):
        """Take the next step, and return the DataVolume's status."""
        populated = self._scenario["disks"]["csi"]
        try:
            target = self._claim(volume, volume["metadata"]["name"], self._claim_spec(volume))
        except OverQuota as refusal:
            self._warn_once(volume, "ErrExceededQuota", str(refusal))
            return {"phase": "Pending", "conditions": [state("Bound", False, "ErrExceededQuota", str(refusal))]}
        source = at(volume, "spec.source.pvc")
        if source and not self._api.get("PersistentVolumeClaim", source["name"], source["namespace"]):
            self._warn_once(volume, "CloneWithoutSource", f"The source pvc {source['name']} doesn't exist")
            return {"conditions": [state("Ready", False)]}
        node = at(target, "metadata.annotations", {}).get(SELECTED_NODE)
        if at(self._scenario, "storage.volumeBindingMode") == "WaitForFirstConsumer" and not node:
            return {"phase": "PendingPopulation" if populated else "WaitForFirstConsumer", "conditions": None}
        try:
            # A populator fills a twin, and the target stays Pending until the twin's volume is handed over.
            filled = self._claim(target, f"prime-{uid(target)}", self._claim_spec(volume)) if populated else target
        except OverQuota as refusal:
            self._warn_once(target, "ErrCreatingPVCPrime", str(refusal))
            return {"phase": "Pending", "conditions": None}
        self._bind(filled, node)
        status, helpers = self._clone(volume) if source else self._import(volume, target, filled, node)
        if status["phase"] == "Succeeded":
            for item in (*helpers, filled) if populated else helpers:
                self._api.delete(item, now=True)
            self._bind(target, node)
        return status

    def _clone(self, volume):
        return self._progress(volume, "CloneInProgress"), []

    def _import(self, volume, target, filled, node):
        scratch_name = f"{filled['metadata']['name']}-scratch"
        try:
            pod = self._importer(filled, scratch_name, node)
        except OverQuota:  # CDI does not pass the server's words on
            message = f'Error starting pod "importer-{filled["metadata"]["name"]}"'
            self._warn_once(filled, "ErrExceededQuota", message)
            refused = state("Running", False, "ErrExceededQuota", message)
            return {"phase": "ImportScheduled", "conditions": [refused]}, []
        try:
            scratch = self._claim(pod, scratch_name, {**self._claim_spec(volume), "volumeMode": "Filesystem"})
        except OverQuota as refusal:
            self._warn_once(filled, "ErrExceededQuota", str(refusal))
            return {"phase": "ImportScheduled", "conditions": None}, []
        self._bind(scratch, node)
        if not at(pod, "spec.nodeName") or at(pod, "status.phase") == "Failed":
            return {"phase": "ImportScheduled", "conditions": None}, []
        if error := self._error(volume, target, pod):
            ended = {"terminated": {"exitCode": 1, "reason": "Error", "message": error}}
            status = container_status("importer", {"waiting": {"reason": "CrashLoopBackOff"}}, lastState=ended)
            self._api.update_status(pod, containerStatuses=[status])
            failed = state("Running", False, "Error", error)
            return {"phase": "ImportInProgress", "restartCount": 1, "conditions": [failed]}, []
        return self._progress(volume, "ImportInProgress"), [pod, scratch]

    def _error(self, volume, target, pod):
        if target["spec"]["volumeMode"] == "Block" and not at(self._scenario, "disks.devices_follow_the_pods_user"):
            # The importer takes the device that it cannot open for one without a size.
            self._logs[pod["metadata"]["name"]] = f"E0929 data-processor.go:383] {_BLOCK_REFUSAL}\n"
            return "DataVolume too small to contain image"
        healed = self._clock.seconds("filling", volume) >= at(self._scenario, "start.heals_after", 1e9)
        return None if healed else at(self._scenario, "start.import_error")

    def _progress(self, volume, phase):
        if self._clock.seconds("filling", volume) < self._scenario["disks"]["import_seconds"]:
            return {"phase": phase, "progress": "50.00%", "conditions": [state("Running", True, "Pod is running")]}
        return {"phase": "Succeeded", "progress": "100.0%", "conditions": [state("Ready", True)]}

    def _claim_spec(self, volume):
        storage = volume["spec"]["storage"]
        mode = storage.get("volumeMode", self._scenario["disks"]["default_volume_mode"])
        size = int(parse_quantity(storage["resources"]["requests"]["storage"]))
        if mode == "Filesystem":
            size = math.ceil(size * (1 + _FILESYSTEM_OVERHEAD))
        return {
            "accessModes": storage["accessModes"],
            "volumeMode": mode,
            "storageClassName": storage.get("storageClassName", "local"),
            "resources": {"requests": {"storage": str(size)}},
        }

    def _claim(self, owner, name, spec):
        return self._ensure({**child_of({"apiVersion": "v1", **owner}, "PersistentVolumeClaim", name), "spec": spec})

    def _importer(self, claim, scratch_name, node):
        """Its tolerations are CDI's, and not the VM's. A populator puts it on the node, past the scheduler."""
        name = claim["metadata"]["name"]
        confined = {"runAsNonRoot": True, "allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
        container = {"name": "importer", "image": "cdi-importer", "resources": _RESOURCES, "securityContext": confined}
        claims = {"cdi-data-vol": name, "cdi-scratch-vol": scratch_name}
        spec = {
            "containers": [container],
            "securityContext": {"seccompProfile": {"type": "RuntimeDefault"}},
            "nodeName": node if self._scenario["disks"]["csi"] else None,
            "volumes": [{"name": key, "persistentVolumeClaim": {"claimName": value}} for key, value in claims.items()],
        }
        labels = {"app": "containerized-data-importer"}
        pod = child_of({"apiVersion": "v1", **claim}, "Pod", f"importer-{name}", labels=labels)
        if key_of(pod) not in self._existing:
            spec["tolerations"] = at(next(iter(self._api.list("CDI")), None), "spec.workload.tolerations")
        return self._ensure({**pod, "spec": spec})

    def _ensure(self, item):
        try:
            return self._existing.get(key_of(item)) or self._api.create(item)
        except Refused as refusal:
            if "quota" in str(refusal):
                raise OverQuota(str(refusal)) from None
            raise

    def _bind(self, claim, node):
        """Provision a volume. One that was made for a node can be used only there."""
        if at(claim, "status.phase") == "Bound":
            return
        name, size = f"pvc-{uid(claim)}", claim["spec"]["resources"]["requests"]
        spec = {"accessModes": ["ReadWriteOnce"], "capacity": size, "csi": {"driver": "lab", "volumeHandle": name}}
        if node:
            on_node = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": [node]}]}
            spec["nodeAffinity"] = {"required": {"nodeSelectorTerms": [on_node]}}
        with despite_races():
            self._api.create({"kind": "PersistentVolume", "metadata": {"name": name}, "spec": spec})
        annotations = {"pv.kubernetes.io/bind-completed": "yes"}
        self._api.patch(claim, {"metadata": {"annotations": annotations}, "spec": {"volumeName": name}})
        self._api.set_status(claim, {"phase": "Bound"})

    def _warn_once(self, item, reason, message):
        if self._clock.is_first(reason, item):
            warn(self._api, item, reason, message)

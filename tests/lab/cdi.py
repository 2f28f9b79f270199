"""A stand-in for the Containerized Data Importer. It moves no data."""

import time

from .objects import at, child_of, going, owned, state, uid

IMPORT_SECONDS = 0.6


class Importer:
    def __init__(self, api, scenario):
        self._api, self._scenario = api, scenario
        self._began = {}

    def reconcile(self, world):
        for volume in world["DataVolume"]:
            if not going(volume) and at(volume, "status.phase") != "Succeeded":
                status = self._status(volume, world["Pod"])
                if any(at(volume, f"status.{key}") != value for key, value in status.items()):
                    self._api.set_status(volume, status)

    def _status(self, volume, pods):
        if at(self._scenario, "storage.volumeBindingMode") == "WaitForFirstConsumer":
            consumers = [pod for pod in pods if at(pod, "metadata.annotations", {}).get("lab/disk") == uid(volume)]
            node = next((at(pod, "spec.nodeName") for pod in consumers), None)
            importers = owned(pods, volume)
            if not node:
                return {"phase": "WaitForFirstConsumer"}
            if not importers:
                self._create_importer(volume, node)
            if not (importers and at(importers[0], "spec.nodeName")):
                return {"phase": "ImportScheduled"}
        elapsed = time.monotonic() - self._began.setdefault(uid(volume), time.monotonic())
        error = at(self._scenario, "start.import_error")
        if error and elapsed < at(self._scenario, "start.heals_after", 1e9):
            return {
                "phase": "ImportInProgress",
                "restartCount": 1,
                "conditions": [state("Running", False, "Error", error)],
            }
        if elapsed < IMPORT_SECONDS:
            return {"phase": "ImportInProgress", "progress": "50.00%"}
        return {"phase": "Succeeded", "progress": "100.0%", "conditions": [state("Ready", True)]}

    def _create_importer(self, volume, node):
        """Local storage ties the importer to the node, and its tolerations are CDI's, not the VM's."""
        name = volume["metadata"]["name"]
        spec = {
            "containers": [{"name": "importer", "image": "cdi-importer"}],
            "tolerations": at(self._api.list("CDI")[0], "spec.workload.tolerations", []),
            "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": name}}],
        }
        size = {"storage": "1Gi"}
        on_node = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": [node]}]}
        local = {
            "capacity": size,
            "local": {"path": "/lab"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [on_node]}},
        }
        modes = {"accessModes": ["ReadWriteOnce"]}
        self._api.create({"kind": "PersistentVolume", "metadata": {"name": name}, "spec": {**modes, **local}})
        claim = child_of(volume, "PersistentVolumeClaim", name, annotations={"pv.kubernetes.io/bind-completed": "yes"})
        self._api.create({**claim, "spec": {**modes, "resources": {"requests": size}, "volumeName": name}})
        labels = {"app": "containerized-data-importer"}
        self._api.create({**child_of(volume, "Pod", f"importer-{name}", labels=labels), "spec": spec})

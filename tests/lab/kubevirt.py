"""A stand-in for KubeVirt's controllers: a VM gets an instance, and an instance a launcher pod."""

from .api import Refused
from .launcher import devices_of, launcher_pod
from .objects import at, child_of, going, merged, owned, state, uid, warn

VM_FINALIZER = "kubevirt.io/virtualMachineControllerFinalize"
VMI_FINALIZER = "kubevirt.io/foregroundDeleteVirtualMachine"
PROVISIONING = "kubevirt.io/ephemeral-provisioning"


class KubeVirt:
    def __init__(self, api, scenario):
        self._api, self._scenario = api, scenario

    def reconcile(self, world):
        for vm in world["VirtualMachine"]:
            self._vm(vm, next(iter(owned(world["VirtualMachineInstance"], vm)), None), owned(world["DataVolume"], vm))
        for vmi in world["VirtualMachineInstance"]:
            if at(vmi, "metadata.ownerReferences"):
                self._instance(vmi, owned(world["Pod"], vmi), world["DataVolume"])

    def _vm(self, vm, vmi, volumes):
        api, template = self._api, vm["spec"]["template"]
        if going(vm) or vm["spec"].get("runStrategy") == "Halted":
            if vmi and not going(vmi):
                api.delete(vmi)
            elif not vmi and going(vm):
                api.patch(vm, {"metadata": {"finalizers": None}})
            return
        if not at(vm, "metadata.finalizers"):
            api.patch(vm, {"metadata": {"finalizers": [VM_FINALIZER]}})
        if refusal := at(self._scenario, "start.refusal"):
            self._set(vm, conditions=[state("Failure", True, "FailedCreate", refusal)])
            return
        disks = at(vm, "spec.dataVolumeTemplates", [])
        for disk in disks[len(volumes) :]:
            api.create(
                {**child_of(vm, "DataVolume", **disk["metadata"]), "spec": disk["spec"]}, fieldValidation="Strict"
            )
        usable = [volume for volume in volumes if at(volume, "status.phase") in ("Succeeded", "WaitForFirstConsumer")]
        if vmi:
            words = {"Running": "Running", "Succeeded": "Stopped", "Failed": "Stopped"}
            self._set(vm, printableStatus=words.get(at(vmi, "status.phase"), "Starting"))
        elif len(usable) == len(disks):
            labels = at(template, "metadata.labels", {})
            instance = child_of(
                vm, "VirtualMachineInstance", vm["metadata"]["name"], labels=labels, finalizers=[VMI_FINALIZER]
            )
            api.create({**instance, "spec": template["spec"], "status": {"phase": "Pending"}}, fieldValidation="Strict")

    def _instance(self, vmi, pods, volumes):
        if going(vmi):
            for pod in pods:
                self._api.delete(pod)
            if not pods:
                self._api.patch(vmi, {"metadata": {"finalizers": None}})
        elif at(vmi, "status.phase") == "Pending":
            self._create_pod(vmi, pods, volumes)
        elif at(vmi, "status.phase") == "Scheduling" and pods:
            refusals = [
                c
                for c in at(pods[0], "status.conditions", [])
                if c["type"] == "PodScheduled" and c["status"] == "False"
            ]
            if refusals:
                self._set(
                    vmi, conditions=[state("PodScheduled", False, c["reason"], c.get("message", "")) for c in refusals]
                )

    def _create_pod(self, vmi, pods, volumes):
        api = self._api
        wanted = [at(volume, "dataVolume.name") for volume in vmi["spec"]["volumes"]]
        unfilled = [v for v in volumes if v["metadata"]["name"] in wanted and at(v, "status.phase") != "Succeeded"]
        if at(vmi, "status.conditions"):
            return  # refused once already
        if forbidden := self._forbidden(vmi):
            reason = f"GPU {forbidden} is not permitted in permittedHostDevices configuration"
            message = f"failed to render launch manifest: {reason}"
            self._set(vmi, conditions=[state("Synchronized", False, "FailedCreate", message)])  # and no Event
        elif claim := at(self._scenario, "start.missing_pvc"):
            warn(api, vmi, "FailedPvcNotFound", f"PVC {claim} does not exist, waiting for it to appear")
            self._set(vmi, conditions=[state("PodScheduled", False, "Unschedulable", f"PVC {claim} does not exist")])
        elif unfilled:
            if not pods:  # a temporary pod picks the node that the storage is waiting for
                notes = {PROVISIONING: "true", "lab/disk": uid(unfilled[0])}
                api.create(merged(launcher_pod(vmi), {"metadata": {"annotations": notes}}))
        elif pods:
            api.delete(pods[0], now=True)
        else:
            try:
                api.create(launcher_pod(vmi, console=at(self._scenario, "start.console", True)))
                self._set(vmi, phase="Scheduling")
            except Refused as refusal:
                message = f"failed to create virtual machine pod: {refusal}"
                self._set(vmi, conditions=[state("Synchronized", False, "FailedCreate", message)])
                warn(api, vmi, "FailedCreate", f"Error creating pod: {refusal}")

    def _forbidden(self, vmi):
        lists = at(self._api.list("KubeVirt")[0], "spec.configuration.permittedHostDevices")
        permitted = [entry["resourceName"] for entries in (lists or {}).values() for entry in entries]
        return next((name for name in devices_of(vmi) if lists is not None and name not in permitted), None)

    def _set(self, item, **status):
        if any(at(item, f"status.{key}") != value for key, value in status.items()):
            self._api.set_status(item, status)

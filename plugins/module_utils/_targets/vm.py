"""A run in a KubeVirt VM, with whole cards or with vGPUs."""

from __future__ import annotations

import contextlib
import json
import re
import time

from .._common.objects import Object, dig, is_owned_by, iso_time, timestamp
from .._common.pauses import pause_after
from .._findings.finding import Finding, finding
from .._findings.log_patterns import signatures
from .._findings.subject import CLUSTER, Subject
from .._judge import boots
from .._kube import kinds
from .._kube.client import ApiError, Cluster
from .._kube.pod_log import CONSOLE
from .._manifests import preparation, user_data
from .._manifests.vm import virtual_machine
from .._model.run import FIRST_VMI, RETRY, Run
from .._model.status import RunStatus
from .._model.workload_state import CREATE, WorkloadState
from .._settings.schema import Settings
from . import assessment, disruptions, observation, vm_start
from .cluster import ClusterTarget, Right

# How long a launch waits for the VM's instance, and how soon after the VM an instance counts as its first.
INSTANCE_SECONDS = 3
FIRST_INSTANCE_SECONDS = 120
# KubeVirt doubles its pause after each refusal, up to 17 minutes. A change to the object makes it try at once.
QUOTA_RETRY_SECONDS = 5


class VmTarget(ClusterTarget):
    kind = kinds.VM
    kinds_above_pods = (kinds.VM, kinds.VMI)
    kubectl_name = "virtualmachine"
    log_container = CONSOLE
    rejected = "vm-rejected"

    diagnose_start = staticmethod(vm_start.diagnose)

    @staticmethod
    def manifests(run: Run, settings: Settings, cluster: Cluster | None = None) -> list[Object]:
        if run.is_preparation:
            return [preparation.secret(run, settings), preparation.virtual_machine(run, settings)]
        return [user_data.secret(run, settings), virtual_machine(run, settings)]

    @staticmethod
    def required_rights(settings: Settings, fleet: bool) -> list[Right]:
        needed = [(verb, "virtualmachines") for verb in ("get", "create", "delete")]
        needed.append(("get", "virtualmachineinstances"))
        if settings.restarts:
            needed.append(("patch", "virtualmachines"))
        if fleet:
            needed += [("list", "virtualmachines"), ("list", "virtualmachineinstances")]
        return [(verb, "kubevirt.io", resource) for verb, resource in needed]

    @staticmethod
    def interruption(run: Run, seen: WorkloadState, had_records: bool) -> Finding | None:
        if seen.is_deleted:
            return disruptions.deletion(run)
        if dig(seen.workload, "spec", "runStrategy") == "Halted":
            summary = "The VM was stopped before the run was over."
            return finding("vm-stopped", run.subject, summary, ["runStrategy: Halted"])
        first = dig(seen.workload, "metadata", "annotations", FIRST_VMI)
        going = dig(seen.vmi, "metadata", "deletionTimestamp")
        if seen.is_replaced or going or (seen.vmi is None and (first or had_records)):
            now = "is being deleted" if going else dig(seen.vmi, "metadata", "uid", default="none")
            return finding("vm-replaced", run.subject, None, [f"first instance: {first}", f"present instance: {now}"])
        return disruptions.dead_log_container(seen, run.subject)

    @staticmethod
    def instance(cluster: Cluster, run: Run) -> Object | None:
        return cluster.get(kinds.VMI, run.namespace, run.name)

    @staticmethod
    def after_creation(cluster: Cluster, workload: Object) -> None:
        # An instance waits for its DataVolume, on which the agent itself notices a new one.
        if not workload["spec"].get("dataVolumeTemplates"):
            note_first_instance(cluster, workload)

    @staticmethod
    def refusal(run: Run, subject: Subject, error: ApiError, dry_run: bool) -> Finding | None:
        if error.status == 404 and not error.is_namespace_missing:
            return finding("kubevirt-missing", CLUSTER, evidence=[str(error)])
        # Once the dry run has passed, a webhook that does not answer is an outage, which a fleet waits out.
        if signatures.WEBHOOK_DOWN in error.message and dry_run:
            summary = "An admission webhook, usually KubeVirt's virt-api, does not answer."
            return finding("kubevirt-unhealthy", subject, summary, [error.message])
        if re.search(r"remove operation does not apply|Unable to access invalid index", error.message):
            summary = "A mutating webhook answered with a patch that does not fit the VM."
            return finding("vm-rejected", subject, summary, [error.message], _host_devices_fix(run))
        return None

    def __init__(self, cluster: Cluster, workload: Object, run: Run, settings: Settings, may_write: bool) -> None:
        super().__init__(cluster, workload, run, settings, may_write)
        self._first_vmi: str | None = dig(workload, "metadata", "annotations", FIRST_VMI)
        self._has_looked = False
        self._retried = time.monotonic()

    def look(self) -> RunStatus:
        run = self.run
        evidence = self.evidence
        seen = observation.observe_vm(self._cluster, run)
        if boots.is_between(seen.workload):  # what is left of the last boot is no part of this one
            now = assessment.restarting(evidence.boot)
        else:
            self._remember_first_vmi(seen)
            now = self._assess(seen)
        if run.settings["restarts"]:
            untouched = not self.interruption(run, seen, had_records=True)
            now = assessment.across_boots(run, now, evidence.earlier, evidence.summary, evidence.limits, untouched)
        self.seen = seen
        return now

    def hasten(self, status: RunStatus) -> None:
        """Have KubeVirt try again to create what a quota has refused."""
        refused = self.seen.vmi or self.seen.workload
        waits_for_a_quota = status.stage == CREATE and status.timeout_cause == "quota-in-use"
        is_due = time.monotonic() - self._retried > QUOTA_RETRY_SECONDS
        if self._may_write and refused and waits_for_a_quota and is_due:
            self._retried = time.monotonic()
            kind = kinds.VMI if self.seen.vmi else kinds.VM
            with contextlib.suppress(ApiError):  # then KubeVirt tries in its own time
                self._cluster.annotate(kind, refused, {RETRY: iso_time(time.time())})

    def _other_logs(self) -> dict[str, str]:
        logs = {}
        for pod, container in ((self.seen.pod, "compute"), (self.seen.importer, "importer")):
            if pod:
                try:
                    logs[f"{container}.log"] = self._cluster.log(pod, container, tailLines=2000)
                except ApiError as error:
                    logs[f"{container}.log"] = f"not available: {error}\n"
        return logs

    def _remember_first_vmi(self, seen: WorkloadState) -> None:
        """Note the first instance. The launch does that, unless it had to wait for its disk or the note was refused."""
        vm = seen.workload
        if vm and seen.vmi and not self._first_vmi:
            is_unknown = not self._has_looked and _is_late(seen)
            self._first_vmi = "not recorded" if is_unknown else seen.vmi["metadata"]["uid"]
            if self._may_write:
                with contextlib.suppress(ApiError):
                    self._cluster.annotate(kinds.VM, vm, {FIRST_VMI: str(self._first_vmi)})
        if vm and self._first_vmi:
            vm["metadata"].setdefault("annotations", {})[FIRST_VMI] = self._first_vmi
        self._has_looked = True


def note_first_instance(cluster: Cluster, vm: Object) -> Object:
    """Annotate the VM with its instance's uid. A container disk forgets all, so only this shows a replacement."""
    metadata = vm["metadata"]
    began = time.monotonic()
    with contextlib.suppress(ApiError):  # then a collection goes by the instance's age
        while (waited := time.monotonic() - began) < INSTANCE_SECONDS:
            vmi = cluster.get(kinds.VMI, metadata["namespace"], metadata["name"])
            if vmi and is_owned_by(vmi, metadata["uid"]):
                return cluster.annotate(kinds.VM, vm, {FIRST_VMI: vmi["metadata"]["uid"]})
            time.sleep(pause_after(waited, shortest=0.03))
    return vm


def _is_late(seen: WorkloadState) -> bool:
    """Whether the instance is too young to be the VM's first. On a DataVolume, the agent itself notices a new one."""
    asked = boots.last_restart(seen.workload).get("started") or dig(seen.workload, "metadata", "creationTimestamp")
    waited = timestamp(dig(seen.vmi, "metadata", "creationTimestamp")) - timestamp(asked)
    return not dig(seen.workload, "spec", "dataVolumeTemplates") and waited > FIRST_INSTANCE_SECONDS


def _host_devices_fix(run: Run) -> str:
    attached = [{"name": f"gpu{n}", "deviceName": run.settings["device_name"]} for n in range(run.settings["count"])]
    patch = {"spec": {"template": {"spec": {"domain": {"devices": {"gpus": None, "hostDevices": attached}}}}}}
    return (
        "Harvester's webhook fails like this when it moves more than one GPU to hostDevices. Attach them as host "
        f"devices yourself: -e '{json.dumps({'gpu_vm_patch': patch})}'"
    )

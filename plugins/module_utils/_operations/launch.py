"""Bring a run into being, unless it is there already."""

from __future__ import annotations

import contextlib
import getpass
import json
import re
import time
from dataclasses import replace

from .._common.objects import Object, dig, is_owned_by, owned_by, scrubbed
from .._evidence import baseline_file
from .._findings.finding import FindingsError, finding
from .._findings.log_patterns import signatures
from .._findings.wording import in_terms_of
from .._kube import kinds, probes, workloads
from .._kube.client import FALLBACK_NAMESPACE, ApiError, Cluster, tolerating
from .._manifests import pod, pod_secret, user_data
from .._manifests.vm import virtual_machine
from .._model import result
from .._model.run import FIRST_VMI, Run, conflict
from .._settings.argspec import SECRET_SETTINGS, holds_a_secret
from .._settings.schema import Settings
from .._settings.validation import invalid
from .monitoring import publish
from .remove import earlier_faults, save_and_remove
from .watch import RunWatcher

INSTANCE_SECONDS = 3


def render(run: Run, settings: Settings, user_is_assigned: bool = False) -> list[Object]:
    """The Secret, and the VM or the pod."""
    if run.in_pod:
        return [pod_secret.secret(run, settings), pod.pod(run, settings, user_is_assigned)]
    return [user_data.secret(run, settings), virtual_machine(run, settings)]


def render_offline(settings: Settings) -> Object:
    for name in SECRET_SETTINGS:
        if holds_a_secret(name, getattr(settings, name)):
            raise FindingsError(
                invalid(
                    name,
                    f"state=rendered returns the user data, so it cannot take this {name}, which may hold a secret.",
                )
            )
    run = Run.new(settings, settings.namespace or FALLBACK_NAMESPACE, settings.owner or getpass.getuser())
    return {"manifests": render(run, settings)}


def launch(cluster: Cluster, settings: Settings, check_mode: bool) -> Object:
    namespace = settings.namespace or cluster.default_namespace
    owner = settings.owner or cluster.user
    run = Run.new(settings, namespace, owner, baseline_file.for_launch(settings))
    render(run, settings)  # a bad patch is refused before the cluster is asked anything
    old_vm = workloads.find(cluster, run.namespace, run.name, run.mode)
    old_vmi = None if run.in_pod else cluster.get(kinds.VMI, run.namespace, run.name)
    if refusal := conflict(old_vm, old_vmi, settings, run.owner):
        raise FindingsError(*in_terms_of(run.mode, [refusal]))

    old = Run.of(old_vm) if old_vm else None
    if old_vm and old and _goes_on(cluster, old_vm, old, settings):
        mended = restore_secret(cluster, old_vm, old, settings, check_mode)
        found = {"changed": mended, "created": False, "run": _fields(old, old_vm), "vm": scrubbed(old_vm)}
        return {**found, "findings": publish(cluster, old_vm, old, settings, check_mode)}

    prepare(cluster, run, settings, check_mode)
    manifests = _render_for(cluster, run, settings)
    replaced = save_and_remove(cluster, old_vm, settings, run.owner, check_mode) if old_vm else None
    vm = manifests[1] if check_mode else create(cluster, run, settings)
    if not (check_mode or run.in_pod or vm["spec"].get("dataVolumeTemplates")):
        note_first_instance(cluster, vm)
    fields = {} if check_mode else _fields(run, vm)
    return {
        "changed": True,
        "created": True,
        "run": fields,
        "vm": scrubbed(vm),
        "removed": replaced,
        "findings": earlier_faults(replaced) + publish(cluster, vm, run, settings, check_mode),
        "diff": diff(old_vm, manifests[1]),
    }


def remove(cluster: Cluster, settings: Settings, check_mode: bool) -> Object:
    vm = workloads.find(cluster, settings.namespace or cluster.default_namespace, settings.name, settings.mode)
    if vm is None:
        return {}
    removed = save_and_remove(cluster, vm, settings, settings.owner or cluster.user, check_mode)
    return {"changed": True, "removed": removed, "findings": earlier_faults(removed), "diff": diff(vm, None)}


def diff(before: Object | None, after: Object | None) -> Object:
    """The Secret is left out: a diff goes to the log."""

    def shown(vm: Object | None) -> str:
        if vm is None:
            return ""
        metadata = {key: vm["metadata"].get(key) for key in ("name", "namespace", "labels", "annotations")}
        return (
            json.dumps(
                {"kind": vm["kind"], "metadata": metadata, "spec": scrubbed(vm["spec"])}, indent=2, sort_keys=True
            )
            + "\n"
        )

    return {"before": shown(before), "after": shown(after)}


def _fields(run: Run, vm: Object) -> Object:
    return {**result.run_fields(run, vm), "state": result.STARTING}


def _goes_on(cluster: Cluster, vm: Object, run: Run, settings: Settings) -> bool:
    if run.differences(settings) or dig(vm, "metadata", "deletionTimestamp"):
        return False
    # The same command, gpu_replace and all, must not restart a run that is going on.
    if not settings.replace:
        return True
    status = RunWatcher(cluster, vm, run, settings).check_once()
    found = {item["id"] for item in (*status.findings, *filter(None, [status.on_timeout]))}
    return status.state in (result.STARTING, result.RUNNING) and not found & {"guest-went-silent", "vm-paused"}


def prepare(cluster: Cluster, run: Run, settings: Settings, check_mode: bool) -> None:
    """Have the server check the objects before anything is created, and above all before anything is removed."""
    try:
        _dry_run(cluster, run, settings)
    except ApiError as error:
        if error.status != 404 or "namespaces" not in error.message:
            raise
        with tolerating(409):
            cluster.create(
                kinds.NAMESPACE,
                {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": run.namespace}},
                check_mode,
            )
        if not check_mode:
            _dry_run(cluster, run, settings)
            return
        # A namespace that was only created in a dry run holds nothing, so another one stands in.
        with contextlib.suppress(ApiError):
            _dry_run(cluster, replace(run, namespace="default"), settings)


def create(cluster: Cluster, run: Run, settings: Settings) -> Object:
    secret, manifest = _render_for(cluster, run, settings)
    # The VM comes first, so that the Secret has its owner from the start and is never left behind.
    vm = _submit(cluster, run, manifest)
    try:
        _submit(cluster, run, owned_by(vm, secret))
    except FindingsError:
        cluster.delete(workloads.kind_for(run.mode), vm)
        raise
    return vm


def note_first_instance(cluster: Cluster, vm: Object) -> Object:
    """A container disk forgets everything with its instance, so only this note shows that one was replaced."""
    namespace, name, uid = (vm["metadata"][key] for key in ("namespace", "name", "uid"))
    deadline = time.monotonic() + INSTANCE_SECONDS
    with contextlib.suppress(ApiError):  # then a collection goes by the instance's age
        while time.monotonic() < deadline:
            vmi = cluster.get(kinds.VMI, namespace, name)
            if vmi and is_owned_by(vmi, uid):
                return cluster.annotate(kinds.VM, vm, {FIRST_VMI: vmi["metadata"]["uid"]})
            time.sleep(0.1)
    return vm


def _render_for(cluster: Cluster, run: Run, settings: Settings) -> list[Object]:
    return render(run, settings, run.in_pod and _is_user_assigned(cluster, run, settings))


def _is_user_assigned(cluster: Cluster, run: Run, settings: Settings) -> bool:
    """OpenShift gives every namespace a range of users, but assigns none in `default` and its own namespaces."""
    namespace = None
    with tolerating(403):
        namespace = cluster.get(kinds.NAMESPACE, None, run.namespace)
    if not dig(namespace, "metadata", "annotations", "openshift.io/sa.scc.uid-range"):
        return False
    return probes.assigns_a_user(cluster, pod.pod(run, settings, user_is_assigned=True)) is not False


def check_admission(cluster: Cluster, run: Run, settings: Settings) -> None:
    """Raise the refusal that the VM would meet. It is sent as a dry run."""
    with tolerating(409):
        _submit(cluster, run, virtual_machine(run, settings), dry_run=True)


def _dry_run(cluster: Cluster, run: Run, settings: Settings) -> None:
    for manifest in _render_for(cluster, run, settings):
        with tolerating(409):  # the name is checked last, so the rest was accepted
            _submit(cluster, run, manifest, dry_run=True)


def restore_secret(cluster: Cluster, vm: Object, run: Run, settings: Settings, check_mode: bool) -> bool:
    """A playbook that was killed between the VM and its Secret leaves a VM that waits for it."""
    with tolerating(403):
        if cluster.get(kinds.SECRET, run.namespace, run.object_name, metadata_only=True) is None:
            same_device = replace(settings, device_name=run.settings["device_name"])
            _submit(cluster, run, owned_by(vm, render(run, same_device)[0]), check_mode)
            return True
    return False


def _submit(cluster: Cluster, run: Run, manifest: Object, dry_run: bool = False) -> Object:
    kind = kinds.SECRET if manifest["kind"] == "Secret" else workloads.kind_for(run.mode)
    try:
        return cluster.create(kind, manifest, dry_run)
    except ApiError as error:
        subject = f"{manifest['kind'].lower()}/{manifest['metadata']['namespace']}/{manifest['metadata']['name']}"
        if error.status == 404 and "namespaces" not in error.message:
            raise FindingsError(finding("kubevirt-missing", "cluster", evidence=[str(error)])) from error
        # Once the dry run has passed, a webhook that does not answer is an outage, which a fleet waits out.
        if signatures.WEBHOOK_DOWN in error.message and dry_run and not run.in_pod:
            summary = "An admission webhook, usually KubeVirt's virt-api, does not answer."
            raise FindingsError(finding("kubevirt-unhealthy", subject, summary, [error.message])) from error
        if re.search(r"remove operation does not apply|Unable to access invalid index", error.message):
            summary = f"A mutating webhook answered with a patch that does not fit the {run.terms.workload}."
            raise FindingsError(
                finding("vm-rejected", subject, summary, [error.message], _host_devices_fix(run))
            ) from error
        if error.status in (400, 413, 422) or (error.status == 403 and "cannot create resource" not in error.message):
            cause = signatures.identify(signatures.CREATION, [error.message], "vm-rejected")
            refusal = finding(
                "pod-failed" if run.in_pod and cause == "vm-rejected" else cause, subject, None, [error.message]
            )
            raise FindingsError(*in_terms_of(run.mode, [refusal])) from error
        raise


def _host_devices_fix(run: Run) -> str:
    attached = [{"name": f"gpu{n}", "deviceName": run.settings["device_name"]} for n in range(run.settings["count"])]
    patch = {"spec": {"template": {"spec": {"domain": {"devices": {"gpus": None, "hostDevices": attached}}}}}}
    return (
        "Harvester's webhook fails like this when it moves more than one GPU to hostDevices. Attach them as host "
        f"devices yourself: -e '{json.dumps({'gpu_vm_patch': patch})}'"
    )

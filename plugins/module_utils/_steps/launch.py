"""Bring a run into being, unless it is there already."""

from __future__ import annotations

import contextlib
import getpass
import json
import time
from dataclasses import replace

from .._cluster import kinds
from .._cluster.client import FALLBACK_NAMESPACE, ApiError, Cluster, tolerating
from .._cluster.kinds import Kind
from .._data import Object, dig, is_owned_by, scrubbed
from .._findings import signatures
from .._findings.model import Stop, finding
from .._manifests import run as runs
from .._manifests.run import Run
from .._manifests.user_data import secret
from .._manifests.vm import virtual_machine
from .._results import result
from .._settings.check import invalid
from .._settings.specs import SECRET_SETTINGS, holds_a_secret
from .._settings.table import Settings
from .follow import Follower
from .remove import earlier_faults, retire

INSTANCE_SECONDS = 3


def render(run: Run, settings: Settings) -> list[Object]:
    return [secret(run, settings), virtual_machine(run, settings)]


def render_offline(settings: Settings) -> Object:
    for name in SECRET_SETTINGS:
        if holds_a_secret(name, getattr(settings, name)):
            raise Stop(
                invalid(
                    name,
                    f"state=rendered returns the user data, so it cannot take this {name}, which may hold a secret.",
                )
            )
    run = Run.new(settings, settings.namespace or FALLBACK_NAMESPACE, settings.owner or getpass.getuser())
    return {"manifests": render(run, settings)}


def launch(cluster: Cluster, settings: Settings, check_mode: bool) -> Object:
    run = Run.new(settings, settings.namespace or cluster.default_namespace, settings.owner or cluster.user)
    manifests = render(run, settings)
    old_vm = cluster.get(kinds.VM, run.namespace, run.name)
    if refusal := runs.conflict(old_vm, cluster.get(kinds.VMI, run.namespace, run.name), settings, run.owner):
        raise Stop(refusal)
    old = Run.of(old_vm) if old_vm else None
    if old_vm and old and _goes_on(cluster, old_vm, old, settings):
        mended = _mend_secret(cluster, old_vm, old, settings, check_mode)
        return {"changed": mended, "created": False, "run": _fields(old, old_vm), "vm": scrubbed(old_vm)}

    _prepare(cluster, run, settings, check_mode)
    replaced = retire(cluster, old_vm, settings, run.owner, check_mode) if old_vm else None
    vm = manifests[1] if check_mode else _create(cluster, *manifests)
    fields = {} if check_mode else _fields(run, vm)
    return {
        "changed": True,
        "created": True,
        "run": fields,
        "vm": scrubbed(vm),
        "removed": replaced,
        "findings": earlier_faults(replaced),
        "diff": diff(old_vm, manifests[1]),
    }


def remove(cluster: Cluster, settings: Settings, check_mode: bool) -> Object:
    vm = cluster.get(kinds.VM, settings.namespace or cluster.default_namespace, settings.name)
    if vm is None:
        return {}
    removed = retire(cluster, vm, settings, settings.owner or cluster.user, check_mode)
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
    standing = Follower(cluster, vm, run, settings).glance()
    silent = any(item["id"] == "guest-went-silent" for item in standing.findings)
    return standing.state in (result.STARTING, result.RUNNING) and not silent


def _prepare(cluster: Cluster, run: Run, settings: Settings, check_mode: bool) -> None:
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


def _dry_run(cluster: Cluster, run: Run, settings: Settings) -> None:
    for kind, manifest in zip((kinds.SECRET, kinds.VM), render(run, settings), strict=True):
        with tolerating(409):  # the name is checked last, so the rest was accepted
            _submit(cluster, kind, manifest, dry_run=True)


def _create(cluster: Cluster, user_data: Object, manifest: Object) -> Object:
    # The VM comes first, so that the Secret has its owner from the start and is never left behind.
    vm = _submit(cluster, kinds.VM, manifest)
    try:
        _submit(cluster, kinds.SECRET, _owned(user_data, vm))
    except Stop:
        cluster.delete(kinds.VM, vm)
        raise
    if not vm["spec"].get("dataVolumeTemplates"):
        _note_first_instance(cluster, vm)
    return vm


def _note_first_instance(cluster: Cluster, vm: Object) -> None:
    """A container disk forgets everything with its instance, so only this note shows that one was replaced."""
    namespace, name, uid = (vm["metadata"][key] for key in ("namespace", "name", "uid"))
    deadline = time.monotonic() + INSTANCE_SECONDS
    with contextlib.suppress(ApiError):  # then a collection goes by the instance's age
        while time.monotonic() < deadline:
            vmi = cluster.get(kinds.VMI, namespace, name)
            if vmi and is_owned_by(vmi, uid):
                cluster.annotate(kinds.VM, vm, {runs.FIRST_VMI: vmi["metadata"]["uid"]})
                return
            time.sleep(0.1)


def _mend_secret(cluster: Cluster, vm: Object, run: Run, settings: Settings, check_mode: bool) -> bool:
    """A playbook that was killed between the VM and its Secret leaves a VM that waits for it."""
    with tolerating(403):
        if cluster.get(kinds.SECRET, run.namespace, run.object_name, metadata_only=True) is None:
            _submit(cluster, kinds.SECRET, _owned(secret(run, settings), vm), check_mode)
            return True
    return False


def _submit(cluster: Cluster, kind: Kind, manifest: Object, dry_run: bool = False) -> Object:
    try:
        return cluster.create(kind, manifest, dry_run)
    except ApiError as error:
        subject = f"{manifest['kind'].lower()}/{manifest['metadata']['namespace']}/{manifest['metadata']['name']}"
        if error.status == 404 and "namespaces" not in error.message:
            raise Stop(finding("kubevirt-missing", "cluster", evidence=[str(error)])) from error
        if "failed calling webhook" in error.message:
            summary = "An admission webhook, usually KubeVirt's virt-api, does not answer."
            raise Stop(finding("kubevirt-unhealthy", subject, summary, [error.message])) from error
        if error.status in (400, 413, 422) or (error.status == 403 and "cannot create resource" not in error.message):
            cause = signatures.identify(signatures.CREATION, [error.message], "vm-rejected")
            raise Stop(finding(cause, subject, None, [error.message])) from error
        raise


def _owned(item: Object, vm: Object) -> Object:
    owner = {
        "apiVersion": vm["apiVersion"],
        "kind": vm["kind"],
        **{key: vm["metadata"][key] for key in ("name", "uid")},
    }
    return {**item, "metadata": {**item["metadata"], "ownerReferences": [owner]}}

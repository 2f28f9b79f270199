"""Checks of the namespace: our rights in it, and whether its limits admit the VM."""

from __future__ import annotations

from decimal import Decimal

from .._data import Object, dig, name_of
from .._findings.model import Finding, finding
from .._quantity import amount, quantity
from .._settings.table import CONTAINER, Settings
from . import patches
from .demand import Demand
from .snapshot import Amounts, Snapshot

_VM_RIGHTS = [
    ("get", "kubevirt.io", "virtualmachines"),
    ("create", "kubevirt.io", "virtualmachines"),
    ("delete", "kubevirt.io", "virtualmachines"),
    ("get", "kubevirt.io", "virtualmachineinstances"),
]
_POD_RIGHTS = [("get", "", "pods"), ("create", "", "pods"), ("delete", "", "pods")]
_SHARED_RIGHTS = [("create", "", "secrets"), ("list", "", "pods"), ("get", "", "pods/log")]


def rights(settings: Settings, fleet: bool) -> list[tuple[str, str, str]]:
    """Without any one of these the job cannot be done."""
    in_pod = settings.mode == CONTAINER
    needed = [*(_POD_RIGHTS if in_pod else _VM_RIGHTS), *_SHARED_RIGHTS]
    if settings.restarts:
        needed.append(("patch", "kubevirt.io", "virtualmachines"))
    if settings.ephemeral_check:
        needed.append(("patch", "", "pods/ephemeralcontainers"))
    if fleet:
        needed += [(verb, "", "configmaps") for verb in ("create", "list", "delete")]
        needed += [
            ("list", "kubevirt.io", kind) for kind in ("virtualmachines", "virtualmachineinstances") if not in_pod
        ]
    return needed


def check(snapshot: Snapshot, settings: Settings, demand: Demand) -> list[Finding]:
    name = snapshot.namespace
    subject = f"namespace/{name}"
    if snapshot.namespace_state == "Terminating":
        return [
            finding("namespace-unusable", subject, f"The namespace {name} is being deleted.", ["phase: Terminating"])
        ]
    findings = []
    if snapshot.namespace_state == "Missing" and not snapshot.may_create_namespace:
        fix = f"Set gpu_namespace, or have it created:\n{patches.kubectl('create', 'namespace', name)}"
        summary = f"The namespace {name} does not exist, and you may not create it."
        findings.append(finding("namespace-unusable", subject, summary, ["denied: create namespaces"], fix))
    if snapshot.denied:
        denied = [f"{verb} {resource}" for verb, _, resource in snapshot.denied]
        fix = "Set gpu_namespace to one in which you have these rules, or ask for them (see deploy/rbac.yaml):"
        fix += "".join(f"\n{rule(*right)}" for right in snapshot.denied)
        summary = f"You may not {denied[0]} in the namespace {name}."
        findings.append(finding("permission-missing", subject, summary, [f"denied: {right}" for right in denied], fix))
    for secret in snapshot.missing_secrets:
        findings.append(
            finding(
                "secret-missing",
                f"secret/{name}/{secret}",
                f"The namespace {name} has no Secret {secret}.",
                ["HTTP 404"],
            )
        )
    for quota in snapshot.quotas:
        findings += _quota(quota, _charges(settings, demand), running=snapshot.own_run is not None)
    for limit_range in snapshot.limit_ranges:
        findings += _limit_range(limit_range, settings, demand)
    return findings


def rule(verb: str, group: str, resource: str) -> str:
    return f'{{apiGroups: ["{group}"], resources: ["{resource}"], verbs: ["{verb}"]}}'


def _charges(settings: Settings, demand: Demand) -> Amounts:
    """The least that the run adds to each quota key."""
    counted = ["pods", "secrets"]
    if settings.mode != CONTAINER:
        counted += ["virtualmachines.kubevirt.io", "virtualmachineinstances.kubevirt.io"]
    charges = {f"requests.{name}": value for name, value in demand.requests.items()} | demand.requests
    for name in ("cpu", "memory"):
        charges[f"limits.{name}"] = max(demand.limits.get(name, Decimal(0)), demand.requests[name])
    if settings.imports_a_disk:
        counted += ["persistentvolumeclaims", "datavolumes.cdi.kubevirt.io"]
        for prefix in ("", f"{settings.storage_class}.storageclass.storage.k8s.io/"):
            charges[f"{prefix}requests.storage"] = quantity(settings.disk_size)
    return charges | {key: Decimal(1) for name in counted for key in (name, f"count/{name}")}


def _quota(quota: Object, charges: Amounts, running: bool) -> list[Finding]:
    if dig(quota, "spec", "scopes") or dig(quota, "spec", "scopeSelector"):
        return []  # it may not cover the VM at all; if it does, the start says so
    too_small, used_up = [], []
    for key, limit in dig(quota, "spec", "hard", default={}).items():
        need, used = charges.get(key), dig(quota, "status", "used", key, default="0")
        if need and need > quantity(limit):
            too_small.append(f"{key}: the VM needs {amount(key, need)}, and the limit is {limit}")
        elif need and need + quantity(used) > quantity(limit) and not running:  # our own run is part of the use
            used_up.append(f"{key}: the VM needs {amount(key, need)}, and {used} of {limit} is in use")
    if not too_small + used_up:
        return []
    summary = f"The quota {name_of(quota)} has no room for the VM: {(too_small + used_up)[0]}."
    finding_id = "quota-exceeded" if too_small else "quota-in-use"
    return [finding(finding_id, f"resourcequota/{name_of(quota)}", summary, too_small + used_up)]


def _limit_range(limit_range: Object, settings: Settings, demand: Demand) -> list[Finding]:
    launcher = {name: demand.requests[name] for name in ("cpu", "memory")}
    disk = {"storage": quantity(settings.disk_size)} if settings.imports_a_disk else {}
    conflicts, fix = [], None
    for limit in dig(limit_range, "spec", "limits", default=[]):
        for name, need in (disk if limit["type"] == "PersistentVolumeClaim" else launcher).items():
            needs = f"the VM needs {amount(name, need)} of {name}, and the {limit['type']}"
            most, least, default = (dig(limit, bound, name) for bound in ("max", "min", "default"))
            if most and need > quantity(most):
                conflicts.append(f"{needs} maximum is {most}")
            elif least and need < quantity(least):
                conflicts.append(f"{needs} minimum is {least}")
            elif default and name not in demand.limits and need > quantity(default):
                conflicts.append(f"{needs} default limit is {default}")
                fix = "Raise the LimitRange's default, or set domain.resources.limits of the VM through gpu_vm_patch."
    if not conflicts:
        return []
    summary = f"The LimitRange {name_of(limit_range)} does not admit the VM: {conflicts[0]}."
    return [finding("limit-range-conflict", f"limitrange/{name_of(limit_range)}", summary, conflicts, fix)]

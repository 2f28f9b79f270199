"""A run's identity and settings, as its VM or pod records them, so that any machine can pick it up."""

from __future__ import annotations

import json
import re
import secrets
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any

from .._common.modes import Mode, Traits, traits_of
from .._common.objects import Object, dig, labels_of, name_of
from .._common.terms import Terms, terms_of
from .._findings.finding import Finding, FindingsError, finding
from .._findings.subject import Subject
from .._settings.limits import Thresholds
from .._settings.schema import Settings
from .._settings.validation import ID
from . import recorded_settings
from .recorded_settings import RecordedSettings, canonical, digest, recorded

MANAGED_BY = "app.kubernetes.io/managed-by"
OURS = f"{MANAGED_BY}=gpuproof"
RUN_ID = "gpuproof.io/run-id"
OWNER = "gpuproof.io/owner"
SETTINGS = "gpuproof.io/settings"
SETTINGS_HASH = "gpuproof.io/settings-hash"
THRESHOLDS = "gpuproof.io/thresholds"
FIRST_VMI = "gpuproof.io/first-vmi-uid"
RETRY = "gpuproof.io/retry"
BASELINE = "gpuproof.io/baseline"
FLEET_ID = "gpuproof.io/fleet-id"
LOAD_NAME = "gpuproof.io/load"
QUARANTINED = "gpuproof.io/quarantined"  # the key of the taint on a node with a hardware fault


@dataclass(frozen=True)
class Run:
    id: str
    name: str
    namespace: str
    owner: str
    settings: RecordedSettings
    thresholds: dict[str, Any] = field(default_factory=dict)
    baseline: Object | None = None
    fleet_id: str | None = None
    load_name: str | None = None  # of the load-only run that this VM is a part of

    @classmethod
    def new(cls, settings: Settings, namespace: str, owner: str, baseline: Object | None = None) -> Run:
        return cls(
            new_id(), settings.name, namespace, owner, recorded(settings), settings.thresholds.to_dict(), baseline
        )

    @classmethod
    def of(cls, workload: Object) -> Run | None:
        """Return the run that a VM or a pod is, or None if it is not ours. A VM's launcher pod is no run."""
        labels = labels_of(workload)
        notes = dig(workload, "metadata", "annotations", default={})
        # The id becomes part of a path, and anyone who can edit the VM can change the label.
        if labels.get(MANAGED_BY) != "gpuproof" or not re.fullmatch(ID, labels.get(RUN_ID, ""), re.ASCII):
            return None
        try:
            return cls(
                labels[RUN_ID],
                name_of(workload),
                workload["metadata"]["namespace"],
                notes[OWNER],
                recorded_settings.from_dict(json.loads(notes[SETTINGS])),
                dict(json.loads(notes[THRESHOLDS])),
                json.loads(notes.get(BASELINE, "null")),
                labels.get(FLEET_ID),
                labels.get(LOAD_NAME),
            )
        except (KeyError, TypeError, ValueError):
            return None

    @property
    def mode(self) -> Mode:
        return self.settings["mode"]

    @property
    def traits(self) -> Traits:
        return traits_of(self.mode)

    @property
    def terms(self) -> Terms:
        return terms_of(self.mode)

    @property
    def subject(self) -> Subject:
        if self.traits.on_a_host:
            return Subject("host")
        return Subject("pod" if self.traits.in_a_pod else "vm", f"{self.namespace}/{self.name}")

    @property
    def object_name(self) -> str:
        """The name of the run's Secret and of its disk. No two runs share one."""
        return f"gpuproof-{self.id}"

    @property
    def created(self) -> float:
        """When the run's id was drawn, on the clock of the machine that launched it."""
        return datetime.strptime(self.id[:15], "%Y%m%d-%H%M%S").replace(tzinfo=UTC).timestamp()

    @property
    def endless(self) -> bool:
        return not (self.settings["duration"] and self.settings["cycles"])

    def load_goal(self, observe: int) -> int:
        """Return the seconds of load after which the run can be judged. For an endless run, that is `observe`."""
        return observe if self.endless else self.settings["duration"] * self.settings["cycles"]

    @property
    def is_preparation(self) -> bool:
        """Whether the VM prepares a golden image. No other run is without a GPU."""
        return self.settings["count"] == 0

    def labels(self) -> dict[str, str]:
        groups = {FLEET_ID: self.fleet_id, LOAD_NAME: self.load_name}
        return {MANAGED_BY: "gpuproof", RUN_ID: self.id} | {key: name for key, name in groups.items() if name}

    def annotations(self) -> dict[str, str]:
        return {
            OWNER: self.owner,
            SETTINGS: canonical(self.settings),
            SETTINGS_HASH: digest(self.settings),
            THRESHOLDS: canonical(self.thresholds),
            **({BASELINE: canonical(self.baseline)} if self.baseline else {}),
        }

    def thresholds_with(self, chosen: dict[str, Any]) -> Thresholds:
        known = asdict(Thresholds())
        limits = {**self.thresholds, **chosen}
        if self.settings["profile"] == "pcie":  # utilisation is the time in kernels, and copies are none
            limits["min_utilization"] = 0
        return Thresholds(**{key: value for key, value in limits.items() if key in known})

    def differences(self, settings: Settings) -> list[str]:
        """Say how the settings differ from the run's. Specs cannot be compared, because KubeVirt adds defaults."""
        return recorded_settings.differences(self.settings, settings)


def vm_names(settings: Settings) -> list[str]:
    """Return the names of a run's workloads. Only a load-only run has several."""
    return [settings.name, *(f"{settings.name}-{number}" for number in range(2, settings.load_vms + 1))]


def load_members(settings: Settings) -> list[tuple[str, str]]:
    """Return the name of each VM of a load-only run, with a new id that no other of them has."""
    ids = set[str]()
    while len(ids) < settings.load_vms:
        ids.add(new_id())
    return list(zip(vm_names(settings), sorted(ids), strict=True))


def new_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"


def run_of(vm: Object, owner: str | None) -> Run:
    """Return the run, if `owner` may change it."""
    run = Run.of(vm)
    if run is None:
        raise FindingsError(_not_ours(vm))
    if refusal := ownership_error(vm, owner):
        raise FindingsError(refusal)
    return run


def ownership_error(vm: Object, owner: str | None) -> Finding | None:
    """Return why `owner` may not change this VM, if they may not. With no owner, any run will do."""
    run = Run.of(vm)
    if run is None:
        return _not_ours(vm)
    if owner not in (None, run.owner):
        summary = f"The run {run.name} belongs to {run.owner}, and you are {owner}."
        return finding("run-of-another-owner", run.subject, summary, [f"{OWNER}: {run.owner}"])
    return None


def conflict(vm: Object | None, vmi: Object | None, settings: Settings, owner: str) -> Finding | None:
    """Return why a run with these settings can neither go on with what has its name, nor replace it."""
    if vm is None:  # an instance without a VM would keep ours from starting, unless it is our own on its way out
        return _not_ours(vmi) if vmi and labels_of(vmi).get(MANAGED_BY) != "gpuproof" else None
    run = Run.of(vm)
    refusal = ownership_error(vm, owner)
    if refusal or run is None:
        return refusal
    if run.differences(settings) and not settings.replace:
        summary = f"The run {run.name} already exists with other settings."
        return finding("run-settings-differ", run.subject, summary, run.differences(settings))
    return None


def _not_ours(item: Object) -> Finding:
    kind = {"Pod": "pod", "VirtualMachineInstance": "vmi"}.get(item["kind"], "vm")
    subject = Subject(kind, f"{item['metadata']['namespace']}/{name_of(item)}")
    summary = f"{subject} exists and was not created by gpuproof, so it is left alone."
    return finding("name-taken", subject, summary, [f"it lacks the labels and annotations of a run, such as {OURS}"])

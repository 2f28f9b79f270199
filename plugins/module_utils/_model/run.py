"""A run's identity and settings, as its VM or pod records them, so that any machine can pick it up."""

from __future__ import annotations

import hashlib
import json
import re
import secrets
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any

from .._common.modes import CONTAINER, HOST, Mode
from .._common.objects import Object, dig, labels_of, name_of
from .._common.terms import Terms, terms_of
from .._findings.finding import Finding, FindingsError, finding
from .._settings.argspec import DEFINING_SETTINGS, SECRET_SETTINGS
from .._settings.limits import Thresholds
from .._settings.schema import Settings
from .._settings.validation import ID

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

# Anyone who can see the VM can read its annotations, so these are recorded as digests.
_DIGESTED = ("ssh_keys", "vm_patch", "pod_patch", "ca_bundle", *SECRET_SETTINGS)


@dataclass(frozen=True)
class Run:
    id: str
    name: str
    namespace: str
    owner: str
    settings: dict[str, Any]
    thresholds: dict[str, Any] = field(default_factory=dict)
    baseline: Object | None = None
    fleet_id: str | None = None

    @classmethod
    def new(cls, settings: Settings, namespace: str, owner: str, baseline: Object | None = None) -> Run:
        return cls(new_id(), settings.name, namespace, owner, recorded(settings), asdict(settings.thresholds), baseline)

    @classmethod
    def of(cls, workload: Object) -> Run | None:
        """The run that a VM or a pod is, or None if it is not ours. A VM's launcher pod is no run."""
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
                # Settings that are newer than the run had their defaults.
                {**recorded(Settings()), **json.loads(notes[SETTINGS])},
                dict(json.loads(notes[THRESHOLDS])),
                json.loads(notes.get(BASELINE, "null")),
                labels.get(FLEET_ID),
            )
        except (KeyError, TypeError, ValueError):
            return None

    @property
    def mode(self) -> Mode:
        mode: Mode = self.settings["mode"]
        return mode

    @property
    def terms(self) -> Terms:
        return terms_of(self.mode)

    @property
    def in_pod(self) -> bool:
        return self.mode == CONTAINER

    @property
    def subject(self) -> str:
        return "host" if self.mode == HOST else f"{'pod' if self.in_pod else 'vm'}/{self.namespace}/{self.name}"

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

    def labels(self) -> dict[str, str]:
        return {MANAGED_BY: "gpuproof", RUN_ID: self.id} | ({FLEET_ID: self.fleet_id} if self.fleet_id else {})

    def annotations(self) -> dict[str, str]:
        return {
            OWNER: self.owner,
            SETTINGS: _canonical(self.settings),
            SETTINGS_HASH: _digest(self.settings),
            THRESHOLDS: _canonical(self.thresholds),
            **({BASELINE: _canonical(self.baseline)} if self.baseline else {}),
        }

    def thresholds_with(self, chosen: dict[str, Any]) -> Thresholds:
        known = asdict(Thresholds())
        limits = {**self.thresholds, **chosen}
        if self.settings.get("profile") == "pcie":  # utilisation is the time in kernels, and copies are none
            limits["min_utilization"] = 0
        return Thresholds(**{key: value for key, value in limits.items() if key in known})

    def differences(self, settings: Settings) -> list[str]:
        """Settings are compared, and not specs, because KubeVirt adds defaults to a spec."""
        return [
            f"gpu_{name}: the run has {_canonical(self.settings[name])}, and you asked for {_canonical(wanted)}"
            for name, wanted in recorded(settings).items()
            if wanted != self.settings[name] and not (name == "device_name" and wanted is None)
        ]


def new_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"


def recorded(settings: Settings) -> dict[str, Any]:
    values = {name: getattr(settings, name) for name in DEFINING_SETTINGS}
    return {name: _digest(value) if name in _DIGESTED and value else value for name, value in values.items()}


def run_of(vm: Object, owner: str | None) -> Run:
    """The run, if `owner` may change it."""
    run = Run.of(vm)
    if run is None:
        raise FindingsError(_not_ours(vm))
    if refusal := ownership_error(vm, owner):
        raise FindingsError(refusal)
    return run


def ownership_error(vm: Object, owner: str | None) -> Finding | None:
    """Why `owner` may not change this VM, if they may not. With no owner, any run will do."""
    run = Run.of(vm)
    if run is None:
        return _not_ours(vm)
    if owner not in (None, run.owner):
        summary = f"The run {run.name} belongs to {run.owner}, and you are {owner}."
        return finding("run-of-another-owner", run.subject, summary, [f"{OWNER}: {run.owner}"])
    return None


def conflict(vm: Object | None, vmi: Object | None, settings: Settings, owner: str) -> Finding | None:
    """Why a run with these settings can neither go on with what has its name, nor replace it."""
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
    subject = f"{kind}/{item['metadata']['namespace']}/{name_of(item)}"
    summary = f"{subject} exists and was not created by gpuproof, so it is left alone."
    return finding("name-taken", subject, summary, [f"it lacks the labels and annotations of a run, such as {OURS}"])


def _canonical(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), default=str)


def _digest(value: object) -> str:
    return "sha256:" + hashlib.sha256(_canonical(value).encode()).hexdigest()[:16]

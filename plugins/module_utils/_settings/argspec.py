"""The settings table in Ansible's forms: argument specs and option documentation."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from .._common.modes import CONTAINER, PASSTHROUGH, VGPU
from .._protocol.sanitize import without_credentials
from .declare import CLUSTER_SETUP, DEFINING, DISK, FLEET, GUEST, ROLE
from .limits import Thresholds
from .option_descriptions import DESCRIPTIONS
from .schema import Settings

Declaration = Mapping[str, Any]


def declarations(table: type = Settings) -> dict[str, Declaration]:
    return {f.name: f.metadata for f in fields(table) if f.metadata}


DEFINING_SETTINGS = [name for name, declared in declarations().items() if declared["section"] in DEFINING]
# The roles' variables, without their prefix. Each key of gpu_thresholds is also a variable of its own.
VARIABLES = [*declarations(), *declarations(Thresholds)]
# The role's own are left out: no module takes them as settings, and a run does not record them.
SECRET_SETTINGS = [
    name for name, declared in declarations().items() if declared.get("secret") and declared["section"] != ROLE
]
_SETUP = [name for name, declared in declarations().items() if declared["section"] == GUEST and "licens" not in name]
_CLUSTER_SETUP = [name for name, declared in declarations().items() if declared["section"] == CLUSTER_SETUP]
# Hosts have a module of their own.
_CLUSTER_MODES = [PASSTHROUGH, VGPU, CONTAINER]
_MODES_OF = {"gpu_prepare": [PASSTHROUGH, VGPU]}
_IDENTITY = ["name", "namespace", "owner"]
_LOAD = ["count", "tool", "precision", "profile", "memory_percent", "duration", "cycles", "sample_interval"]
_SCHEDULING = ["labels", "annotations", "priority_class", "scheduler_name"]
_JUDGING = ["results_dir", "timeouts", "thresholds", "baseline"]
_FLEET = [name for name, declared in declarations().items() if declared["section"] == FLEET]
_LAUNCH = [*_IDENTITY, *DEFINING_SETTINGS, "replace", *_JUDGING]
_DISK = [name for name, declared in declarations().items() if declared["section"] == DISK]
_PREPARING_VM = ["vm_cpus", "vm_memory", "node", "node_selector", "tolerations", "ssh_keys", "vm_patch", "keep"]
_TO_INSTALL_FOR = ["mode", "device_name", "tool", "precision", "nvswitches"]
_PREPARED = [*_TO_INSTALL_FOR, *_DISK, *_SETUP]
# A change to any of these makes a different golden image. The others say how to reach its sources, or what to show.
IMAGE_SETTINGS = [name for name in _PREPARED if not name.endswith(("_secret", "_proxy", "_output"))]
_IN_THE_CLUSTER = "Use the gpu_prepare module, which prepares the disk in the cluster."
# The settings that a module could only refuse, so that they are not its options, and what to do instead.
LEFT_OUT = {
    "gpu_fleet": {
        "cards": "Leave it out. A fleet names each node's cards itself.",
        "load_vms": "Leave it out. A fleet is a test, and the kubevirt_gpu_vm module makes load-only runs.",
    },
    "gpu_golden_image": dict.fromkeys(
        ["disk_url", "disk_pvc", "disk_datasource", "subscription_secret"], _IN_THE_CLUSTER
    ),
    "gpu_prepare": {"image_pull_secret": "CDI cannot import with it. Use disk_registry and disk_secret."},
}


def _without_those_left_out(module: str, *names: str) -> list[str]:
    return [name for name in names if name not in LEFT_OUT[module]]


MODULE_SETTINGS = {
    "gpu_preflight": [*_IDENTITY, *DEFINING_SETTINGS, "nodes", "replace", "capacity_timeout", "baseline"],
    "kubevirt_gpu_vm": _LAUNCH,
    "gpu_launch": _LAUNCH,
    "gpu_collect": [
        *(*_IDENTITY, "mode", "fleet_id", "observe", "capacity_timeout", "if_unfinished"),
        *("quarantine", "quarantine_percent", *_JUDGING),
    ],
    "gpu_list": ["namespace", "mode"],
    "gpu_cleanup": [*_IDENTITY, "mode", "fleet_id", "results_dir", "timeouts", "all", "all_owners"],
    "gpu_fleet": _without_those_left_out(
        "gpu_fleet", *_IDENTITY, *DEFINING_SETTINGS, *_FLEET, "capacity_timeout", *_JUDGING
    ),
    "gpu_host": [
        "name",
        *_LOAD,
        "load_shape",
        "metrics",
        "metrics_address",
        "metrics_port",
        "allow_unlicensed",
        "allow_mig",
        "fabric_wait",
        *_JUDGING,
    ],
    "gpu_analyze": ["logs", "results_dir", "thresholds", "allow_unlicensed"],
    "gpu_setup": ["namespace", "mode", "nodes", "device_name", "nvswitches", *_CLUSTER_SETUP],
    "gpu_golden_image": _without_those_left_out(
        "gpu_golden_image", "build_dir", *_TO_INSTALL_FOR, "disk_registry", *_SETUP
    ),
    "gpu_prepare": _without_those_left_out(
        "gpu_prepare",
        *("golden_datasource", "golden_state", "namespace", "owner"),
        *_PREPARED,
        *_PREPARING_VM,
        *_SCHEDULING,
        *("replace", "all_owners", "capacity_timeout", "results_dir", "timeouts"),
    ),
}


def argument_spec(module: str) -> dict[str, Any]:
    specs = {name: option(declarations()[name]) for name in MODULE_SETTINGS[module]}
    if "mode" in specs:
        specs["mode"]["choices"] = _MODES_OF.get(module, _CLUSTER_MODES)
    # Said of every option, or Ansible warns about those whose names sound secret.
    return {name: {**spec, "no_log": name in SECRET_SETTINGS} for name, spec in specs.items()}


def option(declared: Declaration, with_default: bool = True) -> dict[str, Any]:
    kind = declared["kind"]
    if isinstance(kind, type):
        # No defaults inside, so that a threshold that the user left alone can be told from one they set.
        return {"type": "dict", "options": {name: option(sub, False) for name, sub in declarations(kind).items()}}
    spec = {"type": kind, **{rule: declared[rule] for rule in ("choices", "elements") if rule in declared}}
    if with_default and declared["default"] is not None and not declared.get("varies"):
        spec["default"] = declared["default"]
    return spec


def module_documentation(module: str) -> dict[str, Any]:
    """Return a module's options with their descriptions, in which other settings go by the module's own names."""
    names = MODULE_SETTINGS[module]
    documented = documentation(names)
    for name, entry in documented.items():
        description = DESCRIPTIONS.get(module, {}).get(name) or _as_option(declarations()[name])
        entry["description"] = re.sub(rf"C\(gpu_({'|'.join(names)})\)", r"O(\1)", _markup(description))
    if "mode" in documented:
        documented["mode"]["choices"] = _MODES_OF.get(module, _CLUSTER_MODES)
    return documented


def meaning(declared: Declaration, prefix: str) -> str:
    """Return a setting's description as plain text: of the role's variable, or without a prefix of the option."""
    description = declared["description"] if prefix else _as_option(declared)
    return re.sub(rf"`gpu_({'|'.join(VARIABLES)})`", rf"{prefix}\1", description).replace("`", "")


def documentation(names: Iterable[str], prefix: str = "", nested_key: str = "suboptions") -> dict[str, Any]:
    """Return the options with their descriptions. A role's argument spec calls nested ones "options"."""
    documented = {}
    for name in names:
        declared = declarations()[name]
        entry = {"description": _markup(declared["description"]), **option(declared)}
        if "options" in entry:
            specs = entry.pop("options")
            entry[nested_key] = {
                key: {
                    "description": _markup(_with_default(sub)),
                    **specs[key],
                }
                for key, sub in declarations(declared["kind"]).items()
            }
        documented[prefix + name] = entry
    return documented


def threshold_documentation(prefix: str) -> dict[str, Any]:
    """Return the thresholds as options of their own, with their descriptions."""
    keys = documentation(["thresholds"])["thresholds"]["suboptions"]
    return {prefix + key: entry for key, entry in keys.items()}


def holds_a_secret(name: str, value: str | None) -> bool:
    """Return whether the value may hold a secret.

    A script may hold anything. A URL holds one only in its login or its query.
    """
    if not value or name not in SECRET_SETTINGS:
        return False
    return declarations()[name]["format"] == "text" or without_credentials(value) != value


def spelled(value: object) -> str:
    """Return a value as a user would write it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def _as_option(declared: Declaration) -> str:
    return str(declared.get("as_option", declared["description"]))


def _with_default(declared: Declaration) -> str:
    if declared["default"] is None:
        return str(declared["description"])
    return f"{declared['description']} Default: `{spelled(declared['default'])}`."


def _markup(text: str) -> str:
    return re.sub(r"`([^`]*)`", r"C(\1)", text)

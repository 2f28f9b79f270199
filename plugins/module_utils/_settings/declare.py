"""How a setting is declared."""

from __future__ import annotations

from dataclasses import field
from typing import Any

DAY = 86400

# Sections, which decide the modules that take a setting.
RUN = "The run"
LOAD = "The load"
VM = "The VM"
DISK = "The disk"
GUEST = "The guest"
POD = "The pod"
FLEET = "Fleets"
WATCH = "Waiting and judging"
ROLE = "The role"
CLUSTER_SETUP = "Setting a cluster up"
SECTIONS = (RUN, LOAD, VM, DISK, GUEST, POD, FLEET, WATCH, ROLE, CLUSTER_SETUP)
# A change to any of these makes a different run.
DEFINING = (LOAD, VM, DISK, GUEST, POD)


def setting(section: str, kind: str | type, default: Any, description: str, **rules: Any) -> Any:
    """Declare a field.

    Rules: choices, elements, between (low, high), format (see validation.py), secret, takes_a_unit (of time),
    varies (other settings can change the default, so Ansible must not fill it in), and as_option (a description that
    holds for every module, where the variable's does not; option_descriptions.py has those for one module).
    """
    metadata = {"section": section, "kind": kind, "default": default, "description": description, **rules}
    if isinstance(kind, type):
        return field(default_factory=kind, metadata=metadata)
    if isinstance(default, (list, dict)):
        return field(default_factory=type(default), metadata=metadata)
    return field(default=default, metadata=metadata)


def seconds(default: int, description: str, low: int = 1) -> Any:
    return setting(WATCH, "int", default, description, between=(low, 30 * DAY))


def amount(default: int, description: str, high: int = 10**9) -> Any:
    return setting(WATCH, "int", default, description, between=(0, high))

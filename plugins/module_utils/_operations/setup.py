"""Install or upgrade the GPU Operator, label the nodes, and permit their GPUs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from .._common.objects import Object
from .._findings.catalogue.entry import WARNING
from .._findings.finding import Finding, errors, printed
from .._kube.client import Cluster
from .._operator_setup.change_log import ChangeLog
from .._operator_setup.installation import HelmModules, Installation
from .._operator_setup.wait import wait_until_ready
from .._settings.schema import Settings
from .errors import findings_of


def set_up(
    login: Mapping[str, Any],
    settings: Settings,
    folder: str,
    helm: HelmModules,
    changes: ChangeLog,
    warn: Callable[[Finding], None],
) -> Object:
    """Return the findings, whether the cluster is ready for preflight, and the device that preflight is to check."""
    installation = Installation(login, settings, folder, helm)
    device_name = ""
    board_gpus = 0
    try:
        installation.run(changes)
        # The report prints them whole, but perhaps only after a long wait.
        for item in installation.findings:
            if item.severity == WARNING:
                warn(item)
        planned = installation.planned_policy() if changes.check_mode else None
        more, device_name, board_gpus = wait_until_ready(Cluster(login), settings, changes, planned)
    except Exception as error:
        more = findings_of(error)
    findings = [*installation.findings, *more]
    only_planned = changes.check_mode and bool(changes.diffs)
    ready = not errors(findings) and not only_planned
    shown = printed(findings, settings.mode)
    return {"findings": shown, "ready": ready, "device_name": device_name, "board_gpus": board_gpus}

"""What an analysis and a golden image need of the settings.

The role checks these before it calls a module, which would not know the variables' names or does not have the option.
"""

from __future__ import annotations

from .._findings.finding import Finding, finding
from .._findings.subject import Subject
from .schema import Settings
from .validation import invalid


def of_an_analysis(settings: Settings) -> list[Finding]:
    name = f"{settings.prefix}logs"
    return [] if settings.logs else [invalid(name, f"{name} must name a file, a folder, or a list of them.")]


def of_a_golden_image(settings: Settings) -> list[Finding]:
    """Refuse the role's variables that its modules have no option or choice for."""
    if not settings.golden_datasource:
        return _of_a_container_disk(settings)
    if settings.golden_state == "absent":
        return []
    if settings.traits.in_a_pod:
        return [invalid("gpu_mode", "A golden image is a VM's disk, and gpu_mode=container has no VM.")]
    if settings.image_pull_secret:
        summary = "CDI cannot import with gpu_image_pull_secret. Use gpu_disk_registry and gpu_disk_secret."
        return [invalid("gpu_image_pull_secret", summary)]
    return []


def _of_a_container_disk(settings: Settings) -> list[Finding]:
    """Refuse what only a cluster has, and the sources that a Containerfile cannot start from."""
    if settings.subscription_secret:
        summary = "A container disk is built outside the cluster, where gpu_subscription_secret cannot be read."
        fix = "Add -e gpu_golden_datasource=NAME to prepare the disk in the cluster, or use gpu_package_mirror."
        return [finding("setting-invalid", Subject("setting", "gpu_subscription_secret"), summary, fix=fix)]
    fix = (
        "Add -e gpu_golden_datasource=NAME to prepare that disk in the cluster. "
        "For a container disk, name the stock one in gpu_disk_registry."
    )
    return [
        finding("setting-invalid", Subject("setting", name), f"A container disk cannot be built from {name}.", fix=fix)
        for name in ("gpu_disk_url", "gpu_disk_pvc", "gpu_disk_datasource")
        if getattr(settings, name.removeprefix("gpu_"))
    ]

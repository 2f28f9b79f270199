"""A vGPU's licence. Without one it looks well for twenty minutes, so a short run has to ask."""

from __future__ import annotations

import os
import re
import time

from . import commands, machine, nvidia_smi, smi_report
from .config import Config
from .kernel import pci_address
from .reporter import Reporter
from .shell import SetupError, Shell
from .summary import SETUP, Gpu

_MOUNT = "/run/gpuproof/license"
_SETTINGS = "/etc/nvidia/gridd.conf"
_TOKENS = "/etc/nvidia/ClientConfigToken"


def lacks_licence(gpu: Gpu) -> bool:
    """A vGPU must say that it has one. A whole card need only not say that it has none."""
    needed = gpu.virtualization.upper() == "VGPU"
    return gpu.license.startswith("Unlicensed") or (needed and not gpu.license.startswith("Licensed"))


def obtain(config: Config, reporter: Reporter) -> bool:
    """Install the token if there is one, and wait for the licence. Return whether the load may start."""
    if config.license_disk and machine.is_our_vm(config):
        reporter.enter(SETUP, "installing the licence token")
        _install_token(Shell(config), config.license_disk)
    # With no token and leave to do without, there is nothing to wait for.
    deadline = time.monotonic() + (0 if config.allow_unlicensed and not config.license_disk else config.license_wait)
    if _unlicensed(reporter) and time.monotonic() < deadline:
        reporter.enter(SETUP, "waiting for a vGPU licence")
    while _unlicensed(reporter) and time.monotonic() < deadline:
        time.sleep(2)
    return check_again(reporter) or config.allow_unlicensed


def check_again(reporter: Reporter) -> bool:
    """Latch a fault if a licence is missing now. Return whether all is well."""
    if all(
        gpu.virtualization and gpu.license in ("", "N/A") and not lacks_licence(gpu) for gpu in reporter.summary.gpus
    ):
        return True  # the driver has said that these need none
    unlicensed = _unlicensed(reporter)
    for gpu in unlicensed:
        reporter.fault(
            "unlicensed", [f"GPU {gpu.index}: License Status : {gpu.license}"], subject=pci_address(gpu.bus_id)
        )
    return not unlicensed


def _unlicensed(reporter: Reporter) -> list[Gpu]:
    outcome = commands.run(["nvidia-smi", "-q"], nvidia_smi.TIMEOUT)
    reports = {report.address: report for report in smi_report.read_reports(outcome.output)}
    with reporter.lock:
        for gpu in reporter.summary.gpus:
            report = reports.get(pci_address(gpu.bus_id))
            if report and not reporter.summary.final:
                gpu.virtualization, gpu.license = report.virtualization, report.license
        return [gpu for gpu in reporter.summary.gpus if lacks_licence(gpu)]


def _install_token(shell: Shell, label: str) -> None:
    """The Secret arrives as a disk, so the controller never reads it. Nothing here may log what it holds."""
    mount, settings = shell.path(_MOUNT), shell.path(_SETTINGS)
    mount.mkdir(parents=True, exist_ok=True)
    shell.run("mount", "-o", "ro", "-L", label, str(mount))
    try:
        files = {file.name: file.read_bytes() for file in mount.iterdir() if file.is_file()}
    finally:
        shell.attempt("umount", str(mount))
    own_settings = files.pop("gridd.conf", None)
    if not files:
        raise SetupError("the licence Secret holds no token")
    for name, token in files.items():
        os.chmod(shell.write(f"{_TOKENS}/{name.removesuffix('.tok')}.tok", token), 0o600)
    present = settings.read_bytes() if settings.exists() else b""
    shell.write(_SETTINGS, own_settings or re.sub(rb"(?m)^FeatureType=.*\n?", b"", present) + b"\nFeatureType=1\n")
    shell.run("systemctl", "restart", "nvidia-gridd")

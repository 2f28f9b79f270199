"""Which guests can be set up, and what their NVIDIA packages are called. No I/O."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..._protocol.agent_config import ProvisioningConfig
from ..._protocol.setup_errors import Unsupported

NVIDIA_REPOSITORIES = "https://developer.download.nvidia.com/compute/cuda/repos"

_RELEASES = {
    "debian": ("12", "13"),
    "ubuntu": ("22.04", "24.04"),
    "rhel": ("9", "10"),
    "rocky": ("9", "10"),
    "centos": ("9", "10"),
}


class Distro(NamedTuple):
    name: str
    release: str

    @property
    def uses_apt(self) -> bool:
        return self.name in ("debian", "ubuntu")

    @property
    def is_enterprise(self) -> bool:
        return self.name in ("rhel", "rocky", "centos")

    def __str__(self) -> str:
        return f"{self.name} {self.release}"


def identify(os_release: str) -> Distro:
    values = dict(re.findall(r'(?m)^(\w+)="?([^"\n]*)', os_release))
    name = values.get("ID", "unknown")
    version = values.get("VERSION_ID", "")
    distro = Distro(name, version if name == "ubuntu" else version.partition(".")[0])
    if name != "fedora" and distro.release not in _RELEASES.get(name, ()):
        known = ", ".join(f"{name} {' and '.join(releases)}" for name, releases in _RELEASES.items())
        raise Unsupported(f"gpuproof cannot set up {distro}.", f"It can set up fedora, {known}.")
    return distro


def nvidia_repository(distro: Distro, setup: ProvisioningConfig, architecture: str) -> str:
    folder = ("rhel" if distro.is_enterprise else distro.name) + distro.release.replace(".", "")
    root = (setup.driver_repository or NVIDIA_REPOSITORIES).rstrip("/")
    return f"{root}/{folder}/{'sbsa' if architecture == 'aarch64' else architecture}"


def branch(setup: ProvisioningConfig) -> str:
    return (setup.driver_version or "").partition(".")[0]


def driver_packages(distro: Distro, setup: ProvisioningConfig) -> list[str]:
    """The compute-only driver, with nvidia-smi."""
    is_open = setup.driver_module == "open"
    if setup.driver_source == "distribution":
        return _own_driver(distro, setup, is_open)
    if distro.name == "debian":
        return ["nvidia-driver-cuda", "nvidia-kernel-open-dkms" if is_open else "nvidia-kernel-dkms"]
    if distro.name == "ubuntu":
        # Before 590, every name carries its branch.
        suffix = f"-{branch(setup)}" if branch(setup) and int(branch(setup)) < 590 else ""
        utilities = [f"nvidia-utils{suffix}"] if suffix else []
        return [f"libnvidia-compute{suffix}", f"nvidia-dkms{suffix}{'-open' if is_open else ''}", *utilities]
    packages = ["nvidia-driver-cuda", "kmod-nvidia-open-dkms" if is_open else "kmod-nvidia-latest-dkms"]
    return [f"{package}-{setup.driver_version}*" for package in packages] if setup.driver_version else packages


def module_stream(setup: ProvisioningConfig) -> str:
    """Release 9 of the enterprise family hides every driver but those of the enabled stream."""
    if setup.driver_module == "open":
        return f"nvidia-driver:{branch(setup)}-open" if branch(setup) else "nvidia-driver:open-dkms"
    return f"nvidia-driver:{branch(setup) or 'latest'}-dkms"


def _own_driver(distro: Distro, setup: ProvisioningConfig, is_open: bool) -> list[str]:
    if distro.name == "debian" and not setup.driver_version:
        return ["nvidia-open-kernel-dkms" if is_open else "nvidia-kernel-dkms", "nvidia-smi", "libcuda1"]
    if distro.name == "ubuntu" and setup.driver_version and setup.driver_version == branch(setup):
        server = f"{setup.driver_version}-server"
        return [f"nvidia-headless-{server}{'-open' if is_open else ''}", f"nvidia-utils-{server}"]
    reasons = {
        "debian": "has one driver, so leave gpu_driver_version out",
        "ubuntu": "needs a branch as gpu_driver_version",
    }
    reason = reasons.get(distro.name, "packages no NVIDIA driver")
    raise Unsupported(f"With gpu_driver_source=distribution, {distro} {reason}.", "Or use gpu_driver_source=nvidia.")

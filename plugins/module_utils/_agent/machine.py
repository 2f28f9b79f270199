"""The machine under the agent: what is on its PCI bus, and the changes that it may make to it."""

from __future__ import annotations

from pathlib import Path

from . import commands
from .config import Config

NVIDIA = "0x10de"
# VGA and 3D controllers. NVSwitches and audio functions have the same vendor and another class.
GPU_CLASSES = ("0x0300", "0x0302")


def pci_gpus(config: Config) -> list[str]:
    """Describe each NVIDIA GPU on the bus, with or without a driver."""
    return [
        f"{device.name} 10de:{_read(device / 'device')[2:]}, driver: {_driver(device)}"
        for device in sorted(config.path("/sys/bus/pci/devices").glob("*"))
        if _read(device / "vendor") == NVIDIA and _read(device / "class").startswith(GPU_CLASSES)
    ]


def is_our_vm(config: Config) -> bool:
    """Whether this is the VM that the configuration was made for, and not a host it was copied to."""
    return bool(config.vm_serial) and _read(config.path("/sys/class/dmi/id/product_serial")) == config.vm_serial


def power_off(config: Config) -> None:
    if is_our_vm(config):
        commands.run(["systemctl", "poweroff"], timeout=60)


def _driver(device: Path) -> str:
    link = device / "driver"
    return link.resolve().name if link.is_symlink() else "none"


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="ascii", errors="replace").strip()
    except OSError:
        return ""

"""Recognise the NVIDIA driver's complaints in kernel log lines."""

from __future__ import annotations

import re
from typing import NamedTuple

_ADDRESS = r"([0-9a-fA-F]{4,8}:[0-9a-fA-F]{2}:[0-9a-fA-F]{2})"
# The code is the number after the address: the message may name other Xids as causes.
_XID = re.compile(rf"\bXid \((?:PCI:)?{_ADDRESS}[^)]*\): (\d{{1,3}}),")
_GPU_LOST = re.compile(r"fallen off the bus|RmInitAdapter failed")
_ABOUT_THE_DRIVER = re.compile(r"NVRM|nvidia|nouveau", re.IGNORECASE)


class Event(NamedTuple):
    kind: str
    detail: str
    address: str


def read_event(line: str) -> Event | None:
    xid = _XID.search(line)
    if xid:
        return Event("xid", xid[2] + (" nonfatal" if "Nonfatal" in line else ""), pci_address(xid[1]))
    if _GPU_LOST.search(line):
        return Event("gpu-lost", "", pci_address(line))
    return None


def is_about_the_driver(line: str) -> bool:
    return bool(_ABOUT_THE_DRIVER.search(line))


def pci_address(text: str) -> str:
    """One spelling for the kernel's 0000:0c:00 and nvidia-smi's 00000000:0C:00.0."""
    match = re.search(_ADDRESS, text)
    return match[1].lower()[-len("0000:00:00") :] if match else ""

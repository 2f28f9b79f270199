"""Recognise the GPU driver's complaints in kernel log lines."""

from __future__ import annotations

import re
from typing import NamedTuple

_ADDRESS = r"([0-9a-fA-F]{4,8}:[0-9a-fA-F]{2}:[0-9a-fA-F]{2})"
# The code is the number after the address: the message may name other Xids as causes.
_XID = re.compile(rf"\bXid \((?:PCI:)?{_ADDRESS}[^)]*\): (\d{{1,3}}),")
_OTHER_EVENTS = {
    "gpu-lost": re.compile(r"fallen off the bus|amdgpu.*(?:GPU reset begin|ring \S+ timeout)"),
    "gpu-init-failed": re.compile(r"RmInitAdapter failed"),
}
_ABOUT_THE_DRIVER = re.compile(r"NVRM|nvidia|nouveau|amdgpu", re.IGNORECASE)


class Event(NamedTuple):
    kind: str
    detail: str
    address: str


def read_event(line: str) -> Event | None:
    xid = _XID.search(line)
    if xid:
        return Event("xid", xid[2] + (" nonfatal" if "Nonfatal" in line else ""), pci_address(xid[1]))
    return next((Event(kind, "", pci_address(line)) for kind, text in _OTHER_EVENTS.items() if text.search(line)), None)


def is_about_the_driver(line: str) -> bool:
    return bool(_ABOUT_THE_DRIVER.search(line))


def pci_address(text: str) -> str:
    """One spelling for the kernel's 0000:0c:00 and nvidia-smi's 00000000:0C:00.0."""
    match = re.search(_ADDRESS, text)
    return match[1].lower()[-len("0000:00:00") :] if match else ""

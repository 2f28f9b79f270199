"""The shape of a catalogue entry."""

from __future__ import annotations

from typing import Final, NamedTuple

# What an entry does to the verdict.
FAIL: Final = "fail"
INCONCLUSIVE: Final = "inconclusive"
WARNING = "warning"
INFO = "info"

# Where it points.
SETUP = "setup"
DRIVER = "driver"
HARDWARE = "hardware"


class Entry(NamedTuple):
    """Where a pod or a host can have the finding too, its texts take their words from _common/terms.py."""

    id: str
    effect: str
    points_at: str
    summary: str
    fix: str
    remark: str = ""  # for the manual only
    is_silent: bool = False  # it asks nothing of the user, and so is printed only with -v

    @property
    def meaning(self) -> str:
        """What the manual says of the finding."""
        return f"{self.summary} {self.remark}" if self.remark else self.summary

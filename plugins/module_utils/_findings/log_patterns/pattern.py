"""The shape of the catalogue of messages: patterns, and the layers that print them."""

from __future__ import annotations

from typing import Final, NamedTuple

from ..fix import Fix

# In place of a finding's id, for lines that read like faults and that healthy machines print too.
HARMLESS: Final = ""

# Which PCI devices a message counts for. The kernel prints the same words for disks and network cards.
ANY_DEVICE: Final = "any"
MAYBE_A_GPU: Final = "maybe"  # unless the log shows that the device is something else
SURELY_A_GPU: Final = "surely"  # only if the log shows that the device is a GPU, or a bridge above one


class Pattern(NamedTuple):
    """Messages of one program that have one cause.

    `messages` has one message a line, written as the program prints it, with braces around the parts that vary or do
    not matter. Without the braces, each is its own test line. Case, quotes and the amount of space make no difference,
    and words are written whole.
    """

    finding_id: str
    source: str
    messages: str
    fix: str | None = None  # in place of the finding's own
    summary: str | None = None  # likewise
    warning: bool = False
    fix_is_for_a_guest: bool = False  # see Fix
    # Anything may print it. In a saved log, it counts only where it is about a GPU or a VM.
    generic: bool = False
    device: str = ANY_DEVICE
    unless: tuple[str, ...] = ()  # words that make the line mean something else
    until: str = ""  # messages that, later in a saved log, show that the trouble passed
    explained_by: str = ""  # messages that, anywhere in a saved log, show that this one is no fault of its own

    @property
    def own_fix(self) -> Fix | None:
        return Fix(self.fix, is_for_a_guest=self.fix_is_for_a_guest) if self.fix else None


class Layer(NamedTuple):
    name: str
    where_to_look: str
    patterns: list[Pattern]
    # Words by which a line shows that it is this layer's, and lines by which a whole log does. They are written as
    # messages are. An error line of the layer that no pattern knows is reported as it is.
    marks: str = ""
    banners: str = ""
    # Lines with which a program says that its work succeeded. The unknown errors before them are then warnings.
    successes: str = ""
    # For the layer that speaks of every PCI device. Its unknown lines count only for GPUs, and only as warnings,
    # since firmware makes it complain in many ways on machines that work.
    is_the_bus: bool = False

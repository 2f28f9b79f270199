"""Findings about planned restarts."""

from __future__ import annotations

from .entry import DRIVER, FAIL, INCONCLUSIVE, SETUP, Entry

ENTRIES = [
    Entry("device-not-released", FAIL, DRIVER,
          "A stopped VM's launcher pod did not go, and still holds the GPU.",
          "Look in the node's dmesg for a VFIO reset that hangs, and for a QEMU process that cannot be killed. If it "
          "is only slow, raise gpu_timeouts.remove."),
    Entry("restart-failed", FAIL, DRIVER,
          "The load ran before a planned restart, and did not resume after it.",
          "The GPU may not survive a reset. Read the node's dmesg, try another reset_method in the card's sysfs "
          "folder, and update its firmware. The other findings say how far the boot came."),
    Entry("restart-changed-gpu", INCONCLUSIVE, SETUP,
          "After a restart the VM got another card, so the first one was not seen to come back.",
          "Set gpu_count to all of the node's cards, or keep the others occupied.",
          remark="If some card did come back, this is a warning."),
]  # fmt: skip

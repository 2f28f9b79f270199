"""Findings about the links between GPUs."""

from __future__ import annotations

from .entry import DRIVER, FAIL, HARDWARE, INCONCLUSIVE, SETUP, Entry

ENTRIES = [
    Entry("nvlink-down", FAIL, HARDWARE,
          "An NVLink is down that should be up.",
          "Reset the GPUs and restart Fabric Manager, if there is one. If nvidia-smi nvlink -s still shows the link "
          "as inactive, reseat the bridge or the module, and then send the board to field diagnostics.",
          remark="It went down during the run, or the other GPUs of its board have it, or no arrangement of bridges "
          "and switches leaves that number of links up."),
    Entry("nvlink-errors", FAIL, HARDWARE,
          "An NVLink's error counters grew during the run.",
          "The fault can be at either end of the link, and nvidia-smi nvlink -R names the other one. Reseat the "
          "bridge or the module. If the counts in nvidia-smi nvlink -e keep growing, replace it.",
          remark="A few errors that the link corrected are a warning."),
    Entry("nvlink-unusable", FAIL, SETUP,
          "GPUs are joined by NVLink, and the driver gives them no access to each other.",
          "Check that Fabric Manager runs at the driver's version, and that the GPUs are in one active partition. "
          "Then reset them. nvidia-smi topo -p2p w must show OK for each pair."),
    Entry("nvlink-missing", INCONCLUSIVE, SETUP,
          "GPUs that are built for an NVLink board have no NVLink path to any other GPU of the run.",
          "Give one VM the whole board with gpu_nvswitches=true, or activate a partition for these GPUs on the host. "
          "Check that the image does not load the driver with NVreg_NvLinkDisable=1.",
          remark="This is a warning unless the run has a whole board of eight."),
    Entry("nvlinks-inactive", INCONCLUSIVE, SETUP,
          "Some of a GPU's NVLinks are inactive, in a number that the set-up can explain.",
          "Nothing is wrong if the card has only some of its bridges, or the {guest} has only some of a board's GPUs. "
          "A whole board needs all of its NVSwitches: count them with lspci, and read Fabric Manager's log. "
          "Otherwise reseat the bridges, and compare nvidia-smi nvlink -s on the host.",
          remark="This is a warning unless the run has a whole board of eight, which then lacks an NVSwitch."),
    Entry("peer-copy-corrupted", FAIL, HARDWARE,
          "Data changed on its way from one GPU to another, or never arrived.",
          "Over PCIe, first check the host's ACS and IOMMU settings, which can misroute peer writes. Over NVLink, or "
          "if it also happens on the bare host, reseat or replace the bridge, the riser or the card."),
    Entry("peer-copy-hung", FAIL, SETUP,
          "A copy from one GPU to another never finished.",
          "Over PCIe, check the host's ACS and IOMMU settings. Over NVLink, read Fabric Manager's log, and look for "
          "Xids in journal.log. Reset the GPUs before you run again."),
    Entry("peer-copy-failed", FAIL, DRIVER,
          "CUDA refused or aborted a copy from one GPU to another.",
          "Look for Xids in journal.log. Over PCIe, check the host's ACS and IOMMU settings and the size of BAR1. "
          "Over NVLink, read Fabric Manager's log."),
    Entry("peer-copy-slow", FAIL, HARDWARE,
          "Copies between two GPUs are far slower than others on the same kind of path, or than their NVLinks allow.",
          "Compare nvidia-smi nvlink -s and the PCIe links of these GPUs with the others', and reseat the bridge or "
          "the riser. Over PCIe, check on the host whether they are on different sockets, and how ACS is set.",
          remark="This is a warning where PCIe paths that look alike may differ on the host."),
]  # fmt: skip

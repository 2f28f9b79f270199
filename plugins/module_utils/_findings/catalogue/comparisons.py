"""Findings about baselines and fleets."""

from __future__ import annotations

from .entry import DRIVER, FAIL, HARDWARE, INCONCLUSIVE, INFO, SETUP, WARNING, Entry

ENTRIES = [
    Entry("baseline-unlike", INCONCLUSIVE, SETUP,
          "The baseline is of other GPUs or other settings, so nothing was compared.",
          "Make a baseline on the same model and number of GPUs, with the same gpu_tool, gpu_precision, gpu_profile "
          "and gpu_memory_percent."),
    Entry("below-baseline", FAIL, SETUP,
          "A figure is under gpu_thresholds.min_baseline_percent of the baseline's.",
          "For copies, compare the two results' pcie_rate and peers, and check ACS and the IOMMU. Otherwise compare "
          "clocks and power limits in nvidia-smi.csv.",
          remark="For a VM, the finding says which kind of tuning would help."),
    Entry("slower-than-fleet", FAIL, HARDWARE,
          "A GPU is much slower than the others of its model.",
          "Compare its clock, power limit and temperature with theirs in report.html, and send it to field "
          "diagnostics.",
          remark="A warning for vGPUs, MIG and the PCIe link."),
    Entry("hotter-than-fleet", WARNING, HARDWARE,
          "A GPU runs much hotter than the others of its model.",
          "Check the server's fans, airflow and inlet temperature, and the card's heat sink."),
    Entry("gpus-unhealthy", FAIL, HARDWARE,
          "A node has GPUs that its device plugin or DRA driver calls unhealthy, and no longer hands out.",
          "Read the log of the device plugin and the node's dmesg for the cause, such as an Xid. Reset or replace the "
          "card, and restart the plugin."),
    Entry("gpus-missing", FAIL, SETUP,
          "A node has fewer GPUs than gpu_expected_gpus.",
          "On the node, count the cards with lspci -d 10de:. If one is absent, check its seating and power. If all are "
          "there, read the device plugin's log, and check which driver holds each with lspci -k."),
    Entry("wrong-model", FAIL, SETUP,
          "A node's GPUs are not the model that gpu_expected_model names.",
          "Compare the card with the order. If it is right, give gpu_expected_model as nvidia-smi -L spells it."),
    Entry("fewer-gpus-than-others", WARNING, SETUP,
          "A node has fewer GPUs than another of its model, than its label says, or than it had in the baseline.",
          "On the node, count the cards with lspci -d 10de:. To make a missing card fail, set gpu_expected_gpus."),
    Entry("more-gpus-than-expected", WARNING, SETUP,
          "A node has more GPUs than gpu_expected_gpus.",
          "Correct gpu_expected_gpus, or test each kind of node in a fleet of its own, with gpu_node_selector.",
          remark="All of them are tested."),
    Entry("node-quarantined", WARNING, SETUP,
          "A node has gpuproof's taint, which keeps new workloads off it.",
          "Repair it, and test all of its GPUs in a fleet with gpu_quarantine=true. A pass lifts the taint."),
    Entry("quarantine-full", WARNING, SETUP,
          "A node with a hardware fault was not tainted, because gpu_quarantine_percent of the fleet is.",
          "Look for a cause that the nodes share. Then raise gpu_quarantine_percent, or taint the node yourself."),
    Entry("node-not-marked", WARNING, SETUP,
          "A verdict was not written on its node: the write failed, or the node keeps another fleet's marks.",
          "Apply deploy/rbac-quarantine.yaml, or wait for the API server. Then run the fleet again for that node."),
    Entry("node-released", INFO, SETUP,
          "All GPUs of a node in quarantine have passed, and its taint has been lifted.",
          "If you have cordoned the node too, that is yours to undo."),
    Entry("gpus-untested", INCONCLUSIVE, SETUP,
          "Fewer distinct GPUs of a node were tested than were intended.",
          "Run the fleet again for that node. If a card was handed out twice, raise gpu_linger, so that the first "
          "VMs hold their cards until the last one has started."),
    Entry("fleet-not-found", INCONCLUSIVE, SETUP,
          "The namespace has no fleet of that id.",
          "Set gpu_namespace to the fleet's. A fleet that has ended is removed, and its folder has its result."),
    Entry("vgpu-share-unfair", FAIL, SETUP,
          "One vGPU got much less of the card than its neighbour.",
          "Check the host's vGPU scheduler: only equal share and fixed share promise fairness. "
          "gpu_thresholds.min_fairness_percent sets the limit."),
    Entry("vgpu-shares-collapsed", FAIL, DRIVER,
          "vGPUs side by side did under half the work that one did alone.",
          "Look on the host for other VMs on the card, for throttling, and at the vGPU scheduler's time slice."),
    Entry("frame-buffer-lost", FAIL, DRIVER,
          "A vGPU had less memory beside its neighbours than alone.",
          "Check that all VMs have the same profile, and read the log of the vGPU Manager on the host."),
    Entry("sharing-unproven", INCONCLUSIVE, SETUP,
          "The VMs cannot be shown to have shared one card, so their shares say nothing about isolation.",
          "Use a node with one card, or raise gpu_duration so that the loads overlap. Under the fixed-share scheduler "
          "speeds cannot show it: check nvidia-smi vgpu on the host."),
]  # fmt: skip

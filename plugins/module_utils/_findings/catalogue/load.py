"""Findings about shaped loads and load-only runs."""

from __future__ import annotations

from .entry import INCONCLUSIVE, INFO, SETUP, WARNING, Entry

ENTRIES = [
    Entry("shape-not-followed", INCONCLUSIVE, SETUP,
          "The GPU was not as busy as gpu_load_shape asked.",
          "If it was less busy, check that the {workload}'s CPUs are not starved. If it was busier, end whatever else "
          "uses the GPU. To test the card itself, run without gpu_load_shape."),
    Entry("load-faults-earlier", INCONCLUSIVE, SETUP,
          "A load-only VM had met faults before it was interrupted.",
          "Test the GPUs that the evidence names, with gpu_stress or gpu_fleet and without gpu_load_vms."),
    Entry("load-interrupted", WARNING, SETUP,
          "A load-only VM was preempted, evicted or restarted, or crashed.",
          "If you did not cause it, read the namespace's Events. Kubernetes keeps them for about an hour.",
          remark="KubeVirt starts it again."),
    Entry("load-queued", INFO, SETUP,
          "A load-only VM is waiting for a GPU, or for room in a quota.",
          "It starts when there is room. To let it displace other workloads, set gpu_priority_class. "
          "Kubernetes preempts nothing for a GPU from DRA."),
    Entry("load-only", INFO, SETUP,
          "A load-only run goes on until it is removed, and never passes.",
          "For a verdict on the GPUs, run without gpu_load_vms."),
]  # fmt: skip

"""Findings about setting a cluster up."""

from __future__ import annotations

from .entry import FAIL, INCONCLUSIVE, INFO, SETUP, WARNING, Entry

ENTRIES = [
    Entry("helm-missing", INCONCLUSIVE, SETUP,
          "Helm is not installed on the controller.",
          "Install Helm, and put it on PATH or name it in gpu_helm."),
    Entry("helm-unsupported", INCONCLUSIVE, SETUP,
          "The set-up cannot use this Helm.",
          "Install Helm 3.10 or a later Helm 3, or Helm 4 with kubernetes.core 6.5, and name it in gpu_helm.",
          remark="It needs Helm 3 from 3.10, or Helm 4 with kubernetes.core 6.5 or later."),
    Entry("chart-unusable", INCONCLUSIVE, SETUP,
          "The GPU Operator's chart cannot be fetched or rendered, or is not the one that is wanted.",
          "Check gpu_operator_chart, gpu_operator_repository, gpu_operator_version and gpu_operator_values. Without "
          "internet access, name a mirror or a local copy of the chart."),
    Entry("release-unsettled", INCONCLUSIVE, SETUP,
          "The last Helm operation on the GPU Operator's release failed, or has not ended.",
          "See its state with helm history. If nobody is working on it, run helm rollback, or helm uninstall for one "
          "that never worked."),
    Entry("gpus-in-use", INCONCLUSIVE, SETUP,
          "The set-up would change the mode, the vGPUs or the driver of a node whose GPUs are in use.",
          "Stop the workloads that the finding names, or leave that node as it is.",
          remark="Nothing was changed."),
    Entry("gpu-holders-unknown", INCONCLUSIVE, SETUP,
          "You may not see who uses the GPUs of the nodes that would change.",
          "Run the set-up as someone who may list the pods of all namespaces. Check with: kubectl auth can-i list "
          "pods -A",
          remark="Nothing was changed."),
    Entry("helm-failed", FAIL, SETUP,
          "Helm could not read, install or upgrade the GPU Operator's release.",
          "Check gpu_operator_values and gpu_operator_version against Helm's message. helm history shows the "
          "release's state. Then run gpu_setup.yml again."),
    Entry("setup-timed-out", INCONCLUSIVE, SETUP,
          "The cluster was not ready within gpu_setup_timeout.",
          "Run kubectl get pods in the Operator's namespace, and read the log of any that is not ready. If all is "
          "only slow, run gpu_setup.yml again to go on waiting.",
          remark="What was changed stays."),
    Entry("operator-left-alone", WARNING, SETUP,
          "OLM, or something else that is not the named Helm release, manages the GPU Operator.",
          "Change the Operator where it is managed, such as OLM's console or your GitOps repository. docs/setup.md "
          "lists the values that it needs.",
          remark="Only the nodes' labels and KubeVirt's configuration are set."),
    Entry("other-nodes-change", WARNING, SETUP,
          "The Operator's configuration also changes idle GPU nodes that gpu_nodes does not name.",
          "To keep a node's mode, set its nvidia.com/gpu.workload.config label. To keep the Operator off it, set "
          "nvidia.com/gpu.deploy.operands=false."),
    Entry("allow-list-absent", INFO, SETUP,
          "KubeVirt has no permittedHostDevices, and so permits every device.",
          "Nothing. To have a list, create an empty one and run the set-up again.",
          remark="None is made, because it would forbid all that it does not list.", is_silent=True),
]  # fmt: skip

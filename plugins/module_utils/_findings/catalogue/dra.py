"""Findings about GPUs that come through Dynamic Resource Allocation."""

from __future__ import annotations

from .entry import FAIL, INCONCLUSIVE, INFO, SETUP, WARNING, Entry

ENTRIES = [
    Entry("dra-unsupported", INCONCLUSIVE, SETUP,
          "The GPUs are handed out through Dynamic Resource Allocation (DRA), in a way that gpuproof cannot use.",
          "Use gpu_mode=passthrough or gpu_mode=container there, or nodes that a device plugin serves. Do not add "
          "a device plugin beside the DRA driver: both would hand out the same cards.",
          remark="It has no vGPUs, it is older than Kubernetes 1.34, or you may not read it. This says nothing against "
          "the GPUs."),
    Entry("dra-needs-no-setup", INFO, SETUP,
          "The GPUs are handed out through DRA, so gpu_setup.yml has changed nothing and has made no ClusterPolicy.",
          "Nothing needs doing. Preflight says what the DRA driver still lacks; docs/cluster.md has its conditions."),
    Entry("dra-driver-offers-nothing", FAIL, SETUP,
          "NVIDIA's DRA driver is meant to serve a node, and advertises no whole card of it.",
          "Check that the driver's kubelet plugin runs on the node, and read its log. Cards that are split by MIG "
          "cannot be claimed whole."),
    Entry("dra-driver-gate-missing", FAIL, SETUP,
          "A VM needs the DRA driver's feature gates PassthroughSupport and DeviceMetadata, and one of them is off.",
          "Set PassthroughSupport and DeviceMetadata to true in the Helm values: under draDriver.featureGates for the "
          "GPU Operator, or under featureGates for the driver's own chart. The node's IOMMU must be on, too."),
    Entry("device-class-missing", FAIL, SETUP,
          "The DeviceClass that the run's claim names does not exist.",
          "The DRA driver's chart creates it. Upgrade or reinstall that chart, or the GPU Operator."),
    Entry("dcgm-holds-cards", WARNING, SETUP,
          "DCGM watches the cards, and a card that a process has open cannot be bound to VFIO.",
          "Turn off dcgm and dcgmExporter in the GPU Operator's Helm values."),
    Entry("dra-versions-old", WARNING, SETUP,
          "NVIDIA supports passthrough by DRA from Kubernetes 1.34.2 and driver 580, and the cluster has older ones.",
          "If the VM does not start, upgrade Kubernetes or the hosts' NVIDIA driver, as the evidence says."),
    Entry("card-not-found", INCONCLUSIVE, SETUP,
          "gpu_cards does not name cards that one node offers through DRA.",
          "Correct gpu_cards or gpu_node. This lists the cards: kubectl get resourceslices -o yaml"),
    Entry("claim-not-created", FAIL, SETUP,
          "Kubernetes could not make the run's ResourceClaim from its template.",
          "If the template is missing, run the same command again, which creates it. Otherwise remove the refusal "
          "that the evidence quotes, and check that kube-controller-manager runs."),
    Entry("claim-not-allocated", FAIL, SETUP,
          "The scheduler found no cards for the run's ResourceClaim.",
          "Run gpu_preflight.yml with the same settings. Check gpu_count and gpu_cards, and the DeviceClass's "
          "selectors, against: kubectl get resourceslices -o yaml"),
    Entry("claim-not-prepared", FAIL, SETUP,
          "The run's cards were allocated, and the DRA driver could not prepare them on the node.",
          "If the evidence names processes that have the card open, stop them: often DCGM, its exporter or a display "
          "server. Otherwise read the log of the DRA driver's kubelet plugin on that node."),
    Entry("wrong-card", INCONCLUSIVE, SETUP,
          "The run got another card than gpu_cards names, so the named one was not tested.",
          "Restart the DRA driver's kubelet plugin on the node, whose ResourceSlice may be older than a change of "
          "cards. Check that no webhook changes the claim, and run again."),
]  # fmt: skip

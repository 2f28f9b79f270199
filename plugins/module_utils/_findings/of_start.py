"""Findings about a VM that does not start, or does not stay up."""

from __future__ import annotations

from .entry import FAIL, INCONCLUSIVE, SETUP, Entry

ENTRIES = [
    Entry("vm-rejected", FAIL, SETUP,
          "The API server or KubeVirt refused the VM, its instance, its disk or its launcher pod.",
          "Correct what the evidence names. If gpu_vm_patch is set, try without it."),
    Entry("pod-security", FAIL, SETUP,
          "The namespace's Pod Security level refuses the launcher pod.",
          "Use a gpu_namespace whose pod-security.kubernetes.io/enforce label is privileged."),
    Entry("clone-not-authorized", FAIL, SETUP,
          "The VM's service account may not clone from the source namespace.",
          "In the source namespace, grant the VM's service account create on datavolumes/source (cdi.kubevirt.io)."),
    Entry("disk-import-failed", FAIL, SETUP,
          "CDI could not fill the disk.",
          "Check the source's address and gpu_disk_secret, that the cluster can reach it, and that gpu_disk_size is "
          "larger than the image."),
    Entry("image-pull-failed", FAIL, SETUP,
          "The node could not pull an image.",
          "Check gpu_image's name and tag, that the node can reach the registry, and gpu_image_pull_secret."),
    Entry("vm-unschedulable", FAIL, SETUP,
          "The scheduler has no node for the VM, and waiting will not bring one.",
          "Check gpu_node, gpu_node_selector and gpu_tolerations against the scheduler's reasons."),
    Entry("topology-mismatch", FAIL, SETUP,
          "The kubelet could not align the VM's CPUs and GPUs as its policy demands.",
          "Ask for no more CPUs and GPUs than one NUMA node has, and for whole cores (an even gpu_vm_cpus), or relax "
          "the kubelet's topology manager policy."),
    Entry("device-allocation-failed", FAIL, SETUP,
          "The kubelet could not get the GPU from its device plugin.",
          "Read the log of the device plugin on that node and restart it, then run again."),
    Entry("device-has-no-address", FAIL, SETUP,
          "The device plugin gave KubeVirt no PCI address or vGPU, as happens with the container device plugin.",
          "Bind the card to vfio-pci, stop the container device plugin on its node, and use the resource that is "
          "named after the card."),
    Entry("iommu-group-not-viable", FAIL, SETUP,
          "Another device in the GPU's IOMMU group, often its audio function, is still on its host driver.",
          "Bind every device of the group but its bridges to vfio-pci. /sys/kernel/iommu_groups/ lists them."),
    Entry("iommu-unusable", FAIL, SETUP,
          "VFIO could not attach the GPU to the IOMMU.",
          "The node's dmesg says why. Usually interrupt remapping is off in the firmware, or the firmware reserves "
          "memory for the card (RMRR) and needs an update."),
    Entry("device-in-use", FAIL, SETUP,
          "Another process on the node still has the GPU's IOMMU group open.",
          "Find it with fuser /dev/vfio/* on the node. It is a QEMU that was left behind, or a VM that has another "
          "card of the same group."),
    Entry("locked-memory-limit", FAIL, SETUP,
          "KubeVirt could not raise the limit on locked memory as far as VFIO needs.",
          "Upgrade KubeVirt to 1.8.4, 1.9 or later, which scale the limit with the number of devices. Until then, "
          "lower gpu_count or gpu_vm_memory."),
    Entry("vgpu-display-conflict", FAIL, SETUP,
          "More than one vGPU has a boot framebuffer, and libvirt allows one.",
          "Turn virtualGPUOptions.display.ramFB, or the display, off on all but one GPU. gpuproof does so unless "
          "gpu_vm_patch replaces the list."),
    Entry("launcher-out-of-memory", FAIL, SETUP,
          "The launcher pod outgrew its memory limit, as it can with several large GPUs.",
          "Raise KubeVirt's additionalGuestMemoryOverheadRatio, or the VM's memory limit. More guest memory does "
          "not help."),
    Entry("vm-start-failed", FAIL, SETUP,
          "libvirt, QEMU or VFIO could not start the VM.",
          "Read compute.log in the run's folder, the log of virt-handler on the node, and the node's dmesg."),
    Entry("vm-crashed", FAIL, SETUP,
          "The VM or its launcher pod died.",
          "Read compute.log and events.json in the run's folder, and the node's dmesg. If every GPU VM on the node "
          "crashes, check with lspci that its cards are still there, and restart the sandbox device plugin."),
    Entry("vm-replaced", INCONCLUSIVE, SETUP,
          "The VM's instance was replaced during the run, and the load was interrupted.",
          "Find out from events.json in the run's folder what deleted it, and run again with gpu_replace=true."),
    Entry("vm-stopped", INCONCLUSIVE, SETUP,
          "The VM was deleted, stopped or powered off before the run was over.",
          "Find out who stopped it, and run again with gpu_replace=true."),
    Entry("stage-timeout", INCONCLUSIVE, SETUP,
          "A stage ran out of time.",
          "Remove what it was waiting for, or raise its limit in gpu_timeouts."),
    Entry("console-unreadable", INCONCLUSIVE, SETUP,
          "The serial console log, which carries the results, cannot be read.",
          "Leave logSerialConsole and autoattachSerialConsole on, and check that kubectl logs works for the pod's "
          "guest-console-log container."),
    Entry("guest-never-reported", FAIL, SETUP,
          "The VM runs, and the agent in it has sent nothing.",
          "The image must boot with EFI, and have cloud-init, systemd and Python 3.9 or later at /usr/bin/python3. "
          "console.log in the run's folder shows how far it got. If it is only slow, raise gpu_timeouts.boot."),
]  # fmt: skip

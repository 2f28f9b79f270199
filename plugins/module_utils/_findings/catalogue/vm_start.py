"""Findings about a VM that does not start, or does not stay up."""

from __future__ import annotations

from .entry import FAIL, INCONCLUSIVE, SETUP, Entry

ENTRIES = [
    Entry("vm-rejected", FAIL, SETUP,
          "The API server or KubeVirt refused the VM, its instance, its disk or its launcher pod.",
          "If {patch} is set, try without it. Otherwise find the rule that the evidence quotes, with kubectl get "
          "validatingwebhookconfigurations,validatingadmissionpolicies."),
    Entry("pod-security", FAIL, SETUP,
          "The namespace's Pod Security level refuses the {pod}.",
          "Use a gpu_namespace whose pod-security.kubernetes.io/enforce label is baseline. The restricted level "
          "works too if KubeVirt's seccompConfiguration names a profile. A pod that the evidence says violates "
          "baseline needs privileged."),
    Entry("webhook-unreachable", INCONCLUSIVE, SETUP,
          "An admission webhook, usually KubeVirt's virt-api, does not answer the API server.",
          "Check the pods behind the webhook that the evidence names: kubectl get pods -A -l kubevirt.io=virt-api. "
          "Then run the same command again, which goes on with the run."),
    Entry("clone-not-authorized", FAIL, SETUP,
          "The VM's service account may not clone from the source namespace.",
          "In the source namespace, grant the VM's service account create on datavolumes/source (cdi.kubevirt.io)."),
    Entry("block-volume-refused", FAIL, SETUP,
          "The node's container runtime does not let CDI open a block volume.",
          "Set gpu_disk_volume_mode=Filesystem. Or turn on device_ownership_from_security_context in containerd or "
          "CRI-O on the nodes; k3s and RKE2 call it nonroot-devices."),
    Entry("disk-import-failed", FAIL, SETUP,
          "CDI could not fill the disk.",
          "Check the source's address and gpu_disk_secret, that the cluster can reach it, and that gpu_disk_size is "
          "larger than the image."),
    Entry("image-pull-failed", FAIL, SETUP,
          "The node could not pull an image.",
          "Check gpu_image's name and tag, that the node can reach the registry, and gpu_image_pull_secret."),
    Entry("vm-unschedulable", FAIL, SETUP,
          "The scheduler has no node for the {workload}, and waiting will not bring one.",
          "Check gpu_node, gpu_node_selector and gpu_tolerations against the scheduler's reasons."),
    Entry("topology-mismatch", FAIL, SETUP,
          "The kubelet could not align the {workload}'s CPUs and GPUs as its policy demands.",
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
          "QEMU's limit on locked memory is lower than VFIO needs.",
          "Upgrade KubeVirt to 1.8.4, 1.9 or later, which scale the limit with the number of devices. Until then, "
          "lower gpu_count or gpu_vm_memory. Without KubeVirt, raise QEMU's ulimit -l above the VM's memory."),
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
    Entry("wrong-node", INCONCLUSIVE, SETUP,
          "The run landed on another node than the one that it was meant to test.",
          "Something changed its affinity. Take any affinity out of {patch}, or look for the webhook with: "
          "kubectl get mutatingwebhookconfigurations. gpu_node_selector with the node's kubernetes.io/hostname "
          "label pins a run without affinity."),
    Entry("vm-evicted", INCONCLUSIVE, SETUP,
          "The {pod} was evicted or preempted before the run was over.",
          "Run again when the node is back in service, or give the run a higher priority with gpu_priority_class.",
          remark="A node drain does this."),
    Entry("vm-paused", INCONCLUSIVE, SETUP,
          "The VM was paused, so its load was not sustained.",
          "Read events.json in the run's folder to see who or what paused it, and run again with gpu_replace=true.",
          remark="QEMU pauses a VM whose disk is full or failing."),
    Entry("vm-replaced", INCONCLUSIVE, SETUP,
          "The VM's instance was replaced during the run, and the load was interrupted.",
          "Find out from events.json in the run's folder what deleted it, and run again with gpu_replace=true."),
    Entry("vm-stopped", INCONCLUSIVE, SETUP,
          "The {workload} was deleted, stopped or powered off before the run was over.",
          "Read events.json in the run's folder or the cluster's audit log to see who stopped it, and run again with "
          "gpu_replace=true."),
    Entry("stage-timeout", INCONCLUSIVE, SETUP,
          "A stage ran out of time.",
          "Read events.json in the run's folder to see what held it up. If it is only slow, raise that stage's limit "
          "in gpu_timeouts."),
    Entry("console-unreadable", INCONCLUSIVE, SETUP,
          "The serial console log, which carries the results, cannot be read.",
          "Leave logSerialConsole and autoattachSerialConsole on, and check that kubectl logs works for the pod's "
          "guest-console-log container."),
    Entry("disk-not-bootable", FAIL, SETUP,
          "The VM's EFI firmware found nothing to boot on the disk.",
          "Set gpu_image or the gpu_disk_* source to an image with an EFI system partition, built for the node's "
          "architecture. CentOS Stream 9's GenericCloud image boots only by BIOS; Debian's, Fedora's and RHEL's "
          "boot by EFI."),
    Entry("guest-never-reported", FAIL, SETUP,
          "The {workload} runs, and the agent in it has sent nothing.",
          "The image must boot with EFI, and have cloud-init, systemd and Python 3.9 or later at /usr/bin/python3. "
          "console.log in the run's folder shows how far it got. If it is only slow, raise gpu_timeouts.boot."),
]  # fmt: skip

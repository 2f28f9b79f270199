"""Findings about pods and hosts."""

from __future__ import annotations

from .entry import DRIVER, FAIL, HARDWARE, INCONCLUSIVE, SETUP, WARNING, Entry

ENTRIES = [
    Entry("taint-keeps-nfd-away", FAIL, SETUP,
          "A taint keeps Node Feature Discovery off a node, so the node never gets the label that the device "
          "plugin waits for.",
          "Give the NFD worker an Exists toleration for the taint's key, in its Helm values too."),
    Entry("runtime-class-missing", FAIL, SETUP,
          "The RuntimeClass that gpu_runtime_class names does not exist.",
          "Set gpu_runtime_class to one that kubectl get runtimeclass lists, or leave it out if NVIDIA's runtime is "
          "the node's default."),
    Entry("runtime-handler-missing", FAIL, SETUP,
          "The node's container runtime has no handler for NVIDIA's RuntimeClass.",
          "Leave the GPU Operator's toolkit enabled, or run nvidia-ctk runtime configure on the node and restart its "
          "runtime. A kind node has its own containerd, and needs the GPUs injected too: see docs/setup.md.",
          remark="The RuntimeClass can exist without."),
    Entry("cdi-device-unresolvable", FAIL, SETUP,
          "The node's Container Device Interface specification has no device of the name that was asked for.",
          "Generate it again on the node with nvidia-ctk cdi generate, for the vendor that the evidence names, and "
          "then recreate the pod."),
    Entry("cdi-needs-runtime-class", WARNING, SETUP,
          "The GPU Operator uses CDI, so a container that names its GPUs gets them only with NVIDIA's RuntimeClass.",
          "Add -e gpu_runtime_class=nvidia."),
    Entry("gpu-time-sliced", WARNING, SETUP,
          "The node shares each GPU between pods, so this load slows theirs, and can leave them without GPU memory.",
          "Run it while the node is idle, or lower gpu_memory_percent."),
    Entry("image-lacks-python", FAIL, SETUP,
          "The pod's image has no python3 of version 3.9 or later.",
          "Set gpu_image to a container image that has it, or leave gpu_image out. A VM's disk image will not do."),
    Entry("pod-failed", FAIL, SETUP,
          "The pod could not start, or its container died.",
          "Read events.json in the run's folder, which has the kubelet's reasons. If the pod ran out of memory, "
          "raise gpu_vm_memory."),
    Entry("container-has-no-gpu", FAIL, SETUP,
          "The pod was given a GPU, and the container runtime did not put it, or the driver, in the container.",
          "Add -e gpu_runtime_class=nvidia, make NVIDIA's runtime the node's default, or turn CDI on in the device "
          "plugin. The image must use glibc."),
    Entry("container-sees-other-gpus", FAIL, SETUP,
          "The container sees more GPUs than the pod was given.",
          "Use an image that does not set NVIDIA_VISIBLE_DEVICES=all, or have the NVIDIA Container Toolkit ignore "
          "that variable in unprivileged containers.",
          remark="Nothing was loaded, since they may be in use."),
    Entry("ephemeral-gpu-differs", FAIL, SETUP,
          "An ephemeral container that was given the pod's GPU UUIDs does not see exactly those GPUs.",
          "Add -e gpu_runtime_class=nvidia. The NVIDIA Container Toolkit must also accept NVIDIA_VISIBLE_DEVICES from "
          "unprivileged containers, which a hardened cluster turns off on purpose."),
    Entry("host-unreachable", INCONCLUSIVE, SETUP,
          "Ansible could not reach the host, or start the agent on it.",
          "Check the login with ansible HOST -m ping. The host needs Python 3.9 or later, and room in its temporary "
          "folder."),
    Entry("host-lost", INCONCLUSIVE, HARDWARE,
          "The host stopped answering, or lost the agent, under load.",
          "If the host went down, read journalctl -b -1 -k and its BMC's log: the load can trip a power supply. "
          "If only the connection or the playbook was slow, raise gpu_timeouts.lease.",
          remark="If it still runs, the load ends with its lease."),
    Entry("host-gpus-unlisted", FAIL, DRIVER,
          "A card on the host's PCI bus is not in nvidia-smi, and was not tested.",
          "Look for NVRM lines in the host's dmesg, and reset the card or reboot the host. One that is bound to "
          "vfio-pci can be tested with gpu_mode=passthrough.",
          remark="If it is bound to vfio-pci, this is a warning."),
    Entry("only-a-vgpu", WARNING, SETUP,
          "The machine's GPU is a vGPU, so only its share of the card was tested.",
          "To test the whole card, run on the machine that holds it, or pass the card through."),
    Entry("only-mig-instances", WARNING, SETUP,
          "A card is split by MIG, so only its instances were loaded.",
          "To test the whole card, turn MIG off with nvidia-smi -mig 0."),
]  # fmt: skip

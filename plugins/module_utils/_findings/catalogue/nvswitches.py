"""Findings about NVSwitches and their fabric."""

from __future__ import annotations

from .entry import DRIVER, FAIL, SETUP, WARNING, Entry

ENTRIES = [
    Entry("nvswitches-not-advertised", FAIL, SETUP,
          "gpu_nvswitches is set, and no node with the GPU offers all of its board's NVSwitches.",
          "Bind them all to vfio-pci, and restart the device plugin. gpu_setup.yml does so with gpu_nvswitches=true, "
          "by BIND_NVSWITCHES=true in the ClusterPolicy's vfioManager.env. If their resource has another name, set "
          "gpu_nvswitches=RESOURCE=COUNT. For GPUs without switches, leave gpu_nvswitches out."),
    Entry("nvswitches-need-all-gpus", FAIL, SETUP,
          "A VM that takes a node's NVSwitches must take all of its GPUs, since the others would have no fabric.",
          "Set gpu_count to the node's number of GPUs, or leave gpu_nvswitches out."),
    Entry("nvswitches-left-out", WARNING, SETUP,
          "The VM takes a whole board without its NVSwitches.",
          "Add -e gpu_nvswitches=true, to gpu_setup.yml too if the node does not offer the switches yet.",
          remark="Unless its host gives it a fabric, NVLink will be turned off, and the run cannot pass."),
    Entry("nvswitches-missing-in-guest", FAIL, SETUP,
          "gpu_nvswitches is set, and the guest's PCI bus has no NVSwitch.",
          "Check that the resource is the NVSwitches (lspci -nnk -d 10de::0680 on the node), or on a Blackwell board "
          "the ConnectX functions that manage them."),
    Entry("nvswitches-unusable", FAIL, SETUP,
          "The guest has NVSwitches, and its driver is told to leave NVLink off.",
          "Take NVreg_NvLinkDisable out of the image's /etc/modprobe.d and its kernel's command line."),
    Entry("fabric-manager-missing", FAIL, SETUP,
          "The guest has NVSwitches, and no Fabric Manager of exactly the driver's version.",
          "Make the golden image with gpu_nvswitches=true. If no archive has that version, name a data-centre driver "
          "from NVIDIA's repository in gpu_driver_version, and check that gpu_driver_repository mirrors all of it."),
    Entry("fabric-manager-failed", FAIL, SETUP,
          "Fabric Manager did not start in the guest.",
          "The evidence and journal.log in the run's folder have its reason. Check that the VM has all of the board's "
          "GPUs and NVSwitches. If it names a link or a switch, power-cycle the host and run again."),
    Entry("fabric-incomplete", FAIL, DRIVER,
          "There is an NVSwitch fabric, and not every GPU has joined it.",
          "Read Fabric Manager's log where the switches are, and check that the GPUs are in one active partition. If "
          "it is only slow, raise gpu_fabric_wait. Otherwise reset the GPUs and switches, and restart it."),
    Entry("nvlink-off", WARNING, SETUP,
          "NVLink was not tested, because the driver ran with it turned off.",
          "To test NVLink, give one VM all of the node's GPUs with gpu_nvswitches=true. If the host is meant to give "
          "its VMs a fabric, check that its Fabric Manager runs and has activated this VM's partition.",
          remark="gpuproof does that in a VM that has no NVSwitches and gets no fabric from its host, since CUDA would "
          "not start otherwise."),
]  # fmt: skip

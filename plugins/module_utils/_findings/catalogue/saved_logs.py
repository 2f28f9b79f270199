"""Findings that only saved logs can give."""

from __future__ import annotations

from .entry import FAIL, HARDWARE, INCONCLUSIVE, SETUP, Entry

ENTRIES = [
    Entry("dcgm-found-fault", FAIL, HARDWARE,
          "A test of dcgmi diag found a fault in a GPU or its links.",
          "Do what DCGM's message says. Otherwise reset the GPU, and run dcgmi diag -r 3 again. If it fails again, "
          "send its output and that of nvidia-bug-report.sh to the vendor.",
          remark="Where DCGM only warns, so does this."),
    Entry("dcgm-test-failed", FAIL, SETUP,
          "A test of dcgmi diag failed, and its message names no fault of the hardware.",
          "Do what DCGM's message says. Check that DCGM's packages have one version and suit the driver's CUDA, and "
          "that the GPUs are idle. dcgmi diag -r 3 -v -d DEBUG --debugLogFile diag.log gives more."),
    Entry("dcgm-did-not-run", INCONCLUSIVE, SETUP,
          "dcgmi diag gave an error in place of its results.",
          "Check DCGM's service with systemctl status nvidia-dcgm, read /var/log/nv-hostengine.log, and run it again."),
    Entry("nccl-wrong-values", FAIL, HARDWARE,
          "nccl-tests received wrong values from another GPU.",
          "Run it again with NCCL_P2P_DISABLE=1. If that passes, check ACS and the IOMMU between the GPUs, and "
          "nvidia-smi nvlink -e. If not, test each GPU alone."),
    Entry("nccl-test-failed", FAIL, SETUP,
          "nccl-tests stopped with an error, or missed the bandwidth that it was given.",
          "Run it again with NCCL_DEBUG=INFO, and read the first NCCL WARN line. Check nvidia-smi topo -m, the size of "
          "/dev/shm, the limit on locked memory, and each machine's dmesg."),
    Entry("ecc-errors-undated", INCONCLUSIVE, HARDWARE,
          "A GPU has had uncorrected ECC errors since its driver was loaded, and the logs do not show when.",
          "Reset the GPU with nvidia-smi -r, which clears the count, and test it again. If the errors come back, "
          "replace the card."),
    Entry("saved-run-failed", FAIL, SETUP,
          "A run among the logs failed, on a finding that this release does not know.",
          "Read report.html in that run's folder."),
]  # fmt: skip

"""Findings about a golden image that is prepared in the cluster."""

from __future__ import annotations

from .entry import FAIL, INCONCLUSIVE, SETUP, Entry

ENTRIES = [
    Entry("golden-name-taken", INCONCLUSIVE, SETUP,
          "A DataSource that gpuproof did not publish has the golden image's name.",
          "Choose another gpu_golden_datasource or gpu_namespace.",
          remark="It is never touched."),
    Entry("golden-of-another-owner", INCONCLUSIVE, SETUP,
          "The golden image of that name belongs to someone else.",
          "Choose another gpu_golden_datasource. If its owner agrees, remove it with gpu_golden_state=absent and "
          "gpu_all_owners=true."),
    Entry("golden-settings-differ", INCONCLUSIVE, SETUP,
          "The golden image of that name was prepared with other settings.",
          "Add -e gpu_replace=true to prepare it again, or choose another gpu_golden_datasource."),
    Entry("golden-image-keeps-secret", FAIL, SETUP,
          "The prepared disk still holds a password or a token of the settings, so it was not published.",
          "Have your set-up script remove the file that the evidence names, or keep the secret under /run. If it is "
          "in no file, use a URL without the secret, or a gpu_storage_class that erases discarded blocks."),
    Entry("golden-image-unsealed", INCONCLUSIVE, SETUP,
          "The guest did not seal its disk and power off, so the disk was not published.",
          "Read console.log and events.json in the folder of the evidence, then run the same command again."),
    Entry("golden-image-not-ready", INCONCLUSIVE, SETUP,
          "The golden image's DataSource did not become ready.",
          "Check that CDI's controller runs: kubectl get pods -A -l cdi.kubevirt.io=cdi-deployment. Then run the "
          "same command again, which prepares the disk again only if it is gone."),
    Entry("golden-vm-left", INCONCLUSIVE, SETUP,
          "The VM that prepares the golden image could not be removed.",
          "Run the same command again, with gpu_replace=true if it had failed. Or remove the VM with the gpu_cleanup "
          "playbook and its name as gpu_name.",
          remark="With gpu_keep, a failed one is left on purpose."),
    Entry("golden-disk-in-use", INCONCLUSIVE, SETUP,
          "The golden image's DataSource was deleted, and its disk is not gone within gpu_timeouts.remove.",
          "The disk goes by itself once nothing clones or mounts it. kubectl describe pvc shows what uses it."),
    Entry("golden-disk-larger", FAIL, SETUP,
          "The golden image's disk is larger than gpu_disk_size, and CDI cannot clone into a smaller one.",
          "Set gpu_disk_size to the size with which the image was prepared."),
]  # fmt: skip

---
minor_changes:
  - An imported disk is a file system by default, because containerd's defaults refuse CDI a block device.
    ``gpu_disk_volume_mode`` chooses otherwise.
  - "``deploy/rbac.yaml`` has three more rules. Apply it again, so that preflight can check clones and CSI storage."
  - "``gpu_kubeconfig`` may be a mapping, and white space around a token is ignored."
  - kubevirt_gpu_vm - add ``wait`` and ``wait_timeout``.
bugfixes:
  - A drain, an eviction, a preemption or a pause is ``inconclusive``, and no longer blamed on the guest or the GPU.
  - A run that lands on another node than ``gpu_node`` no longer passes.
  - An import through a CSI populator is followed, so a slow one is not deleted and a failed one is named.
  - Preflight names missing image volumes, and counts quotas and LimitRanges as KubeVirt and CDI use them.
  - A disk that cannot boot by EFI is named at once.
  - "``gpu_setup.yml`` no longer stops on a log line that healthy passthrough nodes print."
  - Preflight and the set-up no longer fail on a pod of the GPU Operator that has no container status yet.
  - A namespace, run or owner called ``guest`` keeps its name in the findings of a pod or a host.
security_fixes:
  - Refusals and unexpected errors no longer quote values, and modules no longer return or log their options, because
    either could hold a secret. Saved objects are kept without their environment, command lines and cloud-init data.

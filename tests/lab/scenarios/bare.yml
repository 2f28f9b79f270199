---
# For gpu_setup.yml: two GPU nodes and no GPU Operator. Its stand-in begins once Helm has made a ClusterPolicy.
extends: operator
operator: {installed: false}
kubevirt:
  configuration:
    permittedHostDevices:
      pciHostDevices:
        - {pciVendorSelector: "8086:1572", resourceName: example.com/nic}
      mediatedDevices: null
nodes:
  gpu-1:
    labels: {nvidia.com/gpu.workload.config: null}
  gpu-2:
    labels: {nvidia.com/gpu.workload.config: null, nvidia.com/vgpu.config: null, nvidia.com/vgpu.config.state: null}

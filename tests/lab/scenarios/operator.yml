---
# The GPU Operator advertises the cards: gpu-1 for passthrough and gpu-2 as vGPUs.
kubevirt:
  configuration:
    permittedHostDevices:
      pciHostDevices:
        - {pciVendorSelector: "10DE:2236", resourceName: nvidia.com/GA102GL_A10, externalResourceProvider: true}
      mediatedDevices:
        - {mdevNameSelector: NVIDIA A10-12Q, resourceName: nvidia.com/NVIDIA_A10-12Q, externalResourceProvider: true}
    mediatedDevicesConfiguration: null
operator:
  spec:
    sandboxWorkloads: {enabled: true, defaultWorkload: container}
    sandboxDevicePlugin: {enabled: true}
    vfioManager: {enabled: true}
    vgpuManager: {enabled: true}
    vgpuDeviceManager: {enabled: true}
nodes:
  gpu-1:
    labels: {nvidia.com/gpu.present: "true", nvidia.com/gpu.workload.config: vm-passthrough}
    resources: {nvidia.com/GA102GL_A10: null}
    cards: &a10
      container: nvidia.com/gpu
      vm-passthrough: nvidia.com/GA102GL_A10
      vm-vgpu: nvidia.com/NVIDIA_A10-12Q
  gpu-2:
    labels:
      nvidia.com/gpu.present: "true"
      nvidia.com/gpu.workload.config: vm-vgpu
      nvidia.com/vgpu.config: A10-12Q
      nvidia.com/vgpu.config.state: success
    resources: {nvidia.com/NVIDIA_A10-12Q: null}
    cards: *a10

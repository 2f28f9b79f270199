---
# As on OpenShift: HyperConverged owns KubeVirt's configuration.
extends: operator
hyperconverged:
  version: v1beta1
  spec:
    permittedHostDevices:
      pciHostDevices:
        - {pciDeviceSelector: "10DE:2236", resourceName: nvidia.com/GA102GL_A10, externalResourceProvider: true}
      mediatedDevices:
        - {mdevNameSelector: NVIDIA A10-12Q, resourceName: nvidia.com/NVIDIA_A10-12Q, externalResourceProvider: true}

---
# The node offers the card, and KubeVirt's allow-list has only another one.
extends: operator
kubevirt:
  configuration:
    permittedHostDevices:
      pciHostDevices:
        - {pciVendorSelector: "10DE:1EB8", resourceName: nvidia.com/TU104GL_TESLA_T4, externalResourceProvider: true}

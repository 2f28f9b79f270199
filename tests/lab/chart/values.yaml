policy: true
nfd: {enabled: true}
driver: {enabled: true, version: "580.1"}
toolkit: {enabled: true}
devicePlugin: {enabled: true}
sandboxWorkloads: {enabled: false, defaultWorkload: container}
sandboxDevicePlugin: {enabled: true}
vfioManager: {enabled: true}
vgpuManager: {enabled: false}
vgpuDeviceManager: {enabled: true}

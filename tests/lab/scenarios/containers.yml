---
# No KubeVirt. The GPU Operator offers the cards of gpu-1 to pods.
extends: operator
kubevirt: null
cdi: null
storage: null
operator:
  spec:
    sandboxWorkloads: {enabled: false}
node_defaults:
  labels: {kubevirt.io/schedulable: null}
nodes:
  gpu-1:
    labels: {nvidia.com/gpu.workload.config: null}
  gpu-2: null
objects:
  - {kind: RuntimeClass, metadata: {name: nvidia}, handler: nvidia}

# What KubeVirt, CDI and the GPU Operator would have installed.
---
kind: Namespace
metadata: {name: kubevirt}
---
kind: Namespace
metadata: {name: gpu-operator}
---
kind: Namespace
metadata: {name: tenants}
---
kind: ClusterRole
metadata:
  name: cdi-edit
  labels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}
rules:
  - apiGroups: [cdi.kubevirt.io]
    resources: [datavolumes, datasources]
    verbs: [get, list, watch, create, update, patch, delete]

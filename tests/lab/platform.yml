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
  name: kubevirt-edit
  labels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}
rules:
  - apiGroups: [kubevirt.io, cdi.kubevirt.io]
    resources: [virtualmachines, virtualmachineinstances, datavolumes, datasources]
    verbs: [get, list, watch, create, update, patch, delete]
---
kind: ClusterRole
metadata: {name: kubevirt-default}
rules:
  - apiGroups: [kubevirt.io]
    resources: [kubevirts]
    verbs: [get, list]
---
kind: ClusterRoleBinding
metadata: {name: kubevirt-default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kubevirt-default}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}

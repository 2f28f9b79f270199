# What KubeVirt's own roles allow a namespace's editor and everyone else.
---
kind: ClusterRole
metadata:
  name: kubevirt-edit
  labels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}
rules:
  - apiGroups: [kubevirt.io]
    resources: [virtualmachines, virtualmachineinstances]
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

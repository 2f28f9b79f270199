# The least rights with which gpuproof makes all its checks and runs in the namespace "gpuproof".
# docs/cluster.md says what is lost without the cluster-wide part, and how to add the GPU Operator's logs.
---
apiVersion: v1
kind: Namespace
metadata:
  name: gpuproof
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: gpuproof
  namespace: gpuproof
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gpuproof
  namespace: gpuproof
rules:
  # patch notes the first instance on the VM; list finds the runs to clean up.
  - apiGroups: [kubevirt.io]
    resources: [virtualmachines]
    verbs: [create, delete, get, list, patch]
  - apiGroups: [kubevirt.io]
    resources: [virtualmachineinstances]
    verbs: [get]
  # get only asks whether a Secret exists.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create, get]
  - apiGroups: [""]
    resources: [pods, events, resourcequotas, limitranges]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods/log, persistentvolumeclaims, namespaces]
    verbs: [get]
  - apiGroups: [cdi.kubevirt.io]
    resources: [datavolumes, datasources]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: gpuproof
  namespace: gpuproof
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gpuproof}
subjects:
  - {kind: ServiceAccount, name: gpuproof, namespace: gpuproof}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpuproof-preflight
rules:
  # Which GPUs are free follows from every pod's requests.
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [list]
  - apiGroups: [kubevirt.io]
    resources: [kubevirts]
    verbs: [list]
  - apiGroups: [hco.kubevirt.io]
    resources: [hyperconvergeds]
    verbs: [list]
  - apiGroups: [nvidia.com]
    resources: [clusterpolicies]
    verbs: [list]
  - apiGroups: [cdi.kubevirt.io]
    resources: [cdis]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: gpuproof-preflight
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gpuproof-preflight}
subjects:
  - {kind: ServiceAccount, name: gpuproof, namespace: gpuproof}

# The lab owns the ClusterPolicy's CRD, so this one shows what becomes of a chart's CRDs on an upgrade.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: labgadgets.nvidia.com
spec:
  group: nvidia.com
  scope: Namespaced
  names: {kind: LabGadget, plural: labgadgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer}

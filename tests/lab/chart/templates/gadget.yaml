{{- with .Values.gadget }}
apiVersion: nvidia.com/v1
kind: LabGadget
metadata:
  name: gadget
  namespace: {{ $.Release.Namespace }}
spec: {{ toJson . }}
{{- end }}

{{- if .Values.refuse }}{{ fail (printf "the licence %s is not accepted" .Values.refuse) }}{{ end }}
{{- if .Values.policy }}
apiVersion: nvidia.com/v1
kind: ClusterPolicy
metadata:
  name: cluster-policy
spec:
  {{- range list "daemonsets" "dcgm" "dcgmExporter" "gfd" "nodeStatusExporter" "operator" }}
  {{ . }}: {}
  {{- end }}
  {{- range $section, $fields := omit .Values "policy" "refuse" "gadget" "nfd" }}
  {{ $section }}: {{ toJson $fields }}
  {{- end }}
{{- end }}

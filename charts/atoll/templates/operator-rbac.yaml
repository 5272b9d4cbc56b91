{{- if .Values.operator.enabled }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "atoll.metadata" . | nindent 2 }}
rules:
  {{- .Files.Get "files/operator/rules.yaml" | fromYamlArray | toYaml | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "atoll.metadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "atoll.name" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "atoll.name" . }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}

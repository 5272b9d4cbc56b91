{{- if and .Values.operator.enabled .Values.controlPlane.create }}
apiVersion: atoll.io/v1alpha1
kind: ControlPlane
metadata:
  name: {{ .Values.controlPlane.name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: atoll
  annotations:
    helm.sh/resource-policy: keep
spec:
  {{- /* The hub's manager runs the operator's image, so it needs the same Secrets to pull it. */}}
  {{- $spec := .Values.controlPlane.spec | default dict }}
  {{- with .Values.imagePullSecrets }}
    {{- $spec = merge (deepCopy $spec) (dict "imagePullSecrets" .) }}
  {{- end }}
  {{- toYaml $spec | nindent 2 }}
{{- end }}

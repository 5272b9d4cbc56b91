{{- /* What the schema cannot say, or not in words that help. */}}
{{- if .Values.operator.enabled }}
  {{- if .Values.aggregatedAPI.enabled }}
    {{- fail "aggregatedAPI is for the manager, and operator.enabled is set: a dedicated hub always has the aggregated API" }}
  {{- end }}
{{- else if ne .Release.Namespace "atoll-system" }}
  {{- fail (printf "the manager runs in atoll-system, not in %s: use --namespace atoll-system --create-namespace" .Release.Namespace) }}
{{- else if and .Values.aggregatedAPI.enabled (semverCompare "<1.34.0-0" .Capabilities.KubeVersion.Version) }}
  {{- fail (printf "aggregatedAPI needs Kubernetes 1.34, and this is %s: its API server would never find the manager, and no namespace could be deleted" .Capabilities.KubeVersion.Version) }}
{{- end }}
{{- if and .Values.controlPlane.spec (not (and .Values.operator.enabled .Values.controlPlane.create)) }}
  {{- fail "controlPlane.spec needs operator.enabled and controlPlane.create" }}
{{- end }}

{{- /* What the schema cannot say, or not in words that help. */}}
{{- if .Values.operator.enabled }}
  {{- if .Values.aggregatedAPI.enabled }}
    {{- fail "aggregatedAPI is for the manager, and operator.enabled is set: a dedicated hub always has the aggregated API" }}
  {{- end }}
{{- else if ne .Release.Namespace "atoll-system" }}
  {{- fail (printf "the manager runs in atoll-system, not in %s: use --namespace atoll-system --create-namespace" .Release.Namespace) }}
{{- end }}
{{- if and .Values.controlPlane.spec (not (and .Values.operator.enabled .Values.controlPlane.create)) }}
  {{- fail "controlPlane.spec needs operator.enabled and controlPlane.create" }}
{{- end }}

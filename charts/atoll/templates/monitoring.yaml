{{- /* A ServiceMonitor. Takes (list $ NAME SELECTOR). */}}
{{- define "atoll.serviceMonitor" }}
{{- $ := first . }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ index . 1 }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- merge (dict) ($.Values.serviceMonitor.labels | default dict) (include "atoll.labels" $ | fromYaml) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- last . | toYaml | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ $.Values.serviceMonitor.interval }}
      # Keeps Atoll's label "cluster" if the target has one too.
      honorLabels: true
{{- end }}

{{- if .Values.serviceMonitor.enabled }}
{{- include "atoll.serviceMonitor" (list $ (include "atoll.name" .) (include "atoll.selector" . | fromYaml)) }}
{{- if and .Values.operator.enabled .Values.controlPlane.create }}
{{- $hub := .Values.controlPlane.name }}
{{- include "atoll.serviceMonitor" (list $ (print $hub "-manager") (dict "atoll.io/control-plane" $hub "app.kubernetes.io/component" "manager")) }}
{{- end }}
{{- end }}

{{- if .Values.prometheusRule.enabled }}
{{- $rules := include "atoll.objects" (list $ "files/alerts.yaml") | fromJsonArray | first }}
{{- range $rules.groups }}
  {{- range .rules }}
    {{- if $.Values.prometheusRule.runbookURL }}
      {{- $_ := set .annotations "runbook_url" (print $.Values.prometheusRule.runbookURL "#" (splitList "#" .annotations.runbook_url | last)) }}
    {{- else }}
      {{- $_ := unset .annotations "runbook_url" }}
    {{- end }}
  {{- end }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: atoll
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (dict) (.Values.prometheusRule.labels | default dict) (include "atoll.labels" . | fromYaml) | toYaml | nindent 4 }}
spec:
  {{- toYaml $rules | nindent 2 }}
{{- end }}

{{/* What the Deployment runs. Names are fixed, as in deploy/: a cluster has one manager, and a namespace one operator. */}}
{{- define "atoll.command" }}{{ ternary "operator" "manager" .Values.operator.enabled }}{{ end }}
{{- define "atoll.name" }}atoll-{{ include "atoll.command" . }}{{ end }}

{{- define "atoll.selector" -}}
app.kubernetes.io/name: {{ include "atoll.name" . }}
{{- end }}

{{- define "atoll.labels" -}}
{{ include "atoll.selector" . }}
app.kubernetes.io/part-of: atoll
{{- end }}

{{- define "atoll.metadata" -}}
name: {{ include "atoll.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "atoll.labels" . | nindent 2 }}
{{- end }}

{{- define "atoll.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}{{ with .Values.image.digest }}@{{ . }}{{ end }}
{{- end }}

{{/* The objects in the files that match a pattern, as a JSON list. Takes (list $ PATTERN). */}}
{{- define "atoll.objects" }}
  {{- $objects := list }}
  {{- range $path, $text := (first .).Files.Glob (last .) }}
    {{- range toString $text | splitList "\n---\n" }}
      {{- $object := fromYaml . }}
      {{- if $object.Error }}
        {{- fail (printf "%s: %s" $path $object.Error) }}
      {{- else if $object }}
        {{- $objects = concat $objects (get $object "items" | default (list $object)) }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- if not $objects }}
    {{- fail (printf "the chart has nothing at %s: use the packaged chart, or a clone with its symbolic links" (last .)) }}
  {{- end }}
  {{- toJson $objects }}
{{- end }}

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

{{/* Keeps the pods apart. Spread constraints would score no node that lacks a zone. */}}
{{- define "atoll.apart" -}}
podAntiAffinity:
  preferredDuringSchedulingIgnoredDuringExecution:
    {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
    - weight: 100
      podAffinityTerm:
        topologyKey: {{ . }}
        labelSelector:
          matchLabels:
            {{- include "atoll.selector" $ | nindent 12 }}
    {{- end }}
{{- end }}

{{/* Not empty if a hook is to upgrade the ControlPlane CRD. Only Helm 4 applies a hook over what is there. */}}
{{- define "atoll.upgradesCRD" }}
{{- if and .Values.operator.upgradeCRD (semverCompare ">=4.0.0-0" .Capabilities.HelmVersion.Version) }}true{{ end }}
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

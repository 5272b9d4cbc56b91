{{- if not .Values.operator.enabled }}
{{- $api := .Values.aggregatedAPI.enabled }}

{{- /* The roles of deploy/ suit any hub. A hub that runs pods is a hosted one, and needs less. */}}
{{- range $object := include "atoll.objects" (list $ "files/deploy/rbac/manager.yaml") | fromJsonArray }}
  {{- $rules := list }}
  {{- range $object.rules }}
    {{- if has "impersonate" .verbs }}
      {{- /* It has no HPA front. */}}
    {{- else if has "workflows" .resources }}
      {{- /* It writes no status to what policies select. */}}
    {{- else if and (has "*" .apiGroups) (has "*/status" .resources) }}
      {{- $rules = append $rules (set . "apiGroups" (list "atoll.io" "autoscaling")) }}
    {{- else if has "apiservices" .resources }}
      {{- /* Its metrics APIs are its own. With the aggregated API off, the manager still withdraws an earlier one. */}}
      {{- $_ := set . "resourceNames" (list "v1alpha1.cluster.atoll.io") }}
      {{- $rules = append $rules (set . "verbs" (ternary .verbs (list "delete") $api)) }}
    {{- else if or $api (not (has (first .resources) (list "tokenreviews" "subjectaccessreviews" "services"))) }}
      {{- $rules = append $rules . }}
    {{- end }}
  {{- end }}
  {{- if $object.rules }}
    {{- $_ := set $object "rules" $rules }}
  {{- end }}
  {{- if ne $object.kind "ServiceAccount" }}
---
{{ toYaml $object }}
  {{- end }}
{{- end }}

{{- end }}

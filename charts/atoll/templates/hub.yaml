{{- if not .Values.operator.enabled }}

{{- /*
The CRDs are templates, since Helm never upgrades crds/. Uninstalling keeps them,
and so every record, and the policies that guard what can still be written.
*/}}
{{- range include "atoll.objects" (list $ "files/deploy/{admission,crds}/*.yaml") | fromJsonArray }}
---
{{ merge . (dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep"))) | toYaml }}
{{- end }}

{{- range include "atoll.objects" (list $ "files/deploy/rbac/tenants.yaml") | fromJsonArray }}
---
{{ toYaml . }}
{{- end }}

{{- end }}

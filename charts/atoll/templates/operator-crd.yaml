{{- /*
The subchart installs this CRD, and this hook upgrades it. Helm never deletes a CRD
that is a hook, and Helm 4 applies a hook over what is there. Helm 3 would fail.
*/}}
{{- if and .Values.operator.enabled .Release.IsUpgrade (semverCompare ">=4.0.0-0" .Capabilities.HelmVersion.Version) }}
{{- range include "atoll.objects" (list $ "files/operator/crd.yaml") | fromJsonArray }}
{{ merge . (dict "metadata" (dict "annotations" (dict "helm.sh/hook" "pre-upgrade" "helm.sh/hook-delete-policy" "hook-failed"))) | toYaml }}
{{- end }}
{{- end }}

{{- /* The subchart installs this CRD, and this hook upgrades it. Helm never deletes a CRD that is a hook. */}}
{{- if and .Values.operator.enabled .Release.IsUpgrade (include "atoll.upgradesCRD" .) }}
{{- range include "atoll.objects" (list $ "files/operator/crd.yaml") | fromJsonArray }}
{{ merge . (dict "metadata" (dict "annotations" (dict "helm.sh/hook" "pre-upgrade" "helm.sh/hook-delete-policy" "hook-failed"))) | toYaml }}
{{- end }}
{{- end }}

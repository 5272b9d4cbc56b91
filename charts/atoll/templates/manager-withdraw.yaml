{{- if not .Values.operator.enabled }}
{{- /*
The manager registers this APIService, and while it is dead no namespace can be
deleted. Helm deletes a hook's object before and after making it, so this takes it
away without a pod, once the manager has lost the right to put it back.
*/}}
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1alpha1.cluster.atoll.io
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded,hook-failed
spec:
  group: cluster.atoll.io
  version: v1alpha1
  groupPriorityMinimum: 100
  versionPriority: 100
{{- end }}

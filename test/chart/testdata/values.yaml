aggregatedAPI: {enabled: true, port: 9443}
image:
  repository: registry.example.com:5000/atoll
  tag: v1
  digest: sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
imagePullSecrets: [{name: registry}]
log: {format: text, verbosity: 1}
replicas: 1
resources:
  limits: {memory: 1Gi}
priorityClassName: urgent
nodeSelector: {pool: system}
tolerations: [{key: dedicated, operator: Exists}]
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: rack}]
podLabels: {team: platform, app.kubernetes.io/name: would-break-the-selector}
podAnnotations: {note: "a: {{ b }}"}
extraArgs: ["--allow-exec-plugin=a: b"]
extraEnv: [{name: HTTPS_PROXY, value: "http://proxy.example.com"}]
extraVolumes: [{name: roots, configMap: {name: roots}}]
extraVolumeMounts: [{name: roots, mountPath: /etc/ssl/certs}]
serviceAccount:
  annotations: {example.com/role: atoll}
serviceMonitor:
  enabled: true
  labels: {release: prometheus}
prometheusRule: {enabled: true, runbookURL: "https://wiki.example.com/atoll"}

# The chart runs one Deployment: the manager, which makes this cluster a hub, or
# else the operator, which makes a dedicated hub inside this cluster.
operator:
  enabled: false
  # Has Helm 4 upgrade the ControlPlane CRD, which works only by server-side apply.
  upgradeCRD: true

# The hub that the operator makes. Uninstalling leaves it running.
controlPlane:
  # Turn this off to write ControlPlanes yourself.
  create: true
  name: hub
  # See `kubectl explain controlplane.spec`.
  spec: {}

# The proxy, works, what-if and tunnels need this. It is for the manager only:
# a dedicated hub always has it. It needs Kubernetes 1.34.
aggregatedAPI:
  enabled: false
  # The cluster's API server must be able to reach this port of the pods.
  port: 8443

# No image is published. The default is the name of the one that `make release`
# makes, for clusters into which it has been loaded.
image:
  repository: localhost/atoll
  # The default is the chart's appVersion.
  tag: ""
  # Such as sha256:0123…. It pins the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

log:
  # json or text.
  format: json
  verbosity: 0

# One leads, and the others stand by. Two or more get a disruption budget.
replicas: 2
# The manager's memory grows with the fleet, so there is no limit.
resources:
  requests: {cpu: 100m, memory: 256Mi}

# These go into the pod as they are.
priorityClassName: ""
nodeSelector: {kubernetes.io/os: linux}
tolerations: []
affinity: {}
podLabels: {}
podAnnotations: {}
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

serviceAccount:
  annotations: {}

# Both need the Prometheus Operator's CRDs. Give them the labels that your Prometheus selects.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
prometheusRule:
  enabled: false
  labels: {}
  # Where you keep docs/monitoring.md. Without it, the alerts have no runbook_url.
  runbookURL: ""

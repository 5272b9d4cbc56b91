# What kwok does in a kubelet's place. An object matches at most one stage.

# A new node is given kwok's address, and is made ready unless it says otherwise.
# This happens once, so a node that is later marked unready stays so.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: node-register}
spec:
  resourceRef: {apiGroup: v1, kind: Node}
  selector:
    matchExpressions:
      - jq: {key: '(.status.daemonEndpoints.kubeletEndpoint.Port // 0) == 0', operator: In, values: ["true"]}
  steps:
    - patch:
        subresource: status
        root: status
        template: |
          addresses: [{type: InternalIP, address: {{ NodeIP | Quote }}}]
          daemonEndpoints: {kubeletEndpoint: {Port: {{ NodePort }}}}
          nodeInfo: {kubeletVersion: kwok, operatingSystem: linux, architecture: amd64}
          {{ if not .status.conditions }}
          conditions:
            - {type: Ready, status: "True", reason: Simulated, lastTransitionTime: {{ Now | Quote }}}
          {{ end }}
---
# A pod's status catches up with its spec: when it is bound, when it is resized
# and when an image changes. An image with the tag "broken" cannot be pulled.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: pod-run}
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - jq:
          key: >-
            .metadata.deletionTimestamp == null
            and (.status.phase == "Pending" or .status.phase == "Running")
            and (.status.startTime == null or .status.observedGeneration != .metadata.generation)
          operator: In
          values: ["true"]
  steps:
    - patch:
        subresource: status
        root: status
        template: |
          {{ define "condition" }}
            - type: {{ .type }}
              status: {{ ternary "True" "False" .holds | Quote }}
              reason: {{ ternary "null" .reason .holds }}
              lastTransitionTime: {{ Now | Quote }}
          {{ end }}

          {{ define "container" }}
            - name: {{ .spec.name | Quote }}
              image: {{ .spec.image | Quote }}
              restartCount: 0
              resources: {{ .spec.resources | toJson }}
              allocatedResources: {{ .spec.resources.requests | toJson }}
              {{ if hasSuffix ":broken" .spec.image }}
              ready: false
              started: false
              state: {waiting: {reason: ImagePullBackOff, message: {{ printf "The sandbox cannot pull %s" .spec.image | Quote }}}}
              {{ else if .blocked }}
              ready: false
              started: false
              state: {waiting: {reason: PodInitializing}}
              {{ else if .exits }}
              ready: true
              started: false
              state: {terminated: {exitCode: 0, reason: Completed, startedAt: {{ .since }}, finishedAt: {{ .since }}}}
              {{ else }}
              ready: true
              started: true
              state: {running: {startedAt: {{ .since }}}}
              {{ end }}
          {{ end }}

          {{ $since := or .status.startTime Now | Quote }}
          {{ $initialized := true }}
          initContainerStatuses:
          {{ range .spec.initContainers }}
            {{ template "container" dict "spec" . "since" $since "blocked" (not $initialized) "exits" (ne (or .restartPolicy "") "Always") }}
            {{ if hasSuffix ":broken" .image }}{{ $initialized = false }}{{ end }}
          {{ end }}

          {{ $ready := $initialized }}
          containerStatuses:
          {{ range .spec.containers }}
            {{ template "container" dict "spec" . "since" $since "blocked" (not $initialized) }}
            {{ if hasSuffix ":broken" .image }}{{ $ready = false }}{{ end }}
          {{ end }}

          {{ $wasReady := false }}
          {{ range .status.conditions }}
            {{ if and (eq .type "Ready") (eq .status "True") }}{{ $wasReady = true }}{{ end }}
          {{ end }}
          {{ if not (and $ready $wasReady) }}
          conditions:
            {{ template "condition" dict "type" "Initialized" "holds" $initialized "reason" "ContainersNotInitialized" }}
            {{ template "condition" dict "type" "ContainersReady" "holds" $ready "reason" "ContainersNotReady" }}
            {{ template "condition" dict "type" "Ready" "holds" $ready "reason" "ContainersNotReady" }}
          {{ end }}

          {{ if not .status.podIP }}
          {{ $ip := PodIPsWith .spec.nodeName (or .spec.hostNetwork false) .metadata.uid .metadata.name .metadata.namespace | first | Quote }}
          podIP: {{ $ip }}
          podIPs: [{ip: {{ $ip }}}]
          hostIP: {{ NodeIP | Quote }}
          {{ end }}
          {{ if $ready }}
          phase: Running
          {{ end }}
          startTime: {{ $since }}
          observedGeneration: {{ .metadata.generation }}
---
# A Job's pod succeeds after a second.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: pod-succeed}
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - jq:
          key: >-
            .metadata.deletionTimestamp == null
            and .status.phase == "Running"
            and .status.observedGeneration == .metadata.generation
            and any(.metadata.ownerReferences[]?; .kind == "Job")
          operator: In
          values: ["true"]
  delay: {durationMilliseconds: 1000}
  steps:
    - patch:
        subresource: status
        root: status
        template: |
          {{ define "exited" }}
            - name: {{ .spec.name | Quote }}
              image: {{ .spec.image | Quote }}
              restartCount: 0
              ready: false
              started: false
              state: {terminated: {exitCode: 0, reason: Completed, startedAt: {{ .since | Quote }}, finishedAt: {{ Now | Quote }}}}
          {{ end }}
          phase: Succeeded
          conditions:
            - {type: ContainersReady, status: "False", reason: PodCompleted, lastTransitionTime: {{ Now | Quote }}}
            - {type: Ready, status: "False", reason: PodCompleted, lastTransitionTime: {{ Now | Quote }}}
          initContainerStatuses:
          {{ range .spec.initContainers }}{{ template "exited" dict "spec" . "since" $.status.startTime }}{{ end }}
          containerStatuses:
          {{ range .spec.containers }}{{ template "exited" dict "spec" . "since" $.status.startTime }}{{ end }}
---
# A deleted pod has nothing to shut down, so it goes at once.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: pod-remove}
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - jq: {key: .metadata.deletionTimestamp, operator: Exists}
  steps:
    - delete: true

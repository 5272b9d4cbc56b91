apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "atoll.metadata" . | nindent 2 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "atoll.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "atoll.selector" . | nindent 6 }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels:
        {{- merge (include "atoll.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "atoll.name" . }}
      automountServiceAccountToken: true
      # The image names its user, so that a cluster may assign another.
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      affinity:
        {{- merge (deepCopy (.Values.affinity | default dict)) (include "atoll.apart" . | fromYaml) | toYaml | nindent 8 }}
      {{- range $field, $value := pick .Values "imagePullSecrets" "nodeSelector" "priorityClassName" "tolerations" }}
      {{- if $value }}
      {{- dict $field $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- with .Values.extraVolumes }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: {{ include "atoll.command" . }}
          image: {{ include "atoll.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - {{ include "atoll.command" . }}
            - --metrics-bind-address=:8080
            - --health-probe-bind-address=:8081
            - --log-format={{ .Values.log.format }}
            - --verbosity={{ .Values.log.verbosity }}
            {{- if .Values.operator.enabled }}
            - --namespace={{ .Release.Namespace }}
            - --manager-image={{ include "atoll.image" . }}
            {{- else if .Values.aggregatedAPI.enabled }}
            - --api-bind-address=:{{ .Values.aggregatedAPI.port }}
            - --api-advertise-address=$(POD_IP)
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- if or .Values.aggregatedAPI.enabled .Values.extraEnv }}
          env:
            {{- if .Values.aggregatedAPI.enabled }}
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
            {{- if .Values.aggregatedAPI.enabled }}
            - {name: api, containerPort: {{ .Values.aggregatedAPI.port }}}
            {{- end }}
          {{- /* No liveness probe: nothing listens while the manager waits for a lost API server, and restarts would only delay its return. */}}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
          {{- with .Values.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- with .Values.extraVolumeMounts }}
          volumeMounts:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "atoll.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "atoll.selector" . | nindent 6 }}
{{- end }}

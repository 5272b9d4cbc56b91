{{- if .Values.serviceMonitor.enabled }}
apiVersion: v1
kind: Service
metadata:
  {{- include "atoll.metadata" . | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "atoll.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
{{- end }}

{{- $labels := merge (include "mcgd.labels" . | fromYaml) .Values.monitoring.labels | toJson }}
{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "mcgd.name" . }}
  labels: {{ $labels }}
spec:
  selector:
    matchLabels: {{- include "mcgd.labels" . | nindent 6 }}
  endpoints:
    - {port: http, path: /metrics, interval: 15s}
{{- end }}
{{- if .Values.monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "mcgd.name" . }}
  labels: {{ $labels }}
spec: {{- .Files.Get "alerts.yml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboards }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "mcgd.name" . }}-dashboards
  labels:
    grafana_dashboard: "1"
    {{- include "mcgd.labels" . | nindent 4 }}
data: {{- (.Files.Glob "dashboards/*.json").AsConfig | nindent 2 }}
{{- end }}

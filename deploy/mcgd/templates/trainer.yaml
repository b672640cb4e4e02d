{{- $job := include "mcgd.job" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "mcgd.name" . }}
  labels: {{- include "mcgd.labels" . | nindent 4 }}
data:
  job.yaml: {{ quote $job }}
---
{{- include "mcgd.workload" (dict
  "root" .
  "component" "trainer"
  "settings" .Values.trainer
  "port" 9464
  "args" (list "train" "--config" "/etc/mcgd/job.yaml")
  "files" (dict "configMap" (dict "name" (include "mcgd.name" .)))
  "checksum" (sha256sum $job | quote)) }}

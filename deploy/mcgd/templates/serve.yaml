{{- if .Values.serve.enabled }}
{{- $job := include "mcgd.job" . | fromYaml }}
{{- /* A job that replaces another publishes under the old name. */}}
{{- $args := list "serve" "--name" (coalesce (get $job "publish-as") $job.publish_as $job.name | toString) }}
{{- $files := dict }}
{{- with .Values.serve.tokenSecret }}
{{- $args = concat $args (list "--token-file" "/etc/mcgd/token") }}
{{- $files = dict "secret" (dict "secretName" .) }}
{{- end }}
{{- include "mcgd.workload" (dict
  "root" .
  "component" "serve"
  "settings" .Values.serve
  "port" 8080
  "args" $args
  "files" $files) }}
{{- end }}

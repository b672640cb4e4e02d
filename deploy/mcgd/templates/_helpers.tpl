{{- define "mcgd.name" -}}
{{ printf "%s-mcgd" (.Release.Name | trunc 45 | trimSuffix "-") }}
{{- end }}

{{- define "mcgd.labels" -}}
app.kubernetes.io/name: mcgd
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "mcgd.job" -}}
{{- $_ := required "set job.topic" .Values.job.topic -}}
{{ merge (deepCopy .Values.job) (dict "name" .Release.Name) | toYaml }}
{{- end }}

{{/* A Deployment with its Service and its disruption budget. */}}
{{- define "mcgd.workload" -}}
{{- $values := .root.Values }}
{{- $name := printf "%s-%s" (include "mcgd.name" .root) .component }}
{{- $labels := printf "%s\napp.kubernetes.io/component: %s" (include "mcgd.labels" .root) .component }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  replicas: {{ .settings.replicas }}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
      {{- with .checksum }}
      annotations:
        checksum/job: {{ . }}
      {{- end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Long enough for the final commit to complete, or to time out during a broker outage.
      terminationGracePeriodSeconds: 45
      imagePullSecrets: {{ toJson $values.image.pullSecrets }}
      nodeSelector: {{ toJson $values.nodeSelector }}
      tolerations: {{ toJson $values.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- $labels | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: {{ .component }}
          image: "{{ $values.image.repository }}:{{ $values.image.tag | default .root.Chart.AppVersion }}"
          imagePullPolicy: {{ $values.image.pullPolicy }}
          args: {{ toJson .args }}
          env:
            - {name: MCGD_BOOTSTRAP, value: {{ required "set kafka.bootstrap" $values.kafka.bootstrap | quote }}}
            - {name: MCGD_PORT, value: {{ .port | quote }}}
            {{- if $values.kafka.secret }}
            - {name: MCGD_KAFKA_CONFIG, value: /etc/kafka-client/client.properties}
            {{- end }}
          ports:
            - {name: http, containerPort: {{ .port }}}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources: {{ toJson .settings.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if $values.kafka.secret }}
            - {name: kafka, mountPath: /etc/kafka-client, readOnly: true}
            {{- end }}
            {{- if .files }}
            - {name: files, mountPath: /etc/mcgd, readOnly: true}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- with $values.kafka.secret }}
        - {name: kafka, secret: {secretName: {{ quote . }}}}
        {{- end }}
        {{- with .files }}
        - {{ merge (dict "name" "files") . | toJson }}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector: {{- $labels | nindent 4 }}
  ports:
    - {name: http, port: {{ .port }}, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- $labels | nindent 6 }}
{{- end }}

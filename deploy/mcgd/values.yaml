image:
  # Build docker/Dockerfile and push it to your own registry.
  repository: mcgd
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

kafka:
  # Required: HOST:PORT, separated by commas.
  bootstrap: ""
  # An existing Secret with the key client.properties. It is mounted at /etc/kafka-client with all its keys, so
  # those properties can refer to key stores in the same Secret.
  secret: ""

# The job file: options of `mcgd train`. topic is required, and name defaults to the release's.
# Quote numbers of a million or more, and strings such as "y", "n" and "no", which Helm would convert to other types.
job: {}

trainer:
  # Replicas beyond the topic's partition count are standbys.
  replicas: 1
  resources:
    requests: {cpu: 500m, memory: 1Gi}
    limits: {memory: 1Gi}

serve:
  enabled: false
  replicas: 2
  # An existing Secret with the key token, which callers then send as a bearer token.
  tokenSecret: ""
  # The heap gets 70%, and the JVM needs about 150 MiB besides.
  resources:
    requests: {cpu: 250m, memory: 640Mi}
    limits: {memory: 640Mi}

nodeSelector: {}
tolerations: []

monitoring:
  # These two need the Prometheus Operator. Enable the rules in one release only, since they cover every job.
  serviceMonitor: false
  rules: false
  # A ConfigMap for Grafana's dashboard sidecar; likewise for one release only.
  dashboards: false
  # The labels by which your Prometheus selects ServiceMonitors and PrometheusRules.
  labels: {}

# helm install sensors deploy/mcgd --values deploy/example-values.yaml
kafka:
  bootstrap: kafka:9092
  secret: kafka-client
job:
  topic: events
  task: regression
  label: "y"
  lags: 2
trainer:
  replicas: 2
serve:
  enabled: true
  tokenSecret: mcgd-token
monitoring:
  serviceMonitor: true
  rules: true
  dashboards: true

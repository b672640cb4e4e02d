# docker compose -f docker/compose.yaml up --build
name: mcgd

x-mcgd: &mcgd
  image: mcgd:0.1.0
  pull_policy: never
  depends_on:
    kafka: {condition: service_healthy}
  restart: on-failure
  read_only: true
  # Kafka's compression libraries unpack their native code here.
  tmpfs: ["/tmp:exec,mode=1777"]
  cap_drop: [ALL]
  mem_limit: 512m

services:
  kafka:
    image: apache/kafka:4.4.0
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # The simulator never stops.
      KAFKA_LOG_RETENTION_BYTES: 1073741824
    volumes: [kafka:/var/lib/kafka/data]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "localhost:19092"]
      interval: 10s
      start_period: 30s

  simulator:
    <<: *mcgd
    command: [simulate, drift, --rate, "2000", --bootstrap, "kafka:19092", --topic, events]
    healthcheck: {disable: true}

  # It exits, and is restarted, until the simulator has created the topic.
  trainer:
    <<: *mcgd
    build: {context: .., dockerfile: docker/Dockerfile}
    command: [train, --config, /etc/mcgd/job.yaml]
    environment: {MCGD_BOOTSTRAP: "kafka:19092", MCGD_PORT: 9464}
    volumes: ["./job.yaml:/etc/mcgd/job.yaml:ro"]
    ports: ["127.0.0.1:9464:9464"]
    stop_grace_period: 45s

  serve:
    <<: *mcgd
    command: [serve, --name, demo]
    environment: {MCGD_BOOTSTRAP: "kafka:19092", MCGD_PORT: 8080}
    ports: ["127.0.0.1:8080:8080"]

  prometheus:
    image: prom/prometheus:v3.15.1
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro

  grafana:
    image: grafana/grafana:13.2.3
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
    volumes:
      - ../grafana/provisioning:/etc/grafana/provisioning:ro
      - ../grafana/dashboards:/var/lib/grafana/dashboards:ro

volumes:
  kafka:

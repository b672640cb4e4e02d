global:
  scrape_interval: 5s
  evaluation_interval: 5s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: mcgd
    static_configs:
      - targets: [trainer:9464, serve:8080]

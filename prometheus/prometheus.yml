# Scrapes one job on this host, such as the demo.
global:
  scrape_interval: 5s
rule_files:
  - alerts.yml
scrape_configs:
  - job_name: mcgd
    static_configs:
      - targets: ["127.0.0.1:9464"]

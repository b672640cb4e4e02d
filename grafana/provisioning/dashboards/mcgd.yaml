apiVersion: 1
providers:
  - name: mcgd
    folder: mcgd
    type: file
    options:
      path: /var/lib/grafana/dashboards

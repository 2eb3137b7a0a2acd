global:
  scrape_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: hms-guard
    authorization:
      credentials_file: /run/secrets/admin-token
    static_configs:
      - targets: [guard:9085]

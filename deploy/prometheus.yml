# Make the token beside this file: chargewatch token add prometheus --role viewer > chargewatch.token
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: chargewatch
    authorization:
      credentials_file: chargewatch.token
    static_configs:
      - targets: ["127.0.0.1:9260"]

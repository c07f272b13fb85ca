global:
  scrape_interval: 15s

scrape_configs:
  # Compose's DNS gives an address for each replica of a service.
  - job_name: streamseg
    dns_sd_configs:
      - names: [stream, cluster, serve]
        type: A
        port: 8080
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: role

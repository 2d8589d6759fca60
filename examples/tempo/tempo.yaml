server:
  http_listen_port: 3200

distributor:
  receivers:
    otlp:
      protocols:
        http:
          endpoint: 0.0.0.0:4318 # inside the container only

query_frontend:
  search:
    # A span that has just arrived is only in the ingester, which by default is asked about the last 30 minutes alone.
    query_ingesters_until: 8760h
    # The widest time range of one search. The default is a week.
    max_duration: 8760h

storage:
  trace:
    backend: local
    local:
      path: /var/tempo/blocks
    wal:
      path: /var/tempo/wal
      # Sessions are sent long after they ran. With the default of two minutes, a search by their date misses them.
      ingestion_time_range_slack: 8760h

compactor:
  compaction:
    # Retention runs from the spans' own times.
    block_retention: 8760h

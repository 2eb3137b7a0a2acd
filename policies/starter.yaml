# yaml-language-server: $schema=policy.schema.json
#
# You can edit this policy while the guard runs. "hms-guard check FILE" finds mistakes.
version: 1
mode: observe # observe only records what would be refused, for the dashboard and "hms-guard suggest"; enforce refuses it

partitions:
  max-partitions: 10000 # per table: in one call, or in one caller's batches within the window
  max-names: unlimited # listings of names alone; Trino lists every name even for a narrow range
  window: 60s
  over-limit: reject # or pace: serve it, fetched in small batches
  max-in-flight: 50000 # partitions being loaded, all callers together; about 3 KB of metastore heap each

  # The first rule that matches wins, and inherits what it does not set.
  rules:
    # Example: a job that must read everything.
    # - name: nightly-export
    #   users: [etl]
    #   addresses: [192.0.2.0/24]
    #   over-limit: pace
    #
    # Example: a tighter limit for the largest tables.
    # - name: risk
    #   tables: ["risk.*"]
    #   max-partitions: 2000
    #   message: Ask the data platform team for an exception.

# How calls share the metastore. The defaults need no tuning, and suit a heap of 512 MB.
# load:
#   max-bytes-in-flight: 64MB # allow an eighth of the metastore's heap
#   rules:
#     - name: crawler
#       users: [crawler]
#       priority: low
#       max-rate: 50

# Repeated reads from memory. Every metastore needs Hive's DbNotificationListener.
# cache:
#   rules:
#     - name: warehouse
#       tables: ["*.*"]

# Protected tables. Nothing is denied without a rule.
# writes:
#   rules:
#     - name: production
#       tables: ["risk.*"]
#       deny: [drop, truncate, rename] # also drop-partitions, or all

# Avro schemas. The guard reads a table's avro.schema.url only if it is below one of the roots.
# schemas:
#   roots: [hdfs://prod/schemas/]
#   recheck: 10s
#   inline: true # hand engines the schema, so that they open no file
#   compatibility: backward # refuse a schema that cannot read the table's files

# Tables that Flume writes to, and Impala reads. Name the coordinators under impala.uris in the settings.
# freshness:
#   rules:
#     - name: flume-logs
#       tables: ["logs.*"]
#       watch: poll
#       add-partitions: true

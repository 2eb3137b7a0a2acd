# yaml-language-server: $schema=policy.schema.json
#
# For a small metastore with very large tables: low limits, and nothing runs unless its size is known.
version: 1
mode: enforce

partitions:
  max-partitions: 2000
  max-names: 1_000_000
  window: 2m
  max-in-flight: 20_000
  on-probe-failure: reject
  uncountable: reject # on a Hive 2 or 3 metastore this refuses Hive's filtered queries on large tables
  message: Ask the data platform team for an exception.

  rules:
    # The user is only the client's claim, so the address narrows it.
    - name: nightly-export
      users: [etl]
      addresses: [192.0.2.0/24]
      over-limit: pace

    # Records what a tighter limit would refuse. The limit above stays in force.
    - name: tighter-logs
      tables: ["logs.*"]
      max-partitions: 500
      mode: observe

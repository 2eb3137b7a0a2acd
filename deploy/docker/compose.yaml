# A guard to try out, with a metastore, Prometheus and Grafana. In an unpacked release:
#   export HMS_GUARD_TOKEN=$(openssl rand -hex 24)
#   docker compose -f deploy/docker/compose.yaml up
name: hms-guard

services:
  metastore:
    image: apache/hive:4.0.1
    environment:
      SERVICE_NAME: metastore

  guard:
    build:
      context: ../..
      dockerfile: deploy/docker/Dockerfile
    depends_on: [metastore]
    ports: ["127.0.0.1:9084:9084", "127.0.0.1:9085:9085"]
    volumes:
      - ./guard:/etc/hms-guard:ro # the folder, so that an editor's new file is seen
      - state:/var/lib/hms-guard
    secrets: [admin-token]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 1g
    stop_grace_period: 40s

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../prometheus/alerts.yaml:/etc/prometheus/alerts.yaml:ro
    secrets: [admin-token]

  grafana:
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
    volumes:
      - ../grafana:/var/lib/grafana/dashboards:ro
    configs:
      - {source: datasources, target: /etc/grafana/provisioning/datasources/prometheus.yaml}
      - {source: dashboards, target: /etc/grafana/provisioning/dashboards/hms-guard.yaml}

configs:
  datasources:
    content: |
      apiVersion: 1
      datasources:
        - {name: Prometheus, type: prometheus, access: proxy, url: "http://prometheus:9090", isDefault: true}
  dashboards:
    content: |
      apiVersion: 1
      providers:
        - {name: hms-guard, type: file, options: {path: /var/lib/grafana/dashboards}}

secrets:
  admin-token:
    environment: HMS_GUARD_TOKEN

volumes:
  state:

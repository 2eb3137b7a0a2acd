# Prometheus alert rules. They expect a scrape job named hms-guard.
groups:
  - name: hms-guard
    rules:
      - alert: HmsGuardDown
        expr: up{job="hms-guard"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer, so its clients cannot reach the metastore."
      - alert: HmsGuardMetastoreDown
        expr: hms_guard_metastore_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No metastore answers {{ $labels.instance }}. The guard's log has the cause."
      - alert: HmsGuardMetastoreFailing
        expr: hms_guard_metastores_failing > 0 and hms_guard_metastore_up == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Not every metastore answers {{ $labels.instance }}. Its dashboard says which."
      - alert: HmsGuardNoWatcher
        expr: max by (job) (hms_guard_watcher) == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "No guard watches files or refreshes Impala. Check the guards' database."
      - alert: HmsGuardConnectionsRefused
        expr: increase(hms_guard_client_errors_total{cause=~"too_many_connections|no_memory|internal_error"}[5m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is closing client connections: {{ $labels.cause }}."
      - alert: HmsGuardPolicyBroken
        expr: hms_guard_policy_valid == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The policy file of {{ $labels.instance }} is broken. The guard would not start again with it."
      - alert: HmsGuardManyRefusals
        expr: |
          sum by (instance) (rate(hms_guard_decisions_total{outcome=~"refused|busy"}[10m]))
            / sum by (instance) (rate(hms_guard_decisions_total[10m])) > 0.25
          and sum by (instance) (increase(hms_guard_decisions_total{outcome=~"refused|busy"}[10m])) > 100
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refuses over a quarter of all listings. A rule may be too tight."
      - alert: HmsGuardCallsQueueing
        expr: min_over_time(hms_guard_calls_waiting[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Calls have been waiting on {{ $labels.instance }} for 10 minutes."
      - alert: HmsGuardCallerHeldBack
        expr: sum by (instance, user, reason) (rate(hms_guard_calls_held_back_total{outcome="held_back",reason!="rate"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.user }} has been held back on {{ $labels.instance }} for 15 minutes, for lack of {{ $labels.reason }}."
      - alert: HmsGuardCallsRefusedForLoad
        expr: sum by (instance, user, reason) (increase(hms_guard_calls_held_back_total{outcome=~"busy|refused"}[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refuses calls of {{ $labels.user }}, for their {{ $labels.reason }}."
      - alert: HmsGuardProbesTimingOut
        expr: increase(hms_guard_probe_seconds_count{result="timed_out"}[10m]) > 3
        labels: {severity: warning}
        annotations:
          summary: "The metastore is too slow to count partitions for {{ $labels.instance }}."
      - alert: HmsGuardRecordsLost
        expr: hms_guard_store_up == 0 or increase(hms_guard_records_dropped_total[10m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot store incidents. Check its database, or the disk under its state folder."
      - alert: HmsGuardCredentialsFailing
        expr: hms_guard_credentials_failing > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has an expired certificate, or cannot renew its Kerberos ticket. Its log says which."
      - alert: HmsGuardBackgroundErrors
        expr: increase(hms_guard_background_errors_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A background task of {{ $labels.instance }} has failed. Its log has the error."
      - alert: HmsGuardSchemaFailing
        expr: hms_guard_schemas_failing > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has schema files that are invalid or unreachable. Its Schemas page lists them."
      - alert: HmsGuardSchemaIncompatible
        expr: hms_guard_schemas_incompatible > 0
        labels: {severity: critical}
        annotations:
          summary: "A table's schema was replaced by an incompatible one. The Schemas page of {{ $labels.instance }} says why."
      - alert: HmsGuardImpalaStale
        expr: hms_guard_freshness_lag_seconds > 120
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Impala has not been told of a change for {{ $value | humanizeDuration }}. See the Freshness page of {{ $labels.instance }}."
      - alert: HmsGuardFreshnessFailing
        expr: hms_guard_freshness_failing > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot watch or refresh some tables. Its Freshness page says why."

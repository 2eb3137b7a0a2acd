apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "hms-guard.name" . }}-settings
  labels: {{- include "hms-guard.labels" . | nindent 4 }}
data:
  settings.yaml: |
    {{- include "hms-guard.settings" . | nindent 4 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "hms-guard.name" . }}-policy
  labels: {{- include "hms-guard.labels" . | nindent 4 }}
data:
  policy.yaml: |
    {{- toYaml .Values.policy | nindent 4 }}

apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "hms-guard.name" . }}
  labels: {{- include "hms-guard.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "hms-guard.selector" . | nindent 6 }}

apiVersion: v1
kind: Service
metadata:
  name: {{ include "hms-guard.name" . }}
  labels: {{- include "hms-guard.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  # Scan budgets and max-in-flight are kept by each guard, so a client spread over several would get several budgets.
  sessionAffinity: ClientIP
  {{- if ne .Values.service.type "ClusterIP" }}
  externalTrafficPolicy: Local # or rules and budgets would see a node's address
  {{- end }}
  selector: {{- include "hms-guard.selector" . | nindent 4 }}
  ports:
    - {name: thrift, port: 9084, targetPort: thrift}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "hms-guard.name" . }}-admin
  labels: {{- include "hms-guard.labels" . | nindent 4 }}
spec:
  publishNotReadyAddresses: true # the dashboard matters most when no metastore answers
  sessionAffinity: ClientIP
  selector: {{- include "hms-guard.selector" . | nindent 4 }}
  ports:
    - {name: admin, port: 9085, targetPort: admin}

{{- define "hms-guard.name" -}}
{{ ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains .Chart.Name .Release.Name) | trunc 54 | trimSuffix "-" }}
{{- end }}

{{- define "hms-guard.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "hms-guard.labels" -}}
{{ include "hms-guard.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The user's settings, under those that the pod depends on. */}}
{{- define "hms-guard.settings" -}}
{{- $_ := required "set settings.metastore.uris, such as [thrift://hms:9083]" (.Values.settings.metastore.uris | join "") }}
{{- $_ = required "set settings.database.url: the guards share their state in PostgreSQL" .Values.settings.database.url }}
{{- $fixed := dict
  "listen" "0.0.0.0:9084"
  "admin" (dict "listen" "0.0.0.0:9085" "token-file" "secrets/admin.token")
  "policy" "policy/policy.yaml"
  "state-dir" "/var/lib/hms-guard"
  "drain" (dict "notice" (printf "%ds" (int .Values.drain.noticeSeconds)) "timeout" (printf "%ds" (int .Values.drain.timeoutSeconds))) }}
{{- mergeOverwrite (deepCopy .Values.settings) $fixed | toYaml }}
{{- end }}

{{- $scheme := ternary "HTTPS" "HTTP" (not (empty (dig "admin" "tls" "" .Values.settings))) -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "hms-guard.name" . }}
  labels: {{- include "hms-guard.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  minReadySeconds: 5
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- include "hms-guard.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "hms-guard.labels" . | nindent 8 }}
      annotations:
        # Not of the policy, which is reloaded live.
        checksum/settings: {{ include "hms-guard.settings" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      automountServiceAccountToken: false
      {{- with .Values.serviceAccountName }}
      serviceAccountName: {{ . | quote }}
      {{- end }}
      terminationGracePeriodSeconds: {{ add .Values.drain.noticeSeconds .Values.drain.timeoutSeconds 10 }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "hms-guard.selector" . | nindent 14 }}
      containers:
        - name: guard
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [serve, --config, /etc/hms-guard/settings.yaml]
          env:
            - name: JAVA_OPTS
              value: {{ .Values.javaOptions | quote }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: thrift, containerPort: 9084}
            - {name: admin, containerPort: 9085}
          startupProbe:
            httpGet: {path: /healthz, port: admin, scheme: {{ $scheme }}}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: admin, scheme: {{ $scheme }}}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: admin, scheme: {{ $scheme }}}
            periodSeconds: 3
            timeoutSeconds: 3
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/hms-guard/settings.yaml, subPath: settings.yaml}
            # The whole folder: Kubernetes never updates a subPath.
            - {name: policy, mountPath: /etc/hms-guard/policy}
            - {name: secrets, mountPath: /etc/hms-guard/secrets}
            - {name: spool, mountPath: /var/lib/hms-guard}
            - {name: tmp, mountPath: /tmp}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: settings
          configMap: {name: {{ include "hms-guard.name" . }}-settings}
        - name: policy
          configMap: {name: {{ include "hms-guard.name" . }}-policy}
        - name: secrets
          secret: {secretName: {{ .Values.secretName | quote }}, defaultMode: 288} # 0440
        - name: spool
          emptyDir: {sizeLimit: {{ .Values.spoolSize }}}
        - name: tmp
          emptyDir: {}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
